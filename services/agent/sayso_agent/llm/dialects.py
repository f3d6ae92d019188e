"""What each provider needs in a request, beyond what LiteLLM sends by itself."""

from typing import Any

import litellm
import orjson

from sayso_agent.llm import internals
from sayso_agent.llm.providers import Endpoint
from sayso_agent.llm.reply import Message


def arguments(endpoint: Endpoint, messages: list[Message], tools: list[Message]) -> dict[str, Any]:
    # A copy, because both LiteLLM and the functions below edit in place.
    request: dict[str, Any] = orjson.loads(orjson.dumps({"messages": messages, "tools": tools or None}))
    request["api_base"] = endpoint.base_url
    if endpoint.provider.id == "anthropic":
        _anthropic(endpoint, request)
    elif endpoint.provider.id == "ollama_chat":
        request |= {"api_base": _root(endpoint), "num_ctx": 16_384}  # Its default is too small for the tools.
    elif internals.uses_responses(endpoint):
        _responses(endpoint, request)
    return request


def _anthropic(endpoint: Endpoint, request: dict[str, Any]) -> None:
    largest = litellm.model_cost.get(endpoint.name, {}).get("max_output_tokens") or 8192
    request |= {"api_base": _root(endpoint), "max_tokens": min(largest, 32_000)}  # Thinking counts against it.
    # The first mark caches the tools and system prompt for every thread; the last, this thread for its next step.
    for message in (request["messages"][0], request["messages"][-1]):
        message["cache_control"] = {"type": "ephemeral"}


def _responses(endpoint: Endpoint, request: dict[str, Any]) -> None:
    request["extra_body"] = {"store": False}
    known = litellm.model_cost.get(endpoint.catalogue_name)
    if known is None or known.get("supports_reasoning"):
        request["extra_body"]["include"] = ["reasoning.encrypted_content"]
    for tool in request["tools"] or ():
        # This API is strict by default, which makes a model fill in every optional argument, such as a limit price.
        tool["function"]["strict"] = False


def _root(endpoint: Endpoint) -> str | None:
    """People add /v1 out of habit, but LiteLLM appends the whole path for this provider."""
    return endpoint.base_url and endpoint.base_url.removesuffix("/v1")
