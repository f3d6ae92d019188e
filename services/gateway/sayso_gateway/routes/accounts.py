"""Accounts, limits, switches and the audit trail. All go straight to risk, so they work with the rest down."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field, StrictBool

from sayso_core.grants import Scope
from sayso_core.money import Amount
from sayso_core.rpc import EMPTY
from sayso_core.wire import build
from sayso_gateway.auth.caller import Who
from sayso_gateway.http import Body, Id, Json
from sayso_proto import accounts_pb2, audit_pb2, controls_pb2

router = APIRouter(tags=["Accounts and risk"])

Limit = Annotated[int, Query(ge=1, le=1000)]
VERIFY_SECONDS = 300


class Switches(Body):
    trading_enabled: StrictBool | None = None
    kill_switch: Id | None = None


class Limits(Body):
    max_quantity: Amount | None = None
    max_order_value: dict[Id, Amount] | None = None
    price_band_percent: Amount | None = None
    duplicate_window_seconds: int | None = Field(None, ge=0, lt=2**31)


@router.get("/accounts")
async def list_accounts(who: Who) -> Response:
    risk = who.gateway.risk
    return Json(await risk.call(risk.accounts.ListAccounts, EMPTY, who.grant(Scope.READ)))


@router.get("/accounts/{account_id}")
async def get_holdings(who: Who, account_id: Id) -> Response:
    risk, request = who.gateway.risk, accounts_pb2.AccountRequest(account_id=account_id)
    return Json(await risk.call(risk.accounts.GetHoldings, request, who.grant(Scope.READ)))


@router.get("/accounts/{account_id}/orders")
async def list_orders(who: Who, account_id: Id, open_only: bool = False, limit: Limit = 100) -> Response:
    risk, request = (
        who.gateway.risk,
        accounts_pb2.OrdersRequest(account_id=account_id, open_only=open_only, limit=limit),
    )
    return Json(await risk.call(risk.accounts.ListOrders, request, who.grant(Scope.READ)))


@router.get("/accounts/{account_id}/limits")
async def get_limits(who: Who, account_id: Id) -> Response:
    risk, request = who.gateway.risk, accounts_pb2.AccountRequest(account_id=account_id)
    return Json(await risk.call(risk.controls.GetLimits, request, who.grant(Scope.READ)))


@router.patch("/accounts/{account_id}/limits")
async def update_limits(who: Who, account_id: Id, body: Limits) -> Response:
    risk, request = who.gateway.risk, build(controls_pb2.LimitsChange, account_id=account_id, limits=body)
    return Json(await risk.call(risk.controls.UpdateLimits, request, who.grant(Scope.CONTROL)))


@router.get("/settings")
async def get_switches(who: Who) -> Response:
    risk = who.gateway.risk
    return Json(await risk.call(risk.controls.GetSwitches, EMPTY, who.grant(Scope.READ)))


@router.patch("/settings")
async def update_switches(who: Who, body: Switches) -> Response:
    risk, request = who.gateway.risk, build(controls_pb2.Switches, body)
    return Json(await risk.call(risk.controls.UpdateSwitches, request, who.grant(Scope.CONTROL)))


@router.get("/audit")
async def list_audit(who: Who, limit: Limit = 100, before: Annotated[int, Query(ge=0, lt=2**63)] = 0) -> Response:
    risk, request = who.gateway.risk, audit_pb2.AuditRequest(limit=limit, before=before)
    return Json(await risk.call(risk.audit.ListAudit, request, who.grant(Scope.READ)))


@router.get("/audit/verify")
async def verify_audit(who: Who) -> Response:
    risk = who.gateway.risk
    return Json(await risk.call(risk.audit.VerifyAudit, EMPTY, who.grant(Scope.READ), VERIFY_SECONDS))
