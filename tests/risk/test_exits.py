"""What counts as an exit, what leaves an option naked, and that everyday trading passes the defaults."""

from dataclasses import replace

import pytest

from sayso_risk.orders.order import Change, Status
from sayso_venues.types import Right
from tests.risk.build import (
    ACME,
    BOLT,
    CALL,
    FUTURE,
    HIGH_CALL,
    INFY,
    LATE_CALL,
    LIMITS,
    LOW_PUT,
    PUT,
    bracket,
    buy,
    cancel,
    exact,
    facts,
    funds,
    future,
    linked,
    modify,
    oco,
    option,
    order,
    quote,
    refusals,
    sell,
)

NIFTY = future(replace(INFY, symbol="NIFTY", exchange="NFO"), lot=exact(75))
CONDOR = {LOW_PUT: 1, PUT: -1, CALL: -1, HIGH_CALL: 1}
EVERYDAY = {
    "stock": {ACME: 100},
    "short": {ACME: -100},
    "futures lot": {NIFTY: 75},
    "vertical": {CALL: -5, HIGH_CALL: 5},
    "calendar": {CALL: -5, LATE_CALL: 5},
    "iron condor": CONDOR,
    "buy-write": {ACME: 100, CALL: -1},
    "covered put": {ACME: -100, PUT: -1},
}
# Whatever can stop new risk does.
DIRE = {
    "kill_switch": "exits_only",
    "max_quantity": "0.1",
    "max_order_value": {},
    "allowed_symbols": [],
    "margin": None,
    "money": [funds(-1, day_pnl=-9000)],
    "sent": (999, 999),
    "bulk_enabled": True,
}


def trades(changes, sign=1):
    return [(buy if sign * quantity > 0 else sell)(abs(quantity), each) for each, quantity in changes.items()]


def is_exit(*wanted, **account):
    return facts(*wanted, **account).is_exit


def uncovered(*wanted, **account):
    return facts(*wanted, **account).uncovered


@pytest.mark.parametrize("name", EVERYDAY)
def test_everyday_positions_open_on_the_defaults(name):
    margin = 230_000 if name == "futures lot" else 2500
    assert not refusals(*trades(EVERYDAY[name]), action="basket", margin=margin, quotes={NIFTY: quote(25_000)})


@pytest.mark.parametrize("action", ["basket", "close_all"])
@pytest.mark.parametrize("name", EVERYDAY)
def test_everyday_positions_close_whatever_the_limits_and_with_no_feed(name, action):
    held = EVERYDAY[name]
    assert not refusals(*trades(held, -1), action=action, held=held, quotes=dict.fromkeys(held), **DIRE)


def test_everyday_orders_pass_the_defaults():
    assert not refusals(buy(10, limit=40))
    assert not refusals(sell(1, CALL), held={ACME: 100})
    assert not refusals(*bracket(buy(100), 92, 120))
    assert not refusals(*bracket(buy(2, CALL), 1, 4))
    assert not refusals(buy(1, CALL), sell(1, LATE_CALL), action="basket", held={ACME: 100, CALL: -1})


def test_protecting_a_position_is_an_exit():
    pair, held = linked(oco(sell, 100, 120, 92), Status.OPEN, Status.OPEN), {"held": {ACME: 100}}
    assert not refusals(sell(100, stop=92), **held, **DIRE)
    assert not refusals(sell(100, trail=8), **held, **DIRE)
    assert not refusals(*oco(sell, 100, 120, 92), **held, **DIRE)
    assert not refusals(modify(pair[1], stop_price=97), orders=pair, **held, **DIRE)
    assert not refusals(*map(cancel, pair), sell(100), action="close", orders=pair, **held, **DIRE)


@pytest.mark.parametrize(("sign", "add", "reduce"), [(1, buy, sell), (-1, sell, buy)])
def test_an_exit_fits_within_what_other_orders_leave(sign, add, reduce):
    def room(*orders):
        return [n for n in range(1, 13) if is_exit(reduce(n), held={ACME: sign * 10}, orders=orders)][-1]

    assert not is_exit(add(1), held={ACME: sign * 10})
    assert room() == room(order(add(5)), order(reduce(5, BOLT))) == 10
    assert room(order(reduce(3)), order(reduce(1), Status.UNKNOWN)) == 6
    assert room(order(reduce(3), Status.FILLED, 3, missed=True)) == 7
    assert room(order(reduce(3), pending=Change(reduce(5), exact(100)))) == 5
    assert not is_exit(reduce(6), reduce(5), held={ACME: sign * 10})


def test_a_position_listed_under_two_products_is_netted():
    assert is_exit(sell(3), held=[(ACME, -7), (ACME, 10)])
    assert not is_exit(sell(4), held=[(ACME, -7), (ACME, 10)])


def test_a_modify_is_an_exit_only_within_the_position():
    stop = order(sell(10, stop=90), filled=4)
    assert is_exit(modify(stop, quantity=12), orders=[stop], held={ACME: 8})
    assert not is_exit(modify(stop, quantity=13), orders=[stop], held={ACME: 8})


def test_a_fill_that_beat_its_cancel_still_counts():
    stop = order(sell(10, stop=90), filled=4, missed=True)
    assert is_exit(cancel(stop), sell(6), action="close", orders=[stop], held={ACME: 10})
    assert not is_exit(cancel(stop), sell(7), action="close", orders=[stop], held={ACME: 10})


@pytest.mark.parametrize(
    ("entry", "exits", "filled", "claim"),
    [
        (Status.QUEUED, Status.QUEUED, 0, 0),
        (Status.OPEN, Status.HELD, 0, 0),
        (Status.PARTIALLY_FILLED, Status.HELD, 4, 4),
        (Status.SENDING, Status.SENDING, 0, 10),
        (Status.UNKNOWN, Status.UNKNOWN, 0, 10),
        (Status.FILLED, Status.HELD, 10, 10),
        (Status.FILLED, Status.OPEN, 10, 10),
    ],
)
def test_a_brackets_exits_claim_whatever_its_entry_may_have_filled(entry, exits, filled, claim):
    orders = linked(bracket(buy(10, limit=90), 80, 120), entry, exits, exits, filled=filled)
    for known in (orders, [each for each in orders if each.is_working]):
        assert is_exit(sell(15 - claim), held={ACME: 15}, orders=known)
        assert not is_exit(sell(16 - claim), held={ACME: 15}, orders=known)


def test_a_naked_short_needs_its_switch():
    words = "This would leave 2 ACME30C105 short with no cover, and naked short options are off. Add a hedge."
    assert refusals(sell(2, CALL)) == {"naked_options": f"{words} {LIMITS}"}
    assert not refusals(sell(2, CALL), allow_naked_options=True)


@pytest.mark.parametrize(
    ("short", "held", "naked"),
    [
        (CALL, {ACME: 200}, 0),
        (CALL, {ACME: 150}, 0.5),
        (CALL, {ACME: -200}, 2),
        (CALL, {BOLT: 200}, 2),
        (CALL, {HIGH_CALL: 1, ACME: 100}, 0),
        (CALL, {LATE_CALL: 2}, 0),
        (LATE_CALL, {CALL: 2}, 2),
        (CALL, {PUT: 2}, 2),
        (CALL, {FUTURE: 200}, 0),
        (LATE_CALL, {FUTURE: 200}, 2),
        (CALL, {CALL: 1}, 1),
        (CALL, {replace(ACME, exchange="TSX", currency="CAD"): 200}, 2),
        (CALL, {ACME: 200, LATE_CALL: -1}, 1),
        (CALL, {replace(HIGH_CALL, multiplier=exact(10)): 10}, 1),
        (CALL, {option(Right.CALL, 1, BOLT): 2}, 2),
        (PUT, {ACME: -200}, 0),
        (PUT, {ACME: 200}, 2),
        (PUT, {LOW_PUT: 2}, 0),
        (PUT, {CALL: 2}, 2),
        (PUT, {}, 2),
    ],
)
def test_what_covers_a_short(short, held, naked):
    assert uncovered(sell(2, short), held=held) == ({short: naked} if naked else {})


def test_taking_away_cover_is_no_exit():
    for held, short in (({ACME: 100}, CALL), ({HIGH_CALL: 1}, CALL), ({ACME: -100}, PUT), ({LOW_PUT: 1}, PUT)):
        assert list(refusals(*trades(held, -1), held=held | {short: -1})) == ["naked_options"]
    assert is_exit(sell(50), held={ACME: 150, CALL: -1})


def test_a_short_that_is_already_naked_traps_nothing():
    held = {CALL: -3, HIGH_CALL: 1, BOLT: 5, PUT: 1}
    assert is_exit(buy(1, CALL), held=held)
    assert is_exit(sell(5, BOLT), sell(1, PUT), held=held)
    assert is_exit(buy(1, CALL), sell(1, HIGH_CALL), action="basket", held=held)
    assert is_exit(buy(2, CALL), sell(1, HIGH_CALL), action="basket", held=held)
    assert uncovered(sell(1, HIGH_CALL), held=held) == {CALL: 3}


def test_nakedness_is_compared_in_units_of_the_underlying():
    mini = replace(HIGH_CALL, multiplier=exact(10))
    assert uncovered(buy(5, mini), sell(1, CALL), action="basket", held={mini: -5}) == {CALL: 1}
    assert uncovered(buy(1, CALL), sell(11, mini), action="basket", held={CALL: -1}) == {mini: 11}
    assert not uncovered(buy(1, CALL), sell(10, mini), action="basket", held={CALL: -1})


def test_only_a_hedge_that_must_fill_first_covers():
    assert uncovered(sell(1, CALL), orders=[order(buy(1, HIGH_CALL))]) == {CALL: 1}
    assert uncovered(buy(1, HIGH_CALL), sell(1, CALL)) == {CALL: 1}
    assert uncovered(sell(1, CALL), held={ACME: 100}, orders=[order(sell(100, stop=90))]) == {CALL: 1}
    assert uncovered(sell(1, CALL), held={ACME: 100}, orders=[order(sell(1, LATE_CALL))]) == {CALL: 1}


def test_a_basket_is_judged_wherever_it_could_stop():
    # The future would restore the cover that buying the shares takes away, but may fail.
    legs = buy(100), sell(100, FUTURE), sell(1, CALL)
    assert uncovered(*legs, action="basket", held={ACME: -100, PUT: -1, CALL: 1}) == {PUT: 1}
    legs = buy(200), sell(100, FUTURE), sell(1, LOW_PUT)
    assert uncovered(*legs, action="basket", held={ACME: -300, PUT: -3, LOW_PUT: 1}) == {PUT: 1}


def test_an_approved_stop_does_not_make_uncovering_an_exit():
    stop = order(sell(100, stop=90))
    assert not is_exit(cancel(stop), sell(100), action="close", held={ACME: 100, CALL: -1}, orders=[stop])


def test_every_short_that_loses_cover_is_found():
    assert uncovered(sell(1, CALL), sell(2, PUT), action="basket") == {CALL: 1, PUT: 2}
