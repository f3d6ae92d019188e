"""Two risk replicas share one PostgreSQL database, and approvals race on both."""

import threading
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from functools import partial

import pytest

from tests.outside.helpers import act, together, verdict
from tests.support.model import calls


@pytest.fixture
def stack(postgresql_stack):
    return postgresql_stack


@pytest.fixture(scope="module")
def second_url(postgresql_stack):
    with postgresql_stack.another("risk") as risk, postgresql_stack.another_gateway(RISK_ADDRESS=risk) as url:
        yield url


@pytest.fixture
def race(at_venue, venue, second_url):
    """Approve the cards on alternate replicas. All read the account before any of them can spend."""
    people = [at_venue, at_venue.via(second_url)]

    def run(cards):
        all_have_read = threading.Barrier(len(cards), timeout=3)  # Within risk's patience for a read.

        def wait(_):
            with suppress(threading.BrokenBarrierError):
                all_have_read.wait()

        venue.fail("holdings", accept=True, hook=wait, times=len(cards))
        return together([partial(people[index % 2].approve, card) for index, card in enumerate(cards)])

    return run


def buys(person, count, **price):
    return [person.propose("buy", 20, "AAPL", **price)["card"] for _ in range(count)]


@pytest.mark.parametrize("price", [{}, {"limit_price": 100}], ids=["filling", "resting"])
@pytest.mark.parametrize(
    ("limits", "cash", "code"),
    [
        ({"max_exposure": {"USD": 8000}}, 100_000, "exposure"),
        ({"max_tickets_per_minute": 4}, 100_000, "ticket_rate"),
        ({"max_exposure_percent": 1000}, 8000, "funds"),
    ],
    ids=["exposure", "rate", "funds"],
)
def test_racing_approvals_use_a_limit_exactly(at_venue, venue, race, limits, cash, code, price):
    venue.cash["USD"] = Decimal(cash)
    at_venue.set_limits(duplicate_window_seconds=0, **limits)
    assert Counter(map(verdict, race(buys(at_venue, 10, **price)))) == {"done": 4, code: 6}
    assert len(venue.writes) == 4
    assert at_venue.get("/api/audit/verify")["ok"]


def test_racing_copies_of_an_order_are_duplicates(at_venue, venue, race):
    assert Counter(map(verdict, race(buys(at_venue, 6)))) == {"done": 1, "duplicate": 5}
    assert len(venue.writes) == 1


def test_racing_exits_never_sell_more_than_is_held(at_venue, venue, race):
    venue.hold("AAPL", 100)
    at_venue.set_limits(duplicate_window_seconds=0)
    at_venue.patch("/api/settings", {"kill_switch": "exits_only"})
    cards = [at_venue.propose("sell", 50, "AAPL")["card"] for _ in range(6)]
    assert Counter(map(verdict, race(cards))) == {"done": 2, "kill_switch": 4}
    assert at_venue.positions() == {}


def test_a_ticket_approved_on_both_is_sent_once_and_its_neighbour_still_waits(trader, at_venue, venue, model, race):
    order = {"side": "buy", "quantity": 1, "account": at_venue.account_id}
    model.script(calls("place_order", symbol="AAPL", **order) + calls("place_order", symbol="MSFT", **order))
    first, second = (trader.get(f"/api/cards/{each}") for each in trader.ask("Buy both").cards)
    answers = [*race([first] * 8), trader.approve(first)]
    assert all(answer["result"] == answers[0]["result"] for answer in answers)
    assert [order.id for order in venue.orders] == [answers[0]["result"]["id"]]
    assert [card["id"] for card in trader.get("/api/cards")["cards"]] == [second["id"]]
    assert verdict(trader.approve(second)) == "done" and len(venue.writes) == 2


def test_a_fill_that_both_replicas_see_is_kept_once(at_venue, venue, second_url):
    order = act(at_venue, place={"side": "buy", "quantity": 10, "symbol": "AAPL", "limit_price": 90})["result"]
    venue.fill(order["id"])
    people = [at_venue, at_venue.via(second_url)] * 4
    together([partial(person.get, f"{at_venue.account_path}/orders") for person in people])
    assert [fill["quantity"] for fill in at_venue.call("get_trades")["result"]["trades"]] == [10]
    assert len(at_venue.audit(action="order_updated")) == 1
