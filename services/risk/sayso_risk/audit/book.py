"""Every change in risk starts by opening its workspace's book, which is also the lock that orders such changes."""

import hashlib
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from sayso_core.db import now, upsert
from sayso_core.grants import Grant
from sayso_core.wire import dumps
from sayso_risk.controls.limits import Switches
from sayso_risk.tables import audit, workspaces

CHAINED = ("workspace_id", "seq", "at", "kind", "user_id", "origin", "ticket_id", "detail")


def chain_hash(previous: str, row: Mapping[Any, Any]) -> str:
    return hashlib.sha256(dumps([previous, *(row[name] for name in CHAINED)])).hexdigest()


def head(connection: sa.Connection, workspace_id: str) -> int:
    """The latest row's number, without the lock. It serves as the workspace's clock."""
    return connection.scalar(sa.select(workspaces.c.audit_seq).where(workspaces.c.workspace_id == workspace_id)) or 0


class Book:
    """Holds the workspace until the transaction ends. A change and its audit row commit together or not at all."""

    def __init__(self, connection: sa.Connection, workspace_id: str) -> None:
        self.connection = connection
        self.workspace_id = workspace_id
        self._mine = workspaces.c.workspace_id == workspace_id
        lock = workspaces.select().where(self._mine).with_for_update()
        if (row := connection.execute(lock).first()) is None:
            insert = upsert(connection, workspaces).on_conflict_do_nothing()
            connection.execute(insert.values(workspace_id=workspace_id, switches={}, audit_seq=0, audit_hash=""))
            row = connection.execute(lock).one()
        self.switches = Switches(**row.switches)
        self.seq: int = row.audit_seq
        self._hash: str = row.audit_hash

    def record(self, kind: str, by: Grant | None, ticket_id: str = "", **detail: object) -> None:
        self.seq += 1
        row = {
            "workspace_id": self.workspace_id,
            "seq": self.seq,
            "at": now(),
            "kind": kind,
            "user_id": by.user_id if by else "",
            "origin": by.origin.value if by else "",
            "ticket_id": ticket_id,
            "detail": dumps(detail).decode(),
        }
        self._hash = chain_hash(self._hash, row)
        self.connection.execute(audit.insert(), row | {"hash": self._hash})
        self.connection.execute(workspaces.update().where(self._mine).values(audit_seq=self.seq, audit_hash=self._hash))
