"""Any provider, through LiteLLM's public call."""

from contextlib import aclosing
from typing import Any

import aiohttp
import httpx
import litellm

from sayso_agent.llm import errors
from sayso_agent.llm.internals import STREAMING
from sayso_agent.llm.providers import Endpoint
from sayso_agent.llm.reply import Message, Reply
from sayso_core.problem import Problem

_REPLAYED = ("reasoning_content", "thinking_blocks", "reasoning_items")
# Left out, Anthropic's limit is the model's largest and Ollama's context is too small for the tools.
_OPTIONS: dict[str, dict[str, Any]] = {"anthropic": {"max_tokens": 8192}, "ollama_chat": {"num_ctx": 16_384}}


async def stream(
    endpoint: Endpoint, messages: list[Message], tools: list[Message], reply: Reply, timeout: float
) -> None:
    chunks = []
    try:
        response = await litellm.acompletion(
            endpoint.model,
            messages,
            tools=tools or None,
            api_key=endpoint.sent_key,
            api_base=endpoint.base_url,
            timeout=timeout,
            max_retries=0,
            **STREAMING,
            **_OPTIONS.get(endpoint.provider.id, {}),
        )
        async with aclosing(response):
            async for chunk in response:
                reply.accepted = True
                chunks.append(chunk)
                for choice in chunk.choices:
                    if choice.delta.content:
                        reply.add_text(choice.delta.content)
        whole: Any = litellm.stream_chunk_builder(chunks, messages)
    except Problem:
        raise
    except Exception as error:
        raise _problem(endpoint, error, reply) from None
    if whole is None:
        raise errors.not_a_model(endpoint)
    message = whole.choices[0].message.model_dump(exclude_none=True)
    reply.calls = [{k: v for k, v in call.items() if k != "index"} for call in message.get("tool_calls", [])]
    reply.extras = {key: message[key] for key in _REPLAYED if message.get(key)}
    reply.usage = whole.usage.model_dump(exclude_none=True)
    reply.finish_reason = whole.choices[0].finish_reason


def _problem(endpoint: Endpoint, error: Exception, reply: Reply) -> Problem:
    cause: BaseException | None = error
    for _ in range(20):  # LiteLLM reports a failure to connect as the provider's own 500.
        if isinstance(cause, aiohttp.ClientError | httpx.TransportError):
            return errors.cut_off() if reply.accepted else errors.unreachable(endpoint, cause)
        cause = cause and (cause.__cause__ or cause.__context__)
    return errors.refused(endpoint, getattr(error, "status_code", 500), str(error))
