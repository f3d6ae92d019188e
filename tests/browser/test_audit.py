import json
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect


def rows_of(tab):
    return tab.page.get_by_role("list", name="Audit rows").get_by_role("listitem")


def test_the_trail_is_paged_searched_verified_and_exported(visit, stack, user):
    user.trade("buy", 2, "MSFT")
    for _ in range(25):
        user.patch("/api/settings", {"trading_enabled": False})
    trail = user.audit()
    tab = visit(stack, user, "/risk/audit")
    rows = rows_of(tab)
    expect(rows).to_have_count(50)
    tab.press("Show older")
    expect(rows).to_have_count(len(trail))
    expect(rows.filter(has_text="Tool: place order").first).to_contain_text("Reported by tools")

    tab.fill("Search", "msft")
    tab.page.get_by_label("Kind").select_option("attempt")
    tab.page.get_by_label("Action", exact=True).select_option("approval")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text("Witness: risk")
    rows.get_by_role("button").click()
    [approval] = user.audit(kind="attempt", action="approval")
    expect(rows.get_by_role("figure", name="Hash")).to_contain_text(approval["hash"])
    tab.press("All rows of this ticket")
    expect(rows).to_have_count(len(user.audit(ticket_id=approval["ticket_id"])))

    tab.press("Verify")
    expect(tab.page.get_by_role("status").filter(has_text="intact")).to_contain_text(f"{len(trail)} rows checked")
    exported = [json.loads(line) for line in tab.download("Export").splitlines()]
    assert [row["hash"] for row in exported[1:]] == [row["hash"] for row in trail]


def test_attempts_with_no_result_stand_out(visit, stack, at_venue, venue):
    tab = visit(stack, at_venue, "/risk/audit")
    rows, held = rows_of(tab), venue.fail("place", hang=True)
    tab.page.get_by_label("Only attempts with no result").check()
    expect(tab.heading("No rows match")).to_be_visible()
    with ThreadPoolExecutor() as pool:
        pool.submit(at_venue.trade, "buy", 4, "AAPL")
        assert held.reached.wait(30)
        tab.press("Refresh")
        expect(rows).to_contain_text(["No resultPlace order", "No resultApproval"])
        held.release.set()
    tab.press("Refresh")
    expect(tab.heading("No rows match")).to_be_visible()
