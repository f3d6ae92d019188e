import asyncio

from sayso_core.db import now
from sayso_core.grants import Grant
from sayso_core.problem import not_found
from sayso_core.wire import build
from sayso_proto import tickets_pb2 as pb
from sayso_proto.common_pb2 import Empty
from sayso_risk.app import Risk
from sayso_risk.orders import ledger
from sayso_risk.tickets import store, wording
from sayso_risk.tickets.closing import close_if_waiting
from sayso_risk.tickets.propose import propose
from sayso_risk.tickets.send import approve, record_result
from sayso_risk.tickets.ticket import State, Ticket, digest


class Tickets:
    def __init__(self, risk: Risk) -> None:
        self._risk = risk
        self._db = risk.db

    async def Propose(self, grant: Grant, request: pb.Proposal) -> pb.Ticket:
        return await self._message(await propose(self._risk, grant, request))

    async def GetTicket(self, grant: Grant, request: pb.TicketRequest) -> pb.Ticket:
        return await self._message(await self._find(grant, request.ticket_id, request.call_id))

    async def ListWaitingTickets(self, grant: Grant, _: Empty) -> pb.TicketList:
        found = await self._db.read(lambda connection: store.waiting(connection, grant))
        return pb.TicketList(tickets=[await self._message(ticket) for ticket in found])

    async def ApproveTicket(self, grant: Grant, request: pb.TicketApproval) -> pb.Ticket:
        ticket = await approve(self._risk, grant, await self._find(grant, request.ticket_id), request.approval)
        return await self._message(await self._with_result(ticket))

    async def CloseTicket(self, grant: Grant, request: pb.TicketRequest) -> pb.Ticket:
        ticket = await self._find(grant, request.ticket_id, request.call_id)
        ticket = await close_if_waiting(self._db, ticket, State.WITHDRAWN if grant.run_id else State.REJECTED, grant)
        return await self._message(await self._with_result(ticket))

    async def _find(self, grant: Grant, ticket_id: str, call_id: str = "") -> Ticket:
        ticket = await self._db.read(lambda connection: store.find(connection, grant, ticket_id, call_id))
        if ticket is None:
            raise not_found("card")
        if now() >= ticket.terms.expires_at:
            return await close_if_waiting(self._db, ticket, State.EXPIRED, None)
        return ticket

    async def _with_result(self, ticket: Ticket) -> Ticket:
        """Wait for an order that another call is sending, so that every caller gets the same answer."""
        ticket_id = ticket.terms.id
        while ticket.state is State.SENDING:
            if now() > ticket.deadline:
                return await record_result(self._risk, ticket.terms, None)
            await asyncio.sleep(0.05)
            ticket = await self._db.read(lambda connection: store.by_id(connection, ticket_id))
        return ticket

    async def _message(self, ticket: Ticket) -> pb.Ticket:
        signed, terms, answer = ticket.terms, ticket.terms.terms, ticket.answer
        sent, order = ticket.state in (State.SENDING, State.APPROVED), None
        if sent:
            order = await self._db.read(lambda c: ledger.find(c, signed.account.id, signed.order_id))
        before = signed.position_before
        return build(
            pb.Ticket,
            signed.model_dump(exclude={"workspace_id", "user_id", "order_id"}),
            state=State.APPROVED if sent else ticket.state,
            signed=ticket.signed,
            digest=digest(ticket.signed),
            value=signed.price and signed.price * terms.quantity,
            position_after=None if before is None else before + terms.side.sign * terms.quantity,
            checks=[check.model_dump(exclude={"code"}) for check in ticket.checks],
            summary=wording.summary(signed),
            outcome=wording.outcome(signed, order) if order else answer and answer.text,
            order=order and order.message(),
            answer=answer and dict(answer) | {"order": answer.order and answer.order.message()},
            run_id=ticket.run_id,
            traceparent=ticket.traceparent,
        )
