"""What is tried again, and for how long."""

import json
from types import SimpleNamespace

import pytest

from sayso_agent.llm import retry
from tests.agent.fakes import Anthropic, Chat, Gemini, Responses
from tests.agent.fakes.base import Raw
from tests.agent.thread import Thread
from tests.support.model import fails, says
from tests.support.programs import free_port


@pytest.fixture
def waits(client, monkeypatch):
    """The real back-off, on a clock that only waiting moves."""
    waited = []

    async def sleep(seconds):
        waited.append(seconds)

    monkeypatch.undo()
    monkeypatch.setattr(retry, "asyncio", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(retry, "time", SimpleNamespace(monotonic=lambda: sum(waited)))
    return waited


def refusal(status, error, **headers):
    return Raw(status=status, body=[json.dumps({"error": error}).encode()], headers=headers)


async def test_passing_failures_are_retried(client, fake, waits):
    for failure in [*(fails(status, "later") for status in (408, 409, 429, 500, 502, 503, 529)), Raw(drop=True)]:
        waits.clear()
        assert (await Thread(client).step(fake, failure, says("Hi."))).text == ["Hi."]
        assert len(waits) == 1


async def test_lasting_failures_are_not(client, fake, waits):
    for failure, code in [
        (fails(400, "no"), "model_rejected"),
        (fails(401, "no"), "model_key"),
        (fails(402, "no"), "model_credit"),
        (fails(403, "no"), "model_key"),
        (fails(404, "no"), "model_not_found"),
        (refusal(429, {"message": "You exceeded your current quota", "code": "insufficient_quota"}), "model_credit"),
        (fails(400, "Your credit balance is too low to access the Anthropic API"), "model_credit"),
        (says("Half", cut=True), "model_cut_off"),
    ]:
        assert (await Thread(client).failure(fake, failure)).code == code
    assert (waits, len(fake.requests)) == ([], 8)


@pytest.mark.parametrize(("status", "code"), [(429, "model_rate_limit"), (500, "model_failed")])
async def test_three_tries_back_off_and_then_fail(client, fake, waits, status, code):
    assert (await Thread(client).failure(fake, *[fails(status, "later")] * 4)).code == code
    assert len(fake.requests) == 3 and 0.25 <= waits[0] <= 0.5 <= waits[1] <= 1


@pytest.mark.parametrize("fake", [Chat, Anthropic], indirect=True)
@pytest.mark.parametrize(
    ("after", "expected"), [("2", [2, 2]), ("3", [3]), ("60", []), ("Fri, 01 Jan 2100 00:00:00 GMT", [])]
)
async def test_retry_after_is_honoured_only_if_short(client, fake, waits, after, expected):
    problem = await Thread(client).failure(fake, *[refusal(429, "later", **{"retry-after": after})] * 3)
    assert (problem.code, waits) == ("model_rate_limit", expected)


@pytest.mark.parametrize("fake", [Gemini], indirect=True)
async def test_gemini_gives_its_delay_in_the_body(client, fake, waits):
    await Thread(client).step(fake, refusal(429, {"message": "quota", "details": [{"retryDelay": "3s"}]}), says("Hi."))
    assert waits == [3]


@pytest.mark.parametrize("fake", [Chat, Responses, Anthropic, Gemini], indirect=True)
async def test_an_error_that_opens_a_stream_is_retried(client, fake, waits):
    reply = await Thread(client).step(fake, says(error="Overloaded"), says("Hi."))
    assert (reply.text, len(waits)) == (["Hi."], 1)


async def test_a_dead_address_fails_soon(client, fake, waits):
    fake.url = f"http://127.0.0.1:{free_port()}"
    assert (await Thread(client).failure(fake)).code == "model_unreachable"
    assert len(waits) == 2 and sum(waits) <= 1.5
