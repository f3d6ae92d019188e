"""A bot under a mandate, from the person's signature to the venue."""

from functools import partial

import pytest

from tests.outside.bot import LONG_BAR, Bot, amount, ask_mandate, bot_grant, order
from tests.outside.helpers import one_database, together
from tests.support.programs import eventually
from tests.support.rpc import rpc


@pytest.fixture
def new_bot(stack, at_venue):
    return partial(Bot, stack, at_venue)


def breach(answer):
    assert answer.code == "mandate", answer
    return answer.text


def states(person):
    return [mandate["state"] for mandate in person.get("/api/mandates")["mandates"]]


def test_arming_needs_a_fresh_sign_in(stack, at_venue, venue):
    card = ask_mandate(at_venue)
    decide = partial(rpc, stack, "Decide", bot_grant(stack, at_venue), mandate_id=card["id"])
    assert at_venue.approve(card, 403)["code"] == "fresh_sign_in"
    assert (decide(proposal={"place": order("buy", 1)}), states(at_venue)) == ("not_found", [])
    at_venue.signed_in.approve(card)
    assert (decide(proposal={"place": order("buy", 1)}).answer.status, states(at_venue)) == ("done", ["armed"])
    assert len(venue.orders) == 1 and at_venue.get("/api/audit/verify")["ok"]


@pytest.mark.parametrize(
    ("proposal", "words"),
    [
        ({"place": order("buy", 1, "MSFT")}, "MSFT is not in the mandate"),
        ({"place": order("sell", 1)}, "open a position by a sell"),
        ({"place": order("buy", 16)}, "trade would be 1,600.00 USD"),
        ({"basket": {"legs": [order("buy", 1), order("buy", 1, "MSFT")]}}, "MSFT is not in the mandate"),
        ({"smart": {"symbol": "AAPL", "target_position": amount(1)}}, "does not cover smart"),
    ],
    ids=["instrument", "side", "size", "one leg", "action"],
)
def test_a_decision_outside_a_term_is_refused(new_bot, venue, proposal, words):
    assert words in breach(new_bot().decide(**proposal))
    assert venue.writes == []


@one_database
def test_the_budget_counts_positions_and_working_orders(new_bot, venue):
    bot = new_bot()
    assert bot.trade("buy", 15).status == "done"
    resting = bot.trade("buy", 10, limit_price=100).orders[0]
    assert "budget in use would be 2,600.00 USD" in breach(bot.trade("buy", 1))
    assert bot.decide(cancel={"order_id": resting.id}).status == "done"
    assert bot.trade("buy", 1).status == "done"


@one_database
def test_a_modify_is_held_to_the_mandate_too(new_bot, venue):
    bot = new_bot()
    resting = bot.trade("buy", 10, limit_price=100).orders[0]
    assert "trade would be" in breach(bot.decide(modify={"order_id": resting.id, "quantity": amount(16)}))
    assert bot.decide(modify={"order_id": resting.id, "quantity": amount(15)}).status == "done"
    assert [each.terms.quantity for each in venue.orders] == [15]


@one_database
def test_a_working_order_takes_up_an_open_position(new_bot):
    bot = new_bot(symbols=["AAPL", "MSFT"])
    bot.trade("buy", 1, limit_price=90)
    assert "2 open positions" in breach(bot.trade("buy", 1, "MSFT"))


@one_database
def test_the_daily_loss_stops_entries_whether_open_or_realised_but_not_the_exit(new_bot, venue):
    bot = new_bot()
    bot.trade("buy", 10)
    venue.set_quote("AAPL", 90)
    assert "lost 100.00 USD" in breach(bot.trade("buy", 1))
    assert bot.trade("sell", 10).status == "done"
    assert "lost 100.00 USD" in breach(bot.trade("buy", 1))


def test_a_bar_has_one_decision_however_many_race_for_it(new_bot, venue):
    bot = new_bot(bar_seconds=LONG_BAR)
    tickets = together([partial(bot.call, place=order("buy", quantity)) for quantity in range(1, 7)])
    tickets.append(bot.call(place=order("buy", 7), call_id="another name"))
    assert len({ticket.id for ticket in tickets}) == 1
    assert [each.id for each in venue.orders] == [tickets[0].answer.orders[0].id]


@one_database
def test_a_bot_cannot_touch_the_persons_orders_or_shares(new_bot, at_venue, venue):
    venue.hold("AAPL", 10)
    theirs = {"order_id": at_venue.trade("buy", 1, "AAPL", limit_price=90)["result"]["id"]}
    assert "only its own orders" in breach(new_bot().decide(cancel=theirs))
    assert "only its own orders" in breach(new_bot().decide(modify=theirs | {"quantity": amount(2)}))
    bot = new_bot(sides=["buy", "sell"])
    bot.trade("buy", 5)
    assert "only its own positions" in breach(bot.trade("sell", 6))
    assert bot.trade("sell", 5).status == "done"
    assert at_venue.positions() == {"AAPL": 10}


def test_only_the_named_bot_can_use_a_mandate_and_only_through_a_decision(stack, new_bot, at_venue, venue):
    decision = {"mandate_id": new_bot().mandate_id, "proposal": {"place": order("buy", 1)}}
    colleague = stack.add_person("admin", at_venue.workspace_id)
    assert rpc(stack, "Decide", bot_grant(stack, at_venue, "bot-2"), **decision) == "not_the_bot"
    assert rpc(stack, "Decide", bot_grant(stack, colleague), **decision) == "not_found"
    ticket = rpc(stack, "Propose", bot_grant(stack, at_venue), account_id=at_venue.account_id, place=order("buy", 1))
    assert "only under a mandate" in breach(ticket.answer) and venue.writes == []


def test_a_decision_still_passes_the_whole_guard(new_bot, at_venue, venue):
    at_venue.set_limits(max_quantity=5)
    assert new_bot().trade("buy", 6).code == "quantity"
    at_venue.patch("/api/settings", {"kill_switch": "halted"})
    assert (new_bot().trade("buy", 1).code, venue.writes) == ("kill_switch", [])


def test_a_paper_mandate_does_not_follow_its_account_live(new_bot, at_venue, venue):
    bot = new_bot()
    at_venue.signed_in.patch(at_venue.account_path, {"mode": "live"})
    assert "another account or mode" in breach(bot.trade("buy", 1)) and venue.writes == []


@one_database
def test_a_mandate_ends_at_its_expiry(new_bot, at_venue, venue):
    assert at_venue.signed_in  # Signing in must not use up the mandate's time.
    bot = new_bot(seconds=3)
    eventually(lambda: states(at_venue) == ["expired"])
    assert "expired" in breach(bot.trade("buy", 1)) and venue.writes == []


def test_revoking_takes_effect_between_legs_and_leaves_working_orders(new_bot, at_venue, venue):
    bot = new_bot(symbols=["AAPL", "MSFT"], max_open_positions=2)
    venue.fail("place", hook=lambda _: at_venue.http.delete(f"/api/mandates/{bot.mandate_id}"))
    answer = bot.decide(basket={"legs": [order("buy", 1, limit_price=90), order("buy", 1, "MSFT")]})
    assert [each.status for each in answer.orders] == ["open", "not_sent"]
    assert "revoked" in breach(bot.trade("buy", 2))
    assert (states(at_venue), len(venue.writes)) == (["revoked"], 1)
