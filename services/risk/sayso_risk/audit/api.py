import orjson
import sqlalchemy as sa

from sayso_core.db import Row
from sayso_core.grants import Grant
from sayso_core.problem import Problem
from sayso_core.wire import build
from sayso_proto import audit_pb2 as pb
from sayso_proto.common_pb2 import Empty, Json
from sayso_risk.app import Risk
from sayso_risk.audit.book import chain_hash
from sayso_risk.tables import audit, workspaces
from sayso_risk.tickets.ticket import digest


class Audit:
    def __init__(self, risk: Risk) -> None:
        self._risk = risk

    async def ListAudit(self, grant: Grant, request: pb.AuditRequest) -> pb.AuditRows:
        limit = min(max(request.limit, 1), 1000)
        columns = [column for column in audit.c if column is not audit.c.workspace_id]
        query = sa.select(*columns).where(audit.c.workspace_id == grant.workspace_id)
        if request.before:
            query = query.where(audit.c.seq < request.before)
        found = await self._risk.db.all(query.order_by(audit.c.seq.desc()).limit(limit + 1))
        rows = [build(pb.AuditRow, row._mapping, detail=Json(text=row.detail.encode())) for row in found[:limit]]
        return pb.AuditRows(rows=rows, more=len(found) > limit)

    async def VerifyAudit(self, grant: Grant, _: Empty) -> pb.AuditVerdict:
        return await self._risk.db.read(lambda connection: self._verify(connection, grant.workspace_id))

    def _verify(self, connection: sa.Connection, workspace_id: str) -> pb.AuditVerdict:
        end = connection.execute(workspaces.select().where(workspaces.c.workspace_id == workspace_id)).first()
        last_seq, last_hash = (end.audit_seq, end.audit_hash) if end else (0, "")
        query = audit.select().where(audit.c.workspace_id == workspace_id, audit.c.seq <= last_seq)
        passed, previous = 0, ""
        for row in connection.execute(query.order_by(audit.c.seq).execution_options(yield_per=1000)):
            if row.seq != passed + 1:
                break
            if row.hash != chain_hash(previous, row._mapping):
                return pb.AuditVerdict(rows=passed, problem=f"Row {row.seq} has been altered.")
            if row.kind == "attempt" and not self._approved(row):
                return pb.AuditVerdict(rows=passed, problem=f"Row {row.seq} lacks a valid approval.")
            passed, previous = row.seq, row.hash
        if previous != last_hash:
            return pb.AuditVerdict(rows=passed, problem=f"Row {passed + 1} is missing.")
        return pb.AuditVerdict(ok=True, rows=passed)

    def _approved(self, row: Row) -> bool:
        detail = orjson.loads(row.detail)
        try:
            approval = self._risk.verifier.read_approval(detail["approval"])
        except Problem:
            return False
        return (approval.card_id, approval.digest) == (row.ticket_id, digest(detail["signed"]))
