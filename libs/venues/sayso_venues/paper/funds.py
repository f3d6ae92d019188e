"""What one currency of an account has free, and whether it can carry an order."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from sayso_venues.paper.feeds import Feeds
from sayso_venues.paper.fees import fee
from sayso_venues.paper.margin import Group, Leg, Requirement, group_of, is_derivative, requirement
from sayso_venues.paper.order import ZERO, Order
from sayso_venues.paper.position import Held
from sayso_venues.types import Key, Kind, Side


@dataclass(frozen=True)
class Means:
    """A position with no quote counts at its average price, so that one dead feed does not stop all trading."""

    currency: str
    cash: Decimal
    positions: Mapping[Key, Held]  # Those in this currency.
    feeds: Feeds

    @cached_property
    def required(self) -> Requirement:
        contracts = any(is_derivative(held.instrument) for held in self.positions.values())
        return requirement(self._legs.values()) if contracts else Requirement()

    def free(self, orders: Sequence[Order] = ()) -> Decimal:
        """Cash less what the positions and these orders tie up. It may be negative."""
        free = self.cash - self.required.tied - self._held_for(orders)
        for held in self.positions.values():
            price = self.feeds.last(held.instrument, held.average_price)
            if held.instrument.kind is Kind.FUTURE:
                free += held.worth(price)
            elif held.quantity < 0 and held.instrument.kind is not Kind.OPTION:
                free += 2 * held.value(price)  # The cost of buying back, and as much as collateral.
        return free

    def shortfall(self, new: Sequence[Order], resting: Sequence[Order], replaced: Order | None = None) -> str | None:
        """Why the new orders cannot be carried on top of the resting ones, if that is so."""
        if reason := next(filter(None, map(self._uncovers, new)), None):
            return reason
        if all(order.quantity <= self._closable(order) for order in new):
            return None
        free, left = self.free(resting), self.free([*resting, *new])
        if left >= 0 or (replaced is not None and left >= self.free([*resting, replaced])):
            return None
        return f"Not enough funds: it needs {free - left:,.2f} {self.currency} and {max(ZERO, free):,.2f} is available."

    @cached_property
    def _legs(self) -> dict[Key, Leg]:
        return {
            key: self.feeds.leg(held.instrument, held.quantity, held.average_price)
            for key, held in self.positions.items()
        }

    def _closable(self, order: Order) -> Decimal:
        held = self.positions.get(order.key)
        return max(ZERO, -order.side.sign * held.quantity) if held else ZERO

    def _uncovers(self, order: Order) -> str | None:
        """Why the position that the order shrinks is needed as a hedge."""
        buys_back = order.instrument.kind is Kind.OPTION and order.side is Side.BUY
        if buys_back or not (closed := min(order.quantity, self._closable(order))):
            return None
        held = self.positions[order.key]
        outcome = held.traded(order.side.sign * closed, _likely_price(order), ZERO, held.day)
        after = replace(self, cash=self.cash + outcome.cash, positions={**self.positions, order.key: outcome.held})
        if after.required.tied <= self.required.tied or after.free() >= min(ZERO, self.free()):
            return None
        return (
            f"Not enough funds: without this hedge the margin is {after.required.margin:,.2f} {self.currency}, "
            f"which leaves the account {-after.free():,.2f} short. Close what it hedges first."
        )

    def _held_for(self, orders: Sequence[Order]) -> Decimal:
        linked = defaultdict[int, list[Order]](list)
        for order in orders:
            if order.instrument.currency == self.currency:
                linked[order.sequence].append(order)
        # Of linked orders only one can fill, so only the dearest holds funds.
        return self._cost_of(
            [max(each, key=lambda one: self._cost_of([one])) if each[1:] else each[0] for each in linked.values()]
        )

    def _cost_of(self, orders: Sequence[Order]) -> Decimal:
        cost, ordered = ZERO, defaultdict[tuple[Key, Side], Decimal](Decimal)
        margined = defaultdict[Group, dict[tuple[Key, Side], Order]](dict)
        for order in orders:
            instrument, price = order.instrument, _likely_price(order)
            ordered[order.key, order.side] += order.quantity
            total = ordered[order.key, order.side]
            opening = min(order.quantity, total - self._closable(order))
            if opening <= 0:
                continue
            cost += fee(instrument, order.quantity, price)
            if instrument.kind is Kind.FUTURE or (instrument.kind is Kind.OPTION and order.side is Side.SELL):
                margined[group_of(instrument)][order.key, order.side] = replace(order, quantity=total)
            else:
                cost += opening * price * instrument.multiplier
        return cost + sum(self._added_margin(list(group.values())) for group in margined.values())

    def _added_margin(self, orders: Sequence[Order]) -> Decimal:
        """For orders on one underlying. None may count on another as its hedge, since that one may never fill."""
        options = [order for order in orders if order.instrument.kind is Kind.OPTION]
        futures = [order for order in orders if order.instrument.kind is Kind.FUTURE]
        worst = ZERO
        for side in (None, *{order.side for order in futures}):
            legs, premium = dict(self._legs), ZERO
            for order in (*options, *(each for each in futures if each.side is side)):
                leg = self.feeds.leg(order.instrument, order.change, _likely_price(order))
                if order.instrument.kind is Kind.OPTION:
                    premium -= leg.units * leg.price
                held = legs.get(order.key)
                legs[order.key] = replace(leg, quantity=leg.quantity + held.quantity) if held else leg
            worst = max(worst, requirement(legs.values()).tied - premium - self.required.tied)
        return worst


def _likely_price(order: Order) -> Decimal:
    if order.fill_price is not None:
        return order.fill_price
    if order.best is not None and order.trail is not None:
        return order.best + (order.trail if order.side is Side.BUY else ZERO)
    return max(price for price in (order.limit_price, order.stop_price) if price is not None)
