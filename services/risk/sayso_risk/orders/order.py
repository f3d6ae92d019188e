"""An order as risk knows it, and the only ways in which its status can move."""

from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from sayso_core.wire import build
from sayso_proto import accounts_pb2
from sayso_venues.types import OrderReport, OrderTerms, VenueStatus


class Status(StrEnum):
    SENDING = "sending"
    UNKNOWN = "unknown"
    OPEN = "open"
    PARTIALLY_FILLED = "partially_filled"
    FILLED = "filled"
    CANCELLED = "cancelled"
    REJECTED = "rejected"
    EXPIRED = "expired"


_ENDED = {Status.FILLED, Status.CANCELLED, Status.REJECTED, Status.EXPIRED}
MOVES = {
    Status.SENDING: {Status.UNKNOWN, Status.OPEN, Status.PARTIALLY_FILLED, *_ENDED},
    Status.UNKNOWN: {Status.OPEN, Status.PARTIALLY_FILLED, *_ENDED},
    Status.OPEN: {Status.PARTIALLY_FILLED, *_ENDED},
    Status.PARTIALLY_FILLED: {Status.PARTIALLY_FILLED, *_ENDED},
}
WORKING = frozenset(MOVES)


@dataclass(frozen=True, slots=True)
class Order:
    id: str
    ticket_id: str
    terms: OrderTerms
    price: Decimal | None
    created_at: datetime
    status: Status = Status.SENDING
    filled_quantity: Decimal = Decimal(0)
    average_price: Decimal | None = None
    fees: Decimal = Decimal(0)
    reason: str = ""
    changed_seq: int = 0

    @property
    def remaining(self) -> Decimal:
        return self.terms.quantity - self.filled_quantity if self.status in WORKING else Decimal(0)

    def moved(self, status: Status, reason: str = "") -> "Order":
        return replace(self, status=status, reason=reason) if status in MOVES.get(self.status, ()) else self

    def told(self, report: OrderReport) -> "Order":
        """The order after a venue's report. A late or repeated report changes nothing."""
        partial = report.status is VenueStatus.OPEN and report.filled_quantity > 0
        after = self.moved(Status.PARTIALLY_FILLED if partial else Status(report.status), report.reason)
        if after is self or report.filled_quantity < self.filled_quantity:
            return self
        return replace(
            after, filled_quantity=report.filled_quantity, average_price=report.average_price, fees=report.fees
        )

    def message(self) -> accounts_pb2.Order:
        terms, instrument = self.terms, self.terms.instrument
        return build(
            accounts_pb2.Order,
            id=self.id,
            symbol=instrument.symbol,
            exchange=instrument.exchange,
            currency=instrument.currency,
            side=terms.side,
            quantity=terms.quantity,
            order_type=terms.order_type,
            time_in_force=terms.time_in_force,
            limit_price=terms.limit_price,
            stop_price=terms.stop_price,
            status=self.status,
            filled_quantity=self.filled_quantity,
            average_price=self.average_price,
            fees=self.fees,
            reason=self.reason,
            created_at=self.created_at,
        )
