"""The journal and the order book, at an outside venue."""

from datetime import timedelta
from decimal import Decimal

from sayso_core.db import now
from sayso_venues.types import Settlement
from tests.outside.helpers import one_database
from tests.support.programs import eventually


def journal(person):
    return person.get(f"{person.account_path}/journal")


def test_paper_results_stay_out_of_the_live_journal(at_venue, venue):
    at_venue.trade("buy", 10, "AAPL")
    venue.set_quote("AAPL", 104)
    at_venue.trade("sell", 5, "AAPL")
    paper = journal(at_venue)
    at_venue.signed_in.patch(at_venue.account_path, {"mode": "live"})
    assert (journal(at_venue)["trades"], at_venue.orders(), at_venue.call("get_trades")["result"]["trades"]) == (
        [],
        [],
        [],
    )

    at_venue.trade("buy", 1, "AAPL")
    assert [trade["quantity"] for trade in journal(at_venue)["trades"]] == [1]
    at_venue.patch(at_venue.account_path, {"mode": "paper"})
    assert journal(at_venue) == paper


@one_database
def test_an_expiry_closes_its_round_trip_unasked(at_venue, venue):
    expiry = now() + timedelta(seconds=6)
    symbol = venue.add_option("call", 100, 5, expiry=expiry)
    assert at_venue.trade("buy", 2, symbol)["status"] == "done"
    venue.settlements.append(Settlement(1, venue.instruments[symbol], Decimal(-2), Decimal(7), expiry, "expiry"))
    (stats,) = eventually(lambda: journal(at_venue)["stats"])
    assert (stats["trades"], stats["wins"], stats["net_pnl"]) == (1, 1, 400)
    assert len(at_venue.audit(action="settlement")) == 1
