"""What an account holds, and what it has ordered."""

from typing import Annotated

from pydantic import Field

from sayso_core.wire import plain
from sayso_proto import accounts_pb2 as pb
from sayso_tools.tool import Category, Command, Context, Effect, Reply, Toolkit
from sayso_tools.toolkits.parameters import AccountId
from sayso_tools.views import Column, table

toolkit = Toolkit("account", Category.PORTFOLIO)

FUNDS = [
    Column("currency", "Currency"),
    Column("available", "Available", "money"),
    Column("cash", "Cash", "money"),
    Column("equity", "Equity", "money"),
]
POSITIONS = [
    Column("symbol", "Symbol"),
    Column("quantity", "Quantity", "number"),
    Column("average_price", "Average price", "money"),
    Column("last", "Last", "money"),
    Column("value", "Value", "money"),
    Column("unrealised_pnl", "Unrealised P&L", "pnl"),
]
ORDERS = [
    Column("created_at", "Placed", "time"),
    Column("side", "Side", "side"),
    Column("quantity", "Quantity", "number"),
    Column("symbol", "Symbol"),
    Column("limit_price", "Limit", "money"),
    Column("stop_price", "Stop", "money"),
    Column("status", "Status", "status"),
    Column("filled_quantity", "Filled", "number"),
    Column("average_price", "Fill price", "money"),
    Column("reason", "Reason"),
    Column("id", "Id"),
]


@toolkit.tool(Effect.READ, Command("/funds", "Cash and buying power", "/funds"))
async def get_funds(ctx: Context, account: AccountId = "") -> Reply:
    """Get the account's cash, buying power and equity in each currency."""
    held = await _holdings(ctx, account)
    rows = [plain(funds) for funds in held.funds]
    result = {"account": held.account, "funds": rows}
    return table(result, _title("Funds", held.account), FUNDS, rows, held.account, empty="No funds.")


@toolkit.tool(Effect.READ, Command("/positions", "What you hold", "/positions"))
async def get_positions(ctx: Context, account: AccountId = "") -> Reply:
    """Get what the user holds, with profit and loss. A negative quantity is a short."""
    held = await _holdings(ctx, account)
    rows = [
        {"symbol": each.instrument.symbol, "currency": each.instrument.currency, **plain(each)}
        for each in held.positions
    ]
    result = {"account": held.account, "positions": rows}
    return table(result, _title("Positions", held.account), POSITIONS, rows, held.account, empty="No open positions.")


@toolkit.tool(Effect.READ, Command("/orders", "Your latest orders", "/orders"))
async def get_orders(
    ctx: Context, open_only: bool = False, limit: Annotated[int, Field(ge=1, le=1000)] = 100, account: AccountId = ""
) -> Reply:
    """Get the user's orders, newest first, with their ids and status."""
    request = pb.OrdersRequest(account_id=account, open_only=open_only, limit=limit)
    found = await ctx.risk.call(ctx.risk.accounts.ListOrders, request, ctx.grant)
    rows = [plain(order) for order in found.orders]
    columns = [column for column in ORDERS if any(row[column.key] not in (None, "") for row in rows)]
    result = {"account": found.account, "orders": rows, "more": found.more}
    title = _title("Open orders" if open_only else "Orders", found.account)
    return table(result, title, columns, rows, found.account, empty="No orders.", more=found.more)


async def _holdings(ctx: Context, account: str) -> pb.Holdings:
    return await ctx.risk.call(ctx.risk.accounts.GetHoldings, pb.AccountRequest(account_id=account), ctx.grant)


def _title(what: str, account: pb.Account) -> str:
    return f"{what} in {account.name} ({account.mode})"
