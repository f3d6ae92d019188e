"""Reading an outside venue through the tools."""

import threading

from tests.support.model import calls, says


def test_market_tools_read_the_venue_of_the_account_that_they_name(at_venue, venue):
    venue.set_quote("AAPL", 123)
    future = venue.add_future("AAPL-FUT", 124)
    quote = at_venue.call("get_quote", symbol="AAPL")["view"]
    assert (quote["last"], quote["source"], quote["simulated"]) == (123, "Fake venue", False)
    assert at_venue.call("get_candles", symbol="AAPL", limit=3)["result"]["candles"][-1]["close"] == 123
    assert future in at_venue.call("list_contracts", symbol="AAPL")["text"]


def test_two_reads_in_one_step_run_at_the_same_time(trader, at_venue, venue, model):
    both = threading.Barrier(2, timeout=30)  # Taken in turn, the first read would time out waiting for the second.
    venue.fail("holdings", hook=lambda _: both.wait(), times=2)
    account = {"account": at_venue.account_id}
    model.script(calls("get_funds", **account) + calls("get_positions", **account), says("Here."))
    assert [each["status"] for each in trader.ask("How do I stand?").custom("sayso.tool")] == ["done", "done"]
