"""A conversation held with the model client alone, without the stack."""

import copy
import json

import pytest

from sayso_agent.llm.providers import Endpoint, split
from sayso_agent.llm.reply import Reply
from sayso_core.problem import Problem
from tests.agent.fakes.base import KEY
from tests.support.model import calls, says

SCHEMA = {"type": "object", "properties": {"symbol": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "quote", "description": "A price.", "parameters": SCHEMA}}]
QUOTE = calls("quote", symbol="AAPL")


def endpoint(fake, key=KEY):
    return Endpoint(*split(fake.model), fake.url, key)


class Thread:
    def __init__(self, client):
        self.client, self.tools = client, copy.deepcopy(TOOLS)
        self.messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Prices?"}]

    async def step(self, fake, *script, key=KEY):
        fake.script(*script)
        self.reply, before = Reply(lambda _: None), copy.deepcopy([self.messages, self.tools])
        await self.client.stream(endpoint(fake, key), self.messages, self.tools, self.reply, 20)
        assert [self.messages, self.tools] == before, "the stored thread was edited"
        self.messages.append(json.loads(json.dumps(self.reply.message())))
        self.messages += [{"role": "tool", "tool_call_id": call["id"], "content": "250"} for call in self.reply.calls]
        return self.reply

    async def turn(self, fake):
        """Two steps with calls, an answer, and the user's next message."""
        for step in (says("Checking.") + QUOTE + calls("quote"), QUOTE, says("Done.")):
            await self.step(fake, step)
        self.messages.append({"role": "user", "content": "And now?"})

    async def failure(self, fake, *script, **options):
        with pytest.raises(Problem) as raised:
            await self.step(fake, *script, **options)
        return raised.value
