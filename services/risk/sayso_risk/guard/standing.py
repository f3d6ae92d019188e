"""Where an account stands, before any new ticket."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from sayso_core.money import ZERO
from sayso_risk.accounts.account import Mode
from sayso_risk.controls.limits import Limits, Switches
from sayso_risk.guard.exposure import Commitment, is_margined, one_per_group, opening_value, openings
from sayso_risk.orders.order import UNCONFIRMED, Order
from sayso_venues.types import Funds, Holdings, Instrument, Key, OrderTerms, Quote, Side

Basket = tuple[OrderTerms, ...]


@dataclass(frozen=True)
class Snapshot:
    """What the venue said, read before the lock. What could not be read is missing."""

    after_seq: int  # It may miss any order that changed after this audit row.
    holdings: Holdings | None = None
    quotes: Mapping[Key, Quote] = field(default_factory=dict)
    margins: Mapping[Basket, Decimal] = field(default_factory=dict)


@dataclass(frozen=True)
class Standing:
    now: datetime
    switches: Switches
    limits: Limits
    mode: Mode
    snapshot: Snapshot
    orders: Sequence[Order]  # Oldest first: those working, lately made, or changed since the snapshot.
    sent_in_minute: int  # Tickets that added risk.
    sent_in_day: int

    @cached_property
    def held(self) -> dict[Instrument, Decimal]:
        holdings = self.snapshot.holdings
        return {position.instrument: position.quantity for position in holdings.positions} if holdings else {}

    @cached_property
    def positions(self) -> dict[Key, Decimal]:
        """Empty if they could not be read, so that nothing then counts as an exit."""
        return {instrument.key: quantity for instrument, quantity in self.held.items()}

    def funds(self, currency: str) -> Funds | None:
        holdings = self.snapshot.holdings
        if holdings is None:
            return None
        none = Funds(currency, ZERO, ZERO, ZERO, ZERO, ZERO)
        return next((funds for funds in holdings.funds if funds.currency == currency), none)

    def commitments(self, without: Collection[str] = ()) -> list[Commitment]:
        """The working orders, and the fills that the snapshot may have missed. `without` drops only the former."""
        found = []
        for order in self.orders:
            missed = order.filled_quantity if self._changed(order) else ZERO
            rest = ZERO if order.is_dormant or (order.group or order.id) in without else order.remaining
            if missed + rest:
                found.append(commitment(order, missed + rest))
        return one_per_group(found)

    def exposure(self, funds: Funds, commitments: Sequence[Commitment]) -> Decimal:
        positions = self.snapshot.holdings.positions if self.snapshot.holdings else []
        paid_for = [
            abs(each.value)
            for each in positions
            if each.instrument.currency == funds.currency
            and not is_margined(each.instrument, Side.BUY if each.quantity > 0 else Side.SELL)
        ]
        return sum(paid_for, funds.margin_used) + opening_value(self.positions, commitments, funds.currency)

    def exposure_cap(self, funds: Funds) -> Decimal:
        share = funds.equity * self.limits.max_exposure_percent / 100
        return min(share, self.limits.max_exposure.get(funds.currency, share))

    def funds_use(self, funds: Funds) -> tuple[Decimal, Decimal]:
        """What is in use, with the orders that the venue may not have counted, and the most that may be."""
        unseen = {o.group or o.id for o in self.orders if o.status in UNCONFIRMED or o.pending or self._changed(o)}
        commitments, used = self.commitments(), max(funds.equity - funds.available, ZERO)
        most = (used + funds.available) * self.limits.max_funds_use_percent / 100
        for each, opening in zip(commitments, openings(self.positions, commitments), strict=True):
            if each.group in unseen and each.instrument.currency == funds.currency:
                used += opening * each.unit_value
        return used, most

    def loss_cap(self, funds: Funds) -> Decimal:
        """A share of the equity with which the day began."""
        return (funds.equity - funds.day_pnl) * self.limits.max_daily_loss_percent / 100

    def _changed(self, order: Order) -> bool:
        return order.changed_seq > self.snapshot.after_seq


def commitment(order: Order, quantity: Decimal) -> Commitment:
    """Until a modify is confirmed, the order counts at the dearer of its two prices."""
    unit_value = max(order.unit_value, order.pending.unit_value if order.pending else ZERO)
    return Commitment(order.group or order.id, order.terms.instrument, order.terms.side, quantity, unit_value)
