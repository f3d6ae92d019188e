import pytest

from sayso_venues.demo import DemoMarket
from sayso_venues.demo.catalog import LISTINGS

market = DemoMarket()


def symbols(instruments):
    return [instrument.symbol for instrument in instruments]


@pytest.mark.parametrize(
    ("symbol", "names"),
    [
        ("BTC-USD", ["BTC/USD", "btcusd", "bitcoin", "BTC"]),
        ("BTC-USDT", ["btc/usdt"]),
        ("BANKNIFTY", ["bank nifty", "Nifty Bank"]),
        ("BRK.B", ["BRK-B", "brkb"]),
        ("AAPL", ["apple", " aapl "]),
        ("HDFCBANK", ["HDFC Bank"]),
    ],
)
async def test_lookup_takes_any_spelling_of_an_exact_name(symbol, names):
    for name in names:
        assert symbols(await market.lookup(name, None)) == [symbol]


async def test_lookup_never_guesses():
    for name in ("tata", "hdfc", "APPL", "bank", "", "-"):
        assert await market.lookup(name, None) == []
    assert await market.lookup("AAPL", "NSE") == []


async def test_no_name_is_shared():
    for listing in LISTINGS:
        instrument = listing.instrument
        for name in (instrument.symbol, instrument.name, *listing.aliases):
            assert await market.lookup(name, None) == [instrument]
        assert await market.lookup(instrument.symbol, instrument.exchange.lower()) == [instrument]


async def test_search_ranks_exact_then_prefix_then_word_then_near():
    assert symbols(await market.search("nifty", 5)) == ["NIFTY", "BANKNIFTY"]
    assert symbols(await market.search("tata", 5)) == ["TATAMOTORS", "TATASTEEL", "TATAPOWER", "TATACONSUM", "TCS"]
    assert symbols(await market.search("bank", 2)) == ["BANKNIFTY", "HDFCBANK"]
    assert symbols(await market.search("relaince", 1)) == ["RELIANCE"]
    assert symbols(await market.search("", 2)) == ["AAPL", "NVDA"]
    assert await market.search("zzzzqq", 5) == []
