"""The one path from a call to a tool, whoever is calling."""

from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from sayso_core.audited import audited
from sayso_core.db import Database
from sayso_core.grants import Grant, Scope
from sayso_core.problem import explain, invalid
from sayso_core.risk_client import RiskClient
from sayso_core.telemetry import span
from sayso_core.wire import document
from sayso_proto import tools_pb2 as pb
from sayso_proto.tickets_pb2 import Proposal, Ticket
from sayso_tools.cards import store as cards
from sayso_tools.policy import Decision, Policy
from sayso_tools.registry import Registry
from sayso_tools.tool import Context, Effect, Tool


@dataclass(frozen=True)
class Dispatcher:
    db: Database
    risk: RiskClient
    registry: Registry
    policy: Policy
    reporter_key: str

    async def call(self, grant: Grant, call: pb.ToolCall, *, approved: bool = False) -> pb.ToolAnswer:
        tool = self.registry.tool(call.name)
        if tool.effect is Effect.READ:
            return await self._call(grant, tool, call, approved)
        grant.require(Scope.PROPOSE)
        detail = {"arguments": call.arguments[:4000], "run_id": grant.run_id}
        async with audited(
            self.risk, grant, f"tool:{tool.name}", f"Call {tool.name}", detail, self.reporter_key
        ) as outcome:
            answer = await self._call(grant, tool, call, approved)
            outcome.summary, outcome.ticket_id = answer.text, answer.card_id
        return answer

    async def _call(self, grant: Grant, tool: Tool, call: pb.ToolCall, approved: bool) -> pb.ToolAnswer:
        decision = (await self.policy.decisions(grant))[tool.category]
        if decision is Decision.DENY:
            reason = f"Blocked: this workspace denies {tool.category} tools. An owner or admin can allow them."
            return pb.ToolAnswer(status="refused", code="denied", text=reason)
        arguments = _checked(tool, call.arguments)
        # A proposal becomes a ticket, which already waits for a person.
        if not (approved or tool.proposes) and (decision is Decision.ASK or tool.effect is Effect.WRITE):
            shown = arguments.model_dump_json(exclude_unset=True)
            return cards.answer(await cards.open_card(self.db, grant, call.call_id, tool.name, shown))
        with span(f"tool {tool.name}"):
            reply = await tool.function(Context(grant, self.risk), **dict(arguments))
            if isinstance(reply, Proposal):
                reply.call_id = call.call_id
                return ticket_answer(await self.risk.propose(reply, grant))
        result = None if call.omit_result else document(reply.result)
        return pb.ToolAnswer(
            status="done", text=reply.text, result=result, view=document(reply.view) if reply.view else None
        )


def ticket_answer(ticket: Ticket) -> pb.ToolAnswer:
    if not ticket.HasField("answer"):
        text = f"Waiting for a person's approval: {ticket.summary}."
        return pb.ToolAnswer(status="waiting", text=text, card_id=ticket.id, expires_at=ticket.expires_at)
    lines = [f"The user revised the ticket to: {ticket.summary}."] * ticket.HasField("replaces") + [ticket.outcome]
    if ids := [step.order_id for step in ticket.steps if step.HasField("order")]:
        lines.append(f"Order {'ids' if ids[1:] else 'id'}: {', '.join(ids)}.")
    return pb.ToolAnswer(status=ticket.answer.status, code=ticket.answer.code, text=" ".join(lines))


def _checked(tool: Tool, arguments: str) -> BaseModel:
    try:
        return tool.arguments.model_validate_json(arguments.strip() or "{}")
    except ValidationError as error:
        takes = ", ".join(tool.arguments.model_fields) or "nothing"
        raise invalid(f"Bad arguments for {tool.name}. {explain(error).detail} It takes: {takes}.") from None
