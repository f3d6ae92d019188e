"""Keeps the ledger true to the venue. It looks orders up, and never sends one."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from sayso_core.db import now
from sayso_core.due import Job
from sayso_risk import venues
from sayso_risk.accounts import store as accounts
from sayso_risk.accounts.store import Account
from sayso_risk.app import Risk
from sayso_risk.audit.book import Book
from sayso_risk.orders import ledger
from sayso_risk.orders.order import Order, Status
from sayso_risk.tickets import store as tickets
from sayso_risk.tickets.send import SEND_TIME, record_result
from sayso_venues.types import OrderReport

# Long past any send, so an order that the venue still has not seen never arrived.
LOST_AFTER = 6 * SEND_TIME


async def reconcile(risk: Risk, job: Job) -> datetime | None:
    account = await risk.db.read(lambda connection: accounts.by_id(connection, job.key))
    in_flight = await _close_abandoned(risk, account)
    working = await refresh(risk, account)
    if not (working or in_flight):
        return None
    recent = in_flight or any(now() - order.created_at < LOST_AFTER for order in working)
    return now() + timedelta(seconds=1 if recent else 5)


async def refresh(risk: Risk, account: Account) -> list[Order]:
    """Fold in the venue's news of the working orders, and return those orders as they stood before."""
    working = await risk.db.read(lambda connection: ledger.working(connection, account.id))
    sent = [order for order in working if order.status is not Status.SENDING]
    if not sent:
        return working
    asked = now()
    found = await venues.read("orders", risk.venues.broker(account).orders([order.id for order in sent]))
    reports = {report.client_id: report for report in found}
    changed = [order.id for order in sent if _updated(order, reports, asked) != order]

    def save(connection: sa.Connection) -> None:
        book = Book(connection, account.workspace_id)
        for order_id in changed:  # Read again under the lock: another replica may have been here first.
            if (order := ledger.find(connection, account.id, order_id)) and order != (
                after := _updated(order, reports, asked)
            ):
                ledger.save(book, after, "order_updated", order.ticket_id)

    if changed:
        await risk.db.write(save)
    return working


def _updated(order: Order, reports: dict[str, OrderReport], asked: datetime) -> Order:
    if order.id in reports:
        return order.told(reports[order.id])
    if order.status is Status.UNKNOWN and asked - order.created_at > LOST_AFTER:
        return order.moved(Status.REJECTED, "It never reached the venue.")
    return order


async def _close_abandoned(risk: Risk, account: Account) -> bool:
    """Give a result to attempts whose sender died. Says whether any may still be on its way."""
    sending = await risk.db.read(lambda connection: tickets.sending(connection, account.id))
    abandoned = [ticket for ticket in sending if now() > ticket.deadline]
    for ticket in abandoned:
        await record_result(risk, ticket.terms, None)
    return len(sending) > len(abandoned)
