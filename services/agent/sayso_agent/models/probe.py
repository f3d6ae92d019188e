"""Proves that a model can call a tool, by the same route that a conversation takes."""

import orjson

from sayso_agent.llm.client import ModelClient
from sayso_agent.llm.providers import Endpoint
from sayso_agent.llm.reply import Message, Reply
from sayso_core.problem import Problem

SECONDS = 180

_QUESTION = {"role": "user", "content": "What is the price of AAPL? Use the tool."}
_TOOL = {
    "type": "function",
    "function": {
        "name": "look_up_price",
        "description": "Get the latest price of a stock.",
        "parameters": {"type": "object", "properties": {"symbol": {"type": "string"}}, "required": ["symbol"]},
    },
}


async def probe(client: ModelClient, endpoint: Endpoint) -> tuple[bool, str]:
    reply = Reply(on_text=lambda _: None)
    try:
        await client.stream(endpoint, [dict(_QUESTION)], [_TOOL], reply, SECONDS)
    except Problem as problem:
        return False, problem.detail
    if any(map(_well_formed, reply.calls)):
        return True, "The model called a tool correctly."
    did = "made a malformed tool call" if reply.calls else "answered without calling the tool"
    return False, f"The model {did}. Sayso needs a model, and a server, that support tool calls."


def _well_formed(call: Message) -> bool:
    try:
        return bool(call["function"]["name"]) and isinstance(orjson.loads(call["function"]["arguments"] or "{}"), dict)
    except orjson.JSONDecodeError:
        return False
