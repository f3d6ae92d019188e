"""The guard judges the worst state that the account at the venue could reach."""

from decimal import Decimal

from tests.outside.helpers import act, leg, ticket, verdict


def test_with_no_cash_a_holding_can_be_sold_but_not_oversold(at_venue, venue):
    venue.cash["USD"] = Decimal(0)
    venue.hold("AAPL", 100)
    at_venue.set_limits(max_exposure_percent=200)
    answer = at_venue.trade("sell", 150, "AAPL")
    assert verdict(answer) == "funds" and "needs 5,000.00 USD" in answer["reason"]
    assert at_venue.trade("sell", 100, "AAPL")["result"]["status"] == "filled"


def test_shares_that_a_working_order_will_sell_cannot_be_sold_again_as_an_exit(at_venue, venue):
    venue.hold("AAPL", 100)
    at_venue.patch("/api/settings", {"kill_switch": "exits_only"})
    assert verdict(at_venue.trade("sell", 60, "AAPL", limit_price=110)) == "done"
    assert verdict(at_venue.trade("sell", 41, "AAPL")) == "kill_switch"
    assert verdict(at_venue.trade("sell", 40, "AAPL")) == "done"


def test_resting_orders_fill_the_exposure_cap_and_a_cancel_frees_its_room(at_venue, venue):
    at_venue.set_limits(max_exposure={"USD": 8000}, duplicate_window_seconds=0)
    cards = [at_venue.propose("buy", 25, "AAPL", limit_price=80)["card"] for _ in range(5)]
    answers = [at_venue.approve(card) for card in cards]
    assert list(map(verdict, answers)) == ["done"] * 4 + ["exposure"]
    act(at_venue, cancel={"order_id": answers[0]["result"]["id"]})
    assert [verdict(at_venue.trade("buy", 25, "AAPL", limit_price=80)) for _ in range(2)] == ["done", "exposure"]
    assert sum(order.is_working for order in venue.orders) == 4


def test_a_short_straddle_is_judged_by_its_margin_and_refused_if_that_is_unknown(at_venue, venue):
    venue.cash["USD"], venue.margin = Decimal(50_000), 100_000
    straddle = {"legs": [leg("sell", 1, venue.add_option(right, 100, 120)) for right in ("call", "put")]}
    at_venue.set_limits(allow_naked_options=True, max_order_value={"USD": 1_000_000}, max_exposure_percent=2000)
    answer = act(at_venue, basket=straddle)
    assert verdict(answer) == "funds" and "200,000.00 USD in funds and margin" in answer["reason"]

    venue.margin = 10_000
    card = ticket(at_venue, basket=straddle)["card"]
    venue.fail("margin", status=500, times=None)
    assert "margin could not be read" in at_venue.approve(card)["reason"]
    assert venue.writes == []


def test_the_days_loss_at_the_venue_stops_new_risk_and_lets_exits_through(at_venue, venue):
    venue.hold("AAPL", 10)
    venue.funds = {"equity": 97_000, "day_pnl": -3000}
    assert verdict(at_venue.trade("buy", 1, "AAPL")) == "daily_loss"
    assert verdict(at_venue.trade("sell", 10, "AAPL")) == "done"
