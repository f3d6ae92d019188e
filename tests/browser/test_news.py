from playwright.sync_api import expect

from tests.support.model import calls, says
from tests.support.programs import eventually


def test_later_news_reaches_the_thread_and_any_page_but_history_does_not(visit, stack, trader, at_venue, venue, model):
    earlier, doomed = (at_venue.trade("buy", n, "MSFT", limit_price=190)["result"]["id"] for n in (1, 2))
    venue.fill(earlier)
    eventually(lambda: at_venue.audit(action="order_updated"))
    order = {"symbol": "AAPL", "side": "buy", "quantity": 5, "limit_price": 99, "account": at_venue.account_id}
    model.script(calls("place_order", **order), says("It is working."))
    tab = visit(stack, trader)
    tab.choose_account("Outside")
    turn = tab.ask("Bid 99 for 5 Apple")
    tab.decide(tab.ticket(turn), "Approve")
    tab.wait_for_end(turn)

    venue.fill(venue.orders[-1].id)
    expect(tab.toasts).to_contain_text("Bought 5 AAPL")
    assert "MSFT" not in tab.toasts.text_content()
    expect(tab.thread.get_by_role("note")).to_contain_text("Filled. Bought 5 AAPL")
    expect(tab.portfolio).to_contain_text("Long 5 at $99.00")

    tab.follow("Journal")
    venue.reject(doomed, "<i>Out of range.</i>")
    expect(tab.toasts.get_by_role("alert")).to_contain_text("<i>Out of range.</i>")
    tab.toasts.get_by_role("button", name="Dismiss").last.click()
    expect(tab.toasts.get_by_role("alert")).to_have_count(0)

    tab.page.go_back()
    expect(tab.thread.get_by_role("note")).to_contain_text(["Filled. Bought 5 AAPL"])
