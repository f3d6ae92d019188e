"""A user's accounts."""

import hashlib
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from sayso_core.db import Database, Row, now, upsert
from sayso_core.grants import Grant
from sayso_core.problem import not_found
from sayso_risk.controls.limits import Limits
from sayso_risk.tables import accounts

Mode = Literal["paper", "live"]


@dataclass(frozen=True, slots=True)
class Account:
    id: str
    workspace_id: str
    name: str
    mode: Mode
    limits: Limits


def _account(row: Row) -> Account:
    return Account(row.id, row.workspace_id, row.name, row.mode, Limits.model_validate(row.limits))


def by_id(connection: sa.Connection, account_id: str) -> Account:
    """For an id that risk itself stored."""
    return _account(connection.execute(accounts.select().where(accounts.c.id == account_id)).one())


async def owned(db: Database, grant: Grant) -> list[Account]:
    """Oldest first. Everyone has a paper account, opened at their first call."""
    mine = (accounts.c.workspace_id == grant.workspace_id) & (accounts.c.user_id == grant.user_id)
    query = accounts.select().where(mine).order_by(accounts.c.created_at)
    if not (rows := await db.all(query)):
        await db.write(lambda connection: _open_paper(connection, grant))
        rows = await db.all(query)
    return [_account(row) for row in rows]


async def find(db: Database, grant: Grant, account_id: str) -> Account:
    """The user's account with this id or, given none, their first."""
    for account in await owned(db, grant):
        if account_id in ("", account.id):
            return account
    raise not_found("account")


def _open_paper(connection: sa.Connection, grant: Grant) -> None:
    # The id is derived, so that two first calls open one account.
    account_id = "acct_" + hashlib.sha256(f"{grant.workspace_id} {grant.user_id}".encode()).hexdigest()[:20]
    owner = {"workspace_id": grant.workspace_id, "user_id": grant.user_id}
    insert = upsert(connection, accounts).on_conflict_do_nothing()
    connection.execute(
        insert.values(id=account_id, name="Practice", mode="paper", limits={}, created_at=now(), **owner)
    )
