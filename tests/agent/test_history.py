"""A thread stays readable whichever model reads it next."""

import json
import re

import pytest

from sayso_agent.llm import history
from sayso_agent.llm.providers import PROVIDERS, Endpoint
from tests.agent.fakes import FORMATS, Anthropic, Gemini, Ollama, Responses
from tests.agent.thread import QUOTE, Thread
from tests.support.model import says


@pytest.mark.parametrize("other_format", FORMATS)
async def test_a_thread_moves_to_another_provider_and_back_even_in_mid_turn(client, fake, other_format):
    thread = Thread(client)
    with other_format() as other:
        await thread.turn(fake)
        await thread.step(other, QUOTE)
        await thread.step(other, QUOTE)
        await thread.turn(fake)
        assert (fake.rejections, other.rejections, fake.results()) == ([], [], ["250"] * 8)


@pytest.mark.parametrize(
    ("fake", "reasoning"),
    [(Responses, '"encrypted_content"'), (Anthropic, '"signature"'), (Gemini, "thoughtSig"), (Ollama, '"thinking"')],
    indirect=["fake"],
)
async def test_a_model_gets_its_own_reasoning_back(client, fake, reasoning):
    await Thread(client).turn(fake)
    assert json.dumps(fake.requests[-1]).count(reasoning) == 2


@pytest.mark.parametrize("fake", [Anthropic], indirect=True)
async def test_claude_goes_on_after_the_prompt_or_the_tools_change(client, fake):
    thread = Thread(client)
    for day, description in [
        ("Monday", "A price."),
        ("Tuesday", "A price."),
        ("Tuesday", "New."),
        ("Tuesday", "A price."),
    ]:
        thread.messages[0]["content"], thread.tools[0]["function"]["description"] = day, description
        await thread.turn(fake)
        assert json.dumps(fake.requests[-1]).count('"signature"') == 2


@pytest.mark.parametrize("fake", [Anthropic], indirect=True)
async def test_claude_caches_the_prompt_and_the_thread_so_far(client, fake):
    await Thread(client).turn(fake)
    for request in fake.requests:
        assert "cache_control" in request["system"][-1] and "cache_control" in request["messages"][-1]["content"][-1]
        assert json.dumps(request).count("cache_control") == 2


@pytest.mark.parametrize("fake", [Responses], indirect=True)
async def test_responses_are_not_stored_and_optional_arguments_stay_optional(client, fake):
    await Thread(client).step(fake, QUOTE)
    assert (fake.requests[0]["store"], fake.requests[0]["tools"][0]["strict"]) == (False, False)


async def test_blank_text_and_foreign_ids_are_made_acceptable(client, fake):
    thread = Thread(client)
    for call_id in ("x" * 300, "a.b:0", "same", "same"):
        call = {"id": call_id, "type": "function", "function": {"name": "quote", "arguments": "{}"}}
        thread.messages += [
            {"role": "assistant", "content": "\n\n", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call_id, "content": "250"},
        ]
    thread.messages += [{"role": "assistant", "content": " "}, {"role": "user", "content": "Well?"}]
    await thread.step(fake, says("Fine."))
    assert fake.results() == ["250"] * 4

    sent = history.fitted(Endpoint(PROVIDERS["mistral"], "m", None, "k"), thread.messages, [])
    assert len({m["tool_call_id"] for m in sent if re.fullmatch("[a-zA-Z0-9]{9}", m.get("tool_call_id", ""))}) == 4
