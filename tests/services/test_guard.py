"""The guard, through tickets on the paper account."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
import sqlalchemy as sa


def near(user, symbol, share):
    """A whole price at this share of the market."""
    return round(user.price(symbol) * Decimal(share))


def test_everyday_orders_pass_the_defaults(user):
    answers = [
        user.trade("buy", 10, "AAPL"),
        user.trade("buy", 20, "RELIANCE"),
        user.trade("buy", "0.01", "BTC-USD"),
        user.trade("buy", 1, "MSFT", limit_price=near(user, "MSFT", "0.5"), time_in_force="gtc"),
        user.trade("sell", 10, "AAPL", stop_price=near(user, "AAPL", "0.92")),
    ]
    assert [answer["result"]["status"] for answer in answers] == ["filled", "filled", "filled", "open", "open"]
    assert answers[3]["text"].startswith("Accepted, not filled yet")


@pytest.mark.parametrize(
    ("order", "code", "words"),
    [
        (("buy", 10_001, "AAPL"), "quantity", "10,001 AAPL is over the limit of 10,000"),
        (("buy", 5_000, "AAPL"), "order_value", "over the limit of 25,000.00 USD"),
        (("sell", 5_000, "RELIANCE"), "order_value", "over the limit of 500,000.00 INR"),
        (("buy", "1.5", "AAPL"), "instrument", "multiples of 1"),
        (("buy", 1, "NIFTY"), "instrument", "cannot be traded"),
    ],
)
def test_a_refusal_names_the_check_and_the_limit(user, order, code, words):
    answer = user.propose(*order)
    assert (answer["status"], answer["code"]) == ("refused", code)
    assert words in answer["reason"]
    assert (user.get("/api/cards")["cards"], user.audit(action="proposal")[-1]["summary"]) == ([], answer["reason"])


def test_a_price_is_never_rounded(user):
    assert "Use 106.21 or 106.22" in user.propose("buy", 1, "AAPL", limit_price="106.215")["reason"]


def test_the_price_band_guards_the_side_that_would_trade_now(user):
    assert user.propose("buy", 1, "AAPL", limit_price=near(user, "AAPL", "1.1"))["code"] == "price_band"
    assert user.propose("sell", 1, "AAPL", limit_price=near(user, "AAPL", "0.9"))["code"] == "price_band"
    assert user.propose("sell", 1, "AAPL", stop_price=near(user, "AAPL", "1.1"))["code"] == "stop_and_target"
    assert user.propose("sell", 1, "AAPL", limit_price=near(user, "AAPL", "1.5"))["status"] == "waiting"


def test_the_same_order_twice_is_a_duplicate_even_from_two_tickets(user):
    user.set_limits(duplicate_window_seconds=600)
    first, second = (user.propose("buy", 1, "AAPL")["card"] for _ in range(2))
    assert user.approve(first)["status"] == "done"
    assert user.approve(second)["code"] == user.propose("buy", "1.0", "aapl")["code"] == "duplicate"
    user.set_limits(duplicate_window_seconds=0)
    assert user.trade("buy", 1, "AAPL")["status"] == "done"


def test_the_guard_runs_again_at_approval(user):
    card = user.propose("buy", 10, "AAPL")["card"]
    user.set_limits(max_quantity=5)
    answer = user.approve(card)
    assert (answer["code"], answer["card"]["state"], user.orders()) == ("quantity", "refused", [])
    user.set_limits(max_quantity=50)
    assert user.approve(card) == answer


def test_racing_approvals_cannot_overspend_the_funds(user):
    user.set_limits(duplicate_window_seconds=0)
    cards = [user.propose("buy", 240, "AAPL", limit_price=100)["card"] for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(user.approve, cards))
    sent = [answer for answer in answers if answer["status"] == "done"]
    assert 1 <= len(sent) <= 4  # 24,000 each, of 100,000.
    assert {answer["code"] for answer in answers if answer not in sent} <= {"exposure", "funds"}


def test_cancelling_frees_the_funds(user):
    user.set_limits(max_order_value={"USD": 90_000}, max_exposure_percent=500)
    resting = user.trade("buy", 900, "AAPL", limit_price=100)["result"]
    assert user.propose("buy", 200, "AAPL", limit_price=100)["code"] == "funds"
    assert user.propose("sell", 300, "AAPL")["code"] in ("funds", "order_value")
    cancelled = user.approve(user.call("cancel_order", order_id=resting["id"])["card"])
    assert cancelled["result"]["status"] == "cancelled"
    assert user.propose("buy", 200, "AAPL", limit_price=100)["status"] == "waiting"
    assert user.call("cancel_order", 409, order_id=resting["id"])["code"] == "order_ended"


def test_exits_pass_limits_that_stop_new_risk(user):
    user.trade("buy", 10, "AAPL")
    user.set_limits(max_quantity=1, max_order_value={"USD": 1})
    user.patch("/api/settings", {"kill_switch": "exits_only"})
    assert user.propose("sell", 11, "AAPL")["code"] == "kill_switch"
    user.trade("sell", 4, "AAPL", limit_price=near(user, "AAPL", 2))
    assert user.propose("sell", 7, "AAPL")["code"] == "kill_switch"  # The working exit counts.
    assert user.trade("sell", 6, "AAPL")["result"]["status"] == "filled"


def test_halted_stops_everything_but_a_cancel(user):
    user.trade("buy", 10, "AAPL")
    resting = user.trade("buy", 1, "AAPL", limit_price=10)["result"]
    waiting = user.propose("sell", 10, "AAPL")["card"]
    user.patch("/api/settings", {"kill_switch": "halted"})
    assert user.approve(waiting)["code"] == "kill_switch"
    assert user.approve(user.call("cancel_order", order_id=resting["id"])["card"])["status"] == "done"


def test_changing_one_limit_leaves_the_rest(user):
    user.set_limits(max_order_value={"USD": 1000})
    limits = user.set_limits(max_order_value={"INR": "2000.50"})
    assert limits["max_order_value"] == {"USD": 1000, "INR": Decimal("2000.5"), "USDT": 25_000, "USDC": 25_000}
    assert limits["max_quantity"] == 10_000
    user.set_limits(422, price_band_percent=101)
    user.patch("/api/settings", {"trading_enabled": "false"}, 422)


def test_only_the_cards_own_digest_approves_it(user):
    card, other = user.propose("buy", 10, "AAPL")["card"], user.propose("buy", 1, "AAPL")["card"]
    assert hashlib.sha256(card["signed"].encode()).hexdigest() == card["digest"]
    path = f"/api/cards/{card['id']}/approve"
    for body in [None, {}, {"digest": None}, {"digest": 1}, {"digest": card["digest"], "quantity": 1000}]:
        user.post(path, body, 422)
    for digest in ["", "false", other["digest"]]:
        assert user.post(path, {"digest": digest}, 409)["code"] == "digest_mismatch"
    assert (user.orders(), user.get(f"/api/cards/{card['id']}")["state"]) == ([], "waiting")


def test_a_paper_ticket_is_stale_once_the_account_is_live_and_a_token_needs_the_live_scope(stack, user):
    card = user.propose("buy", 1, "AAPL")["card"]
    with stack.database("risk") as db:
        db.execute(sa.text("UPDATE accounts SET mode = 'live' WHERE id = :id"), card["account"])
    assert user.approve(card)["code"] == "up_to_date"

    limited = stack.add_person(scopes=["read", "propose", "approve"])
    account = limited.get("/api/accounts")["accounts"][0]
    with stack.database("risk") as db:
        db.execute(sa.text("UPDATE accounts SET mode = 'live' WHERE id = :id"), account)
    assert limited.approve(limited.propose("buy", 1, "AAPL")["card"], 403)["code"] == "live_not_allowed"
