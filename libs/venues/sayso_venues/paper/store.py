"""Reads and writes one account's book."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import sqlalchemy as sa

from sayso_core.db import Row, upsert
from sayso_venues.paper import tables
from sayso_venues.paper.book import Book, Held
from sayso_venues.paper.order import Order
from sayso_venues.types import OrderType, Side, VenueStatus

_ORDER_FIELDS = [field.name for field in fields(Order)]


def _mine(table: sa.Table) -> sa.ColumnElement[bool]:
    return (table.c.workspace_id == sa.bindparam("workspace")) & (table.c.account_id == sa.bindparam("account"))


# Building a statement costs more than running it, so the frequent ones are built once.
_REVISION = sa.select(tables.accounts.c.revision).where(_mine(tables.accounts))
_RAISE_REVISION = (
    sa.update(tables.accounts)
    .where(_mine(tables.accounts))
    .values(revision=tables.accounts.c.revision + 1)
    .returning(tables.accounts.c.revision)
)
_BALANCES = sa.select(tables.balances).where(_mine(tables.balances))
_POSITIONS = sa.select(tables.positions).where(_mine(tables.positions))
_ORDERS = sa.select(*(tables.orders.c[name] for name in _ORDER_FIELDS)).where(_mine(tables.orders))
_OPEN_ORDERS = _ORDERS.where(tables.orders.c.status == VenueStatus.OPEN.value).order_by(tables.orders.c.sequence)
_NAMED_ORDERS = _ORDERS.where(tables.orders.c.client_id.in_(sa.bindparam("ids", expanding=True)))


class Store:
    def __init__(self, workspace_id: str, account_id: str) -> None:
        self._params = {"workspace": workspace_id, "account": account_id}
        self._key = {"workspace_id": workspace_id, "account_id": account_id}

    def snapshot(self, connection: sa.Connection, client_ids: Sequence[str]) -> Book:
        """The book at one instant, without taking its lock."""
        sqlite = connection.dialect.name == "sqlite"
        connection.exec_driver_sql("BEGIN" if sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        return self.load(connection, connection.scalar(_REVISION, self._params) or 0, client_ids)

    def lock(self, connection: sa.Connection) -> int:
        """Take the account until the transaction ends, and return the revision that it had."""
        while (revision := connection.scalar(_RAISE_REVISION, self._params)) is None:
            connection.execute(
                upsert(connection, tables.accounts).values(**self._key, revision=0).on_conflict_do_nothing()
            )
        return int(revision) - 1

    def load(self, connection: sa.Connection, revision: int, client_ids: Sequence[str]) -> Book:
        cash = {row.currency: row.cash for row in connection.execute(_BALANCES, self._params)}
        positions = {
            (row.exchange, row.symbol): Held(row.quantity, row.average_price)
            for row in connection.execute(_POSITIONS, self._params)
        }
        orders = {row.client_id: _order(row) for row in connection.execute(_OPEN_ORDERS, self._params)}
        if others := [client_id for client_id in client_ids if client_id not in orders]:
            rows = connection.execute(_NAMED_ORDERS, {**self._params, "ids": others})
            orders |= {row.client_id: _order(row) for row in rows}
        return Book(revision, cash, positions, orders)

    def save(self, connection: sa.Connection, before: Book, after: Book) -> None:
        """Write the difference. The caller holds the lock."""

        def put(table: sa.Table, exists: bool, key: dict[str, str], values: dict[str, Any]) -> None:
            if exists:
                connection.execute(sa.update(table).filter_by(**self._key, **key), values)
            else:
                connection.execute(sa.insert(table), {**self._key, **key, **values})

        for currency, cash in after.cash.items():
            if cash != before.cash.get(currency):
                put(tables.balances, currency in before.cash, {"currency": currency}, {"cash": cash})
        for exchange, symbol in before.positions.keys() - after.positions.keys():
            connection.execute(sa.delete(tables.positions).filter_by(**self._key, exchange=exchange, symbol=symbol))
        for key, held in after.positions.items():
            if held != before.positions.get(key):
                values = {"quantity": held.quantity, "average_price": held.average_price}
                put(tables.positions, key in before.positions, {"exchange": key[0], "symbol": key[1]}, values)
        for client_id, order in after.orders.items():
            if order != before.orders.get(client_id):
                values = {name: getattr(order, name) for name in _ORDER_FIELDS if name != "client_id"}
                put(tables.orders, client_id in before.orders, {"client_id": client_id}, values)


def _order(row: Row) -> Order:
    values = row._asdict()
    values.update(side=Side(row.side), order_type=OrderType(row.order_type), status=VenueStatus(row.status))
    return Order(**values)
