"""The guard's verdicts against an oracle that tries every way in which the orders could fill."""

from collections import Counter
from itertools import product

from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from sayso_risk.orders.order import Status
from tests.risk.build import (
    ACME,
    BOLT,
    CALL,
    HIGH_CALL,
    LATE_CALL,
    LOW_PUT,
    PUT,
    buy,
    cancel,
    facts,
    modify,
    order,
    sell,
)

SIZES = {ACME: 100, CALL: 1, HIGH_CALL: 1, LATE_CALL: 1, PUT: 1, LOW_PUT: 1}  # Each covers one contract.
thorough = settings(max_examples=250, deadline=None, database=None, suppress_health_check=list(HealthCheck))


@st.composite
def situations(draw, closing):
    """A ticket, on an account with working orders. If `closing`, its legs go against the positions."""
    universe = draw(st.lists(st.sampled_from(list(SIZES)), min_size=1, max_size=4, unique=True))
    held = {each: draw(st.sampled_from([-3, -2, -1, 1, 2, 3])) * SIZES[each] for each in universe}

    def terms(instrument, side=None):
        side = side or draw(st.sampled_from([buy, sell]))
        return side(draw(st.integers(1, 2)) * SIZES[instrument], instrument, limit=1)

    orders = []
    for each in (terms(instrument) for instrument in draw(st.lists(st.sampled_from(universe), max_size=2))):
        status = draw(st.sampled_from([Status.OPEN, Status.UNKNOWN, Status.FILLED]))
        orders.append(order(each, status, each.quantity * (status is Status.FILLED), missed=status is Status.FILLED))
    resting = [each for each in orders if each.status is Status.OPEN]
    if resting and draw(st.booleans()):
        step = modify(resting[0], quantity=terms(resting[0].terms.instrument).quantity)
        return facts(step, action="modify", held=held, orders=orders)
    traded = draw(st.lists(st.sampled_from(universe), min_size=1, max_size=3, unique=True))
    legs = [terms(each, (sell if held[each] > 0 else buy) if closing else None) for each in traded]
    cancels = [cancel(each) for each in resting if each.terms.instrument in traded and draw(st.booleans())]
    return facts(*cancels, *legs, action="basket", held=held, orders=orders)


def amounts(terms):
    return range(0, int(terms.quantity) + 1, SIZES.get(terms.instrument, 1))


def after(positions, fills):
    found = Counter(positions)
    for terms, quantity in fills:
        found[terms.instrument] += terms.side.sign * quantity
    return found


def outcomes(case):
    """The positions without the ticket and with it, for every amount of every order that could have filled."""
    steps = case.ticket.steps
    others = [each.terms for each in case.account.orders if each.id not in {step.order_id for step in steps}]
    for theirs in product(*map(amounts, others)):
        without = after(case.account.held, zip(others, theirs, strict=True))
        for ours in product(*([0] if step.action == "cancel" else amounts(step.terms) for step in steps)):
            awaited = {index for step, filled in zip(steps, ours, strict=True) if filled for index in step.after}
            if all(steps[i].action == "cancel" or ours[i] == steps[i].terms.quantity for i in awaited):
                yield without, after(without, zip((step.terms for step in steps), ours, strict=True))


def naked(positions, right):
    """The fewest contracts left bare by any pairing of shorts with cover."""
    options = [each for each in positions if each.right == right]
    shorts = [each.expiry for each in options for _ in range(int(-positions[each]))]
    covers = [each.expiry for each in options for _ in range(int(positions[each]))]
    covers += [LATE_CALL.expiry] * int(positions[ACME] / (100 if right == "call" else -100))

    def fewest(shorts, covers):
        if not shorts:
            return 0
        usable = {covers.index(each) for each in covers if each >= shorts[0]}
        paired = (fewest(shorts[1:], covers[:i] + covers[i + 1 :]) for i in usable)
        return min(paired) if usable else 1 + fewest(shorts[1:], covers)

    return fewest(sorted(shorts), covers)


def grows_a_position(without, filled):
    return any(not min(without[each], 0) <= now <= max(without[each], 0) for each, now in filled.items())


def bares_a_short(without, filled):
    return any(naked(filled, right) > naked(without, right) for right in ("call", "put"))


@seed(1)
@thorough
@given(situations(closing=True))
def test_a_ticket_is_an_exit_exactly_when_no_fills_grow_a_position_or_bare_a_short(case):
    assert case.is_exit == (not any(grows_a_position(*each) or bares_a_short(*each) for each in outcomes(case)))


@seed(2)
@thorough
@given(situations(closing=False))
def test_the_worst_naked_short_never_grows_unnoticed_and_no_alarm_is_false(case):
    found = list(outcomes(case))
    if case.uncovered:
        assert any(bares_a_short(*each) for each in found)
    else:
        for right in ("call", "put"):
            assert max(naked(filled, right) for _, filled in found) <= max(naked(each, right) for each, _ in found)


stocks = st.sampled_from([ACME, BOLT])
at_market = st.builds(lambda side, *rest: side(*rest), st.sampled_from([buy, sell]), st.integers(1, 9), stocks)


@seed(3)
@thorough
@given(st.dictionaries(stocks, st.integers(-9, 9).filter(bool)), st.lists(at_market, max_size=4), at_market)
def test_exposure_is_the_most_that_any_subset_of_fills_could_hold(held, working, new):
    case, everything = facts(new, held=held, orders=map(order, working)), [*working, new]
    subsets = product(*([(terms, 0), (terms, terms.quantity)] for terms in everything))
    worst = max(sum(map(abs, after(held, fills).values())) * 100 for fills in subsets)
    assert case.account.exposure(case.account.funds("USD"), [*case.others, *case.own]) == worst
