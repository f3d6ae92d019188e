"""OpenAI-compatible mock model that plays the standard turn (see README.md)."""

import argparse
import asyncio
import time
from typing import Any

import orjson
import uvloop
from aiohttp import web

ARGUMENTS = ['{"sym', 'bol":', '"AA', 'PL"}']
USAGE = {"prompt_tokens": 3000, "completion_tokens": 200, "total_tokens": 3200}
HEAD = {"id": "chatcmpl-mock", "created": 1700000000, "model": "gpt-4o-mini"}


def event(choices: list[dict[str, Any]], **extra: Any) -> bytes:
    body = {**HEAD, "object": "chat.completion.chunk", "choices": choices, **extra}
    return b"data: " + orjson.dumps(body) + b"\n\n"


def delta(fields: dict[str, Any], finish: str | None = None) -> bytes:
    return event([{"index": 0, "delta": fields, "finish_reason": finish}])


def word(index: int) -> str:
    """One text chunk: its index, and when it was sent in monotonic microseconds."""
    return f"{index}:{time.monotonic_ns() // 1000} "


def tool_call(arguments: str) -> dict[str, Any]:
    function = {"name": "get_quote", "arguments": arguments}
    return {"id": "call_1", "type": "function", "function": function}


def whole_reply(answering: bool, chunks: int) -> web.Response:
    message: dict[str, Any] = {"role": "assistant", "content": None}
    if answering:
        message["content"] = "".join(word(i) for i in range(chunks))
    else:
        message["tool_calls"] = [tool_call("".join(ARGUMENTS))]
    finish = "stop" if answering else "tool_calls"
    choices = [{"index": 0, "message": message, "finish_reason": finish}]
    return web.json_response({**HEAD, "object": "chat.completion", "choices": choices, "usage": USAGE})


def make_app(pace_ms: float, chunks: int) -> web.Application:
    last_request = {"tools": 0, "bytes": 0}

    async def set_pace(request: web.Request) -> web.Response:
        nonlocal pace_ms
        pace_ms = await request.json()
        return web.Response()

    async def describe_last_request(_: web.Request) -> web.Response:
        return web.json_response(last_request)

    async def complete(request: web.Request) -> web.StreamResponse:
        raw = await request.read()
        body = orjson.loads(raw)
        last_request.update(tools=len(body.get("tools", [])), bytes=len(raw))
        answering = body["messages"][-1]["role"] == "tool"
        if not body.get("stream"):
            return whole_reply(answering, chunks)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        if answering:
            await response.write(delta({"role": "assistant", "content": ""}))
            for index in range(chunks):
                await response.write(delta({"content": word(index)}))
                if pace_ms:
                    await asyncio.sleep(pace_ms / 1000)
        else:
            await response.write(delta({"role": "assistant", "tool_calls": [{"index": 0, **tool_call("")}]}))
            for part in ARGUMENTS:
                await response.write(delta({"tool_calls": [{"index": 0, "function": {"arguments": part}}]}))
        finish = delta({}, "stop" if answering else "tool_calls")
        await response.write_eof(finish + event([], usage=USAGE) + b"data: [DONE]\n\n")
        return response

    app = web.Application(client_max_size=2**24)
    app.router.add_post("/v1/chat/completions", complete)
    app.router.add_put("/pace", set_pace)
    app.router.add_get("/last-request", describe_last_request)
    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=19000)
    parser.add_argument("--pace-ms", type=float, default=0)
    parser.add_argument("--chunks", type=int, default=200)
    args = parser.parse_args()
    app = make_app(args.pace_ms, args.chunks)
    web.run_app(app, host="127.0.0.1", port=args.port, access_log=None, print=None, loop=uvloop.new_event_loop())
