"""One account's cash, positions and orders, and the rules that move them. Nothing here does I/O."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

from sayso_venues.paper.fees import fee
from sayso_venues.paper.matching import Feed
from sayso_venues.paper.order import ZERO, Key, Order
from sayso_venues.types import Funds, Holdings, Position, Side, VenueStatus

OPENING_CASH = {"USD": Decimal("100000.00"), "INR": Decimal("10000000.00"), "USDT": Decimal("100000.00")}

_AVERAGE_PLACES = Decimal("1e-10")

Feeds = Mapping[Key, Feed]


@dataclass(frozen=True, slots=True)
class Held:
    quantity: Decimal
    average_price: Decimal

    def after(self, change: Decimal, price: Decimal) -> "Held":
        quantity = self.quantity + change
        if quantity * self.quantity <= 0:  # Opened, closed or flipped.
            return Held(quantity, price)
        if abs(quantity) < abs(self.quantity):
            return Held(quantity, self.average_price)
        average = (self.quantity * self.average_price + change * price) / quantity
        rounded = average.quantize(_AVERAGE_PLACES)
        return Held(quantity, average if average == rounded else rounded)


_FLAT = Held(ZERO, ZERO)


@dataclass(slots=True)
class Book:
    revision: int  # Zero until the account's first write.
    cash: dict[str, Decimal]
    positions: dict[Key, Held]
    orders: dict[str, Order]  # Every open order, oldest first, and any finished ones that were asked for.

    def draft(self) -> "Book":
        """A copy to work on, which has the opening cash if the account is new."""
        return Book(self.revision, dict(self.cash or OPENING_CASH), dict(self.positions), dict(self.orders))

    def open_orders(self) -> list[Order]:
        return [order for order in self.orders.values() if order.is_open]

    def instruments(self) -> set[Key]:
        return {*self.positions, *(order.key for order in self.open_orders())}

    def settle(self, matched: Iterable[Order], feeds: Feeds) -> None:
        """Book what the market did to resting orders, in the sequence that it happened."""
        for order in sorted(matched, key=lambda order: (order.closed_at or order.watch_from, order.sequence)):
            if order.status is VenueStatus.FILLED:
                # Funds were held for it, but a gap, a loss or the sale of its position may have outrun them.
                order = self._funded(order, [], feeds)
            self._record(order, feeds)

    def admit(self, order: Order, feeds: Feeds) -> None:
        """Book a new order, which matching has already filled, rested or rejected."""
        if order.client_id in self.orders:
            return
        if order.status is not VenueStatus.REJECTED:
            order = self._funded(order, self.open_orders(), feeds)
        self._record(replace(order, sequence=self.revision + 1), feeds)

    def cancel(self, client_id: str, now: datetime) -> None:
        order = self.orders.get(client_id)
        if order is not None and order.is_open:
            self.orders[client_id] = replace(order, status=VenueStatus.CANCELLED, closed_at=now)

    def holdings(self, feeds: Feeds) -> Holdings:
        positions = []
        for key, held in sorted(self.positions.items()):
            last = feeds[key].quote.last
            profit = held.quantity * (last - held.average_price)
            positions.append(
                Position(feeds[key].instrument, held.quantity, held.average_price, last, held.quantity * last, profit)
            )
        funds = []
        for currency in OPENING_CASH:
            cash = self.cash[currency]
            invested = sum(position.value for position in positions if position.instrument.currency == currency)
            available = max(ZERO, self._free(currency, self.open_orders(), feeds))
            funds.append(
                Funds(currency, cash, available, cash + invested, ZERO, cash + invested - OPENING_CASH[currency])
            )
        return Holdings(funds, positions)

    def _funded(self, order: Order, resting: list[Order], feeds: Feeds) -> Order:
        """The order, or its rejection if the account cannot carry it on top of the resting ones."""
        currency = feeds[order.key].instrument.currency
        if currency not in self.cash:
            reason = f"The paper account holds no {currency}."
        elif order.quantity <= self._closable(order):
            return order
        else:
            free = self._free(currency, resting, feeds)
            needed = free - self._free(currency, [*resting, order], feeds)
            if needed <= free:
                return order
            reason = f"Not enough funds: it needs {needed:,.2f} {currency} and {max(ZERO, free):,.2f} is available."
        closed_at = order.closed_at or order.placed_at
        return replace(order, status=VenueStatus.REJECTED, fill_price=None, reason=reason, closed_at=closed_at)

    def _closable(self, order: Order) -> Decimal:
        return max(ZERO, -order.side.sign * self.positions.get(order.key, _FLAT).quantity)

    def _free(self, currency: str, orders: list[Order], feeds: Feeds) -> Decimal:
        """Cash less what shorts and the given orders tie up."""
        free = self.cash[currency]
        for key, held in self.positions.items():
            if held.quantity < 0 and feeds[key].instrument.currency == currency:
                free += 2 * held.quantity * feeds[key].quote.last  # The cost of buying back, and as much as collateral.
        closable: dict[tuple[Key, Side], Decimal] = {}
        for order in orders:
            instrument = feeds[order.key].instrument
            if instrument.currency != currency:
                continue
            left = closable.get((order.key, order.side), self._closable(order))
            closable[order.key, order.side] = max(ZERO, left - order.quantity)
            if order.quantity > left:
                price = _likely_price(order)
                free -= (order.quantity - left) * price + fee(instrument, order.quantity * price)
        return free

    def _record(self, order: Order, feeds: Feeds) -> None:
        if order.fill_price is not None:
            instrument, change = feeds[order.key].instrument, order.side.sign * order.quantity
            charge = fee(instrument, order.quantity * order.fill_price)
            self.cash[instrument.currency] -= change * order.fill_price + charge
            held = self.positions.pop(order.key, _FLAT).after(change, order.fill_price)
            if held.quantity:
                self.positions[order.key] = held
            order = replace(order, fees=charge)
        self.orders[order.client_id] = order


def _likely_price(order: Order) -> Decimal:
    if order.fill_price is not None:
        return order.fill_price
    return max(price for price in (order.limit_price, order.stop_price) if price is not None)
