"""The paper broker's books. The service that hosts the broker migrates them."""

import sqlalchemy as sa

from sayso_core.db import Exact, Moment

metadata = sa.MetaData()


def _account_key() -> list[sa.Column[str]]:
    return [sa.Column("workspace_id", sa.Text, primary_key=True), sa.Column("account_id", sa.Text, primary_key=True)]


accounts = sa.Table(
    "paper_accounts",
    metadata,
    *_account_key(),
    # Every write raises it first, which locks the account and shows whether an earlier read still holds.
    sa.Column("revision", sa.BigInteger, nullable=False),
)

balances = sa.Table(
    "paper_balances",
    metadata,
    *_account_key(),
    sa.Column("currency", sa.Text, primary_key=True),
    sa.Column("cash", Exact, nullable=False),
)

positions = sa.Table(
    "paper_positions",
    metadata,
    *_account_key(),
    sa.Column("exchange", sa.Text, primary_key=True),
    sa.Column("symbol", sa.Text, primary_key=True),
    sa.Column("quantity", Exact, nullable=False),
    sa.Column("average_price", Exact, nullable=False),
)

orders = sa.Table(
    "paper_orders",
    metadata,
    *_account_key(),
    sa.Column("client_id", sa.Text, primary_key=True),
    sa.Column("sequence", sa.BigInteger, nullable=False),  # The account's revision when it was placed.
    sa.Column("exchange", sa.Text, nullable=False),
    sa.Column("symbol", sa.Text, nullable=False),
    sa.Column("side", sa.Text, nullable=False),
    sa.Column("quantity", Exact, nullable=False),
    sa.Column("order_type", sa.Text, nullable=False),
    sa.Column("limit_price", Exact),
    sa.Column("stop_price", Exact),
    sa.Column("placed_at", Moment, nullable=False),
    sa.Column("expires_at", Moment),  # Null when good till cancelled.
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("triggered", sa.Boolean, nullable=False),  # A stop-limit that now works as a limit.
    # Prices count from this moment. Its minute had already spanned this range, which therefore proves no touch.
    sa.Column("watch_from", Moment, nullable=False),
    sa.Column("seen_low", Exact),
    sa.Column("seen_high", Exact),
    sa.Column("fill_price", Exact),
    sa.Column("fees", Exact, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("closed_at", Moment),
    sa.Index("paper_orders_by_status", "workspace_id", "account_id", "status", "sequence"),
)
