"""What makes terms unacceptable, whatever the account holds. Each function gives the reason, or None."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from sayso_venues.paper.days import ZONES
from sayso_venues.paper.order import Order
from sayso_venues.types import Link, OrderTerms, OrderType, Product, VenueStatus

_TOO_LARGE = Decimal(10) ** 12  # Keeps sums and products within the precision of `Decimal`.
_EXIT_TOO_LARGE = "A bracket's exit cannot be larger than its entry."


def in_terms(terms: OrderTerms, now: datetime) -> str | None:
    instrument = terms.instrument
    if not instrument.tradable:
        return f"{instrument.symbol} cannot be traded."
    if instrument.expiry is not None and instrument.expiry <= now:
        return f"{instrument.symbol} has expired."
    if instrument.currency not in ZONES:
        return f"The paper account holds no {instrument.currency}."
    if terms.product is Product.INTRADAY:
        return "The paper account does not offer the intraday product."
    if not _on_grid(terms.quantity, instrument.lot):
        return f"The quantity must be a positive multiple of the lot, {instrument.lot:f}, below a trillion."
    if instrument.min_quantity is not None and terms.quantity < instrument.min_quantity:
        return f"The minimum quantity is {instrument.min_quantity:,f}."
    if instrument.freeze_quantity is not None and terms.quantity > instrument.freeze_quantity:
        return f"One order can be for at most {instrument.freeze_quantity:,f}, the freeze quantity."
    for name, price, needed in (
        ("limit price", terms.limit_price, terms.order_type in (OrderType.LIMIT, OrderType.STOP_LIMIT)),
        ("stop price", terms.stop_price, terms.order_type in (OrderType.STOP, OrderType.STOP_LIMIT)),
        ("trail", terms.trail, terms.order_type is OrderType.TRAILING_STOP),
    ):
        if needed != (price is not None):
            return f"A {terms.order_type.replace('_', '-')} order {'needs a' if needed else 'takes no'} {name}."
        if price is not None and not _on_grid(price, instrument.tick):
            return f"The {name} must be a positive multiple of the tick, {instrument.tick:f}, below a trillion."
    return None


def in_link(orders: Sequence[OrderTerms], link: Link | None) -> str | None:
    first, *rest = orders
    if link is None:
        return "Orders that are placed together need a link." if rest else None
    if any(other.instrument.key != first.instrument.key for other in rest):
        return "Linked orders must be in one instrument."
    if any(each.order_type is OrderType.MARKET for each in (orders if link is Link.OCO else rest)):
        return "Of linked orders, only a bracket's entry can be a market order."
    if link is Link.OCO:
        return None if len(orders) == 2 else "One-cancels-other takes two orders."
    if len(rest) not in (1, 2) or any(other.side is first.side for other in rest):
        return "A bracket takes an entry, and one or two exits on the other side."
    return _EXIT_TOO_LARGE if any(other.quantity > first.quantity for other in rest) else None


def in_change(order: Order, terms: OrderTerms, linked: Sequence[Order], now: datetime) -> str | None:
    if not order.is_working:
        return f"The order is already {order.status}."
    fixed = order.key, order.side, order.order_type, order.time_in_force
    if (terms.instrument.key, terms.side, terms.order_type, terms.time_in_force) != fixed:
        return "Only the quantity and the prices can change."
    if reason := in_terms(terms, now):
        return reason
    for other in linked:
        outgrown = other.status is VenueStatus.HELD and order.is_entry and other.quantity > terms.quantity
        if outgrown or (other.is_entry and terms.quantity > other.quantity):
            return _EXIT_TOO_LARGE
    return None


def _on_grid(value: Decimal, step: Decimal) -> bool:
    return value.is_finite() and step <= value < _TOO_LARGE and value % step == 0
