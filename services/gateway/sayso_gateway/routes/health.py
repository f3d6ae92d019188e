from fastapi import APIRouter, Response

from sayso_core.problem import Problem
from sayso_core.rpc import all_up
from sayso_gateway.gateway import Here
from sayso_gateway.http import Json

router = APIRouter(tags=["Health"])


@router.get("/healthz")
async def alive() -> Response:
    return Json({"ok": True})


@router.get("/readyz")
async def ready(gateway: Here) -> Response:
    up = await all_up(gateway.agent, gateway.tools, gateway.risk, gateway.voice) | {
        "redis": gateway.hub.connected,
        "the gateway's database": await gateway.db.is_up(),
    }
    if down := [name for name, answering in up.items() if not answering]:
        raise Problem(503, "not_ready", f"Waiting for: {', '.join(down)}.")
    return Json({"ok": True})
