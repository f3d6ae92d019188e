"""An order whose answer is lost is looked up, and never sent again."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from sayso_core.db import now
from sayso_risk.tables import orders
from tests.outside.helpers import act, one_database, statuses, until_status, verdict

LOST = {"dropped": {"drop": True}, "garbled": {"garble": True}, "500": {"status": 500}, "401": {"status": 401}}


def unknown_order(person, venue, quantity=10):
    """One that never reached the venue's books."""
    venue.fail("place", drop=True)
    order = person.trade("buy", quantity, "AAPL")["result"]
    assert order["status"] == "unknown"
    return order


def backdate(stack, order, field):
    """To just over a minute ago."""
    with stack.database("risk") as db:
        record = json.loads(db.execute(orders.select().filter_by(id=order["id"])).one().record)
        record[field] = (now() - timedelta(seconds=61)).isoformat()
        db.execute(orders.update().filter_by(id=order["id"]).values(record=json.dumps(record)))


@one_database
def test_an_accepted_order_whose_reply_times_out_is_found_after_a_restart(stack, at_venue, venue):
    venue.fail("place", accept=True, hang=True)
    venue.fail("orders", status=500, times=None)
    answer = at_venue.trade("buy", 10, "AAPL")
    assert answer["result"]["status"] == "unknown" and "do not send it again" in answer["text"]
    assert [order["status"] for order in at_venue.orders()] == ["unknown"]
    with stack.without("risk"):
        venue.heal()
    until_status(at_venue, answer["card"]["id"], "filled")
    assert at_venue.approve(answer["card"])["text"] == answer["text"]
    assert (len(venue.writes), at_venue.positions()) == (1, {"AAPL": 10})


@pytest.mark.parametrize("how", LOST)
def test_a_lost_answer_is_unknown_until_a_lookup_finds_the_order(at_venue, venue, how):
    venue.fail("place", accept=True, **LOST[how])
    answer = at_venue.trade("buy", 10, "AAPL")
    assert answer["result"]["status"] == "unknown"
    assert [(order["status"], order["filled_quantity"]) for order in at_venue.orders()] == [("filled", 10)]
    assert [order.id for order in venue.orders] == [answer["result"]["id"]] and len(venue.writes) == 1


def test_a_venues_error_does_not_carry_the_key_into_a_reply_a_log_or_the_audit_trail(stack, at_venue, venue):
    venue.fail("place", status=500)
    said = [at_venue.trade("buy", 10, "AAPL")]
    venue.fail("holdings", status=401)
    said += [at_venue.call("get_funds", 409), at_venue.audit()]
    assert venue.key not in str(said)
    assert [name for name in stack.specs if venue.key in stack.log(name)] == []


def test_a_rejection_that_quotes_the_key_does_not_pass_it_on(at_venue, venue):
    venue.rejecting["AAPL"] = f"The key {venue.key} may not trade this."
    answer = at_venue.trade("buy", 10, "AAPL")
    assert "may not trade this" in answer["reason"]
    assert venue.key not in str([answer, at_venue.orders(), at_venue.audit()])


@pytest.mark.parametrize(("lists_every_order", "status"), [(True, "rejected"), (False, "unknown")])
def test_an_order_is_given_up_only_if_the_venue_can_say_that_it_never_came(
    stack, user, venue, lists_every_order, status
):
    venue.capabilities = replace(venue.capabilities, lists_every_order=lists_every_order)
    person = venue.open_account(user)
    venue.fail("orders", status=500, times=None)
    backdate(stack, unknown_order(person, venue), "sent_at")
    assert person.orders()[0]["status"] == "unknown"
    venue.heal()
    assert (person.orders()[0]["status"], len(venue.writes)) == (status, 1)


def test_an_order_that_the_venue_stops_listing_becomes_unknown_until_it_is_back(stack, at_venue, venue):
    order = at_venue.trade("buy", 10, "AAPL", limit_price=90)["result"]
    held = venue.orders.pop()
    assert at_venue.orders()[0]["status"] == "open"
    backdate(stack, order, "missing_since")
    assert at_venue.orders()[0]["status"] == "unknown"
    venue.orders.append(held)
    assert at_venue.orders()[0]["status"] == "open"


def test_an_unknown_order_holds_its_room_until_a_person_settles_it(at_venue, venue):
    at_venue.set_limits(max_exposure={"USD": 1500})
    path = f"/api/orders/{unknown_order(at_venue, venue)['id']}/settle"
    assert verdict(at_venue.trade("buy", 9, "AAPL")) == "exposure"
    assert at_venue.post(path, {"filled_quantity": 0}, 403)["code"] == "fresh_sign_in"
    assert at_venue.signed_in.post(path, {"filled_quantity": 0})["status"] == "cancelled"
    assert at_venue.signed_in.post(path, {"filled_quantity": 0}, 409)["code"] == "order_known"
    assert verdict(at_venue.trade("buy", 9, "AAPL")) == "done"
    assert [order.terms.quantity for order in venue.orders] == [9]


def test_a_fill_settled_by_hand_needs_its_price_and_reaches_the_journal(at_venue, venue):
    path = f"/api/orders/{unknown_order(at_venue, venue)['id']}/settle"
    at_venue.signed_in.post(path, {"filled_quantity": 10}, 422)
    at_venue.signed_in.post(path, {"filled_quantity": 11, "average_price": 101}, 422)
    assert at_venue.signed_in.post(path, {"filled_quantity": 10, "average_price": 101})["status"] == "filled"
    [trade] = at_venue.get(f"{at_venue.account_path}/journal")["trades"]
    assert (trade["open_quantity"], trade["entry_price"]) == (10, 101)


def test_a_modify_with_no_answer_counts_at_its_larger_size_until_the_venue_confirms_it(at_venue, venue):
    at_venue.set_limits(max_exposure={"USD": 3000})
    order = at_venue.trade("buy", 10, "AAPL", limit_price=90)["result"]
    venue.fail("orders", status=500, times=None)
    venue.fail("modify", accept=True, drop=True)
    assert "not confirmed" in act(at_venue, modify={"order_id": order["id"], "quantity": 30})["text"]
    assert at_venue.orders()[0]["quantity"] == 10
    assert verdict(at_venue.trade("buy", 5, "MSFT")) == "exposure"
    venue.heal()
    assert at_venue.orders()[0]["quantity"] == 30
    assert [request.call for request in venue.writes] == ["place", "modify"]


def test_a_modify_that_the_venue_turns_down_leaves_the_order_and_frees_the_room(at_venue, venue):
    at_venue.set_limits(max_exposure={"USD": 3000})
    order = at_venue.trade("buy", 10, "AAPL", limit_price=90)["result"]
    venue.rejecting["AAPL"] = "Too close to the auction."
    answer = act(at_venue, modify={"order_id": order["id"], "quantity": 30})
    assert verdict(answer) == "not_changed" and "Too close to the auction." in answer["reason"]
    assert [(each["status"], each["quantity"]) for each in at_venue.orders()] == [("open", 10)]
    assert verdict(at_venue.trade("buy", 5, "MSFT")) == "done"


def test_a_cancel_with_no_answer_is_not_called_cancelled_until_the_venue_says_so(at_venue, venue):
    order = at_venue.trade("buy", 10, "AAPL", limit_price=90)["result"]
    venue.fail("orders", status=500, times=None)
    venue.fail("cancel", accept=True, drop=True)
    answer = act(at_venue, cancel={"order_id": order["id"]})
    assert "not confirmed" in answer["text"] and statuses(answer["card"]) == ["open"]
    venue.heal()
    assert at_venue.orders()[0]["status"] == "cancelled"
    assert len(venue.calls("cancel")) == 1
