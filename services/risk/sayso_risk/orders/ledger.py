"""The stored orders. Each change is written with its audit row."""

from datetime import datetime

import sqlalchemy as sa
from pydantic import TypeAdapter

from sayso_core.db import Row
from sayso_risk.audit.book import Book
from sayso_risk.orders.order import WORKING, Order
from sayso_risk.tables import orders

_ORDER = TypeAdapter(Order)
_PROGRESS = ("status", "filled_quantity", "average_price", "fees", "reason")
_WORKING = orders.c.status.in_(sorted(WORKING))


def _order(row: Row) -> Order:
    return _ORDER.validate_python(row._asdict())


def _select(account_id: str, *conditions: sa.ColumnElement[bool]) -> sa.Select[*tuple[object, ...]]:
    return orders.select().where(orders.c.account_id == account_id, *conditions)


def find(connection: sa.Connection, account_id: str, order_id: str) -> Order | None:
    row = connection.execute(_select(account_id, orders.c.id == order_id)).first()
    return _order(row) if row else None


def working(connection: sa.Connection, account_id: str) -> list[Order]:
    return [_order(row) for row in connection.execute(_select(account_id, _WORKING))]


def newest(connection: sa.Connection, account_id: str, working_only: bool, limit: int) -> list[Order]:
    if working_only:
        return sorted(working(connection, account_id), key=lambda order: order.created_at, reverse=True)[:limit]
    query = _select(account_id).order_by(orders.c.created_at.desc()).limit(limit)
    return [_order(row) for row in connection.execute(query)]


def relevant(connection: sa.Connection, account_id: str, sent_after: datetime, changed_after: int) -> list[Order]:
    """What the guard needs. Each arm has an index, so a long history costs nothing."""
    arms = (_WORKING, orders.c.created_at > sent_after, orders.c.changed_seq > changed_after)
    rows = connection.execute(sa.union_all(*(_select(account_id, arm) for arm in arms)))
    return [_order(row) for row in {row.id: row for row in rows}.values()]


def add(book: Book, account_id: str, order: Order) -> None:
    terms = _ORDER.dump_python(order, mode="json", include={"terms"})
    kept = {name: getattr(order, name) for name in ("id", "ticket_id", "price", "created_at", *_PROGRESS)}
    place = {"workspace_id": book.workspace_id, "account_id": account_id, "changed_seq": book.seq}
    book.connection.execute(orders.insert(), kept | terms | place)


def save(book: Book, order: Order, kind: str, ticket_id: str) -> None:
    progress = {name: getattr(order, name) for name in _PROGRESS}
    book.record(kind, None, ticket_id, order_id=order.id, **progress)
    book.connection.execute(orders.update().where(orders.c.id == order.id).values(changed_seq=book.seq, **progress))
