"""Someone using Sayso over HTTP."""

import json
import uuid
from dataclasses import dataclass, field
from decimal import Decimal

import httpx
from ag_ui.core import Event
from pydantic import TypeAdapter

from tests.support.model import calls

AG_UI = TypeAdapter(Event)


@dataclass
class Turn:
    thread_id: str
    run_id: str
    events: list = field(default_factory=list)
    ids: list = field(default_factory=list)

    def read(self, response, until=lambda turn: False):
        """Take events from a stream until it ends, or until `until` is true. Each must be valid AG-UI."""
        assert response.status_code == 200, response.read()
        for line in response.iter_lines():
            if line.startswith("id: "):
                assert int(line[4:]) > max(self.ids, default=0), "an event was repeated"
                self.ids.append(int(line[4:]))
            elif line.startswith("data: "):
                AG_UI.validate_json(line[6:])
                self.events.append(json.loads(line[6:]))
                if until(self):
                    break
        return self

    def of(self, kind):
        return [event for event in self.events if event["type"] == kind]

    def custom(self, name):
        return [event["value"] for event in self.of("CUSTOM") if event["name"] == name]

    @property
    def text(self):
        return "".join(event["delta"] for event in self.of("TEXT_MESSAGE_CONTENT"))

    @property
    def results(self):
        return [event["content"] for event in self.of("TOOL_CALL_RESULT")]

    @property
    def ending(self):
        last = self.events[-1]
        return last["code"] if last["type"] == "RUN_ERROR" else last["outcome"]["type"]

    @property
    def cards(self):
        """Those of the latest pause."""
        pauses = [e["outcome"]["interrupts"] for e in self.of("RUN_FINISHED") if "interrupts" in e["outcome"]]
        return [interrupt["id"] for interrupt in pauses[-1]]


class Person:
    def __init__(self, url, token, *, user_id=None, workspace_id=None, email=None, password=None):
        self.url, self.token = url, token
        self.user_id, self.workspace_id, self.email, self.password = user_id, workspace_id, email, password
        self.http = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60, verify=False)

    def send(self, method, path, body=None, status=200):
        response = self.http.request(method, path, json=body)
        assert response.status_code == status, response.text
        return response.json(parse_float=Decimal) if response.content else None

    def get(self, path, status=200):
        return self.send("GET", path, status=status)

    def post(self, path, body=None, status=200):
        return self.send("POST", path, body, status)

    def patch(self, path, body, status=200):
        return self.send("PATCH", path, body, status)

    def call(self, tool, status=200, **arguments):
        return self.post(f"/api/tools/{tool}", arguments, status)

    def price(self, symbol):
        return self.call("get_quote", symbol=symbol)["result"]["last"]

    def propose(self, side, quantity, symbol, **more):
        return self.call(
            "place_order", side=side, quantity=str(quantity), symbol=symbol, **{k: str(v) for k, v in more.items()}
        )

    def approve(self, card, status=200):
        """Takes a card, or its id."""
        card = self.get(f"/api/cards/{card}") if isinstance(card, str) else card
        return self.post(f"/api/cards/{card['id']}/approve", {"digest": card["digest"]}, status)

    def trade(self, *order, **more):
        """Propose and approve; a refusal at either step is the answer."""
        answer = self.propose(*order, **more)
        return self.approve(answer["card"]) if answer["status"] == "waiting" else answer

    def orders(self):
        return self.call("get_orders")["result"]["orders"]

    def set_limits(self, status=200, **limits):
        account = self.get("/api/accounts")["accounts"][0]
        return self.patch(f"/api/accounts/{account['id']}/limits", limits, status)

    def audit(self):
        """Oldest first."""
        return self.get("/api/audit?limit=1000")["rows"][::-1]

    def connect(self, model, name="hosted_vllm/scripted", **more):
        """Register a fake model and pass its test, which makes the first one the default."""
        added = self.post("/api/models", {"model": name, "base_url": model.url, **more})
        model.script(calls("look_up_price", symbol="AAPL"))
        tested = self.post(f"/api/models/{added['id']}/test")
        assert tested["ok"], tested
        return tested["model"]

    def ask(self, text, thread_id=None, run_id=None, until=lambda turn: False, **more):
        turn = Turn(thread_id or uuid.uuid4().hex, run_id or uuid.uuid4().hex)
        messages = [{"id": "m1", "role": "user", "content": text}] if text else []
        body = {"threadId": turn.thread_id, "runId": turn.run_id, "messages": messages, **more}
        with self.http.stream("POST", "/api/runs", json=body) as response:
            return turn.read(response, until)

    def follow(self, turn, follow=True, until=lambda turn: False):
        """Read on from where `turn` left off; with `follow`, to the very end of the run."""
        headers = {"Last-Event-ID": str(max(turn.ids, default=0))}
        path = f"/api/runs/{turn.run_id}/events"
        with self.http.stream("GET", path, headers=headers, params={"follow": follow}) as response:
            return turn.read(response, until)
