"""Collects the guard's facts: the venue's before the lock, and risk's own under it."""

import asyncio
from collections.abc import Awaitable
from datetime import timedelta
from typing import TypeVar

from sayso_core.db import now
from sayso_core.problem import Problem
from sayso_risk import venues
from sayso_risk.accounts import store as accounts
from sayso_risk.accounts.store import Account
from sayso_risk.app import Risk
from sayso_risk.audit.book import Book, head
from sayso_risk.guard.facts import Facts, Snapshot
from sayso_risk.orders import ledger
from sayso_venues.types import Instrument, OrderTerms

T = TypeVar("T")

NO_SNAPSHOT = Snapshot(None, None, after_seq=2**62)  # A cancel needs nothing from the venue.


async def take_snapshot(risk: Risk, account: Account, instrument: Instrument) -> Snapshot:
    seq = await risk.db.read(lambda connection: head(connection, account.workspace_id))
    quote, holdings = await asyncio.gather(
        _or_none(risk.venues.market(account).quote(instrument)), _or_none(risk.venues.broker(account).holdings())
    )
    return Snapshot(quote, holdings, seq)


def gather_facts(book: Book, account_id: str, terms: OrderTerms, snapshot: Snapshot) -> Facts:
    account, moment = accounts.by_id(book.connection, account_id), now()
    since = moment - timedelta(seconds=account.limits.duplicate_window_seconds)
    orders = ledger.relevant(book.connection, account_id, since, snapshot.after_seq)
    return Facts(moment, terms, book.switches, account, snapshot, orders)


async def _or_none(call: Awaitable[T]) -> T | None:
    try:
        return await venues.read("the account", call)
    except Problem:
        return None
