"""The paper broker's books. The service that hosts the broker migrates them."""

import sqlalchemy as sa

from sayso_core.db import Exact, Moment

metadata = sa.MetaData()


def _account_key() -> list[sa.Column[str]]:
    return [sa.Column("workspace_id", sa.Text, primary_key=True), sa.Column("account_id", sa.Text, primary_key=True)]


def _instrument() -> sa.Column[str]:
    """In full, as JSON, because a market may stop listing it."""
    return sa.Column("instrument", sa.Text, nullable=False)


accounts = sa.Table(
    "paper_accounts",
    metadata,
    *_account_key(),
    # Every write raises it first, which locks the account and shows whether an earlier read still holds.
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("settled", sa.BigInteger, nullable=False),  # The sequence number of its last settlement.
)

balances = sa.Table(
    "paper_balances",
    metadata,
    *_account_key(),
    sa.Column("currency", sa.Text, primary_key=True),
    sa.Column("cash", Exact, nullable=False),
    sa.Column("realised_pnl", Exact, nullable=False),
    sa.Column("fees", Exact, nullable=False),
)

positions = sa.Table(
    "paper_positions",
    metadata,
    *_account_key(),
    sa.Column("exchange", sa.Text, primary_key=True),
    sa.Column("symbol", sa.Text, primary_key=True),
    _instrument(),
    sa.Column("quantity", Exact, nullable=False),  # Zero once closed; the row stays for that day's P&L.
    sa.Column("average_price", Exact, nullable=False),
    sa.Column("cost", Exact, nullable=False),  # Signed. Profit is counted from this, as the average may be rounded.
    # The midnight before its last trade, the quantity then, and that day's sales less purchases and fees.
    sa.Column("day", Moment, nullable=False),
    sa.Column("day_quantity", Exact, nullable=False),
    sa.Column("day_proceeds", Exact, nullable=False),
)

orders = sa.Table(
    "paper_orders",
    metadata,
    *_account_key(),
    sa.Column("client_id", sa.Text, primary_key=True),
    sa.Column("sequence", sa.BigInteger, nullable=False),  # The revision that placed it, which linked orders share.
    sa.Column("is_entry", sa.Boolean, nullable=False),  # Of a bracket.
    _instrument(),
    sa.Column("side", sa.Text, nullable=False),
    sa.Column("quantity", Exact, nullable=False),
    sa.Column("order_type", sa.Text, nullable=False),
    sa.Column("time_in_force", sa.Text, nullable=False),
    sa.Column("limit_price", Exact),
    sa.Column("stop_price", Exact),
    sa.Column("trail", Exact),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("queued", sa.Boolean, nullable=False),  # It waits for the market to open; the seen range is the close.
    sa.Column("triggered", sa.Boolean, nullable=False),  # A stop-limit that now works as a limit.
    sa.Column("expires_at", Moment),  # The end of the day on which a day order began to work.
    # Prices count from this moment. Its minute had already spanned this range, which therefore proves no touch.
    sa.Column("watch_from", Moment, nullable=False),
    sa.Column("seen_low", Exact),
    sa.Column("seen_high", Exact),
    sa.Column("best", Exact),  # A trailing stop's best price up to that moment.
    sa.Column("fill_price", Exact),
    sa.Column("fees", Exact, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("closed_at", Moment),
    sa.Index("paper_orders_by_status", "workspace_id", "account_id", "status"),
)

settlements = sa.Table(
    "paper_settlements",
    metadata,
    *_account_key(),
    sa.Column("sequence", sa.BigInteger, primary_key=True),
    _instrument(),
    sa.Column("quantity", Exact, nullable=False),
    sa.Column("price", Exact, nullable=False),
    sa.Column("at", Moment, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
)
