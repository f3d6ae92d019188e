"""The paper account behind the `Broker` protocol."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

import sqlalchemy as sa

from sayso_core.db import Database, now
from sayso_venues.paper.book import Book
from sayso_venues.paper.history import History
from sayso_venues.paper.matching import Feed, catch_up, on_arrival
from sayso_venues.paper.order import Key, Order, fault
from sayso_venues.paper.store import Store
from sayso_venues.protocol import MarketData, VenueError
from sayso_venues.types import (
    Capabilities,
    Holdings,
    Instrument,
    Link,
    OrderReport,
    OrderTerms,
    OrderType,
    Product,
    Settlement,
    VenueStatus,
)


@dataclass(slots=True)
class _Plan:
    """What one call means to do, with all the market data that it needs: a transaction cannot wait for any."""

    book: Book
    at: datetime
    feeds: dict[Key, Feed]
    matched: list[Order]  # The book's resting orders that the market has changed.
    new: Order | None
    cancel: str | None

    def holds_for(self, book: Book) -> bool:
        """Whether it can be carried out on a later state of the book."""
        unchanged = all(order == self.book.orders.get(order.client_id, order) for order in book.open_orders())
        return unchanged and book.instruments() <= self.feeds.keys()

    def carry_out(self, book: Book) -> Book:
        result = book.draft()
        still_open = {order.client_id for order in book.open_orders()}
        result.settle((order for order in self.matched if order.client_id in still_open), self.feeds)
        if self.new is not None:
            result.admit(self.new, self.feeds)
        if self.cancel is not None:
            result.cancel(self.cancel, self.at)
        return result


class PaperBroker:
    """Holds no state: every call reads the book, catches it up with the market, and writes only what changed."""

    capabilities = Capabilities(
        frozenset(OrderType) - {OrderType.TRAILING_STOP}, frozenset({Product.DELIVERY}), modify=False
    )

    def __init__(
        self,
        db: Database,
        market: MarketData,
        workspace_id: str,
        account_id: str,
        clock: Callable[[], datetime] = now,
    ) -> None:
        self._db = db
        self._market = market
        self._store = Store(workspace_id, account_id)
        self._clock = clock

    async def holdings(self) -> Holdings:
        book, feeds = await self._advance([])
        return book.holdings(feeds)

    async def place(self, orders: Mapping[str, OrderTerms], link: Link | None = None) -> list[OrderReport]:
        [(client_id, terms)] = orders.items()
        book, _ = await self._advance([client_id], place=(client_id, terms))
        return [book.orders[client_id].report()]

    async def settlements(self, after: int) -> list[Settlement]:
        return []  # Stocks and coins never expire.

    async def cancel(self, client_id: str) -> OrderReport:
        book, _ = await self._advance([client_id], cancel=client_id)
        if client_id not in book.orders:
            raise VenueError(f"The paper account has no order {client_id}.")
        return book.orders[client_id].report()

    async def orders(self, client_ids: Sequence[str]) -> list[OrderReport]:
        book, _ = await self._advance(client_ids)
        return [book.orders[client_id].report() for client_id in client_ids if client_id in book.orders]

    async def _advance(
        self, client_ids: Sequence[str], place: tuple[str, OrderTerms] | None = None, cancel: str | None = None
    ) -> tuple[Book, dict[Key, Feed]]:
        # It goes round again only after another call has changed the account, so someone always makes progress.
        while True:
            book = await self._db.read(partial(self._store.snapshot, client_ids=client_ids))
            at = self._clock()
            feeds = {key: await self._feed(await self._listed(key)) for key in book.instruments()}
            matched = [
                after for order in book.open_orders() if (after := await catch_up(order, feeds[order.key], at)) != order
            ]
            new = await self._arrive(*place, at, feeds) if place and place[0] not in book.orders else None
            plan = _Plan(book, at, feeds, matched, new, cancel)
            result = plan.carry_out(book)
            if result.orders == book.orders:
                return result, feeds
            if committed := await self._db.write(partial(self._commit, plan=plan, client_ids=client_ids)):
                return committed, feeds

    def _commit(self, connection: sa.Connection, plan: _Plan, client_ids: Sequence[str]) -> Book | None:
        book, revision = plan.book, self._store.lock(connection)
        if revision != book.revision:
            book = self._store.load(connection, revision, client_ids)
            if not plan.holds_for(book):
                return None
        result = plan.carry_out(book)
        self._store.save(connection, book, result)
        return result

    async def _arrive(self, client_id: str, terms: OrderTerms, at: datetime, feeds: dict[Key, Feed]) -> Order:
        key = terms.instrument.exchange, terms.instrument.symbol
        instrument = await self._find(key)
        if instrument is None:
            reason = f"{self._market.source} does not list {key[1]} on {key[0]}."
        else:
            terms = replace(terms, instrument=instrument)  # The market's own lot, tick and zone decide.
            reason = fault(terms) or ""
        order = Order.new(client_id, terms, at)
        if reason:
            return replace(order, status=VenueStatus.REJECTED, reason=reason, closed_at=at)
        if key not in feeds:
            feeds[key] = await self._feed(terms.instrument)
        return await on_arrival(order, feeds[key])

    async def _find(self, key: Key) -> Instrument | None:
        exchange, symbol = key
        return next((found for found in await self._market.lookup(symbol, exchange) if found.symbol == symbol), None)

    async def _listed(self, key: Key) -> Instrument:
        instrument = await self._find(key)
        if instrument is None:
            raise VenueError(f"{self._market.source} no longer lists {key[1]} on {key[0]}, which the account trades.")
        return instrument

    async def _feed(self, instrument: Instrument) -> Feed:
        return Feed(instrument, await self._market.quote(instrument), History(self._market, instrument))
