"""The gateway signs how far each audit trail has got, and keeps that apart from risk's database.

Whoever rewrites that database can make a new chain, but not one that passes through the checkpoint.
"""

import asyncio
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from sayso_core.db import Row, now, upsert
from sayso_core.grants import Scope
from sayso_core.problem import Problem
from sayso_core.telemetry import log
from sayso_core.wire import build
from sayso_gateway.auth.signing import OnBehalf
from sayso_gateway.gateway import Gateway
from sayso_gateway.tables import checkpoints
from sayso_proto import audit_pb2 as pb

EVERY_SECONDS = 10
OVERLAP = timedelta(seconds=30)  # For slow commits, and clocks that differ.
VERIFY_SECONDS = 300


async def latest(gateway: Gateway, workspace_id: str) -> Row | None:
    return await gateway.db.first(checkpoints.select().filter_by(workspace_id=workspace_id))


async def verify(gateway: Gateway, workspace_id: str, *, whole: bool) -> pb.AuditVerdict:
    """Check the trail, or only its new rows, against the checkpoint. If it passes, move the checkpoint on."""
    last, risk = await latest(gateway, workspace_id), gateway.risk
    request = pb.VerifyRequest(
        checkpoint=pb.Head(seq=last.seq, hash=last.hash) if last else None, from_checkpoint=not whole
    )
    grant = gateway.signer.grant(OnBehalf(workspace_id), [Scope.READ])
    verdict = await risk.call(risk.audit.VerifyAudit, request, grant, VERIFY_SECONDS)
    head = verdict.head
    if verdict.ok and (last is None or head.seq > last.seq):
        token = gateway.signer.checkpoint(workspace_id, head.seq, head.hash)
        row = {"seq": head.seq, "hash": head.hash, "token": token, "signed_at": now()}

        def store(connection: sa.Connection) -> None:
            insert = upsert(connection, checkpoints).values(workspace_id=workspace_id, **row)
            connection.execute(
                insert.on_conflict_do_update(
                    index_elements=["workspace_id"], set_=row, where=checkpoints.c.seq < head.seq
                )
            )

        await gateway.db.write(store)
    return verdict


async def keep_signing(gateway: Gateway) -> None:
    risk, newest = gateway.risk, await gateway.db.first(sa.select(sa.func.max(checkpoints.c.signed_at)))
    since = newest[0] if newest and newest[0] else datetime(2000, 1, 1, tzinfo=UTC)
    while True:
        await asyncio.sleep(EVERY_SECONDS)
        began, grant = now(), gateway.signer.grant(OnBehalf(), [Scope.WITNESS])
        try:
            active = await risk.call(risk.audit.ListActiveWorkspaces, build(pb.Since, moment=since - OVERLAP), grant)
            for workspace_id in active.ids:
                if not (verdict := await verify(gateway, workspace_id, whole=False)).ok:
                    log.error("an audit trail is broken", workspace_id=workspace_id, problem=verdict.problem)
            since = began
        except (Problem, sa.exc.DBAPIError):
            log.warning("could not sign audit checkpoints; will try again")
