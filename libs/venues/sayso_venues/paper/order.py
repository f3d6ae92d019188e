"""A paper order, and what makes its terms unacceptable."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from sayso_venues.types import OrderReport, OrderTerms, OrderType, Side, TimeInForce, VenueStatus

Key = tuple[str, str]  # Exchange and symbol.

ZERO = Decimal(0)
_TOO_LARGE = Decimal(10) ** 12  # Keeps sums and products within the precision of `Decimal`.


@dataclass(frozen=True, slots=True)
class Order:
    """A row of `paper_orders`. It fills whole or not at all."""

    client_id: str
    exchange: str
    symbol: str
    side: Side
    quantity: Decimal
    order_type: OrderType
    limit_price: Decimal | None
    stop_price: Decimal | None
    placed_at: datetime
    expires_at: datetime | None
    watch_from: datetime
    sequence: int = 0
    status: VenueStatus = VenueStatus.OPEN
    triggered: bool = False
    seen_low: Decimal | None = None
    seen_high: Decimal | None = None
    fill_price: Decimal | None = None
    fees: Decimal = ZERO
    reason: str = ""
    closed_at: datetime | None = None

    @classmethod
    def new(cls, client_id: str, terms: OrderTerms, now: datetime) -> "Order":
        zone = ZoneInfo(terms.instrument.timezone)
        end_of_day = datetime.combine(now.astimezone(zone).date() + timedelta(days=1), time(), zone)
        return cls(
            client_id=client_id,
            exchange=terms.instrument.exchange,
            symbol=terms.instrument.symbol,
            side=terms.side,
            quantity=terms.quantity,
            order_type=terms.order_type,
            limit_price=terms.limit_price,
            stop_price=terms.stop_price,
            placed_at=now,
            expires_at=end_of_day if terms.time_in_force is TimeInForce.DAY else None,
            watch_from=now,
        )

    @property
    def key(self) -> Key:
        return self.exchange, self.symbol

    @property
    def is_open(self) -> bool:
        return self.status is VenueStatus.OPEN

    def accepts(self, price: Decimal) -> bool:
        return self.limit_price is None or self.side.sign * (self.limit_price - price) >= 0

    def report(self) -> OrderReport:
        filled = self.quantity if self.status is VenueStatus.FILLED else ZERO
        terms = self.quantity, self.limit_price, self.stop_price
        filled_at = self.closed_at if filled else None
        return OrderReport(
            self.client_id, self.status, filled, self.fill_price, self.fees, self.reason, *terms, filled_at
        )


def fault(terms: OrderTerms) -> str | None:
    """Why no account could place this order, if that is so."""
    instrument = terms.instrument
    if not instrument.tradable:
        return f"{instrument.symbol} cannot be traded."
    if not _on_grid(terms.quantity, instrument.lot):
        return f"The quantity must be a positive multiple of the lot, {instrument.lot:f}, below a trillion."
    for name, price, needed in (
        ("limit", terms.limit_price, terms.order_type in (OrderType.LIMIT, OrderType.STOP_LIMIT)),
        ("stop", terms.stop_price, terms.order_type in (OrderType.STOP, OrderType.STOP_LIMIT)),
    ):
        if needed != (price is not None):
            return f"A {terms.order_type.replace('_', '-')} order {'needs a' if needed else 'takes no'} {name} price."
        if price is not None and not _on_grid(price, instrument.tick):
            return f"The {name} price must be a positive multiple of the tick, {instrument.tick:f}, below a trillion."
    return None


def _on_grid(value: Decimal, step: Decimal) -> bool:
    return value.is_finite() and step <= value < _TOO_LARGE and value % step == 0
