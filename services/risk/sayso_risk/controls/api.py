import sqlalchemy as sa

from sayso_core.grants import Grant
from sayso_core.wire import build, given
from sayso_proto import controls_pb2 as pb
from sayso_proto.accounts_pb2 import AccountRequest
from sayso_proto.common_pb2 import Empty
from sayso_risk.accounts import store
from sayso_risk.app import Risk
from sayso_risk.audit.book import Book
from sayso_risk.controls.limits import Limits, Switches
from sayso_risk.tables import accounts, workspaces


class Controls:
    def __init__(self, risk: Risk) -> None:
        self._db = risk.db

    async def GetSwitches(self, grant: Grant, _: Empty) -> pb.Switches:
        query = sa.select(workspaces.c.switches).where(workspaces.c.workspace_id == grant.workspace_id)
        row = await self._db.first(query)
        return build(pb.Switches, Switches(**row.switches) if row else Switches())

    async def UpdateSwitches(self, grant: Grant, request: pb.Switches) -> pb.Switches:
        def update(connection: sa.Connection) -> Switches:
            book = Book(connection, grant.workspace_id)
            after = Switches(**book.switches.model_dump(exclude_unset=True) | given(request))
            stored = after.model_dump(mode="json", exclude_unset=True)
            mine = workspaces.c.workspace_id == grant.workspace_id
            connection.execute(workspaces.update().where(mine).values(switches=stored))
            book.record("switches_changed", grant, before=dict(book.switches), after=dict(after))
            return after

        return build(pb.Switches, await self._db.write(update))

    async def GetLimits(self, grant: Grant, request: AccountRequest) -> pb.Limits:
        return build(pb.Limits, (await store.find(self._db, grant, request.account_id)).limits)

    async def UpdateLimits(self, grant: Grant, request: pb.LimitsChange) -> pb.Limits:
        mine = accounts.c.id == (await store.find(self._db, grant, request.account_id)).id

        def update(connection: sa.Connection) -> Limits:
            book = Book(connection, grant.workspace_id)
            account_id, before = connection.execute(sa.select(accounts.c.id, accounts.c.limits).where(mine)).one()
            stored = _merge(before, given(request.limits))
            after = Limits.model_validate(stored)
            connection.execute(accounts.update().where(mine).values(limits=stored))
            book.record("limits_changed", grant, account=account_id, before=dict(Limits(**before)), after=dict(after))
            return after

        return build(pb.Limits, await self._db.write(update))


def _merge(stored: dict[str, object], changes: dict[str, object]) -> dict[str, object]:
    merged = dict(stored)
    for name, value in changes.items():
        old = stored.get(name)
        merged[name] = _merge(old if isinstance(old, dict) else {}, value) if isinstance(value, dict) else str(value)
    return merged
