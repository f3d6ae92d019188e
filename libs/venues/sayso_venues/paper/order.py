"""A paper order."""

from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal

from sayso_venues.types import Instrument, Key, OrderReport, OrderTerms, OrderType, Side, TimeInForce, VenueStatus

ZERO = Decimal(0)
WORKING = (VenueStatus.OPEN, VenueStatus.HELD)


@dataclass(frozen=True, slots=True)
class Order:
    """A row of `paper_orders`, where its fields are explained. It fills whole or not at all."""

    client_id: str
    sequence: int
    instrument: Instrument
    side: Side
    quantity: Decimal
    order_type: OrderType
    time_in_force: TimeInForce
    limit_price: Decimal | None
    stop_price: Decimal | None
    trail: Decimal | None
    watch_from: datetime
    status: VenueStatus = VenueStatus.OPEN
    is_entry: bool = False
    queued: bool = False
    triggered: bool = False
    expires_at: datetime | None = None
    seen_low: Decimal | None = None
    seen_high: Decimal | None = None
    best: Decimal | None = None
    fill_price: Decimal | None = None
    fees: Decimal = ZERO
    reason: str = ""
    closed_at: datetime | None = None

    @classmethod
    def new(cls, client_id: str, sequence: int, terms: OrderTerms, now: datetime) -> "Order":
        what = terms.instrument, terms.side, terms.quantity, terms.order_type, terms.time_in_force
        return cls(client_id, sequence, *what, terms.limit_price, terms.stop_price, terms.trail, now)

    @property
    def key(self) -> Key:
        return self.instrument.key

    @property
    def change(self) -> Decimal:
        """What its fill adds to the position."""
        return self.side.sign * self.quantity

    @property
    def is_open(self) -> bool:
        return self.status is VenueStatus.OPEN

    @property
    def is_working(self) -> bool:
        return self.status in WORKING

    @property
    def is_stop(self) -> bool:
        return self.stop_price is not None or self.trail is not None

    @property
    def deadline(self) -> datetime | None:
        return min(filter(None, (self.expires_at, self.instrument.expiry)), default=None)

    def accepts(self, price: Decimal) -> bool:
        return self.limit_price is None or self.side.sign * (self.limit_price - price) >= 0

    def filled(self, price: Decimal, at: datetime) -> "Order":
        return replace(self, status=VenueStatus.FILLED, fill_price=price, closed_at=at)

    def ended(self, status: VenueStatus, at: datetime, reason: str = "") -> "Order":
        return replace(self, status=status, fill_price=None, reason=reason, closed_at=at)

    def report(self) -> OrderReport:
        filled = self.status is VenueStatus.FILLED
        return OrderReport(
            client_id=self.client_id,
            status=self.status,
            filled_quantity=self.quantity if filled else ZERO,
            average_price=self.fill_price,
            fees=self.fees,
            reason=self.reason,
            quantity=self.quantity if self.quantity.is_finite() else None,
            limit_price=self.limit_price,
            stop_price=self.stop_price,
            filled_at=self.closed_at if filled else None,
        )
