"""Reads and writes one account's book."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from sayso_core.db import Row, upsert
from sayso_venues.paper import tables
from sayso_venues.paper.book import Balance, Book
from sayso_venues.paper.order import WORKING, Order
from sayso_venues.paper.position import Held
from sayso_venues.types import Instrument, Kind, OrderType, Right, Settlement, Side, TimeInForce, VenueStatus


def _mine(table: sa.Table) -> sa.ColumnElement[bool]:
    return (table.c.workspace_id == sa.bindparam("workspace")) & (table.c.account_id == sa.bindparam("account"))


def _select(table: sa.Table, kind: Any) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*(table.c[field.name] for field in fields(kind))).where(_mine(table))


# Building a statement costs more than running it, so the frequent ones are built once.
_ACCOUNT = sa.select(tables.accounts.c.revision, tables.accounts.c.settled).where(_mine(tables.accounts))
_CLAIM = sa.update(tables.accounts).where(_mine(tables.accounts), tables.accounts.c.revision == sa.bindparam("seen"))
_BALANCES = _select(tables.balances, Balance).add_columns(tables.balances.c.currency)
_POSITIONS = _select(tables.positions, Held)
_ORDERS = _select(tables.orders, Order)
_WORKING_ORDERS = _ORDERS.where(tables.orders.c.status.in_([sa.literal_column(f"'{each}'") for each in WORKING]))
_NAMED_ORDERS = _ORDERS.where(tables.orders.c.client_id.in_(sa.bindparam("ids", expanding=True)))
_SETTLEMENTS = (
    _select(tables.settlements, Settlement)
    .where(tables.settlements.c.sequence > sa.bindparam("after"))
    .order_by(tables.settlements.c.sequence)
)


class Store:
    def __init__(self, workspace_id: str, account_id: str) -> None:
        self._params = {"workspace": workspace_id, "account": account_id}
        self._key = {"workspace_id": workspace_id, "account_id": account_id}

    def snapshot(self, connection: sa.Connection, client_ids: Sequence[str]) -> Book:
        """The book at one instant, without taking its lock."""
        sqlite = connection.dialect.name == "sqlite"
        connection.exec_driver_sql("BEGIN" if sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        account = connection.execute(_ACCOUNT, self._params).first()
        if account is None:
            return Book(0, 0, {}, {}, {})
        balances = {row[-1]: Balance(*row[:-1]) for row in connection.execute(_BALANCES, self._params)}
        positions = [Held(**_read(row)) for row in connection.execute(_POSITIONS, self._params)]
        working = [Order(**_read(row)) for row in connection.execute(_WORKING_ORDERS, self._params)]
        orders = {order.client_id: order for order in sorted(working, key=lambda each: (each.sequence, each.client_id))}
        if others := [client_id for client_id in client_ids if client_id not in orders]:
            rows = connection.execute(_NAMED_ORDERS, {**self._params, "ids": others})
            orders |= {row.client_id: Order(**_read(row)) for row in rows}
        held = {each.instrument.key: each for each in positions}
        return Book(account.revision, account.settled, balances, held, orders)

    def settlements(self, connection: sa.Connection, after: int) -> list[Settlement]:
        return [Settlement(**_read(row)) for row in connection.execute(_SETTLEMENTS, {**self._params, "after": after})]

    def save(self, connection: sa.Connection, before: Book, after: Book) -> bool:
        """Write the difference, unless the account has changed since `before` was read."""
        if before.revision == 0:
            first = upsert(connection, tables.accounts).values(**self._key, revision=0, settled=0)
            connection.execute(first.on_conflict_do_nothing())
        claim = {"seen": before.revision, "revision": before.revision + 1, "settled": after.settled}
        if not connection.execute(_CLAIM, {**self._params, **claim}).rowcount:
            return False

        def put(table: sa.Table, was: object, value: object, **key: str) -> None:
            if was is None:
                connection.execute(sa.insert(table), {**self._key, **key, **_written(value)})
            elif value is not was:
                connection.execute(sa.update(table).filter_by(**self._key, **key), _written(value))

        for currency, balance in after.balances.items():
            put(tables.balances, before.balances.get(currency), balance, currency=currency)
        for exchange, symbol in before.positions.keys() - after.positions.keys():
            connection.execute(sa.delete(tables.positions).filter_by(**self._key, exchange=exchange, symbol=symbol))
        for key, held in after.positions.items():
            put(tables.positions, before.positions.get(key), held, exchange=key[0], symbol=key[1])
        for client_id, order in after.orders.items():
            put(tables.orders, before.orders.get(client_id), order, client_id=client_id)
        for settlement in after.settlements:
            put(tables.settlements, None, settlement)
        return True


def _written(value: Any) -> dict[str, Any]:
    values = {field.name: getattr(value, field.name) for field in fields(value)}
    if "instrument" in values:
        values["instrument"] = _instrument_text(values["instrument"])
    return values


def _read(row: Row) -> dict[str, Any]:
    return _parsed(row._asdict(), _COLUMNS)


def _parsed(values: dict[str, Any], parsers: Mapping[str, Callable[[str], object]]) -> dict[str, Any]:
    return values | {name: parse(values[name]) for name, parse in parsers.items() if values.get(name) is not None}


@lru_cache(maxsize=4096)
def _instrument_text(instrument: Instrument) -> str:
    return json.dumps(asdict(instrument), default=str)


@lru_cache(maxsize=4096)
def _instrument(text: str) -> Instrument:
    numbers = dict.fromkeys(("tick", "lot", "multiplier", "min_quantity", "freeze_quantity", "strike"), Decimal)
    parsers: dict[str, Callable[[str], object]] = {"kind": Kind, "right": Right, "expiry": datetime.fromisoformat}
    return Instrument(**_parsed(json.loads(text), {**numbers, **parsers}))


_COLUMNS: dict[str, Callable[[str], object]] = {
    "instrument": _instrument,
    "side": Side,
    "order_type": OrderType,
    "time_in_force": TimeInForce,
    "status": VenueStatus,
}
