"""Send orders while the venue's answers go wrong and risk is killed, then check every order against the venue.

The seed fixes the orders, the faults and the fills. How the processes interleave still varies.
"""

import argparse
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from random import Random

from tests.outside import verdict
from tests.outside.faults import ANSWERS, STEPS, TOO_LATE, Trader
from tests.support.postgres import running_postgres
from tests.support.programs import eventually
from tests.support.stack import DATABASES, Stack
from tests.support.venue import VenueServer

TICKETS_EACH = 3
# These wait for risk's next look at the venue. They are reached first, since a held read times out in four seconds.
SLOW_STEPS = ["between a basket's legs", "during reconciliation"]
# A dead sender's ticket and its lease each take ten seconds to pass on.
SETTLE_SECONDS = 45


@dataclass
class Tally:
    kills: int = 0
    steps: Counter = field(default_factory=Counter)
    answers: Counter = field(default_factory=Counter)
    statuses: Counter = field(default_factory=Counter)
    at_venue: int = 0
    unapproved: int = 0
    violations: list = field(default_factory=list)

    def __str__(self):
        def section(title, counts):
            return [title, *(f"{count:6}  {name}" for name, count in counts.most_common())]

        return "\n".join(
            [
                *section(f"Tickets held at a step for one of {self.kills} kills:", self.steps),
                *section("The venue's answers to other tickets:", self.answers),
                *section(f"{self.statuses.total()} orders, {self.at_venue} of them at the venue:", self.statuses),
                f"Tickets never approved: {self.unapproved}",
                f"Violations: {len(self.violations)}",
                *self.violations,
            ]
        )


def play_round(stack, server, random, tally, pool):
    """New accounts trade through bad answers, until risk is killed with each of them at a different step."""
    traders = [Trader(stack, server, Random(random.random())) for _ in STEPS]
    deck = list(islice(cycle(ANSWERS.items()), TICKETS_EACH * len(traders)))
    if tally.kills % 5 == 4:  # Seldom, since the round must sit it out.
        deck[0] = TOO_LATE
    random.shuffle(deck)
    tally.answers.update(name for name, _ in deck)

    def trade(index):
        traders[index].unapproved.append(traders[index].propose())
        for _, how in deck[index :: len(traders)]:
            traders[index].order(how)

    list(pool.map(trade, range(len(traders))))
    at, approving = dict(zip(STEPS, traders, strict=True)), {}
    for steps in (SLOW_STEPS, [step for step in STEPS if step not in SLOW_STEPS]):
        approving |= zip(steps, pool.map(lambda step: at[step].hold_at(step, pool), steps), strict=True)
    tally.steps.update(step for step, call in approving.items() if not (call and call.done()))
    with stack.without("risk"):
        tally.kills += 1
        for trader in traders:
            trader.venue.heal()
            eventually(lambda venue=trader.venue: all(request.ended for request in venue.writes))
            trader.move_the_market()
    for trader in traders:
        if trader.random.random() < 0.5:  # Some try again at once, as the gateway's error invites them to.
            pool.submit(trader.approve, trader.approved[-1])
    return traders


def run(stack, server, orders, seed):
    random, tally, traders = Random(seed), Tally(), []
    with ThreadPoolExecutor(64) as pool:
        while sum(trader.spent for trader in traders) < orders:
            traders += play_round(stack, server, random, tally, pool)

    def settle():
        unsettled = list(traders)

        def all_agree():
            unsettled[:] = filter(verdict.disagreements, unsettled)
            return not unsettled

        with suppress(AssertionError):  # Whatever still disagrees is reported below.
            eventually(all_agree, SETTLE_SECONDS)
        tally.violations += [each for trader in unsettled for each in verdict.disagreements(trader)]

    settle()
    for trader in traders:  # Approving everything once more must send only what was still waiting.
        for card in trader.approved:
            trader.approve(card)
    settle()
    for trader in traders:
        tally.violations += verdict.violations(trader)
        tally.statuses.update(order["status"] for order in verdict.read_orders(trader)[1].values())
        tally.at_venue += len(trader.venue.orders)
        tally.unapproved += len(trader.unapproved)
        trader.venue.wind_up()
    return tally


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.outside.fault_run", description=__doc__)
    parser.add_argument("--orders", type=int, default=1000, help="at least this many")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    args = parser.parse_args()
    with ExitStack() as held:
        url = None
        if args.database == "postgresql":
            url = held.enter_context(running_postgres()).create(*DATABASES) + "{service}"
        folder = Path(held.enter_context(tempfile.TemporaryDirectory()))
        stack = held.enter_context(Stack(folder / "data", url))
        tally = run(stack, held.enter_context(VenueServer()), args.orders, args.seed)
    print(f"Seed {args.seed}, on {args.database}.\n{tally}")
    sys.exit(bool(tally.violations))


if __name__ == "__main__":
    main()
