"""The stored tickets. A user reaches only their own."""

from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from sayso_core.db import Row, now
from sayso_core.grants import Grant
from sayso_risk.audit.book import Book
from sayso_risk.tables import accounts, tickets
from sayso_risk.tickets.ticket import MOVES, Answer, Check, State, Ticket, TicketTerms

c = tickets.c


def _ticket(row: Row) -> Ticket:
    terms, checks = TicketTerms.model_validate_json(row.signed), [Check(**check) for check in row.checks]
    answer = row.answer and Answer.model_validate_json(row.answer)
    return Ticket(terms, row.signed, State(row.state), checks, answer, row.deadline, row.run_id, row.traceparent)


def _where(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Ticket]:
    return [_ticket(row) for row in connection.execute(tickets.select().where(*conditions).order_by(c.deadline))]


def by_id(connection: sa.Connection, ticket_id: str) -> Ticket:
    """For an id that has already been checked."""
    return _where(connection, c.id == ticket_id)[0]


def find(connection: sa.Connection, grant: Grant, ticket_id: str = "", call_id: str = "") -> Ticket | None:
    key = (c.id == ticket_id) if ticket_id else (c.run_id == grant.run_id) & (c.call_id == call_id)
    found = _where(connection, c.workspace_id == grant.workspace_id, c.user_id == grant.user_id, key)
    return found[0] if found else None


def waiting(connection: sa.Connection, grant: Grant) -> list[Ticket]:
    owned = sa.select(accounts.c.id).filter_by(workspace_id=grant.workspace_id, user_id=grant.user_id)
    return _where(connection, c.account_id.in_(owned), c.state == State.WAITING, c.deadline > now())


def sending(connection: sa.Connection, account_id: str) -> list[Ticket]:
    return _where(connection, c.account_id == account_id, c.state == State.SENDING)


def add(book: Book, ticket: Ticket, call_id: str | None) -> None:
    terms = ticket.terms
    owner = {"workspace_id": terms.workspace_id, "user_id": terms.user_id, "account_id": terms.account.id}
    fixed = {"signed": ticket.signed, "run_id": ticket.run_id, "call_id": call_id, "traceparent": ticket.traceparent}
    book.connection.execute(tickets.insert(), {"id": terms.id, **owner, **fixed, **_progress(ticket)})


def move(book: Book, ticket: Ticket, state: State, **changes: Any) -> Ticket:
    """Take one step from a state that was read under the book's lock."""
    if state not in MOVES.get(ticket.state, ()):
        raise ValueError(f"a ticket cannot go from {ticket.state} to {state}")
    moved = replace(ticket, state=state, **changes)
    book.connection.execute(tickets.update().where(c.id == ticket.terms.id).values(_progress(moved)))
    return moved


def _progress(ticket: Ticket) -> dict[str, object]:
    return {
        "state": ticket.state.value,
        "checks": [check.model_dump() for check in ticket.checks],
        "answer": ticket.answer and ticket.answer.model_dump_json(),
        "deadline": ticket.deadline,
    }
