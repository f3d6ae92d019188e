"""Which venue serves an account, and how long risk waits for it. Credentials are opened here and nowhere else."""

import asyncio
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import entry_points
from typing import TypeVar, cast
from urllib.parse import quote

import aiohttp
import orjson

from sayso_core.db import Database
from sayso_core.problem import Problem, invalid
from sayso_core.telemetry import log
from sayso_core.vault import Vault
from sayso_risk.accounts.account import PAPER, Account, AccountLabel
from sayso_venues.demo import DemoMarket
from sayso_venues.paper import PaperBroker
from sayso_venues.protocol import Adapter, Broker, Connection, CredentialsError, MarketData, VenueError
from sayso_venues.types import Link, OrderReport, OrderTerms

T = TypeVar("T")

READ_SECONDS = 4


class Venues:
    def __init__(self, db: Database, vault: Vault, session: aiohttp.ClientSession) -> None:
        self._db = db
        self._vault = vault
        self._session = session
        self._demo = DemoMarket()
        self.adapters: dict[str, Adapter] = {each.name: each.load() for each in entry_points(group="sayso.venues")}

    def market(self, account: Account) -> MarketData:
        source = account.data or account
        return self._demo if source.venue == PAPER else self._connect(source)

    def broker(self, account: Account) -> Broker:
        return self.paper(account) if account.venue == PAPER else self._connect(account)

    def paper(self, account: Account) -> PaperBroker:
        return PaperBroker(self._db, self.market(account), account.workspace_id, account.id)

    def label(self, account: Account) -> AccountLabel:
        market = self.market(account)
        return AccountLabel(account.id, account.name, account.mode, account.venue, market.source, market.simulated)

    def seal(self, venue: str, credentials: dict[str, str]) -> str:
        if venue not in self.adapters:
            raise invalid(f"venue: use one of {', '.join([PAPER, *self.adapters])}.")
        try:
            self.adapters[venue](self._session, credentials, live=False)
        except (KeyError, ValueError):
            raise invalid(f"credentials: these are not what {venue} needs. Check their names and values.") from None
        return self._vault.seal(orjson.dumps(credentials).decode())

    def _connect(self, account: Account) -> Connection:
        if account.venue not in self.adapters:
            raise Problem(503, "venue_missing", f"The adapter for {account.venue} is not installed. Install it again.")
        credentials = orjson.loads(self._vault.open(account.sealed_credentials or ""))
        connection = self.adapters[account.venue](self._session, credentials, live=account.mode == "live")
        return cast(Connection, _Discreet(connection, credentials.values()))


class _Discreet:
    """A connection whose reports never quote its credentials: a report's reason is shown, and kept for ever."""

    def __init__(self, connection: Connection, secrets: Iterable[str]) -> None:
        self._connection = connection
        # A shorter value is a setting, not a secret, and blanking it would garble ordinary words.
        self._secrets = [form for secret in secrets if len(secret) >= 6 for form in (secret, quote(secret, safe=""))]

    def __getattr__(self, name: str) -> object:
        return getattr(self._connection, name)

    async def place(self, orders: Mapping[str, OrderTerms], link: Link | None = None) -> list[OrderReport]:
        return list(map(self._blanked, await self._connection.place(orders, link)))

    async def modify(self, client_id: str, terms: OrderTerms) -> OrderReport:
        return self._blanked(await self._connection.modify(client_id, terms))

    async def cancel(self, client_id: str) -> OrderReport:
        return self._blanked(await self._connection.cancel(client_id))

    async def orders(self, client_ids: Sequence[str]) -> list[OrderReport]:
        return list(map(self._blanked, await self._connection.orders(client_ids)))

    def _blanked(self, report: OrderReport) -> OrderReport:
        for secret in self._secrets:
            report = replace(report, reason=report.reason.replace(secret, "[key]"))
        return report


async def read(what: str, call: Awaitable[T]) -> T:
    """A whole value or a problem, never an empty one. A venue's own words are left out: they may echo a key."""
    try:
        async with asyncio.timeout(READ_SECONDS):
            return await call
    except CredentialsError:
        detail = f"Could not read {what}: the broker no longer accepts this account's credentials. Reconnect it."
        raise Problem(409, "reconnect", detail) from None
    except Exception as error:
        if not isinstance(error, VenueError | TimeoutError):
            log.exception("an adapter failed in a read")
        raise Problem(503, "venue_unavailable", f"Could not read {what} from the venue. Try again.") from None


async def read_or_none(call: Awaitable[T]) -> T | None:
    """For the guard, to which a failed read is a missing fact."""
    try:
        return await read("the account", call)
    except Problem:
        return None
