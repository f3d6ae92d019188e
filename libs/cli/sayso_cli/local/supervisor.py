"""Keeps a plan's processes running, and leaves none behind."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sayso_cli.errors import CommandError
from sayso_cli.local.instances import record
from sayso_cli.local.logs import Log
from sayso_cli.local.plan import Plan, Process

START_ATTEMPTS = 3
FIRST_DELAY, LONGEST_DELAY = 0.25, 15.0
STEADY_AFTER = 30.0  # Seconds of running after which a crash counts as the first again.
STOP_TIMEOUT = 6


def tell(message: str) -> None:
    with suppress(OSError):  # A closed terminal must not keep us from cleaning up.
        print(message, file=sys.stderr, flush=True)


@contextmanager
def process_group() -> Iterator[int]:
    """A process group that ends with this process, even on SIGKILL: its leader waits for our end of a pipe to close.

    Being apart from the terminal's group, it also leaves Ctrl-C to us.
    """
    script = f"trap '' TERM HUP INT; read _; kill -s TERM 0; sleep {STOP_TIMEOUT}; kill -s KILL 0"
    with subprocess.Popen(
        ["/bin/sh", "-c", script],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath},
        process_group=0,
    ) as leader:
        try:
            yield leader.pid
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(leader.pid, signal.SIGKILL)


class Supervisor:
    def __init__(self, plan: Plan, data_dir: Path, group: int) -> None:
        self.has_served = False
        self._plan = plan
        self._data_dir = data_dir
        self._group = group
        self._logs = {process.name: Log(data_dir / "logs", process.name) for process in plan.processes}
        self._children: dict[str, asyncio.subprocess.Process] = {}

    async def keep_running(self, process: Process) -> None:
        """Gives up only before Sayso has first served. After that, a cause such as a database outage may pass."""
        log, crashes, delay = self._logs[process.name], 0, FIRST_DELAY
        while True:
            started = time.monotonic()
            with log.open() as output:
                child = self._children[process.name] = await asyncio.create_subprocess_exec(
                    *process.argv,
                    env=process.env,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    process_group=self._group,
                )
            self._record()
            status = await child.wait()
            self._record()
            crashes += 1
            how = f"signal {-status}" if status < 0 else f"exit status {status}"
            if time.monotonic() - started > STEADY_AFTER:
                delay = FIRST_DELAY
            if self.has_served:
                tell(f"{process.name} stopped ({how}); restarting it in {delay:g} s. Its log is {log.path}")
            elif crashes == START_ATTEMPTS:
                raise CommandError(f"{process.name} cannot start ({how}). The end of {log.path}:\n{log.tail()}")
            await asyncio.sleep(delay)
            delay = min(delay * 2, LONGEST_DELAY)

    async def rotate_logs(self) -> None:
        while True:
            for log in self._logs.values():
                with suppress(OSError):  # A full disk is no reason to stop the services.
                    log.rotate()
            await asyncio.sleep(60)

    async def stop(self) -> None:
        """Redis goes last, since the services publish as they stop."""
        await asyncio.gather(*(end(child) for name, child in self._children.items() if name != "redis"))
        if redis := self._children.get("redis"):
            await end(redis)

    def _record(self) -> None:
        pids = {name: child.pid for name, child in self._children.items() if child.returncode is None}
        try:
            record(self._data_dir, self._plan.url, pids)
        except OSError as error:
            tell(f"Could not update run.json: {error}")


async def end(child: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        child.terminate()
        try:
            await asyncio.wait_for(child.wait(), STOP_TIMEOUT)
        except TimeoutError:
            child.kill()
    await child.wait()
