"""What an adapter implements. A read returns a whole value or raises; it never stands in a zero."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Protocol

import aiohttp

from sayso_venues.types import (
    Candles,
    Capabilities,
    Holdings,
    Instrument,
    Interval,
    Link,
    OrderReport,
    OrderTerms,
    Quote,
    Settlement,
)


class VenueError(Exception):
    """The venue gave no usable answer. After `place`, `modify` or `cancel`, the outcome is unknown."""


class CredentialsError(VenueError):
    """The venue no longer accepts the account's credentials."""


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

    async def futures(self, underlying: Instrument) -> list[Instrument]:
        """The unexpired futures on it, nearest first."""

    async def expiries(self, underlying: Instrument) -> list[date]:
        """The days, in the exchange's zone, on which its unexpired options expire, nearest first."""

    async def options(self, underlying: Instrument, expiry: date) -> list[Instrument]:
        """Its options that expire on that day, by strike."""


class Broker(Protocol):
    """One account at a venue."""

    @property
    def capabilities(self) -> Capabilities: ...

    async def holdings(self) -> Holdings: ...

    async def margin(self, basket: Sequence[OrderTerms]) -> Decimal:
        """What the basket's futures and short options would tie up in an empty account. Its bought options hedge."""

    async def place(self, orders: Mapping[str, OrderTerms], link: Link | None = None) -> list[OrderReport]:
        """Send one order, or linked ones as a whole, once. They are keyed by client id, and each gets a report.

        A definite no is a `REJECTED` report; any exception means unknown.
        """

    async def modify(self, client_id: str, terms: OrderTerms) -> OrderReport:
        """Ask for a new quantity or price, and report the order as it then stands, changed or not."""

    async def cancel(self, client_id: str) -> OrderReport:
        """Ask to cancel, and report the order as it then stands: it may have filled first."""

    async def orders(self, client_ids: Sequence[str]) -> list[OrderReport]:
        """Current reports. An id that the venue has never seen is left out."""

    async def settlements(self, after: int) -> list[Settlement]:
        """Those with a later sequence number, oldest first."""


class Connection(MarketData, Broker, Protocol):
    """An account at an outside venue, whose one key opens its data and its orders."""


class Adapter(Protocol):
    """What a package offers under the entry point group `sayso.venues`. Connecting must make no request."""

    def __call__(self, session: aiohttp.ClientSession, credentials: Mapping[str, str], *, live: bool) -> Connection: ...
