"""Tools that ask risk for a ticket. None of them can send an order."""

from typing import Annotated, Literal

from pydantic import Field

from sayso_core.money import Amount
from sayso_core.problem import invalid
from sayso_core.wire import build
from sayso_proto.tickets_pb2 import CancelOrder, PlaceOrder, Proposal
from sayso_tools.datasets import samples
from sayso_tools.tool import Category, Command, Context, Effect, Toolkit
from sayso_tools.toolkits.parameters import AccountId, AnyCase, Exchange, Symbol

toolkit = Toolkit("orders", Category.TRADING)


@toolkit.tool(
    Effect.WRITE,
    Command("/buy <quantity> <symbol> [limit_price]", "Draft a buy order to approve", "/buy 5 AAPL", {"side": "buy"}),
    Command(
        "/sell <quantity> <symbol> [limit_price]", "Draft a sell order to approve", "/sell 5 AAPL", {"side": "sell"}
    ),
)
async def place_order(
    ctx: Context,
    symbol: Symbol,
    side: Annotated[Literal["buy", "sell"], AnyCase],
    quantity: Annotated[Amount, Field(description="Shares or coins, as the user said. Never guess it.")],
    order_type: Annotated[Literal["market", "limit", "stop", "stop_limit"] | None, AnyCase] = None,
    limit_price: Amount | None = None,
    stop_price: Amount | None = None,
    time_in_force: Annotated[Literal["day", "gtc"] | None, AnyCase] = None,
    exchange: Exchange = "",
    account: AccountId = "",
) -> Proposal:
    """Propose an order to buy or sell. The user approves or rejects it on a card; the result says what happened."""
    if samples.name_of(symbol, exchange):
        raise invalid("Sample history cannot be traded. Use the plain symbol, such as AAPL.")
    order = build(
        PlaceOrder,
        symbol=symbol,
        exchange=exchange,
        side=side,
        quantity=quantity,
        order_type=order_type,
        limit_price=limit_price,
        stop_price=stop_price,
        time_in_force=time_in_force,
    )
    return Proposal(account_id=account, place=order)


@toolkit.tool(Effect.WRITE, Command("/cancel <order_id>", "Cancel a working order", "/cancel ord_…"))
async def cancel_order(
    ctx: Context,
    order_id: Annotated[str, Field(max_length=64, description="From get_orders.")],
    account: AccountId = "",
) -> Proposal:
    """Propose cancelling a working order. The user approves or rejects it on a card."""
    return Proposal(account_id=account, cancel=CancelOrder(order_id=order_id))
