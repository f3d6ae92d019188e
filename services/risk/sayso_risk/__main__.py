from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial
from pathlib import Path

from sayso_core import rpc, service
from sayso_core.db import Database
from sayso_core.due import DueWork
from sayso_core.grants import Verifier
from sayso_risk.accounts.api import Accounts
from sayso_risk.app import Risk
from sayso_risk.audit.api import Audit
from sayso_risk.controls.api import Controls
from sayso_risk.market.api import Market
from sayso_risk.orders.reconcile import reconcile
from sayso_risk.tickets.api import Tickets
from sayso_risk.venues import Venues


class Deployment(service.Deployment):
    database_url: str


@asynccontextmanager
async def risk_service(deployment: Deployment) -> AsyncIterator[None]:
    with closing(Database(deployment.database_url)) as db:
        await db.migrate(Path(__file__).with_name("migrations"))
        risk = Risk(db, Verifier(deployment.grant_public_key), Venues(db), DueWork(db, "reconcile"))
        apis = [api(risk) for api in (Market, Accounts, Tickets, Controls, Audit)]
        async with (
            service.background(risk.reconciling.work(partial(reconcile, risk))),
            rpc.serve(deployment.grpc_address, risk.verifier, apis),
        ):
            yield


if __name__ == "__main__":
    service.run("risk", Deployment, risk_service)
