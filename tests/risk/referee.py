"""Judges what a venue received by the venue's own books. It shares no arithmetic with the guard.

It knows stocks that all trade at one price, and never overstates risk: whatever it objects to is a true breach.
"""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import permutations

from sayso_venues.types import OrderTerms

PRICE = 100


@dataclass(frozen=True)
class Write:
    action: str
    order_id: str
    terms: OrderTerms | None  # None for a cancel.


def writes(requests):
    found = []
    for request in requests:
        if request.call == "place":
            found += [Write("place", *each) for each in request.arguments[0].items()]
        else:
            found.append(
                Write(request.call, request.arguments[0], request.arguments[1] if request.call == "modify" else None)
            )
    return found


def price(terms):
    return terms.limit_price or terms.stop_price or PRICE


@dataclass
class Resting:
    terms: OrderTerms
    filled: int
    group: str
    rest: int
    held: bool = False


class Account:
    """A copy of the venue's positions and working orders."""

    def __init__(self, venue):
        self.positions = Counter({symbol: quantity for symbol, (quantity, _) in venue.positions.items()})
        self.orders = {}
        for each in filter(lambda each: each.is_working, venue.orders):
            held, group = each.status == "held", (each.siblings or [each])[0].id
            rest = each.entry.filled if held else each.terms.quantity - each.filled
            self.orders[each.id] = Resting(each.terms, each.filled, group, rest, held)

    def side(self, symbol, sign):
        """The quantity that could trade this way, and the orders. Of linked ones, only one can fill."""
        found = [o for o in self.orders.values() if (o.terms.instrument.symbol, o.terms.side.sign) == (symbol, sign)]
        largest = {each.group: each for each in sorted(found, key=lambda each: each.rest)}.values()
        return sum(each.rest for each in largest), largest

    def exposure(self):
        total = 0
        for symbol in {*self.positions, *(each.terms.instrument.symbol for each in self.orders.values())}:
            position = self.positions[symbol]
            worst = [abs(position) * PRICE]
            for sign in (1, -1):
                live = [each for each in self.side(symbol, sign)[1] if not each.held]
                if sign * position >= 0:
                    worst.append(worst[0] + sum(each.rest * price(each.terms) for each in live))
                elif live:
                    worst.append((sum(each.rest for each in live) - abs(position)) * min(price(o.terms) for o in live))
            total += max(worst)
        return total

    def breach(self, ticket, rules, venue):
        """Take one ticket's writes, each with its signed step, and name the first rule that they break."""
        if rules["kill_switch"] == "halted" and any(write.action != "cancel" for write, _ in ticket):
            return "halted"
        taken, before, sent = {each.id: each for each in venue.orders}, dict(self.orders), {}
        for write, step in ticket:
            old = self.orders.get(write.order_id)
            if write.action == "cancel":
                if not (write.order_id in taken and taken[write.order_id].is_working):
                    before.pop(write.order_id, None)
                    self.orders.pop(write.order_id, None)
            elif write.action == "modify" and old and not old.held:
                sent[write.order_id] = replace(old, terms=write.terms, rest=max(write.terms.quantity - old.filled, 0))
            elif write.action == "place" and (step["link"] != "bracket" or step["role"] == "entry"):
                sent[write.order_id] = Resting(write.terms, 0, step["group"] or write.order_id, write.terms.quantity)
        self.orders |= sent
        found = self._past_a_limit(sent.values(), rules)
        self.orders = before
        for order_id, each in sent.items():
            if order_id in taken and taken[order_id].terms == each.terms:
                if each.terms.order_type == "market":
                    self.positions[each.terms.instrument.symbol] += each.terms.side.sign * each.rest
                else:
                    self.orders[order_id] = each
        return found

    def _past_a_limit(self, sent, rules):
        ways = {(each.terms.instrument.symbol, each.terms.side.sign) for each in sent if each.rest}
        if all(self.side(symbol, sign)[0] <= -sign * self.positions[symbol] for symbol, sign in ways):
            return None  # An exit.
        dearest = {each.group: each.terms for each in sorted(sent, key=lambda each: price(each.terms))}.values()
        sizes = Counter()
        for terms in dearest:
            sizes[terms.instrument.symbol] += terms.quantity
        broken = {
            "exits only": rules["kill_switch"] == "exits_only",
            "block list": sizes.keys() & set(rules["blocked_symbols"]),
            "quantity": max(sizes.values()) > rules["max_quantity"],
            "order value": sum(each.quantity * price(each) for each in dearest) > rules["max_order_value"]["USD"],
            "exposure": self.exposure() > rules["max_exposure"]["USD"],
        }
        return next((name for name, is_broken in broken.items() if is_broken), None)


def breaches(before, tickets, rules, venue):
    """Nothing, if tickets that were approved at once keep the rules in some order."""
    for order in permutations(tickets):
        account = deepcopy(before)
        if not (found := [name for ticket in order if (name := account.breach(ticket, rules, venue))]):
            break
    return found
