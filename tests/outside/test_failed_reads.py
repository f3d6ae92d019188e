"""A read that fails is never taken for data."""

import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from tests.outside.helpers import act, one_database, verdict
from tests.support.model import calls, says


def test_refused_credentials_ask_for_a_reconnect_and_an_empty_account_shows_zero(at_venue, venue):
    assert at_venue.call("get_funds")["result"]["funds"][0]["cash"] == 100_000
    venue.fail("holdings", status=401, times=None)
    for problem in (at_venue.call("get_funds", 409), at_venue.get(at_venue.account_path, 409)):
        assert problem["code"] == "reconnect" and "Reconnect" in problem["detail"]
    venue.heal()
    venue.cash["USD"] = Decimal(0)
    assert at_venue.call("get_funds")["result"]["funds"][0]["cash"] == 0


def test_a_new_key_reconnects_the_account_and_its_orders_are_followed_again(at_venue, venue, venue_server):
    order = at_venue.trade("buy", 10, "AAPL", limit_price=90)["result"]
    venue_server.rekey(venue)
    venue.fill(order["id"])
    assert (at_venue.call("get_funds", 409)["code"], at_venue.orders()[0]["status"]) == ("reconnect", "open")
    answer = at_venue.post(f"{at_venue.account_path}/reconnect", {"credentials": venue.credentials})
    assert (at_venue.orders()[0]["status"], at_venue.positions()) == ("filled", {"AAPL": 10})
    assert venue.key not in str([answer, at_venue.audit()])


def test_reconnecting_a_live_account_needs_a_fresh_sign_in(at_venue, venue_server):
    at_venue.signed_in.patch(at_venue.account_path, {"mode": "live"})
    other = venue_server.add()
    other.hold("MSFT", 1)
    path, body = f"{at_venue.account_path}/reconnect", {"credentials": other.credentials}
    assert (at_venue.post(path, body, 403)["code"], at_venue.positions()) == ("fresh_sign_in", {})
    at_venue.signed_in.post(path, body)
    assert at_venue.positions() == {"MSFT": 1}


@one_database
def test_positions_that_time_out_are_not_an_empty_account(trader, at_venue, venue, model):
    venue.hold("AAPL", 100)
    venue.fail("holdings", hang=True, times=None)
    account = {"account": at_venue.account_id}
    target = calls("place_smart_order", symbol="AAPL", target_position=100, **account)
    model.script(calls("get_positions", **account) + target, says("I could not tell."))
    turn = trader.ask("What do I hold? Bring it to 100.")
    assert [each["status"] for each in turn.custom("sayso.tool")] == ["failed", "failed"]
    assert all("Could not read" in result and "positions" in result for result in model.results())
    assert (venue.writes, trader.get("/api/cards")["cards"]) == ([], [])


@pytest.mark.parametrize(("call", "code"), [("holdings", "exposure"), ("quote", "fresh_quote")])
def test_a_read_that_fails_at_approval_refuses_new_risk(at_venue, venue, call, code):
    card = at_venue.propose("buy", 10, "AAPL")["card"]
    venue.fail(call, garble=True, times=None)
    assert (verdict(at_venue.approve(card)), venue.writes) == (code, [])


def test_a_dead_feed_stops_new_risk_but_traps_no_one(at_venue, venue):
    venue.hold("AAPL", 10)
    venue.set_quote("AAPL", 100, age=31)
    assert verdict(at_venue.trade("buy", 1, "AAPL")) == "fresh_quote"
    venue.fail("quote", status=500, times=None)
    assert act(at_venue, close={"symbol": "AAPL"})["result"]["status"] == "filled"
    assert at_venue.positions() == {}


@one_database
def test_a_quote_that_never_comes_ends_the_turn_and_holds_up_no_one_else(
    stack, trader, at_venue, venue, venue_server, model
):
    neighbour = venue_server.add().open_account(stack.add_person())
    silence = venue.fail("quote", hang=True, times=None)
    model.script(calls("place_order", symbol="AAPL", side="buy", quantity=1, account=at_venue.account_id), says("No."))
    with ThreadPoolExecutor() as pool:
        began, asking = time.monotonic(), pool.submit(trader.ask, "Buy one")
        assert silence.reached.wait(30)
        assert neighbour.trade("buy", 1, "AAPL")["result"]["status"] == "filled"
        assert not asking.done()
        assert asking.result().ending == "success" and time.monotonic() - began < 30
    assert "no fresh price for AAPL" in model.results()[0] and venue.writes == []


@pytest.mark.parametrize(("side", "empty"), [("buy", "ask"), ("sell", "bid")])
def test_an_empty_side_of_the_book_does_not_value_an_order_at_nothing(at_venue, venue, side, empty):
    venue.set_quote("AAPL", 100, **{empty: "0"})
    assert (at_venue.trade(side, 5000, "AAPL")["status"], venue.writes) == ("refused", [])


def test_a_brackets_shares_are_not_sold_twice_while_its_orders_cannot_be_read(at_venue, venue):
    entry = at_venue.trade("buy", 10, "AAPL", limit_price=95, stop_loss=90)["result"]
    venue.fail("orders", status=500, times=None)
    venue.fill(entry["id"])
    at_venue.patch("/api/settings", {"kill_switch": "exits_only"})
    assert (verdict(at_venue.trade("sell", 10, "AAPL")), len(venue.writes)) == ("kill_switch", 1)
