import pytest
import sqlalchemy as sa

MINE = "workspace_id = :workspace"
UNLOCK = {
    "sqlite": ["DROP TRIGGER audit_no_UPDATE", "DROP TRIGGER audit_no_DELETE"],
    "postgresql": ["SET LOCAL session_replication_role = replica"],
}


@pytest.mark.parametrize("statement", [f"UPDATE audit SET kind = 'x' WHERE {MINE}", f"DELETE FROM audit WHERE {MINE}"])
def test_the_database_refuses_to_change_a_row(stack, user, statement):
    user.trade("buy", 1, "AAPL")
    with pytest.raises(sa.exc.DBAPIError, match="append-only"), stack.database("risk") as db:
        db.execute(sa.text(statement), {"workspace": user.workspace_id})


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        (f"UPDATE audit SET detail = '{{}}' WHERE {MINE} AND seq = 2", "Row 2 has been altered."),
        (f"DELETE FROM audit WHERE {MINE} AND seq = 2", "Row 2 is missing."),
        (f"DELETE FROM audit WHERE {MINE} AND seq = 3", "Row 3 is missing."),
    ],
)
def test_verify_finds_a_row_changed_behind_the_triggers(stack, user, statement, problem):
    user.trade("buy", 1, "AAPL")
    assert user.get("/api/audit/verify") == {"ok": True, "rows": 3, "problem": None}
    with stack.database("risk") as db:
        sqlite = db.dialect.name == "sqlite"
        triggers = db.scalars(sa.text("SELECT sql FROM sqlite_master WHERE type = 'trigger'")).all() if sqlite else []
        for each in [*UNLOCK[db.dialect.name], statement, *triggers]:
            db.execute(sa.text(each), {"workspace": user.workspace_id})
    verdict = user.get("/api/audit/verify")
    assert (verdict["ok"], verdict["problem"]) == (False, problem)


def test_nothing_is_sent_when_the_attempt_cannot_be_recorded(stack, user):
    card = user.propose("buy", 1, "AAPL")["card"]
    with stack.database("risk") as db:  # Takes the number that the attempt's row needs.
        columns = "workspace_id, seq + 1, at, kind, user_id, origin, ticket_id, detail, hash"
        db.execute(
            sa.text(f"INSERT INTO audit SELECT {columns} FROM audit WHERE {MINE}"), {"workspace": user.workspace_id}
        )
    user.approve(card, 503)
    assert (user.orders(), user.call("get_positions")["result"]["positions"]) == ([], [])


def test_changes_of_settings_and_limits_are_recorded_with_who_made_them(user):
    user.patch("/api/settings", {"trading_enabled": True})
    user.set_limits(max_quantity=7)
    switch, limit = user.audit()
    assert (switch["user_id"], switch["detail"]["after"]["trading_enabled"]) == (user.user_id, True)
    assert (limit["detail"]["before"]["max_quantity"], limit["detail"]["after"]["max_quantity"]) == (10_000, 7)
