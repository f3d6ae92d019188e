"""Servers pinned to a core: one core for whatever is measured, another for all that drives it."""

import asyncio
import os
import subprocess
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import aiohttp

from sayso_cli.local.ports import free_ports

ROOT = Path(__file__).resolve().parent.parent
CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
SERVER, DRIVER = 0, -1  # Places in CORES.


def free_port() -> int:
    return free_ports(["any"], avoid=0)["any"]


async def call(http: aiohttp.ClientSession, method: str, url: str, **options: Any) -> Any:
    async with http.request(method, url, **options) as response:
        if not response.ok:
            raise RuntimeError(f"{method} {url} answered {response.status}: {await response.text()}")
        return await response.json(content_type=None)


@asynccontextmanager
async def running(
    http: aiohttp.ClientSession, command: Sequence[object], core: int, probe: str, env: Mapping[str, str] | None = None
) -> AsyncIterator[int]:
    """Start a server, wait until `probe` answers, and yield its pid. Its children inherit its core."""
    argv = ["taskset", "-c", str(CORES[core]), *map(str, command)]
    with subprocess.Popen(argv, cwd=ROOT, env=env, stdout=subprocess.DEVNULL) as process:
        try:
            async with asyncio.timeout(180):
                while not await answers(http, probe):
                    if process.poll() is not None:
                        raise RuntimeError(f"did not start: {argv}")
                    await asyncio.sleep(0.2)
            yield process.pid
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
            process.kill()


async def answers(http: aiohttp.ClientSession, url: str) -> bool:
    with suppress(aiohttp.ClientError):
        async with http.get(url) as response:
            return response.ok
    return False
