from collections.abc import AsyncIterator
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from sayso_core.audit_chain import CHAINED
from sayso_core.grants import Scope
from sayso_core.wire import build, dumps, plain
from sayso_gateway.audit import checkpoints
from sayso_gateway.auth.caller import Caller, Who
from sayso_gateway.http import Id, Json, download
from sayso_proto import audit_pb2 as pb

router = APIRouter(prefix="/audit", tags=["Audit"])

Seq = Annotated[int, Field(ge=0, lt=2**63)]


class Search(BaseModel):
    limit: int = Field(100, ge=1, le=1000)
    before: Seq = 0
    after: Seq = 0
    q: str = Field("", max_length=200)
    kind: Literal["attempt", "result", "event"] | None = None
    action: Id | None = None
    ticket_id: Id | None = None
    user_id: Id | None = None
    unanswered: bool = False


@router.get("")
async def list_audit(who: Who, search: Annotated[Search, Query()]) -> Response:
    return Json(await _rows(who, build(pb.AuditRequest, search)))


@router.get("/verify")
async def verify_audit(who: Who) -> Response:
    who.require(Scope.READ)
    verdict = await checkpoints.verify(who.gateway, who.workspace_id, whole=True)
    return Json({"ok": verdict.ok, "rows": verdict.head.seq, "problem": verdict.problem or None})


@router.get("/key")
async def public_key(who: Who) -> Response:
    return Json({"public_key": who.gateway.public_key})


@router.get("/export")
async def export_audit(who: Who) -> Response:
    who.require(Scope.READ)
    sound = (await checkpoints.verify(who.gateway, who.workspace_id, whole=False)).ok
    checkpoint = await checkpoints.latest(who.gateway, who.workspace_id)
    # A broken trail is exported whole, for whoever has to look into it.
    request = pb.AuditRequest(limit=1000, oldest_first=True, before=checkpoint.seq + 1 if checkpoint and sound else 0)

    async def lines() -> AsyncIterator[bytes]:
        yield dumps({"sayso_audit": 1, "checkpoint": checkpoint.token if checkpoint else None}) + b"\n"
        while page := (await _rows(who, request)).rows:
            rows = (plain(row) | {"detail": row.detail.text.decode()} for row in page)
            yield b"".join(dumps({name: row[name] for name in (*CHAINED, "hash")}) + b"\n" for row in rows)
            request.after = page[-1].seq

    return download(lines(), "sayso-audit.jsonl", "application/jsonl")


async def _rows(who: Caller, request: pb.AuditRequest) -> pb.AuditRows:
    risk = who.gateway.risk
    return await risk.call(risk.audit.ListAudit, request, who.grant(Scope.READ), deadline=60)
