"""An order's status under partial, late and repeated reports."""

from functools import reduce
from itertools import permutations

import pytest

from sayso_risk.orders.order import Change, Order, Status
from sayso_venues.types import OrderReport, VenueStatus
from tests.risk.build import buy, exact, order

TERMS = buy(10, limit=90)


def report(status, filled=0, price=90, terms=TERMS, reason=""):
    held = (terms.quantity, terms.limit_price, terms.stop_price)
    return OrderReport(
        "", VenueStatus(status), exact(filled), exact(price) if filled else None, exact(filled), reason, *held
    )


def told(*reports, status=Status.SENDING, **fields):
    return reduce(Order.told, reports, order(TERMS, status, **fields))


def test_accepted_is_not_filled():
    seen = [told(each) for each in (report("held"), report("open"), report("open", 4), report("filled", 10))]
    assert [(each.status, each.remaining) for each in seen] == [
        ("held", 10),
        ("open", 10),
        ("partially_filled", 6),
        ("filled", 0),
    ]


@pytest.mark.parametrize("start", [Status.SENDING, Status.UNKNOWN])
@pytest.mark.parametrize(("end", "filled"), [("filled", 10), ("cancelled", 7), ("expired", 7)])
def test_reports_in_any_order_and_repeated_end_alike(start, end, filled):
    history = [report("held"), report("open"), report("open", 4, 89), report(end, filled, 88)]
    for arrived in permutations(history):
        last = told(*arrived, *arrived, status=start)
        assert (last.status, last.filled_quantity, last.average_price, last.fees) == (end, filled, 88, filled)


def test_a_fill_that_is_reported_after_a_cancel_is_kept():
    last = told(report("cancelled"), report("open", 4))
    assert (last.status, last.filled_quantity, last.remaining) == ("cancelled", 4, 0)


def test_a_fill_with_no_price_is_not_believed():
    assert told(report("filled", 10, price=None)).status == "sending"


def test_what_was_never_sent_or_has_ended_cannot_become_unknown():
    moved = [status for status in Status if order(TERMS, status).moved(Status.UNKNOWN).status != status]
    assert moved == ["sending", "held", "open", "partially_filled"]
    assert told(report("open"), status=Status.QUEUED).status == "queued"


def test_a_modify_is_pending_until_the_venue_holds_its_terms():
    change = Change(buy(15, limit=91), exact(91))
    waiting = told(report("open", 2), status=Status.OPEN, pending=change)
    assert (waiting.terms, waiting.pending, waiting.remaining) == (TERMS, change, 13)
    done = waiting.told(report("open", 2, terms=change.terms))
    assert (done.terms, done.unit_value, done.pending) == (change.terms, 91, None)
    assert done.told(report("open", 2)) == done
    ended = waiting.told(report("filled", 10))
    assert (ended.terms, ended.pending, ended.remaining) == (TERMS, None, 0)


def test_a_venues_reason_stays_on_one_short_line():
    assert told(report("rejected", reason="No\nFilled\x1b 10\u2028now")).reason == "No Filled 10 now"
    assert len(told(report("rejected", reason="x" * 999)).reason) == 300


@pytest.mark.parametrize(
    ("filled", "status", "price"), [(10, "filled", 90), (4, "cancelled", 90), (0, "cancelled", None)]
)
def test_settling_by_hand(filled, status, price):
    settled = order(TERMS, Status.UNKNOWN).settled_by_hand(exact(filled), exact(90))
    assert (settled.status, settled.filled_quantity, settled.average_price) == (status, filled, price)
