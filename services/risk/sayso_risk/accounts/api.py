from sayso_core.grants import Grant
from sayso_core.wire import build
from sayso_proto import accounts_pb2 as pb
from sayso_proto.common_pb2 import Empty
from sayso_risk import venues
from sayso_risk.accounts import store
from sayso_risk.app import Risk
from sayso_risk.orders import ledger
from sayso_risk.orders.reconcile import refresh


class Accounts:
    def __init__(self, risk: Risk) -> None:
        self._risk = risk

    async def ListAccounts(self, grant: Grant, _: Empty) -> pb.AccountList:
        return pb.AccountList(accounts=map(self._describe, await store.owned(self._risk.db, grant)))

    async def GetHoldings(self, grant: Grant, request: pb.AccountRequest) -> pb.Holdings:
        account = await store.find(self._risk.db, grant, request.account_id)
        holdings = await venues.read("funds and positions", self._risk.venues.broker(account).holdings())
        return build(pb.Holdings, holdings, account=self._describe(account))

    async def ListOrders(self, grant: Grant, request: pb.OrdersRequest) -> pb.Orders:
        account = await store.find(self._risk.db, grant, request.account_id)
        await refresh(self._risk, account)
        limit = min(max(request.limit, 1), 1000)
        found = await self._risk.db.read(lambda c: ledger.newest(c, account.id, request.open_only, limit + 1))
        orders = [order.message() for order in found[:limit]]
        return pb.Orders(account=self._describe(account), orders=orders, more=len(found) > limit)

    def _describe(self, account: store.Account) -> pb.Account:
        market = self._risk.venues.market(account)
        return pb.Account(
            id=account.id, name=account.name, mode=account.mode, source=market.source, simulated=market.simulated
        )
