"""From a question to a guarded order."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.model import calls, says

BUY = calls("place_order", symbol="AAPL", side="buy", quantity=5, order_type="market")


def test_a_question_becomes_an_approved_filled_and_audited_order(trader, model):
    model.script(says("Let me look. ") + calls("get_quote", symbol="AAPL"), BUY, says("You now hold five."))
    turn = trader.ask("Buy 5 Apple")
    assert turn.ending == "interrupt"
    assert "not real market prices" in model.results()[0]
    assert trader.orders() == []

    (card,) = trader.get("/api/cards")["cards"]
    assert [card["id"]] == turn.cards
    assert card["summary"] == "Buy 5 AAPL at market on Practice (PAPER)"
    assert [(each["before"], each["after"]) for each in card["positions"]] == [(0, 5)]
    assert card["values"] == [{"currency": "USD", "value": 5 * card["steps"][0]["price"], "margin": 0}]
    assert card["checks"] and all(check["passed"] for check in card["checks"])

    answer = trader.approve(card)
    assert (answer["status"], answer["result"]["status"], answer["result"]["filled_quantity"]) == ("done", "filled", 5)
    assert trader.follow(turn, follow=False).ending == "success"
    assert turn.text == "Let me look. You now hold five."
    assert model.results()[-1].startswith("Filled. Bought 5 AAPL at ")

    (position,) = trader.call("get_positions")["result"]["positions"]
    assert (position["symbol"], position["quantity"]) == ("AAPL", 5)
    assert [(row["writer"], row["kind"], row["action"]) for row in trader.audit()[-8:]] == [
        ("tools", "attempt", "tool:place_order"),
        ("risk", "attempt", "proposal"),
        ("risk", "result", "proposal"),
        ("tools", "result", "tool:place_order"),
        ("risk", "attempt", "approval"),
        ("risk", "attempt", "place_order"),
        ("risk", "result", "place_order"),
        ("risk", "result", "approval"),
    ]
    assert trader.get("/api/audit/verify")["ok"]


def test_fifty_simultaneous_approvals_make_one_order(trader, model):
    model.script(BUY, says("Done."))
    turn = trader.ask("Buy 5 Apple")
    card = trader.get(f"/api/cards/{turn.cards[0]}")
    with ThreadPoolExecutor(50) as pool:
        answers = list(pool.map(lambda _: trader.approve(card), range(50)))
    assert answers == [answers[0]] * 50
    assert answers[0]["result"]["status"] == "filled"
    assert [order["quantity"] for order in trader.orders()] == [5]
    assert [position["quantity"] for position in trader.call("get_positions")["result"]["positions"]] == [5]
    assert len(trader.audit(kind="attempt", action="place_order")) == 1
    assert trader.follow(turn).text == "Done."


def test_a_rejection_reaches_the_model_and_cannot_be_undone(trader, model):
    model.script(BUY, says("As you wish."))
    turn = trader.ask("Buy 5 Apple")
    assert trader.post(f"/api/cards/{turn.cards[0]}/reject")["code"] == "rejected"
    assert trader.follow(turn).ending == "success"
    assert model.results() == ["Rejected by the user. Nothing was sent."]
    assert trader.approve(turn.cards[0])["code"] == "rejected"
    assert trader.orders() == []


def test_two_orders_in_one_step_are_decided_apart(trader, model):
    model.script(BUY + calls("place_order", symbol="MSFT", side="buy", quantity=1), says("Both settled."))
    turn = trader.ask("Buy both")
    apple, microsoft = turn.cards
    first = trader.approve(apple)
    assert trader.follow(turn, follow=False).cards == [microsoft]
    assert trader.approve(apple)["result"] == first["result"]
    trader.approve(microsoft)
    assert trader.follow(turn).text == "Both settled."
    assert ["AAPL" in model.results()[0], "MSFT" in model.results()[1]] == [True, True]
    assert [order["symbol"] for order in trader.orders()] == ["MSFT", "AAPL"]


def test_resume_decides_nothing_and_then_streams_the_rest(trader, model):
    model.script(BUY, says("Bought."))
    turn = trader.ask("Buy 5 Apple")
    resume = [{"interruptId": turn.cards[0], "status": "resolved", "payload": {"approved": True}}]
    assert trader.ask(None, turn.thread_id, resume=resume).cards == turn.cards
    assert trader.orders() == []

    trader.approve(turn.cards[0])
    rest = trader.ask(None, turn.thread_id, "second-run", resume=resume)
    assert (rest.events[0]["type"], rest.events[0]["runId"]) == ("RUN_STARTED", "second-run")
    assert (rest.text, rest.ending) == ("Bought.", "success")
    assert trader.http.get("/api/runs/second-run/events").text.count("Bought.") == 1


def test_resuming_two_cards_gives_one_run_with_both_results(trader, model):
    model.script(BUY + calls("place_order", symbol="MSFT", side="buy", quantity=1), says("Both."))
    turn = trader.ask("Buy both")
    cards = turn.cards
    for card in cards:
        trader.approve(card)
        trader.follow(turn, follow=False)
    rest = trader.ask(
        "Buy both", turn.thread_id, resume=[{"interruptId": card, "status": "resolved"} for card in cards]
    )
    assert (len(rest.of("RUN_STARTED")), len(rest.of("RUN_FINISHED")), len(rest.results), rest.text) == (
        1,
        1,
        2,
        "Both.",
    )


def test_a_new_question_that_comes_with_a_resume_is_answered(trader, model):
    model.script(BUY, says("Yes."))
    turn = trader.ask("Buy 5 Apple")
    resume = [{"interruptId": turn.cards[0], "status": "resolved"}]
    assert trader.ask("Are you there?", turn.thread_id, resume=resume).text == "Yes."
    assert model.requests[-1]["messages"][-1]["content"] == "Are you there?"


def test_a_cancelled_resume_rejects_the_card(trader, model):
    model.script(BUY, says("Dropped."))
    turn = trader.ask("Buy 5 Apple")
    rest = trader.ask(None, turn.thread_id, resume=[{"interruptId": turn.cards[0], "status": "cancelled"}])
    assert (rest.results, rest.text) == (["Rejected by the user. Nothing was sent."], "Dropped.")


def test_with_the_switch_off_a_model_is_offered_no_order_tool_and_is_refused_one(user, model):
    user.connect(model)
    model.script(BUY, says("Your order is placed!"))
    turn = user.ask("Buy 5 Apple")
    assert "get_quote" in model.offered()
    assert not {"place_order", "cancel_order"} & set(model.offered())
    assert turn.custom("sayso.tool")[0]["status"] == "refused"
    assert turn.results[0].startswith("Refused by the trading switch check; nothing was sent.")
    assert (user.orders(), user.get("/api/cards")["cards"]) == ([], [])


def test_turning_the_switch_off_refuses_a_models_waiting_ticket(trader, model):
    model.script(BUY, says("Refused."))
    turn = trader.ask("Buy 5 Apple")
    trader.patch("/api/settings", {"trading_enabled": False})
    assert trader.approve(turn.cards[0])["code"] == "trading_switch"
    assert trader.orders() == []
