import re

from playwright.sync_api import expect

from sayso_gateway.auth import credentials
from tests.support.model import calls, says

EMAIL, PASSWORD = "owner@example.com", "a long enough password"


def test_from_the_sign_in_link_to_a_filled_order(new_stack, model, visit):
    tab = visit(new_stack)
    tab.become_owner(new_stack.sign_in_link, EMAIL, PASSWORD)
    expect(tab.heading("Set up your agent")).to_be_visible()
    assert new_stack.owner.get("/api/conversations")["conversations"] == []

    # With no model, commands already work.
    tab.page.get_by_role("button", name="/quote AAPL").click()
    quote = tab.turns.first.get_by_role("figure", name="AAPL quote")
    expect(quote).to_contain_text(re.compile(r"\$\d+\.\d\d"))
    expect(quote.get_by_text("Simulated", exact=True)).to_be_visible()
    expect(tab.turns.first).to_contain_text("No model used")
    expect(tab.page).to_have_url(re.compile(r"/agent/c/\w+$"))
    expect(tab.ask("/chart AAPL").locator("canvas").first).to_be_visible()
    by_hand = tab.ticket(tab.ask("/buy 2 MSFT"))
    tab.decide(by_hand, "Approve")
    expect(by_hand).to_contain_text("Filled. Bought 2 MSFT")
    assert model.requests == []

    row = tab.register_model("scripted", model.url)
    model.script(calls("look_up_price", symbol="AAPL"))
    tab.test_model(row)
    expect(row).to_contain_text("Default")
    tab.new_conversation()
    expect(tab.page.get_by_text("The trading switch is off")).to_be_visible()
    tab.turn_trading_on()
    tab.new_conversation()
    expect(tab.heading("What shall we look at?")).to_be_visible()
    expect(tab.page.get_by_text("The trading switch is off")).to_be_hidden()

    model.script(
        calls("get_quote", symbol="AAPL") + calls("get_funds"),
        calls("place_order", symbol="AAPL", side="buy", quantity=5),
        says("You now hold **5 AAPL**."),
    )
    turn = tab.ask("Buy 5 Apple if I can afford it")
    ticket = tab.ticket(turn)
    for fact in ("Buy 5 AAPL", "Market", "PAPER", "0 → 5", "checks passed", "Expires in"):
        expect(ticket).to_contain_text(fact)
    [card] = new_stack.owner.get("/api/cards")["cards"]
    expect(ticket).to_contain_text(f"${card['values'][0]['value']:,.2f}")
    tab.press("Exactly what is signed", ticket)
    assert ticket.locator("pre").all_text_contents() == [card["signed"], card["digest"]]
    assert [order["symbol"] for order in new_stack.owner.orders()] == ["MSFT"]

    tab.decide(ticket, "Approve")
    expect(ticket).to_contain_text("Filled. Bought 5 AAPL")
    expect(turn.locator("strong")).to_have_text("5 AAPL")
    expect(tab.portfolio.get_by_role("region", name="Positions")).to_contain_text("Long 5")
    assert [(order["symbol"], order["status"]) for order in new_stack.owner.orders()] == [
        ("AAPL", "filled"),
        ("MSFT", "filled"),
    ]

    expect(turn).to_contain_text("3,000 tokens in · 300 out · cost —")
    expect(turn.get_by_role("list", name="Tool calls")).to_be_hidden()
    steps = tab.open_timeline(turn)
    expect(steps).to_contain_text(["get_quote", "get_funds", "place_order"])
    expect(steps.last).to_contain_text(re.compile(r'\d m?s.*"quantity": 5.*Filled'))


def test_a_link_signs_an_existing_owner_straight_in_and_only_once(stack, user, visit, expected_errors):
    expected_errors.append("410")
    code = credentials.new_secret()
    with stack.database("gateway") as db:
        credentials.add(db, credentials.Kind.LINK, code, user.workspace_id, user.user_id, "launcher")
    tab = visit(stack)
    tab.open(f"/welcome#{code}")
    expect(tab.page).to_have_url(f"{stack.url}/agent")
    expect(tab.page.get_by_role("navigation", name="Main")).to_contain_text(user.email)

    tab.open(f"/welcome#{code}")
    expect(tab.heading("This link no longer works")).to_be_visible()
    expect(tab.page.get_by_text("Restart sayso up for a new one")).to_be_visible()
