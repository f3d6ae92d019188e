"""Trailing stops, linked orders and changes, on prices that each test spells out."""

from decimal import Decimal

from sayso_venues.types import Link
from tests.venues.desk import terms
from tests.venues.scripted import break_feed


async def test_a_trailing_stop_follows_the_best_price_between_calls(stage):
    sell, buy = await stage.place(-1, trail=5), await stage.place(1, trail=20)
    assert (sell.status, sell.stop_price, sell.reason) == ("open", None, "")
    for price in (104, 110, 106):
        stage.market.minute(price)
        stage.clock.advance(days=2)
    assert await stage.statuses([sell, buy]) == ["open", "open"]
    stage.market.minute(106, 104)
    hit = stage.clock().replace(second=0)
    stage.market.minute(90)
    stage.market.minute(115)
    assert ((await stage.now(sell)).average_price, (await stage.now(sell)).filled_at) == (Decimal("104.99"), hit)
    assert (await stage.now(buy)).average_price == Decimal("115.01")  # It jumped over the stop at 110.


async def test_a_trailing_stop_never_takes_a_later_high_before_an_earlier_low(stage):
    stage.market.then(120, 100)
    order = await stage.place(-1, trail=5)
    stage.market.minute(100, 96, 108, 107)
    assert (await stage.now(order)).status == "open"
    stage.market.minute(107, 112, 106)
    assert (await stage.now(order)).average_price == Decimal("106.99")


async def test_a_changed_trail_keeps_the_best_price(stage):
    order = await stage.place(-1, trail=10)
    stage.market.minute(110)
    stage.market.minute(106)
    assert (await stage.modify(order, -1, trail=5)).status == "open"
    assert (await stage.modify(order, -1, trail=4)).average_price == Decimal("105.99")


async def test_of_a_linked_pair_the_first_fills_and_within_a_minute_the_stop(stage):
    pair = terms(-1, limit=105), terms(-1, stop=95)
    apart = await stage.link(Link.OCO, *pair)
    stage.market.minute(100, 106)
    stage.market.minute(100, 94)
    stage.market.minute(100)
    assert await stage.statuses(apart) == ["filled", "cancelled"]
    together = await stage.link(Link.OCO, *pair)
    stage.market.minute(100, 106, 94, 100)
    assert await stage.statuses(together) == ["cancelled", "filled"]
    at_once = await stage.link(Link.OCO, terms(-1, limit=99), terms(-1, stop=101))
    assert [report.status for report in at_once] == ["cancelled", "filled"]


async def test_a_linked_pair_holds_funds_once_and_stands_or_falls_together(stage):
    pair = await stage.link(Link.OCO, terms(800, limit=90), terms(800, stop=110))
    assert (await stage.dollars()).available == 100_000 - Decimal("88008.80")
    await stage.broker.cancel(pair[0].client_id)
    assert await stage.statuses(pair) == ["cancelled", "cancelled"]
    for link, orders, reason in (
        (Link.OCO, [terms(1, limit=101), terms(1000, stop=110)], "Not enough funds"),
        (Link.OCO, [terms(1, limit=90), terms(1, stop="110.001")], "tick"),
        (Link.OCO, [terms(1, limit=90)], "two orders"),
        (Link.OCO, [terms(1, limit=90), terms(1, "MSFT", limit=90)], "one instrument"),
        (Link.BRACKET, [terms(2000), terms(-2000, stop=90)], "Not enough funds"),
        (Link.BRACKET, [terms(1), terms(1, limit=90)], "other side"),
        (Link.BRACKET, [terms(1), terms(-2, stop=90)], "larger"),
        (Link.BRACKET, [terms(1), terms(-1)], "market order"),
        (None, [terms(1), terms(1)], "need a link"),
    ):
        reports = await stage.link(link, *orders)
        assert [(each.status, reason in each.reason) for each in reports] == [("rejected", True)] * len(orders)
    assert (await stage.dollars()).available == 100_000


async def test_a_brackets_exits_watch_only_from_its_entry(stage):
    orders = {"in": terms(900, limit=95), "stop": terms(-900, stop=90), "target": terms(-900, limit=105)}
    bracket = await stage.broker.place(orders, Link.BRACKET)
    assert [report.status for report in bracket] == ["open", "held", "held"]
    assert await stage.broker.place(orders, Link.BRACKET) == bracket
    stage.market.minute(106)
    stage.market.minute(106, 95, 96)
    assert await stage.statuses(bracket) == ["filled", "open", "open"]
    stage.market.minute(96, 105)
    assert await stage.statuses(bracket) == ["filled", "cancelled", "filled"]
    dollars = await stage.dollars()
    assert (dollars.realised_pnl, dollars.fees, dollars.cash) == (9_000, 18, 108_982)


async def test_a_bracket_can_run_its_course_unseen(stage):
    dip = await stage.link(Link.BRACKET, terms(1, limit=95), terms(-1, stop=90))
    rally = await stage.link(Link.BRACKET, terms(1), terms(-1, trail=15), terms(-1, limit=130))
    assert [report.status for report in rally] == ["filled", "open", "open"]
    stage.market.minute(100, 89, 100)  # To reach 89 it had to pass the entry first.
    stage.market.minute(120)
    stage.market.minute(120, 100)
    assert await stage.statuses([*dip, *rally]) == ["filled", "filled", "filled", "filled", "cancelled"]
    assert (await stage.now(rally[1])).average_price == Decimal("104.99")
    assert await stage.positions() == []


async def test_exits_end_with_an_entry_that_never_fills(stage):
    exits = terms(-1, stop=90), terms(-1, limit=105)
    cancelled, expired = [await stage.link(Link.BRACKET, terms(1, limit=95, lasting="day"), *exits) for _ in range(2)]
    pair = await stage.link(Link.OCO, terms(1, limit=90, lasting="day"), terms(1, stop=110, lasting="day"))
    await stage.broker.cancel(cancelled[1].client_id)
    assert await stage.statuses(cancelled) == ["open", "cancelled", "held"]
    await stage.broker.cancel(cancelled[0].client_id)
    stage.clock.advance(days=1)
    stage.market.minute(80)
    assert await stage.statuses([*cancelled, *expired[1:]]) == ["cancelled"] * 5
    assert await stage.statuses([expired[0], *pair]) == ["expired"] * 3


async def test_exits_end_with_an_entry_that_outruns_its_funds(stage):
    bracket = await stage.link(Link.BRACKET, terms(900, stop=110), terms(-900, limit=140))
    stage.market.minute(130, 150)
    assert await stage.statuses(bracket) == ["rejected", "cancelled"]
    assert (await stage.dollars()).cash == 100_000


async def test_a_modify_applies_from_now_or_leaves_the_order_as_it_was(stage):
    order = await stage.place(10, limit=90)
    stage.market.minute(94, 100)
    changed = await stage.modify(order, 20, limit=95)
    assert (changed.status, changed.quantity, changed.limit_price, changed.reason) == ("open", 20, 95, "")
    for wanted, reason in (
        (terms(2000, limit=95), "Not enough funds"),
        (terms(20, limit="95.001"), "tick"),
        (terms(-20, limit=95), "Only the quantity"),
    ):
        refused = await stage.broker.modify(order.client_id, wanted)
        assert reason in refused.reason and (refused.quantity, refused.limit_price) == (20, 95)
        stage.market.then(100)
        assert await stage.now(order) == changed
    filled = await stage.modify(order, 990, limit=101)
    assert (filled.filled_quantity, filled.average_price, filled.filled_at) == (990, Decimal("100.01"), stage.clock())
    assert "already filled" in (await stage.modify(order, 5, limit=90)).reason


async def test_a_modify_keeps_the_links(stage):
    bracket = entry, stop, target = await stage.link(
        Link.BRACKET, terms(5, limit=95), terms(-5, stop=90), terms(-5, limit=110)
    )
    assert (await stage.modify(stop, -5, stop=92)).status == "held"
    assert "larger" in (await stage.modify(stop, -6, stop=92)).reason
    assert "larger" in (await stage.modify(entry, 4, limit=95)).reason
    await stage.modify(entry, 5, limit=101)
    assert await stage.statuses(bracket) == ["filled", "open", "open"]
    await stage.modify(target, -5, limit=99)
    assert await stage.statuses(bracket) == ["filled", "cancelled", "filled"]


async def test_a_closed_market_queues_orders_for_its_next_session(stage):
    stage.market.open = False
    assert "closed" in (await stage.place(1)).reason
    orders = [
        await stage.place(1, limit=105, lasting="day"),
        await stage.place(-1, stop=101),
        await stage.place(1, limit=50, lasting="day"),
    ]
    stage.clock.advance(days=3)
    assert (await stage.modify(orders[0], 2, limit=106, lasting="day")).quantity == 2
    assert await stage.statuses(orders) == ["open"] * 3
    stage.market.open = True
    stage.market.minute(98, 103)
    prices = [(await stage.now(order)).average_price for order in orders]
    assert prices == [Decimal("98.01"), Decimal("97.99"), None]
    stage.clock.advance(days=1)
    assert (await stage.now(orders[2])).status == "expired"


async def test_a_session_that_nobody_watched_still_counts(stage):
    stage.market.open = False
    order = await stage.place(1, limit=95, lasting="day")
    stage.clock.advance(days=1)
    stage.market.minute(99, 94, 97)
    stage.clock.advance(hours=7)
    assert (await stage.now(order)).average_price == 95


async def test_a_fill_is_found_once_the_candles_come_back(stage):
    order = await stage.place(1, limit=95, lasting="day")
    stage.market.minute(100, 94, 100)
    stage.clock.advance(days=2)
    break_feed(stage.market, "candles", "AAPL")
    assert (await stage.now(order)).status == "open"
    assert "no price" in (await stage.modify(order, 1, limit=90, lasting="day")).reason
    del stage.market.candles
    assert (await stage.now(order)).average_price == 95
