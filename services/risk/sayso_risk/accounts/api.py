from dataclasses import replace
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from sayso_core.db import new_id
from sayso_core.grants import Grant, Scope
from sayso_core.money import Amount, Signed, figure
from sayso_core.problem import Problem, invalid
from sayso_core.wire import build, given
from sayso_proto import accounts_pb2 as pb
from sayso_proto.common_pb2 import Empty
from sayso_risk import venues
from sayso_risk.accounts import store
from sayso_risk.accounts.account import PAPER, Mode
from sayso_risk.app import Risk
from sayso_risk.audit.book import Book, act
from sayso_risk.orders import ledger, updates
from sayso_risk.orders.order import Order, Status
from sayso_risk.tickets import store as tickets

MAX_ACCOUNTS = 20


class Credentials(BaseModel):
    credentials: dict[str, Annotated[str, Field(max_length=8000)]] = Field(default_factory=dict, max_length=20)


class Opening(Credentials):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60, pattern=r"^[^\n\r]*$")]
    venue: str = Field(PAPER, max_length=60)


class NewMode(BaseModel):
    mode: Mode


class Word(BaseModel):
    filled_quantity: Annotated[Signed, Field(ge=0)]
    average_price: Amount | None = None


class Accounts:
    def __init__(self, risk: Risk) -> None:
        self._risk = risk
        self._db = risk.db
        self._venues = risk.venues

    async def ListAccounts(self, grant: Grant, _: Empty) -> pb.AccountList:
        labels = [self._venues.label(account) for account in await store.owned(self._db, grant)]
        return build(pb.AccountList, accounts=labels, venues=[PAPER, *self._venues.adapters])

    async def GetHoldings(self, grant: Grant, request: pb.AccountRequest) -> pb.Holdings:
        account = await store.find(self._db, grant, request.account_id)
        holdings = await venues.read("funds and positions", self._venues.broker(account).holdings())
        return build(pb.Holdings, holdings, account=self._venues.label(account))

    async def ListOrders(self, grant: Grant, request: pb.OrdersRequest) -> pb.Orders:
        account = await store.find(self._db, grant, request.account_id)
        await updates.refresh_if_possible(self._risk, account)
        limit = min(max(request.limit, 1), 1000)
        found = await self._db.read(lambda c: ledger.newest(c, account.id, request.open_only, limit + 1))
        orders = [order.message() for order in found[:limit]]
        return build(pb.Orders, account=self._venues.label(account), orders=orders, more=len(found) > limit)

    async def GetOrder(self, grant: Grant, request: pb.OrderRequest) -> pb.Orders:
        account = await ledger.account_of(self._db, grant, request.order_id)
        await updates.refresh_if_possible(self._risk, account)
        order = await self._db.read(lambda connection: ledger.get(connection, account.id, request.order_id))
        return build(pb.Orders, account=self._venues.label(account), orders=[order.message()])

    async def OpenAccount(self, grant: Grant, request: pb.NewAccount) -> pb.Account:
        asked, account_id = Opening(**given(request)), new_id("acct")
        if len(await store.owned(self._db, grant)) >= MAX_ACCOUNTS:
            raise Problem(409, "too_many_accounts", f"A user can have {MAX_ACCOUNTS} accounts.")
        data = await store.find(self._db, grant, request.data_account_id) if request.data_account_id else None
        if data and (asked.venue != PAPER or data.venue == PAPER):
            raise invalid("data_account_id: only a paper account takes one, and it must name an outside venue's.")
        sealed = None if asked.venue == PAPER else self._venues.seal(asked.venue, asked.credentials)
        columns = {"name": asked.name, "venue": asked.venue, "data_account_id": data.id if data else None}

        def add(book: Book) -> None:
            store.add(book.connection, grant, id=account_id, sealed_credentials=sealed, **columns)

        await act(self._db, grant, "open_account", f"Open the account {asked.name}", add, account=account_id, **columns)
        return build(pb.Account, self._venues.label(await store.find(self._db, grant, account_id)))

    async def SetMode(self, grant: Grant, request: pb.ModeChange) -> pb.Account:
        account, mode = await store.find(self._db, grant, request.account_id), NewMode(**given(request)).mode

        def change(book: Book) -> None:
            if account.venue == PAPER:
                raise Problem(409, "paper_only", "Sayso's own paper account cannot go live. Connect a broker.")
            if mode == "live":
                grant.require(Scope.LOOSEN)
            # Orders belong to the mode in which they were made, and could no longer be followed.
            if ledger.working(book.connection, account.id) or tickets.sending(book.connection, account.id):
                raise Problem(409, "orders_working", "Cancel the account's working orders before changing its mode.")
            store.update(book.connection, account.id, mode=mode)

        if mode != account.mode:
            await act(self._db, grant, "set_mode", f"Put {account.name} in {mode} mode", change, account=account.id)
        return build(pb.Account, self._venues.label(replace(account, mode=mode)))

    async def Reconnect(self, grant: Grant, request: pb.NewCredentials) -> pb.Account:
        account = await store.find(self._db, grant, request.account_id)
        if account.venue == PAPER:
            raise invalid("credentials: Sayso's own paper account has none.")
        sealed = self._venues.seal(account.venue, Credentials(**given(request)).credentials)

        def change(book: Book) -> None:
            if store.by_id(book.connection, account.id).mode == "live":
                grant.require(Scope.LOOSEN)
            store.update(book.connection, account.id, sealed_credentials=sealed)

        await act(
            self._db, grant, "reconnect", f"Replace the credentials of {account.name}", change, account=account.id
        )
        return build(pb.Account, self._venues.label(await store.find(self._db, grant, account.id)))

    async def ResetAccount(self, grant: Grant, request: pb.AccountRequest) -> Empty:
        account = await store.find(self._db, grant, request.account_id)
        if account.venue != PAPER:
            raise Problem(409, "not_paper", "Only Sayso's own paper accounts can be reset.")
        summary = f"Reset {account.name}"
        seq = await self._db.write(
            lambda c: Book(c, grant.workspace_id).attempt("reset", grant, summary, account=account.id)
        )
        await venues.read("the account", self._venues.paper(account).reset())
        await self._db.write(lambda c: Book(c, grant.workspace_id).result("reset", seq, "Done."))
        await updates.refresh(self._risk, account)
        await updates.take_settlements(self._risk, account)
        return Empty()

    async def SettleOrder(self, grant: Grant, request: pb.Settling) -> pb.Order:
        word, account = Word(**given(request)), await ledger.account_of(self._db, grant, request.order_id)

        def settle(book: Book) -> Order:
            grant.require(Scope.LOOSEN)  # It frees the room that the order was holding.
            order = ledger.get(book.connection, account.id, request.order_id)
            if order.status is not Status.UNKNOWN:
                raise Problem(409, "order_known", f"That order is {order.status}. Only an unknown one can be settled.")
            if not order.filled_quantity <= word.filled_quantity <= order.terms.quantity or (
                word.filled_quantity and not word.average_price
            ):
                raise invalid(
                    f"Give a filled_quantity from {figure(order.filled_quantity)} to"
                    f" {figure(order.terms.quantity)}, with its average_price."
                )
            settled = order.settled_by_hand(Decimal(word.filled_quantity), word.average_price)
            updates.announce(self._risk, book, account, order, settled)
            return settled

        summary = f"Settle {request.order_id} by hand"
        return (await act(self._db, grant, "settle_order", summary, settle, **dict(word))).message()
