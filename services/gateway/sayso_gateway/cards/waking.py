"""Tells the agent that a run's card is settled, and keeps telling it until it has heard."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime

from sayso_core.db import now
from sayso_core.due import RETRY, Job
from sayso_core.grants import Scope
from sayso_core.problem import Problem
from sayso_gateway.auth.caller import Caller
from sayso_gateway.auth.signing import OnBehalf
from sayso_gateway.gateway import Gateway
from sayso_proto.conversations_pb2 import RunRequest


@asynccontextmanager
async def then_wake(who: Caller, run_id: str) -> AsyncIterator[None]:
    """Wrap the settling of a card. If this gateway dies meanwhile, the run still wakes when its card would expire."""
    try:
        yield
    finally:
        gateway, key = who.gateway, f"{who.user_id} {run_id}"
        if run_id and (again := await wake_later(gateway, Job(who.workspace_id, key, ""))):
            await gateway.db.write(lambda connection: gateway.waking.schedule(connection, who.workspace_id, key, again))


async def wake_later(gateway: Gateway, job: Job) -> datetime | None:
    user_id, run_id = job.key.split()
    grant = gateway.signer.grant(OnBehalf(job.workspace_id, user_id), [Scope.READ])
    try:
        await gateway.agent.call(gateway.agent.runs.WakeRun, RunRequest(run_id=run_id), grant, deadline=1)
    except Problem:
        return now() + RETRY
    return None
