"""Who may change which limit, and what is used."""

import sqlalchemy as sa


def test_a_token_can_tighten_but_only_a_fresh_sign_in_can_loosen(stack, user):
    path = f"{user.account_path}/limits"
    assert user.patch(path, {"max_quantity": 5, "blocked_symbols": ["tsla"]})["blocked_symbols"] == ["TSLA"]
    loosening = [{"max_quantity": 6}, {"max_quantity": None}, {"blocked_symbols": []}, {"allow_naked_options": True}]
    loosening += [{"duplicate_window_seconds": 0}, {"max_order_value": {"EUR": 1}}]
    assert {user.patch(path, change, 403)["code"] for change in loosening} == {"fresh_sign_in"}

    browser = user.signed_in
    assert browser.patch(path, {"max_quantity": 6})["max_quantity"] == 6
    with stack.database("gateway") as db:
        stale = "UPDATE credentials SET confirmed_at = '2020-01-01 00:00:00.000000' WHERE user_id = :id"
        db.execute(sa.text(stale), {"id": user.user_id})
    browser.patch(path, {"max_quantity": None}, 403)
    browser.post("/api/auth/confirm", {"password": "not the password"}, 403)
    browser.post("/api/auth/confirm", {"password": user.password})
    assert browser.patch(path, {"max_quantity": None})["max_quantity"] == 10_000
    for bad in [{"max_qty": 1}, {"max_qty": None}, {"max_quantity": 10**40}, {"allowed_products": ["margin"]}]:
        browser.patch(path, bad, 422)


def test_ceilings_cap_a_traders_limits_and_only_an_admin_moves_them(stack, user):
    trader = stack.add_person("trader", user.workspace_id)
    trader.set_limits(max_order_value={"USD": 50_000})
    trader.signed_in.patch("/api/ceilings", {"max_quantity": 1}, 403)
    assert user.patch("/api/ceilings", {"max_order_value": {"USD": 500}, "blocked_symbols": ["TSLA"]})

    assert "limit of 500.00 USD" in trader.propose("buy", 6, "AAPL", limit_price=100)["reason"]
    assert trader.set_limits(403, max_order_value={"USD": 501})["code"] == "above_ceiling"
    limits = trader.set_limits(max_order_value={"USD": 400, "INR": 600_000}, blocked_symbols=["AMD"])
    assert (limits["max_order_value"]["USD"], limits["max_order_value"]["INR"]) == (400, 600_000)
    assert limits["blocked_symbols"] == ["AMD", "TSLA"]
    for lifted in [{"max_order_value": None}, {"max_order_value": {"USD": None}}, {"max_order_value": {"USD": 501}}]:
        assert user.patch("/api/ceilings", lifted, 403)["code"] == "fresh_sign_in"
    assert user.signed_in.patch("/api/ceilings", {"max_order_value": None}) == {"blocked_symbols": ["TSLA"]}


def test_any_trader_can_pull_the_kill_switch_and_only_an_admin_can_clear_it(stack, user):
    trader = stack.add_person("trader", user.workspace_id)
    assert trader.patch("/api/settings", {"kill_switch": "halted"})["kill_switch"] == "halted"
    for change in [
        {"kill_switch": "exits_only"},
        {"trading_enabled": True},
        {"kill_switch": "halted", "bulk_enabled": True},
    ]:
        trader.patch("/api/settings", change, 403)
    assert user.patch("/api/settings", {"kill_switch": "open"}, 403)["code"] == "fresh_sign_in"
    assert user.signed_in.patch("/api/settings", {"kill_switch": "open"})["kill_switch"] == "open"


def test_the_rate_limit_counts_only_tickets_that_added_risk(user):
    user.set_limits(max_tickets_per_day=2)
    for order in [("buy", 5, "AAPL"), ("sell", 1, "AAPL"), ("buy", 1, "MSFT")]:
        assert user.trade(*order)["status"] == "done"
    assert user.propose("buy", 2, "MSFT")["code"] == "ticket_rate"
    assert user.trade("sell", 4, "AAPL")["status"] == "done"


def test_the_limits_tool_shows_todays_use(user):
    user.trade("buy", 20, "AAPL", limit_price=100)
    result = user.call("get_limits")["result"]
    used = {(each["name"], each["currency"]): (each["used"], each["limit"]) for each in result["usage"]}
    assert used["max_tickets_per_day", None] == (1, 200)
    assert used["max_exposure_percent", "USD"] == (2000, 100_000)
    assert used["max_daily_loss_percent", "INR"] == (0, 300_000)
    assert result["usage"] == user.get(f"{user.account_path}/usage")["usage"]


def test_the_paper_account_cannot_go_live(user):
    assert user.signed_in.patch(user.account_path, {"mode": "live"}, 409)["code"] == "paper_only"
