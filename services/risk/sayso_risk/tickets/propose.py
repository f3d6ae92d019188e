"""Step one: a request becomes a ticket with concrete terms, or a refusal. Nothing here can send."""

from typing import Literal, Self

import sqlalchemy as sa
from pydantic import BaseModel, model_validator

from sayso_core.db import new_id, now
from sayso_core.grants import Grant
from sayso_core.money import Amount
from sayso_core.problem import Problem, invalid, not_found
from sayso_core.telemetry import traceparent
from sayso_core.wire import given
from sayso_proto import tickets_pb2 as pb
from sayso_risk.accounts import store as accounts
from sayso_risk.accounts.store import Account
from sayso_risk.app import Risk
from sayso_risk.audit.book import Book
from sayso_risk.guard.checks import judge
from sayso_risk.guard.facts import expected_price
from sayso_risk.guard.gather import NO_SNAPSHOT, gather_facts, take_snapshot
from sayso_risk.market.symbols import resolve
from sayso_risk.orders import ledger
from sayso_risk.orders.order import WORKING
from sayso_risk.tickets import store, wording
from sayso_risk.tickets.ticket import LIFETIME, State, Ticket, TicketAccount, TicketTerms, digest
from sayso_venues.types import OrderTerms, OrderType, Side, TimeInForce

# By whether there is a limit price, and whether there is a stop price.
_TYPES = {
    (False, False): OrderType.MARKET,
    (True, False): OrderType.LIMIT,
    (False, True): OrderType.STOP,
    (True, True): OrderType.STOP_LIMIT,
}
_TAKES = {
    OrderType.MARKET: "no limit_price and no stop_price",
    OrderType.LIMIT: "a limit_price and no stop_price",
    OrderType.STOP: "a stop_price and no limit_price",
    OrderType.STOP_LIMIT: "both a stop_price and a limit_price",
}


class Placing(BaseModel):
    side: Side
    quantity: Amount
    order_type: OrderType | None = None
    limit_price: Amount | None = None
    stop_price: Amount | None = None
    time_in_force: TimeInForce = TimeInForce.DAY

    @property
    def implied_type(self) -> OrderType:
        return _TYPES[bool(self.limit_price), bool(self.stop_price)]

    @model_validator(mode="after")
    def _prices_fit_the_type(self) -> Self:
        if self.order_type and self.order_type is not self.implied_type:
            raise ValueError(f"A {self.order_type} order takes {_TAKES[self.order_type]}")
        return self


async def propose(risk: Risk, grant: Grant, request: pb.Proposal) -> Ticket:
    account = await accounts.find(risk.db, grant, request.account_id)
    ticket_id, call_id = new_id("tkt"), request.call_id or None
    action: Literal["place", "cancel"]
    match request.WhichOneof("action"):
        case "place":
            action, order_id = "place", "ord" + ticket_id.removeprefix("tkt")
            terms = await _terms_to_place(risk, account, request.place)
            snapshot = await take_snapshot(risk, account, terms.instrument)
        case "cancel":
            action, order_id = "cancel", request.cancel.order_id
            terms, snapshot = await _terms_to_cancel(risk, account, order_id), NO_SNAPSHOT
        case _:
            raise invalid("Say what to do: give either place or cancel.")
    market, created = risk.venues.market(account), now()
    proposed = TicketTerms(
        id=ticket_id,
        workspace_id=grant.workspace_id,
        user_id=grant.user_id,
        origin=grant.origin,
        action=action,
        account=TicketAccount(
            id=account.id, name=account.name, mode=account.mode, source=market.source, simulated=market.simulated
        ),
        order_id=order_id,
        terms=terms,
        price=expected_price(terms, snapshot.quote),
        position_before=snapshot.position(terms.instrument),
        created_at=created,
        expires_at=created + LIFETIME,
    )

    def issue(connection: sa.Connection) -> Ticket:
        book = Book(connection, grant.workspace_id)
        if call_id and (earlier := store.find(connection, grant, call_id=call_id)):
            return earlier
        checks = judge(proposed, gather_facts(book, account.id, terms, snapshot))
        refusal, signed = wording.refusal(checks), proposed.model_dump_json()
        state = State.REFUSED if refusal else State.WAITING
        ticket = Ticket(proposed, signed, state, checks, refusal, proposed.expires_at, grant.run_id, traceparent())
        store.add(book, ticket, call_id)
        facts = {"summary": wording.summary(proposed), "digest": digest(signed)}
        if refusal:
            book.record("refused", grant, ticket_id, check=refusal.code, reason=refusal.text, **facts)
        else:
            book.record("proposed", grant, ticket_id, **facts)
        return ticket

    return await risk.db.write(issue)


async def _terms_to_place(risk: Risk, account: Account, request: pb.PlaceOrder) -> OrderTerms:
    asked = Placing(**given(request))
    instrument = await resolve(risk.venues.market(account), request.symbol, request.exchange)
    return OrderTerms(instrument, order_type=asked.implied_type, **asked.model_dump(exclude={"order_type"}))


async def _terms_to_cancel(risk: Risk, account: Account, order_id: str) -> OrderTerms:
    order = await risk.db.read(lambda connection: ledger.find(connection, account.id, order_id))
    if order is None:
        raise not_found("order")
    if order.status not in WORKING:
        raise Problem(409, "order_ended", f"That order is already {order.status}, so there is nothing to cancel.")
    return order.terms
