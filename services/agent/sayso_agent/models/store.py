"""A workspace's registered models."""

import sqlalchemy as sa

from sayso_agent.llm import providers
from sayso_agent.llm.providers import Endpoint
from sayso_agent.tables import default_models, models
from sayso_core.db import Row
from sayso_core.problem import Problem, not_found
from sayso_core.vault import Vault

_is_default = default_models.c.model_id.is_not(None).label("is_default")
_ALL = (
    sa.select(models, _is_default)
    .outerjoin(default_models)
    .where(models.c.workspace_id == sa.bindparam("workspace_id"))
    .order_by(models.c.created_at)
)


def listed(connection: sa.Connection, workspace_id: str) -> list[Row]:
    return list(connection.execute(_ALL, {"workspace_id": workspace_id}))


def find(connection: sa.Connection, workspace_id: str, model_id: str) -> Row:
    for row in listed(connection, workspace_id):
        if row.id == model_id:
            return row
    raise not_found("model")


def is_ready(row: Row) -> bool:
    return bool(row.is_default and row.enabled and row.test_status == "passed")


def configured(connection: sa.Connection, workspace_id: str) -> Row:
    for row in filter(is_ready, listed(connection, workspace_id)):
        return row
    detail = "No model is set up. Add one under Settings → Models and press Test, or use a command such as /quote AAPL."
    raise Problem(409, "no_model", detail)


def endpoint(row: Row, vault: Vault) -> Endpoint:
    return Endpoint(*providers.split(row.model), row.base_url, row.sealed_key and vault.open(row.sealed_key))
