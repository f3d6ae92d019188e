"""`sayso up`, from claiming the data directory to the last process's end."""

import asyncio
import os
import signal
import time
from pathlib import Path

from sayso_cli.client import Server
from sayso_cli.errors import CommandError
from sayso_cli.local.files import default_data_dir, make_data_dir
from sayso_cli.local.instances import claim
from sayso_cli.local.plan import Plan, plan
from sayso_cli.local.ports import require_free
from sayso_cli.local.supervisor import Supervisor, process_group, tell

SLOW_START, START_TIMEOUT = 30, 180


def launch(data_dir: Path | None, port: int, *, host: str, database_url: str | None, redis_url: str | None) -> None:
    os.umask(0o077)  # The children inherit it, so their databases are private too.
    data_dir = make_data_dir(data_dir or default_data_dir())
    with claim(data_dir):
        require_free(host, port)
        planned = plan(data_dir, port, host=host, database_url=database_url, redis_url=redis_url)
        tell(f"Starting Sayso. Its data and logs are in {data_dir}")
        with process_group() as group:
            asyncio.run(serve(planned, Supervisor(planned, data_dir, group)))


async def serve(planned: Plan, supervisor: Supervisor) -> None:
    stop = asyncio.Event()
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for number in (signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)

    async def announce() -> None:
        await until_ready(Server(planned.url, planned.token))
        supervisor.has_served = True
        print(f"\nSayso is ready. Sign in with this link, which works once:\n\n{planned.sign_in_link}\n", flush=True)
        tell("Press Ctrl-C to stop.")

    try:
        async with asyncio.TaskGroup() as group:
            jobs = [*map(supervisor.keep_running, planned.processes), supervisor.rotate_logs(), announce()]
            tasks = [group.create_task(job) for job in jobs]
            await stop.wait()
            tell("Stopping Sayso.")
            for task in tasks:
                task.cancel()
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    finally:
        await supervisor.stop()


async def until_ready(server: Server) -> None:
    started, warned = time.monotonic(), False
    while True:
        try:
            await asyncio.to_thread(server.request, "GET", "/readyz", timeout=5)
            return
        except CommandError as error:
            waited = time.monotonic() - started
            if waited > START_TIMEOUT:
                raise CommandError(f"Sayso was not ready after {START_TIMEOUT} s. {error}") from None
            if waited > SLOW_START and not warned:
                tell(f"Still starting. {error}")
                warned = True
        await asyncio.sleep(0.1)
