"""Any provider, through LiteLLM's public call."""

from contextlib import aclosing
from typing import Any

import litellm

from sayso_agent.llm import dialects, errors, internals, wire
from sayso_agent.llm.providers import Endpoint
from sayso_agent.llm.reply import Message, Reply
from sayso_core.problem import Problem

_REPLAYED = ("reasoning_content", "thinking_blocks", "reasoning_items")


async def stream(
    endpoint: Endpoint, messages: list[Message], tools: list[Message], reply: Reply, timeout: float
) -> None:
    with wire.exchange(endpoint, reply) as exchange:
        try:
            response = await litellm.acompletion(
                endpoint.model,
                api_key=endpoint.sent_key,
                timeout=timeout,
                max_retries=0,
                **internals.STREAMING,
                **dialects.arguments(endpoint, messages, tools),
            )
            async with aclosing(response):
                chunks = [_take(chunk, reply) async for chunk in response]
            if exchange.problem or not internals.finished(response):
                raise errors.cut_off()
            _fill(reply, litellm.stream_chunk_builder(chunks, messages), internals.counted(response))
        except Exception as error:
            raise exchange.problem or _problem(endpoint, error) from None


def _take(chunk: Any, reply: Reply) -> Any:
    for choice in chunk.choices:
        if choice.delta.content:
            reply.add_text(choice.delta.content)
        reply.grow(len(getattr(choice.delta, "reasoning_content", None) or ""))
        reply.grow(sum(len(call.function.arguments or "") + 1 for call in choice.delta.tool_calls or ()))
    return chunk


def _fill(reply: Reply, whole: Any, counted: bool) -> None:
    message = whole.choices[0].message.model_dump(exclude_none=True)
    reply.calls = [_call(call) for call in message.get("tool_calls", [])]
    reply.extras = {key: message[key] for key in _REPLAYED if message.get(key)}
    reply.usage = whole.usage.model_dump(exclude_none=True) if counted else None
    reply.finish_reason = whole.choices[0].finish_reason


def _call(call: Message) -> Message:
    # LiteLLM copies Gemini's signature into the id, where it would run to kilobytes in every event.
    return {key: part for key, part in call.items() if key != "index"} | {"id": call["id"].partition("__thought__")[0]}


def _problem(endpoint: Endpoint, error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if internals.ended_early(error):
        return errors.cut_off()
    status = getattr(error, "status_code", None)
    return errors.refused(endpoint, status, str(error)) if isinstance(status, int) else errors.not_a_model(endpoint)
