"""Brackets a change in another service with attempt and result rows in risk's audit trail."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from sayso_core.grants import Grant
from sayso_core.problem import Problem
from sayso_core.risk_client import RiskClient, nothing_sent
from sayso_core.telemetry import log
from sayso_core.wire import document
from sayso_proto.audit_pb2 import NewRow


@dataclass
class Outcome:
    summary: str = "Done."
    ticket_id: str = ""


@asynccontextmanager
async def audited(
    risk: RiskClient, grant: Grant, action: str, summary: str, detail: object, reporter_key: str = ""
) -> AsyncIterator[Outcome]:
    """If the attempt cannot be recorded, the block does not run."""
    row = NewRow(reporter_key=reporter_key, action=action, summary=summary, detail=document(detail))
    try:
        row.attempt_seq = (await risk.call(risk.audit.Record, row, grant)).seq
    except Problem as problem:
        raise nothing_sent(problem) from None
    outcome = Outcome()
    try:
        yield outcome
    except BaseException as error:
        outcome.summary = f"Failed: {error.code if isinstance(error, Problem) else 'interrupted'}."
        raise
    finally:
        row.summary, row.ticket_id, row.detail.text = outcome.summary, outcome.ticket_id, b"{}"
        try:
            await risk.call(risk.audit.Record, row, grant)
        except Problem:  # The change stands, and the audit view shows its attempt as unanswered.
            log.exception("could not record a result", action=action)
