"""The order's way from a person's approval to the venue. This is the only code that places or cancels."""

import asyncio
from datetime import timedelta

import sqlalchemy as sa

from sayso_core.db import now
from sayso_core.grants import Approval, Grant
from sayso_core.problem import Problem
from sayso_core.telemetry import log, span
from sayso_risk.accounts import store as accounts
from sayso_risk.accounts.store import Account
from sayso_risk.app import Risk
from sayso_risk.audit.book import Book
from sayso_risk.guard.checks import judge
from sayso_risk.guard.facts import Snapshot
from sayso_risk.guard.gather import NO_SNAPSHOT, gather_facts, take_snapshot
from sayso_risk.orders import ledger
from sayso_risk.orders.order import Order, Status
from sayso_risk.tickets import store, wording
from sayso_risk.tickets.closing import close
from sayso_risk.tickets.ticket import State, Ticket, TicketTerms, digest
from sayso_venues.types import OrderReport

SEND_TIME = timedelta(seconds=10)


async def approve(risk: Risk, grant: Grant, ticket: Ticket, token: str) -> Ticket:
    terms = ticket.terms
    approval = risk.verifier.approval(token, grant, terms.id, digest(ticket.signed))
    if terms.account.mode == "live" and not approval.live:
        raise Problem(403, "live_not_allowed", "This token cannot approve live orders. Approve it in the browser.")
    if ticket.state is not State.WAITING:
        return ticket
    account = await accounts.find(risk.db, grant, terms.account.id)
    snapshot = await take_snapshot(risk, account, terms.terms.instrument) if terms.action == "place" else NO_SNAPSHOT
    # Once the approval is spent, the order must be followed to its result even if the caller hangs up.
    return await asyncio.shield(_spend_and_send(risk, grant, account, approval, snapshot))


async def _spend_and_send(risk: Risk, grant: Grant, account: Account, approval: Approval, snapshot: Snapshot) -> Ticket:
    ticket, ours = await risk.db.write(lambda connection: _attempt(risk, connection, grant, approval, snapshot))
    if not ours:
        return ticket
    return await record_result(risk, ticket.terms, await _send(risk, account, ticket))


def _attempt(
    risk: Risk, connection: sa.Connection, grant: Grant, approval: Approval, snapshot: Snapshot
) -> tuple[Ticket, bool]:
    """Guard, spend the approval, count the order and audit, all or nothing. True means that the caller must send."""
    book = Book(connection, grant.workspace_id)
    ticket = store.by_id(connection, approval.card_id)
    terms = ticket.terms
    if ticket.state is not State.WAITING:
        return ticket, False
    if now() >= terms.expires_at:
        return close(book, ticket, State.EXPIRED, None), False
    facts = gather_facts(book, terms.account.id, terms.terms, snapshot)
    checks = judge(terms, facts)
    evidence = {"summary": wording.summary(terms), "signed": ticket.signed, "approval": approval.token}
    if refusal := wording.refusal(checks):
        book.record("refused", grant, terms.id, check=refusal.code, reason=refusal.text, **evidence)
        return store.move(book, ticket, State.REFUSED, checks=checks, answer=refusal), False
    book.record("attempt", grant, terms.id, order_id=terms.order_id, **evidence)
    if terms.action == "place":
        ledger.add(book, terms.account.id, Order(terms.order_id, terms.id, terms.terms, facts.price, facts.now))
    # Should this process die now, whichever replica takes this job finds the attempt.
    risk.reconciling.schedule(connection, grant.workspace_id, terms.account.id, facts.now + timedelta(seconds=1))
    return store.move(book, ticket, State.SENDING, checks=checks, deadline=facts.now + SEND_TIME), True


async def _send(risk: Risk, account: Account, ticket: Ticket) -> OrderReport | None:
    """One try. None means that the outcome is unknown."""
    terms, broker = ticket.terms, risk.venues.broker(account)
    if (left := (ticket.deadline - now()).total_seconds()) <= 0:
        return None  # This process stalled, and the attempt may already have been given up.
    try:
        with span(f"venue.{terms.action}"):
            async with asyncio.timeout(left):
                if terms.action == "cancel":
                    return await broker.cancel(terms.order_id)
                return await broker.place(terms.order_id, terms.terms)
    except Exception:
        log.exception("the venue gave no clear answer", order_id=terms.order_id)
        return None


async def record_result(risk: Risk, terms: TicketTerms, report: OrderReport | None) -> Ticket:
    def record(connection: sa.Connection) -> Ticket:
        book = Book(connection, terms.workspace_id)
        ticket, order = store.by_id(connection, terms.id), ledger.find(connection, terms.account.id, terms.order_id)
        if order is None or ticket.state is not State.SENDING:
            return ticket  # It was given up as unknown, and reconciliation has it.
        if report:
            order = order.told(report)
        elif terms.action == "place":
            order = order.moved(Status.UNKNOWN)
        ledger.save(book, order, "result", terms.id)
        return store.move(book, ticket, State.APPROVED, answer=wording.result(terms, order))

    return await risk.db.write(record)
