"""Status comes only from the venue's reports, and later ones reach the conversation unasked."""

import pytest

from tests.outside.helpers import act, until_status, verdict
from tests.support.model import calls, says
from tests.support.programs import eventually


@pytest.fixture
def converse(trader, model):
    """Have the model make one call, approve it, and return the turn and the approval's answer."""

    def run(tool, **arguments):
        model.script(calls(tool, **arguments), says("Noted."))
        turn = trader.ask("Please")
        answer = trader.approve(turn.cards[0])
        return trader.follow(turn), answer

    return run


def notices(person, turn):
    turns = person.get(f"/api/conversations/{turn.thread_id}")["turns"]
    return [notice["text"] for each in turns for notice in each["notices"]]


def test_an_order_that_is_accepted_and_then_rejected_was_never_bought(at_venue, venue, model, converse):
    venue.resting.add("AAPL")
    turn, answer = converse("place_order", symbol="AAPL", side="buy", quantity=10, account=at_venue.account_id)
    assert "Accepted, not filled yet" in model.results()[0] and "Bought" not in model.results()[0]
    venue.reject(answer["result"]["id"], "The account is restricted.")
    [notice] = eventually(lambda: notices(at_venue, turn))
    assert "was rejected. The account is restricted. Nothing was filled." in notice


def test_a_later_fill_reaches_the_conversation_and_then_the_model(at_venue, venue, model, converse):
    order = {"symbol": "AAPL", "side": "buy", "quantity": 10, "limit_price": 90}
    turn, answer = converse("place_order", **order, account=at_venue.account_id)
    venue.fill(answer["result"]["id"])
    [notice] = eventually(lambda: notices(at_venue, turn))
    assert "Bought 10 AAPL at 90.00 USD" in notice
    model.script(says("It filled."))
    at_venue.ask("Any news?", turn.thread_id)
    assert str(model.requests[-1]["messages"]).count("Bought 10 AAPL at 90.00 USD") == 1


def test_an_order_that_fills_after_its_cancel_was_acknowledged_is_filled(at_venue, venue, converse):
    order = at_venue.trade("buy", 10, "AAPL", limit_price=90)["result"]
    venue.cancels_lag = True
    turn, answer = converse("cancel_order", order_id=order["id"])
    assert "The cancel is not confirmed" in answer["text"]
    venue.fill(order["id"])
    assert "The cancel came too late. Filled." in eventually(lambda: notices(at_venue, turn))[0]
    assert (at_venue.orders()[0]["status"], at_venue.positions()) == ("filled", {"AAPL": 10})


def test_a_cancel_that_loses_the_race_to_a_fill_says_so(at_venue, venue):
    order = at_venue.trade("buy", 10, "AAPL", limit_price=90)["result"]
    venue.fail("cancel", hook=lambda _: venue.fill(order["id"]))
    answer = act(at_venue, cancel={"order_id": order["id"]})
    assert verdict(answer) == "too_late" and "Bought 10 AAPL" in answer["reason"]


def test_partial_fills_are_counted_once_whatever_is_repeated_or_late(at_venue, venue):
    def seen():
        [order] = at_venue.orders()
        return order["status"], order["filled_quantity"], order["average_price"]

    order_id = at_venue.trade("buy", 10, "AAPL", limit_price=90)["result"]["id"]
    earlier = [venue.order(order_id).report()]
    venue.fill(order_id, 2, 90)
    assert seen() == seen() == ("partially_filled", 2, 90)
    earlier.append(venue.order(order_id).report())
    venue.fill(order_id, 2, 88)
    assert seen() == ("partially_filled", 4, 89)
    for report in earlier:
        venue.stale[order_id] = report
        assert seen() == ("partially_filled", 4, 89)
    venue.stale.clear()
    venue.fill(order_id, 6, 84)
    assert seen() == ("filled", 10, 86)

    fills = at_venue.call("get_trades")["result"]["trades"]
    assert [(fill["quantity"], fill["price"]) for fill in fills] == [(6, 84), (2, 88), (2, 90)]
    assert [row["detail"]["filled_quantity"] for row in at_venue.audit(action="order_updated")] == [2, 4, 10]


def test_cancelling_a_part_filled_order_keeps_what_filled(at_venue, venue):
    order = at_venue.trade("buy", 10, "AAPL", limit_price=90)["result"]
    venue.fail("cancel", hook=lambda _: venue.fill(order["id"], 3))
    answer = act(at_venue, cancel={"order_id": order["id"]})
    assert (answer["result"]["status"], answer["result"]["filled_quantity"]) == ("cancelled", 3)
    assert "Bought 3 AAPL" in answer["text"]


def test_a_bracket_is_followed_from_its_entry_to_its_exit(at_venue, venue):
    answer = at_venue.trade("buy", 10, "AAPL", limit_price=95, stop_loss=90, take_profit=110)
    (entry, _, target), card_id = venue.orders, answer["card"]["id"]
    assert [order["status"] for order in answer["result"]["orders"]] == ["open", "held", "held"]
    venue.fill(entry.id)
    until_status(at_venue, card_id, "filled", "open", "open")
    venue.fill(target.id)
    until_status(at_venue, card_id, "filled", "cancelled", "filled")
    assert at_venue.get(f"{at_venue.account_path}/journal")["trades"][0]["net_pnl"] == 150
    assert len(venue.writes) == 1
