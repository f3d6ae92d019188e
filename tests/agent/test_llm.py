"""The model client, against servers of the test's own."""

import pytest

from sayso_agent.llm import internals, public
from sayso_agent.llm.client import ModelClient
from sayso_agent.llm.providers import PROVIDERS, Endpoint
from sayso_agent.llm.reply import Reply
from sayso_core.outbound import OutboundPolicy
from sayso_core.problem import Problem
from tests.support.model import calls, fails, says

SCHEMA = {"type": "object", "properties": {"symbol": {"type": "string"}}, "required": ["symbol"]}
TOOLS = [{"type": "function", "function": {"name": "quote", "description": "A price.", "parameters": SCHEMA}}]
ENVIRONMENT_KEY = "sk-from-the-environment"
EVERY_ROUTE = [(provider.id, provider.example) for provider in PROVIDERS.values()] + [("openai", "responses/gpt-5.4")]


def history():
    call = {"id": "c1", "type": "function", "function": {"name": "quote", "arguments": '{"symbol": "IBM"}'}}
    return [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Prices?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "250"},
    ]


@pytest.mark.parametrize("provider", ["openai", "hosted_vllm", "lm_studio"])
async def test_the_direct_route_equals_the_public_call(model, provider):
    endpoint = Endpoint(PROVIDERS[provider], "gpt-4o-mini", model.url, "sk-test")
    model.script(*[says("Checking ₹ and $ — now.") + calls("quote", symbol="AAPL") + calls("quote", symbol="INFY")] * 2)
    direct_text, public_text = [], []
    direct_reply, public_reply = Reply(direct_text.append), Reply(public_text.append)
    async with OutboundPolicy().session() as session:
        assert internals.direct_request(endpoint, history(), TOOLS)
        await ModelClient(session).stream(endpoint, history(), TOOLS, direct_reply)
        await public.stream(endpoint, history(), TOOLS, public_reply, 30)
    assert model.requests[0] == model.requests[1]
    assert model.headers[0]["authorization"] == model.headers[1]["authorization"]
    assert (direct_text, direct_reply.message()) == (public_text, public_reply.message())
    assert direct_reply.usage.items() <= public_reply.usage.items()
    assert len(direct_reply.calls) == 2


@pytest.mark.parametrize(("provider", "name"), EVERY_ROUTE)
async def test_a_missing_key_is_never_replaced_by_one_from_the_environment(model, monkeypatch, provider, name):
    for owner in [*PROVIDERS, "google", "ollama", "or", "litellm"]:
        monkeypatch.setenv(f"{owner.upper()}_API_KEY", ENVIRONMENT_KEY)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", ENVIRONMENT_KEY)
    model.script(fails(401, "no key"))
    async with OutboundPolicy().session() as session:
        with pytest.raises(Problem):  # The fake speaks one format; its request is what counts.
            await ModelClient(session).stream(
                Endpoint(PROVIDERS[provider], name, model.url, None), history(), TOOLS, Reply(print)
            )
    assert len(model.requests) == 1
    assert ENVIRONMENT_KEY not in str([model.headers, model.paths, model.requests])


@pytest.mark.parametrize(("provider", "name"), EVERY_ROUTE)
async def test_every_route_obeys_the_outbound_policy(model, provider, name):
    async with OutboundPolicy(hosted=True).session() as session:
        with pytest.raises(Problem) as refusal:
            await ModelClient(session).stream(
                Endpoint(PROVIDERS[provider], name, model.url, "k"), history(), TOOLS, Reply(print)
            )
    assert (refusal.value.code, model.requests) == ("address_refused", [])
