"""Records a change of settings that risk does not make itself."""

from contextlib import AbstractAsyncContextManager, suppress

from sayso_core.audited import Outcome, audited
from sayso_core.grants import Scope
from sayso_core.problem import Problem
from sayso_gateway.auth.caller import Caller


def witnessed(
    who: Caller, needed: Scope, action: str, summary: str, **detail: object
) -> AbstractAsyncContextManager[Outcome]:
    """`detail` is kept for ever, so it must hold no secret."""
    who.require(needed)
    return audited(
        who.gateway.risk, who.gateway.signer.grant(who, [Scope.READ, Scope.WITNESS]), action, summary, detail
    )


async def witness_afterwards(who: Caller, action: str, summary: str, **detail: object) -> None:
    """For shutting someone out, which must work even while risk is down."""
    with suppress(Problem):
        async with witnessed(who, Scope.READ, action, summary, **detail):
            pass
