"""What the fault run does to an order: to the venue's answer, or to risk at one step of the order's way."""

from tests.outside.helpers import leg, statuses, ticket
from tests.support.programs import eventually

ANSWERS = {
    "answered": {},
    "delayed": {"accept": True, "delay": 0.3},
    "dropped before acceptance": {"drop": True},
    "dropped after acceptance": {"accept": True, "drop": True},
    "500 before acceptance": {"status": 500},
    "500 after acceptance": {"accept": True, "status": 500},
    "garbled": {"accept": True, "garble": True},
}
TOO_LATE = "delayed past the timeout", {"accept": True, "hang": True}

# Each holds risk at its step, so that one SIGKILL meets every account at a known place.
STEPS = {
    "during the snapshot": ("holdings", {}),
    "before the request leaves": ("knock", {}),
    "with the request on its way": ("place", {}),  # The venue takes it once risk is dead.
    "before the answer is recorded": ("place", {"accept": True}),
    "between a basket's legs": (None, {}),  # Its first leg does not fill.
    "during reconciliation": ("orders", {"accept": True}),
}


class Trader:
    """One account, and the cards that it has been shown."""

    def __init__(self, stack, server, random):
        self.venue, self.random = server.add(), random
        self.person = self.venue.open_account(stack.add_person(), knocks="yes")
        self.approved, self.unapproved, self._cut_short = [], [], None

    @property
    def spent(self):
        """How many orders its approvals have surely made. One that was cut short in the snapshot may make none."""
        return sum(len(card["steps"]) for card in self.approved if card is not self._cut_short)

    def propose(self, shape=None):
        size = len(self.approved) + len(self.unapproved) + 1  # No two alike, so that none is refused as a duplicate.
        shapes = {
            "market": {"place": leg("buy", size, "AAPL")},
            "limit": {"place": leg("buy", size, "AAPL", limit_price=90)},
            "bracket": {"place": leg("buy", size, "AAPL", limit_price=95, stop_loss=90)},
            "basket": {"basket": {"legs": [leg("buy", size, "AAPL"), leg("sell", size, "MSFT")]}},
        }
        answer = ticket(self.person, **shapes[shape or self.random.choice(list(shapes))])
        assert answer["status"] == "waiting", answer
        return answer["card"]

    def approve(self, card):
        """Risk may die under it, so any answer will do. The end of the run judges what came of it."""
        self.person.http.post(f"/api/cards/{card['id']}/approve", json={"digest": card["digest"]})

    def order(self, how, shape=None):
        self.approved.append(card := self.propose(shape))
        fault = self.venue.fail("place", skip=self.random.randrange(2) if card["action"] == "basket" else 0, **how)
        self.approve(card)
        assert fault.reached.is_set(), self.person.get(f"/api/cards/{card['id']}")["outcome"]

    def hold_at(self, step, pool):
        """Returns once risk is held there."""
        call, how = STEPS[step]
        if step == "during reconciliation":
            self.order(ANSWERS["dropped after acceptance"], "market")
            self.order(ANSWERS["answered"], "limit")  # Keeps risk looking, should it have found the first already.
            assert self.venue.fail(call, hang=True, times=None, **how).reached.wait(30), step
            return None
        if step == "between a basket's legs":
            self.venue.resting.add("AAPL")
            self.approved.append(card := self.propose("basket"))
            approving = pool.submit(self.approve, card)
            eventually(lambda: statuses(self.person.get(f"/api/cards/{card['id']}")) == ["open", "queued"])
            return approving
        self.approved.append(card := self.propose())
        if call == "holdings":
            self._cut_short = card
        fault = self.venue.fail(call, hang=True, times=None, **how)
        approving = pool.submit(self.approve, card)
        assert fault.reached.wait(30), step
        return approving

    def move_the_market(self):
        """Working orders fill, in whole or in part, or are rejected, or rest."""
        for order in self.venue.orders:
            fate = self.random.choice(["fill", "part", "reject", "rest"])
            if order.status != "open" or order.entry:
                continue
            if fate == "reject":
                self.venue.reject(order.id, "Rejected later.")
            elif fate == "fill" or order.terms.order_type == "market":  # A hedge that fills must not wake its basket.
                self.venue.fill(order.id)
            elif fate == "part" and order.terms.quantity > 1:
                self.venue.fill(order.id, 1)
