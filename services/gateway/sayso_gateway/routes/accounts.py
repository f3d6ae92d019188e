"""Accounts and their orders. Like every route to risk, these work with the agent and tools down."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from sayso_core.grants import Scope
from sayso_core.money import Amount, Signed
from sayso_core.rpc import EMPTY
from sayso_core.wire import build
from sayso_gateway.auth.caller import Who
from sayso_gateway.http import Body, Id, Json
from sayso_proto import accounts_pb2 as pb

router = APIRouter(tags=["Accounts"])


class NewAccount(Body):
    name: str = Field(max_length=200)
    venue: Id = "paper"
    credentials: dict[Id, str] | None = None
    data_account_id: Id | None = None


class AccountChange(Body):
    mode: Id


class NewCredentials(Body):
    credentials: dict[Id, str]


class Settling(Body):
    filled_quantity: Signed
    average_price: Amount | None = None


@router.get("/accounts")
async def list_accounts(who: Who) -> Response:
    risk = who.gateway.risk
    return Json(await risk.call(risk.accounts.ListAccounts, EMPTY, who.grant(Scope.READ)))


@router.post("/accounts")
async def open_account(who: Who, body: NewAccount) -> Response:
    risk = who.gateway.risk
    return Json(await risk.call(risk.accounts.OpenAccount, build(pb.NewAccount, body), who.grant(Scope.CONTROL)))


@router.get("/accounts/{account_id}")
async def get_holdings(who: Who, account_id: Id) -> Response:
    risk, request = who.gateway.risk, pb.AccountRequest(account_id=account_id)
    return Json(await risk.call(risk.accounts.GetHoldings, request, who.grant(Scope.READ)))


@router.patch("/accounts/{account_id}")
async def set_mode(who: Who, account_id: Id, body: AccountChange) -> Response:
    risk, request = who.gateway.risk, pb.ModeChange(account_id=account_id, mode=body.mode)
    return Json(await risk.call(risk.accounts.SetMode, request, who.risk_grant(Scope.CONTROL)))


@router.post("/accounts/{account_id}/reconnect")
async def reconnect(who: Who, account_id: Id, body: NewCredentials) -> Response:
    risk, request = who.gateway.risk, build(pb.NewCredentials, body, account_id=account_id)
    return Json(await risk.call(risk.accounts.Reconnect, request, who.risk_grant(Scope.CONTROL)))


@router.post("/accounts/{account_id}/reset", status_code=204)
async def reset_account(who: Who, account_id: Id) -> None:
    risk = who.gateway.risk
    await risk.call(risk.accounts.ResetAccount, pb.AccountRequest(account_id=account_id), who.grant(Scope.CONTROL))


@router.get("/accounts/{account_id}/orders")
async def list_orders(
    who: Who, account_id: Id, open_only: bool = False, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> Response:
    risk, request = who.gateway.risk, pb.OrdersRequest(account_id=account_id, open_only=open_only, limit=limit)
    return Json(await risk.call(risk.accounts.ListOrders, request, who.grant(Scope.READ)))


@router.post("/orders/{order_id}/settle")
async def settle_order(who: Who, order_id: Id, body: Settling) -> Response:
    risk, request = who.gateway.risk, build(pb.Settling, body, order_id=order_id)
    return Json(await risk.call(risk.accounts.SettleOrder, request, who.risk_grant(Scope.CONTROL)))
