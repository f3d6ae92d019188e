"""Everything that the guard may know. The checks read nothing else: no clock, no database, no venue."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property

from sayso_risk.accounts.store import Account
from sayso_risk.controls.limits import Switches
from sayso_risk.orders.order import Order, Status
from sayso_venues.types import Holdings, Instrument, OrderTerms, Quote, Side

MAX_QUOTE_AGE = timedelta(seconds=30)
ZERO = Decimal(0)


@dataclass(frozen=True)
class Snapshot:
    """What the venue said, read before the lock. None is a read that failed."""

    quote: Quote | None
    holdings: Holdings | None
    after_seq: int  # It may miss any order that changed after this audit row.

    def position(self, instrument: Instrument) -> Decimal | None:
        if self.holdings is None:
            return None
        return sum((each.quantity for each in self.holdings.positions if same(each.instrument, instrument)), ZERO)


def same(one: Instrument, other: Instrument) -> bool:
    return (one.exchange, one.symbol) == (other.exchange, other.symbol)


def expected_price(terms: OrderTerms, quote: Quote | None) -> Decimal | None:
    """The most per unit that the order puts at stake."""
    own = terms.limit_price or terms.stop_price
    if quote is None or terms.stop_price:
        return own
    if terms.side is Side.BUY:
        return own or quote.ask
    return max(own or ZERO, quote.bid)  # A sell below the market still trades at the market.


@dataclass(frozen=True)
class Facts:
    now: datetime
    terms: OrderTerms
    switches: Switches
    account: Account
    snapshot: Snapshot
    orders: list[Order]  # Working, lately sent, or changed since the snapshot.

    @cached_property
    def quote(self) -> Quote | None:
        quote = self.snapshot.quote
        return quote if quote and self.now - quote.at <= MAX_QUOTE_AGE else None

    @cached_property
    def price(self) -> Decimal | None:
        return expected_price(self.terms, self.quote)

    @cached_property
    def opening(self) -> Decimal:
        """How much of the order would add risk, if every other order on its side filled first."""
        terms = self.terms
        closable = -terms.side.sign * (self.snapshot.position(terms.instrument) or ZERO)
        for order in self.orders:
            if same(order.terms.instrument, terms.instrument) and order.terms.side is terms.side:
                closable -= order.remaining + (order.filled_quantity if self._unseen(order) else ZERO)
        return terms.quantity - min(max(closable, ZERO), terms.quantity)

    @property
    def is_exit(self) -> bool:
        return self.opening == 0

    @cached_property
    def available(self) -> Decimal | None:
        """Free funds in the order's currency, less the orders that the venue's figure may not include yet."""
        if self.snapshot.holdings is None:
            return None
        currency = self.terms.instrument.currency
        free = sum((funds.available for funds in self.snapshot.holdings.funds if funds.currency == currency), ZERO)
        for order in self.orders:
            if order.terms.instrument.currency == currency and self._unseen(order):
                free -= (order.remaining + order.filled_quantity) * (order.price or ZERO)
        return free

    def _unseen(self, order: Order) -> bool:
        return order.status in (Status.SENDING, Status.UNKNOWN) or order.changed_seq > self.snapshot.after_seq
