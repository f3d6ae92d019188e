"""Which venue serves an account, and how long risk waits for it."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from sayso_core.db import Database
from sayso_core.problem import Problem
from sayso_risk.accounts.store import Account
from sayso_venues.demo import DemoMarket
from sayso_venues.paper import PaperBroker
from sayso_venues.protocol import Broker, MarketData, VenueError

T = TypeVar("T")

READ_SECONDS = 4


class Venues:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._demo = DemoMarket()

    def market(self, account: Account) -> MarketData:
        return self._demo

    def broker(self, account: Account) -> Broker:
        return PaperBroker(self._db, self._demo, account.workspace_id, account.id)


async def read(what: str, call: Awaitable[T]) -> T:
    """A whole value or a problem, so that a failure is never mistaken for an empty account."""
    try:
        async with asyncio.timeout(READ_SECONDS):
            return await call
    except (VenueError, TimeoutError):
        raise Problem(503, "venue_unavailable", f"Could not read {what} from the venue. Try again.") from None
