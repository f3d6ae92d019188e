import sqlalchemy as sa
from playwright.sync_api import expect

from tests.support.model import calls, says


def test_an_edited_ticket_takes_the_old_ones_place_unless_the_guard_refuses_it(tab, model, trader):
    model.script(calls("place_order", symbol="AAPL", side="buy", quantity=5), says("That is done."))
    turn = tab.ask("Buy 5 Apple")
    ticket = tab.ticket(turn)
    tab.press("Edit", ticket)
    expect(ticket.get_by_role("button", name="Approve")).to_have_count(0)
    tab.fill("Quantity", "9,000")
    tab.press("Update ticket")
    expect(ticket.get_by_role("alert")).to_contain_text("Refused by the order value check")
    expect(ticket.get_by_role("heading")).to_have_text("Buy 5 AAPL")
    expect(ticket).to_have_attribute("data-state", "waiting")

    tab.fill("Quantity", "7")
    tab.press("Update ticket")
    expect(turn.get_by_role("heading", level=3)).to_have_text(["Buy 7 AAPL"])
    tab.page.reload()
    expect(turn.get_by_role("heading", level=3)).to_have_text(["Buy 7 AAPL"])
    tab.decide(ticket, "Approve")
    expect(turn).to_contain_text("That is done.")
    assert trader.positions() == {"AAPL": 7}


def test_an_expired_ticket_is_priced_again(newcomer, user, stack):
    ticket = newcomer.ticket(newcomer.ask("/buy 2 AAPL"))
    [card] = user.get("/api/cards")["cards"]
    with stack.database("risk") as db:
        db.execute(sa.text("UPDATE tickets SET deadline = '2020-01-01 00:00:00.000000' WHERE id = :id"), card)
    assert user.approve(card)["code"] == "expired"

    newcomer.press("Re-price", ticket)
    expect(ticket).to_contain_text("Revised")
    # The second half of a double click lands on Approve, and must not count.
    ticket.get_by_role("button", name="Approve").hover()
    newcomer.page.mouse.down(click_count=2)
    newcomer.page.mouse.up(click_count=2)
    newcomer.decide(ticket, "Approve")
    expect(newcomer.thread.get_by_role("note")).to_contain_text("Filled. Bought 2 AAPL")


def test_the_inbox_counts_what_waits_and_keeps_a_repriced_ticket_in_its_place(visit, stack, at_venue, venue):
    at_venue.propose("buy", 3, "MSFT")
    tab = visit(stack, at_venue)
    tab.follow("Inbox 1 waiting")
    tickets = tab.region("Order ticket")
    expect(tickets).to_contain_text("$600.00")
    venue.set_quote("MSFT", 230)
    tab.decide(tickets, "Approve")
    expect(tickets.get_by_role("alert")).to_contain_text("MSFT has moved")
    expect(tab.page.get_by_role("link", name="Inbox", exact=True)).to_be_visible()

    tab.press("Re-price")
    expect(tab.page.get_by_role("link", name="Inbox 1 waiting")).to_be_visible()
    expect(tickets).to_contain_text(["$690.00"])
    tab.decide(tickets, "Approve")
    expect(tickets).to_contain_text("Filled. Bought 3 MSFT at 230")
