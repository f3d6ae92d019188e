"""How to start each contender, and how to run a turn on it."""

import asyncio
import os
import sys
import tempfile
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import aiohttp
import orjson

from bench.load import RunTurn
from bench.peers import KEY, MODEL
from bench.servers import DRIVER, ROOT, SERVER, call, free_port, running

QUESTION = "What is AAPL trading at?"
Contender = tuple[RunTurn, int]
"""A way to run a turn, and the pid whose whole tree of processes is measured."""


@asynccontextmanager
async def peer(http: aiohttp.ClientSession, model_url: str, name: str, tools: int) -> AsyncIterator[Contender]:
    port = free_port()
    url = f"http://127.0.0.1:{port}"

    async def turn() -> AsyncIterator[str]:
        async with http.post(f"{url}/chat", json={"message": QUESTION}, raise_for_status=True) as response:
            async for line in response.content:
                if line.startswith(b"data: "):
                    yield orjson.loads(line[6:])["text"]

    options = ["--port", port, "--model-url", model_url, "--tools", tools]
    command = [ROOT / ".venv-bench/bin/python", "-m", "bench.peers", name, *options]
    async with running(http, command, SERVER, f"{url}/openapi.json") as pid:
        yield turn, pid


@asynccontextmanager
async def sayso(http: aiohttp.ClientSession, model_url: str) -> AsyncIterator[Contender]:
    """`sayso up` as a user runs it, with tracing and trading on."""
    port, sink_port = free_port(), free_port()
    url, sink = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{sink_port}"
    env = {name: value for name, value in os.environ.items() if not name.startswith(("SAYSO_", "OTEL_"))}
    env["OTEL_EXPORTER_OTLP_ENDPOINT"] = sink

    async with AsyncExitStack() as stack:
        data_dir = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sayso-bench-")))
        collector = [sys.executable, "-m", "bench.otlp_sink", sink_port]
        await stack.enter_async_context(running(http, collector, DRIVER, f"{sink}/spans"))
        up = [sys.executable, "-m", "sayso_cli", "up", "--data-dir", data_dir, "--port", port]
        pid = await stack.enter_async_context(running(http, up, SERVER, f"{url}/readyz", env))

        headers = {"Authorization": f"Bearer {(data_dir / 'token').read_text()}"}
        await call(http, "PATCH", f"{url}/api/settings", json={"trading_enabled": True}, headers=headers)
        model = {"model": f"hosted_vllm/{MODEL}", "base_url": model_url, "api_key": KEY}
        added = await call(http, "POST", f"{url}/api/models", json=model, headers=headers)
        tested = await call(http, "POST", f"{url}/api/models/{added['id']}/test", headers=headers)
        if not tested["ok"]:
            raise RuntimeError(f"the mock model failed Sayso's test: {tested['detail']}")

        yield lambda: sayso_turn(http, url, headers), pid

        async with asyncio.timeout(10):  # Figures count only if tracing was really on.
            while not await call(http, "GET", f"{sink}/spans"):
                await asyncio.sleep(0.5)


async def sayso_turn(http: aiohttp.ClientSession, url: str, headers: dict[str, str]) -> AsyncIterator[str]:
    """Fails unless the quote was really fetched and the run ended well."""
    message = {"id": uuid.uuid4().hex, "role": "user", "content": QUESTION}
    run = {"threadId": uuid.uuid4().hex, "runId": uuid.uuid4().hex, "messages": [message]}
    unused = {"state": {}, "tools": [], "context": [], "forwardedProps": {}}
    quoted, event = False, {}
    async with http.post(f"{url}/api/runs", json=run | unused, headers=headers, raise_for_status=True) as response:
        async for line in response.content:
            if line.startswith(b"data:"):
                event = orjson.loads(line[5:])
                if event["type"] == "TEXT_MESSAGE_CONTENT":
                    yield event["delta"]
                elif event.get("name") == "sayso.tool":
                    quoted = event["value"]["status"] == "done"
    if not quoted or event.get("outcome", {}).get("type") != "success":
        raise RuntimeError(f"the turn failed (quote fetched: {quoted}), ending with {event}")
