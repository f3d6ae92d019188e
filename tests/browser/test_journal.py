import csv
import re

from playwright.sync_api import expect

NOTE = "<b>Sold</b> too soon"


def test_round_trips_add_up_take_notes_and_are_exported(visit, stack, at_venue, venue):
    for quantity, exit_price in ((10, 110), (5, 94)):
        venue.set_quote("AAPL", 100)
        at_venue.trade("buy", quantity, "AAPL")
        venue.set_quote("AAPL", exit_price)
        at_venue.trade("sell", quantity, "AAPL")
    at_venue.trade("sell", 1, "MSFT")
    tab = visit(stack, at_venue, "/journal")
    expect(tab.heading("No trades yet")).to_be_visible()

    tab.choose_account("Outside")
    results, trades = tab.region("USD results"), tab.region("Round trips").get_by_role("listitem")
    expect(results).to_contain_text(re.compile(r"\+\$70.00Win rate50%.*Largest drawdown\$30.00"))
    expect(results.locator("polyline")).to_have_attribute("points", "0,100 50,0 100,30")
    expect(trades).to_contain_text(["Short 1 MSFT 1 open", "$30.00", "+$100.00"])

    tab.press("Add a note", trades.last)
    tab.fill("Note", NOTE)
    tab.press("Save note")
    expect(trades.last.get_by_role("paragraph").last).to_have_text(NOTE)
    assert NOTE in [row["note"] for row in csv.DictReader(tab.download("Trades CSV").splitlines())]
    assert len(list(csv.DictReader(tab.download("Fills CSV").splitlines()))) == 5


def test_older_trades_are_loaded_on_request(visit, stack, at_venue, venue):
    symbols = [venue.add_stock(f"S{number}", 10) for number in range(26)]
    for part in (symbols[:13], symbols[13:]):
        legs = [{"symbol": symbol, "side": "buy", "quantity": 1} for symbol in part]
        request = {"account_id": at_venue.account_id, "basket": {"legs": legs}}
        at_venue.approve(at_venue.post("/api/tickets", request)["card"])
    tab = visit(stack, at_venue, "/journal")
    tab.choose_account("Outside")
    trades = tab.region("Round trips").get_by_role("listitem")
    expect(trades).to_have_count(25)
    tab.press("Show older")
    expect(trades).to_have_count(26)
    expect(trades.last).to_contain_text("Long 1 S0")
