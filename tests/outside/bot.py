"""Stands in for a bot, which Sayso does not run yet: it holds a bot's grant and calls risk itself."""

from datetime import UTC, datetime, timedelta

from sayso_core.grants import Origin, Scope
from tests.support.programs import eventually
from tests.support.rpc import grant, rpc

TERMS = {
    "bot_id": "bot-1",
    "symbols": ["AAPL"],
    "sides": ["buy"],
    "bar_seconds": 1,
    "budget": 2500,
    "max_per_trade": 1500,
    "max_open_positions": 1,
    "max_daily_loss": 100,
}
LONG_BAR = 7 * 86_400


def amount(number):
    return {"value": str(number)}


def order(side, quantity, symbol="AAPL", **prices):
    """As risk's contract has it."""
    return {"side": side, "symbol": symbol, "quantity": amount(quantity)} | {k: amount(v) for k, v in prices.items()}


def ask_mandate(person, seconds=3600, **terms):
    expiry = (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()
    return person.post("/api/mandates", TERMS | {"account_id": person.account_id, "expires_at": expiry} | terms)["card"]


def arm(person, **terms):
    answer = person.signed_in.approve(ask_mandate(person, **terms))
    assert answer["status"] == "done", answer
    return answer["card"]["id"]


def bot_grant(stack, person, bot_id=TERMS["bot_id"]):
    return grant(stack, person, Scope.READ, Scope.PROPOSE, origin=Origin.BOT, run_id=bot_id).token


class Bot:
    def __init__(self, stack, person, **terms):
        self.mandate_id = arm(person, **terms)
        self._stack, self._token, self._last = stack, bot_grant(stack, person), None

    def call(self, **proposal):
        """The present bar's ticket, or a problem's code."""
        return rpc(self._stack, "Decide", self._token, mandate_id=self.mandate_id, proposal=proposal)

    def decide(self, **proposal):
        """The answer in the first bar that is still free."""

        def fresh():
            ticket = self.call(**proposal)
            assert not isinstance(ticket, str), ticket
            return ticket.id != self._last and ticket

        ticket = eventually(fresh)
        self._last = ticket.id
        return ticket.answer

    def trade(self, *terms, **prices):
        return self.decide(place=order(*terms, **prices))
