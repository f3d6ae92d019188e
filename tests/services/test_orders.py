"""Each kind of ticket, on the paper account."""

from decimal import Decimal

import pytest
import sqlalchemy as sa

from tests.support.model import calls, says
from tests.support.programs import eventually


def near(user, symbol, share):
    return round(user.price(symbol) * Decimal(share))


def shape(card):
    return [
        (s["action"], s["terms"]["side"], s["terms"]["quantity"], s["terms"]["instrument"]["symbol"])
        for s in card["steps"]
    ]


def statuses(answer):
    return [order["status"] for order in answer["result"]["orders"]]


def nifty(user):
    """A future, and calls and puts by strike, of an expiry that is not about to pass."""
    expiry = user.call("list_contracts", symbol="NIFTY")["result"]["expiries"][2]
    found = user.call("list_contracts", symbol="NIFTY", expiry=expiry)["result"]["contracts"]
    futures, calls, puts = (
        [each["symbol"] for each in found if each["right"] == right] for right in (None, "call", "put")
    )
    return futures[1], calls, puts


@pytest.mark.parametrize(
    ("size", "quantity"),
    [({"lots": 3}, 3), ({"value": 1050}, 10), ({"risk": 100, "stop_loss": 92}, 12)],
    ids=["lots", "value", "risk"],
)
def test_a_size_becomes_a_quantity_before_the_card(user, size, quantity):
    card = user.call("place_order", symbol="AAPL", side="buy", limit_price=100, **size)["card"]
    assert {step["terms"]["quantity"] for step in card["steps"]} == {quantity}


@pytest.mark.parametrize(
    ("order", "advice"),
    [
        ({}, "exactly one of quantity, lots, value or risk"),
        ({"quantity": 1, "lots": 1}, "exactly one"),
        ({"value": 5}, "less than one lot"),
        ({"risk": 100}, "needs a stop_loss"),
        ({"risk": 100, "limit_price": 100, "stop_loss": 101}, "losing side"),
        ({"quantity": 1, "order_type": "oco", "limit_price": 1}, "limit_price and stop_price"),
        ({"quantity": 1, "product": "intraday"}, "does not offer the intraday product"),
    ],
)
def test_a_request_that_does_not_add_up_says_why(user, order, advice):
    assert advice in user.call("place_order", 422, symbol="AAPL", side="buy", **order)["detail"]


def test_a_bracket_protects_its_fill_and_a_close_takes_the_exits_with_it(user):
    stop, target = near(user, "AAPL", "0.9"), near(user, "AAPL", "1.2")
    assert user.propose("buy", 10, "AAPL", stop_loss=target)["code"] == "stop_and_target"
    answer = user.trade("buy", 10, "AAPL", stop_loss=stop, take_profit=target)
    assert statuses(answer) == ["filled", "open", "open"]
    assert [order["time_in_force"] for order in answer["result"]["orders"][1:]] == ["gtc", "gtc"]

    raised = user.call("modify_order", order_id=answer["result"]["orders"][1]["id"], stop_price=stop + 1)["card"]
    user.patch("/api/settings", {"kill_switch": "exits_only"})
    assert user.approve(raised)["result"]["stop_price"] == stop + 1

    card = user.call("close_position", symbol="AAPL")["card"]
    assert [(step["action"], step["after"]) for step in card["steps"]] == [
        ("cancel", []),
        ("cancel", []),
        ("place", [0, 1]),
    ]
    assert statuses(user.approve(card)) == ["cancelled", "cancelled", "filled"]
    assert user.positions() == {}


def test_a_waiting_bracket_holds_its_exits_and_cancelling_the_entry_ends_them(user):
    answer = user.trade("buy", 10, "AAPL", limit_price=100, stop_loss=90, take_profit=120)
    assert statuses(answer) == ["open", "held", "held"]
    user.approve(user.call("cancel_order", order_id=answer["result"]["id"])["card"])
    assert {order["status"] for order in user.orders()} == {"cancelled"}


def test_an_oco_pair_and_a_trailing_stop_are_exits(user):
    user.trade("buy", 10, "AAPL")
    user.patch("/api/settings", {"kill_switch": "exits_only"})
    pair = user.trade(
        "sell", 6, "AAPL", order_type="oco", limit_price=near(user, "AAPL", 2), stop_price=near(user, "AAPL", "0.5")
    )
    assert statuses(pair) == ["open", "open"]
    assert user.propose("sell", 5, "AAPL", trail_percent=10)["code"] == "kill_switch"
    trailing = user.trade("sell", 4, "AAPL", trail_percent=10)["result"]
    assert trailing["status"] == "open" and abs(trailing["trail"] - user.price("AAPL") / 10) < 1


def test_a_modify_is_guarded_as_the_order_it_would_become(user):
    order = user.trade("buy", 10, "AAPL", limit_price=100)["result"]

    def modify(status=200, **changes):
        return user.call("modify_order", status, order_id=order["id"], **changes)

    assert modify(quantity=251)["code"] == "order_value"
    assert modify(limit_price=near(user, "AAPL", 2))["code"] == "price_band"
    assert "has no stop_price" in modify(422, stop_price=5)["detail"]
    assert modify(409, quantity=10)["code"] == "nothing_to_do"
    first, second = modify(quantity=20)["card"], modify(limit_price=101)["card"]
    assert user.approve(first)["text"].startswith("Changed. Accepted, not filled yet: the order to buy 20 AAPL")
    assert user.approve(second)["code"] == "up_to_date"
    assert user.approve(modify(limit_price=near(user, "AAPL", "1.02"))["card"])["result"]["status"] == "filled"
    assert user.positions() == {"AAPL": 20}
    assert "at limit 100.00 USD" in user.get(f"/api/cards/{first['id']}")["outcome"]


def test_a_smart_order_is_judged_on_the_difference_and_lapses_if_the_position_moves(user):
    user.trade("buy", 10, "AAPL")
    user.set_limits(max_quantity=15)
    assert user.call("place_smart_order", symbol="AAPL", target_position=-10)["code"] == "quantity"
    assert user.call("place_smart_order", 409, symbol="AAPL", target_position=10)["code"] == "nothing_to_do"
    flip, close = (
        user.call("place_smart_order", symbol="AAPL", target_position=-5)["card"],
        user.call("close_position", symbol="AAPL")["card"],
    )
    assert shape(flip) == [("place", "sell", 15, "AAPL")]
    user.approve(flip)
    assert "has gone from 10 to -5" in user.approve(close)["reason"]
    assert user.positions() == {"AAPL": -5}


def test_a_partial_close_keeps_a_stop_that_still_fits(user):
    user.trade("buy", 10, "AAPL")
    user.trade("sell", 6, "AAPL", stop_price=near(user, "AAPL", "0.5"))
    assert shape(user.call("close_position", symbol="AAPL", quantity=4)["card"]) == [("place", "sell", 4, "AAPL")]
    assert [step[0] for step in shape(user.call("close_position", symbol="AAPL", quantity=5)["card"])] == [
        "cancel",
        "place",
    ]


def test_cancel_all_and_close_all_need_their_switch_and_touch_only_what_was_shown(user):
    for order in [("buy", 3, "AAPL"), ("sell", 2, "RELIANCE")]:
        user.trade(*order)
    user.trade("buy", 1, "MSFT", limit_price=10)
    assert user.call("cancel_all_orders")["code"] == user.call("close_all_positions")["code"] == "bulk_switch"
    user.patch("/api/settings", {"bulk_enabled": True})
    cancel, close = user.call("cancel_all_orders")["card"], user.call("close_all_positions")["card"]
    later = user.trade("buy", 2, "MSFT", limit_price=10)["result"]
    assert statuses(user.approve(cancel)) + statuses(user.approve(close)) == ["cancelled", "filled", "filled"]
    assert [order["id"] for order in user.call("get_orders", open_only=True)["result"]["orders"]] == [later["id"]]
    assert user.positions() == {}


def test_one_futures_lot_passes_the_defaults_on_its_margin(user):
    future, _, _ = nifty(user)
    card = user.call("place_order", symbol=future, side="buy", lots=1)["card"]
    (value,) = card["values"]
    assert value["value"] == value["margin"] < 500_000 < 75 * card["steps"][0]["price"]
    assert user.approve(card)["result"]["product"] == "carry"
    assert statuses(user.approve(user.call("close_position", symbol=future)["card"])) == ["filled"]


def test_an_iron_condor_goes_hedges_first_and_comes_off_shorts_first(user):
    _, calls, puts = nifty(user)
    legs = [("sell", calls[5]), ("buy", calls[7]), ("sell", puts[3]), ("buy", puts[1])]
    assert user.call("place_order", symbol=calls[5], side="sell", lots=1)["code"] == "naked_options"
    card = user.call("place_basket", legs=[{"side": side, "symbol": symbol, "lots": 1} for side, symbol in legs])[
        "card"
    ]
    assert [(step["terms"]["side"], step["after"]) for step in card["steps"]] == [
        ("buy", []),
        ("buy", []),
        ("sell", [0, 1]),
        ("sell", [0, 1]),
    ]
    assert statuses(user.approve(card)) == ["filled"] * 4

    assert user.call("close_position", symbol=calls[7])["code"] == "naked_options"
    user.patch("/api/settings", {"bulk_enabled": True, "kill_switch": "exits_only"})
    card = user.call("close_all_positions")["card"]
    assert {step[3] for step in shape(card)[:2]} == {calls[5], puts[3]}
    assert statuses(user.approve(card)) == ["filled"] * 4


def test_an_order_over_the_freeze_size_is_sliced_and_guarded_as_one(user):
    option = nifty(user)[1][-1]
    card = user.call("place_order", symbol=option, side="buy", lots=50, limit_price=1)["card"]
    assert [step["terms"]["quantity"] for step in card["steps"]] == [1800, 1800, 150]
    assert statuses(user.approve(card)) == ["open"] * 3
    assert user.call("place_order", symbol=option, side="buy", lots=140, limit_price=2)["code"] == "quantity"


def test_editing_a_card_makes_a_new_ticket_that_the_run_waits_for(trader, model):
    model.script(calls("place_order", symbol="AAPL", side="buy", value=1000, limit_price=100), says("Done."))
    turn = trader.ask("Buy")
    path = f"/api/cards/{turn.cards[0]}"
    assert trader.post(f"{path}/revise", {"quantity": 9999})["code"] == "order_value"
    assert trader.get(path)["state"] == "waiting"
    trader.post(f"{path}/revise", {"stop_price": 1}, 422)

    new = trader.post(f"{path}/revise", {"quantity": 3, "limit_price": 101})["card"]
    assert (trader.get(path)["replaced_by"], new["origin"]) == (new["id"], "chat")
    assert trader.approve(turn.cards[0])["code"] == "replaced"
    trader.post(f"{path}/revise", {}, 409)
    trader.approve(new)
    assert trader.follow(turn).text == "Done."
    assert model.results()[0].startswith("The user revised the ticket to: Buy 3 AAPL at limit 101.00 USD")
    assert [(order["quantity"], order["limit_price"]) for order in trader.orders()] == [(3, 101)]


def test_an_expired_ticket_can_be_priced_again_and_its_fill_reaches_the_conversation(stack, user):
    turn = user.ask("/buy 2 AAPL", "t")
    (card,) = user.get("/api/cards")["cards"]
    with stack.database("risk") as db:
        db.execute(sa.text("UPDATE tickets SET deadline = '2020-01-01 00:00:00.000000' WHERE id = :id"), card)
    assert user.get("/api/cards")["cards"] == []
    assert user.approve(card)["code"] == "expired"
    assert user.follow(turn).results == ["Expired before it was approved. Nothing was sent."]

    user.approve(user.post(f"/api/cards/{card['id']}/revise")["card"])
    (notice,) = eventually(lambda: user.get("/api/conversations/t")["turns"][0]["notices"])
    assert notice["text"].startswith("Filled. Bought 2 AAPL")


def test_a_manual_ticket_takes_the_same_requests_and_refuses_unknown_fields(user):
    legs = [{"symbol": "AAPL", "side": "sell", "quantity": 1}, {"symbol": "MSFT", "side": "buy", "quantity": "1"}]
    assert [step[3] for step in shape(user.post("/api/tickets", {"basket": {"legs": legs}})["card"])] == [
        "MSFT",
        "AAPL",
    ]
    for body in [
        {},
        {"place": legs[0] | {"price": 5}},
        {"place": legs[0] | {"quantity": "lots"}},
        {"place": legs[0], "close_all": {}},
        {"place": 7},
    ]:
        user.post("/api/tickets", body, 422)
    assert user.http.post("/api/tickets", content=b'{"\\ud800": 1}').status_code == 422
    user.call("place_order", 422, symbol="AAPL 250 call", side="buy", quantity=10**12, limit_price=10**12)
