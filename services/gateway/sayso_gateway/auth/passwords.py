"""Argon2 is slow and takes 64 MB by design, so it runs off the event loop, two at a time."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import Field

NewPassword = Annotated[str, Field(min_length=10, max_length=1024)]

_hasher = PasswordHasher()
_threads = ThreadPoolExecutor(2, "argon2")


async def hash_password(password: str) -> str:
    return await asyncio.get_running_loop().run_in_executor(_threads, _hasher.hash, password)


async def matches(password_hash: str | None, password: str) -> bool:
    if password_hash is None:
        await hash_password(password)  # An unknown user takes as long as a wrong password.
        return False
    try:
        return await asyncio.get_running_loop().run_in_executor(_threads, _hasher.verify, password_hash, password)
    except VerificationError:
        return False
