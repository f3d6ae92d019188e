from random import Random

from tests.outside import fault_run, verdict
from tests.outside.faults import ANSWERS, STEPS, Trader


def test_no_order_is_duplicated_or_lost_when_risk_is_killed_at_each_step(postgresql_stack, venue_server):
    tally = fault_run.run(postgresql_stack, venue_server, orders=60, seed=1)
    assert tally.violations == []
    assert (tally.steps.keys(), tally.answers.keys()) == (STEPS.keys(), ANSWERS.keys())
    assert {"filled", "unknown", "not_sent"} <= tally.statuses.keys()


def test_the_verdict_notices_a_repeat_an_unapproved_order_and_a_disagreement(sqlite_stack, venue_server):
    trader = Trader(sqlite_stack, venue_server, Random(1))
    trader.order({}, "market")
    assert verdict.violations(trader) == []
    trader.venue.requests += trader.venue.writes
    trader.unapproved.append(trader.approved.pop())
    trader.venue.end(trader.venue.orders[0].id, "cancelled")
    found = " ".join(verdict.violations(trader))
    assert all(words in found for words in ("sent 2 times", "without an approval", "but should be"))
