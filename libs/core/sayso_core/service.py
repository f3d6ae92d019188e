"""How every service starts and stops."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, TypeVar

import uvloop
from pydantic_settings import BaseSettings, SettingsConfigDict

from sayso_core import telemetry
from sayso_core.telemetry import log


class Deployment(BaseSettings):
    """Facts of the deployment, from `SAYSO_*` variables. What a person changes in the product is a row instead."""

    model_config = SettingsConfigDict(env_prefix="SAYSO_", hide_input_in_errors=True)

    grpc_address: str
    grant_public_key: str
    log_level: str = "info"


D = TypeVar("D", bound=Deployment)


def run(name: str, kind: type[D], service: Callable[[D], AbstractAsyncContextManager[None]]) -> None:
    """Hold the service open until SIGTERM or SIGINT."""
    deployment = kind()
    telemetry.set_up(name, deployment.log_level)

    async def main() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with service(deployment):
            gc.freeze()  # Imports never become garbage; scanning them would stall every stream.
            log.info("started", service=name)
            await stop.wait()

    uvloop.run(main())


@asynccontextmanager
async def background(*loops: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Run endless loops for the length of a block. If one fails, so does the service, and it is restarted."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(loop) for loop in loops]
        yield
        await asyncio.gather(*map(cancel, tasks))


async def cancel(task: "asyncio.Task[Any]") -> None:
    """Cancel a task and wait for its end. Python 3.11's `wait_for`, which libraries use, can swallow one request."""
    while not task.done():
        task.cancel()
        await asyncio.wait([task], timeout=0.2)
