"""What an adapter implements. A read returns a whole value or raises; it never stands in a zero."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from sayso_venues.types import Candles, Holdings, Instrument, Interval, OrderReport, OrderTerms, Quote


class VenueError(Exception):
    """The venue gave no usable answer. After `place` or `cancel`, the outcome is unknown."""


class MarketData(Protocol):
    @property
    def source(self) -> str:
        """Where the figures come from, as shown to people and models."""

    @property
    def simulated(self) -> bool: ...

    async def search(self, query: str, limit: int) -> list[Instrument]:
        """Instruments that resemble the query, best first."""

    async def lookup(self, symbol: str, exchange: str | None) -> list[Instrument]:
        """Instruments that the name denotes exactly, ignoring case. Several means that it is ambiguous."""

    async def quote(self, instrument: Instrument) -> Quote: ...

    async def candles(
        self, instrument: Instrument, interval: Interval, limit: int, end: datetime | None = None
    ) -> Candles:
        """The last `limit` bars that open at or before `end`, which defaults to now."""


class Broker(Protocol):
    """One account at a venue."""

    async def holdings(self) -> Holdings: ...

    async def place(self, client_id: str, terms: OrderTerms) -> OrderReport:
        """Send an order, once. A definite no is a `REJECTED` report; any exception means unknown."""

    async def cancel(self, client_id: str) -> OrderReport:
        """Ask to cancel, and report the order as it then stands: it may have filled first."""

    async def orders(self, client_ids: Sequence[str]) -> list[OrderReport]:
        """Current reports. An id that the venue has never seen is left out."""
