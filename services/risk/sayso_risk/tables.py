import sqlalchemy as sa

from sayso_core.db import Exact, Moment

metadata = sa.MetaData()

workspaces = sa.Table(
    "workspaces",
    metadata,
    sa.Column("workspace_id", sa.Text, primary_key=True),
    sa.Column("switches", sa.JSON, nullable=False),  # Only those that a person has set.
    sa.Column("audit_seq", sa.BigInteger, nullable=False),
    sa.Column("audit_hash", sa.Text, nullable=False),
)

accounts = sa.Table(
    "accounts",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("workspace_id", sa.Text, nullable=False),
    sa.Column("user_id", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("mode", sa.Text, nullable=False),
    sa.Column("limits", sa.JSON, nullable=False),  # Only those that a person has set.
    sa.Column("created_at", Moment, nullable=False),
    sa.Index("ix_accounts_user", "workspace_id", "user_id"),
)

tickets = sa.Table(
    "tickets",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("workspace_id", sa.Text, nullable=False),
    sa.Column("user_id", sa.Text, nullable=False),
    sa.Column("account_id", sa.ForeignKey("accounts.id"), nullable=False),
    sa.Column("run_id", sa.Text),
    sa.Column("call_id", sa.Text),
    sa.Column("signed", sa.Text, nullable=False),  # Never changes.
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("checks", sa.JSON, nullable=False),
    sa.Column("answer", sa.Text),
    sa.Column("traceparent", sa.Text, nullable=False),
    sa.Column("deadline", Moment, nullable=False),
    sa.Index("ix_tickets_call", "workspace_id", "user_id", "run_id", "call_id", unique=True),
    sa.Index("ix_tickets_state", "account_id", "state", "deadline"),
)

orders = sa.Table(
    "orders",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),  # Also the client id that the venue is given.
    sa.Column("workspace_id", sa.Text, nullable=False),
    sa.Column("account_id", sa.ForeignKey("accounts.id"), nullable=False),
    sa.Column("ticket_id", sa.ForeignKey("tickets.id"), nullable=False),
    sa.Column("terms", sa.JSON, nullable=False),
    sa.Column("price", Exact),  # As expected when it was sent.
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("filled_quantity", Exact, nullable=False),
    sa.Column("average_price", Exact),
    sa.Column("fees", Exact, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("changed_seq", sa.BigInteger, nullable=False),  # The audit row of its last change.
    sa.Index("ix_orders_status", "account_id", "status"),
    sa.Index("ix_orders_created", "account_id", "created_at"),
    sa.Index("ix_orders_changed", "account_id", "changed_seq"),
)

audit = sa.Table(
    "audit",
    metadata,
    sa.Column("workspace_id", sa.Text, primary_key=True),
    sa.Column("seq", sa.BigInteger, primary_key=True),
    sa.Column("at", Moment, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("user_id", sa.Text, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("ticket_id", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),  # JSON, kept as the very text that was hashed.
    sa.Column("hash", sa.Text, nullable=False),
)
