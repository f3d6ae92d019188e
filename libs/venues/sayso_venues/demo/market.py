"""The simulation behind the `MarketData` protocol."""

from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from math import floor

from sayso_core.db import now
from sayso_venues.demo import names
from sayso_venues.demo.calendar import MINUTE, bar_edges
from sayso_venues.demo.catalog import LISTINGS, Listing
from sayso_venues.demo.tape import Grain, bars_until, live_minute
from sayso_venues.protocol import VenueError
from sayso_venues.types import Candles, Instrument, Interval, Quote

MAX_BARS = 20_000  # Bars are computed on the caller's event loop. This is over fifty years of days.

_BY_KEY = {(listing.instrument.exchange, listing.instrument.symbol): listing for listing in LISTINGS}
_GRAINS = {Interval.M1: Grain.MINUTE, Interval.M5: Grain.MINUTE, Interval.D1: Grain.DAY, Interval.W1: Grain.DAY}


class DemoMarket:
    source = "Demo market (simulated)"
    simulated = True

    def __init__(self, clock: Callable[[], datetime] = now) -> None:
        self._clock = clock

    async def search(self, query: str, limit: int) -> list[Instrument]:
        return names.search(query)[: max(0, limit)]

    async def lookup(self, symbol: str, exchange: str | None) -> list[Instrument]:
        return [found for found in names.lookup(symbol) if not exchange or found.exchange == exchange.strip().upper()]

    async def quote(self, instrument: Instrument) -> Quote:
        listing = _listing(instrument)
        at = floor(self._clock().timestamp())
        second = at % MINUTE
        today = live_minute(listing, at - second).forming[Grain.DAY]
        _, opened, high, low, last, volume = (int(column[second]) for column in today)
        half_spread = max(1, round(last * listing.spread / 2))
        tick = listing.instrument.tick
        return Quote(
            last=last * tick,
            bid=(last - half_spread) * tick,
            ask=(last + half_spread) * tick,
            open=opened * tick,
            high=high * tick,
            low=low * tick,
            previous_close=opened * tick,  # A market that never shuts has no overnight gap.
            volume=Decimal(volume),
            at=datetime.fromtimestamp(at, UTC),
        )

    async def candles(
        self, instrument: Instrument, interval: Interval, limit: int, end: datetime | None = None
    ) -> Candles:
        listing = _listing(instrument)
        present = floor(self._clock().timestamp())
        until = present if end is None else max(0, min(present, floor(end.timestamp())))
        edges = bar_edges(listing.instrument.timezone, interval, min(limit, MAX_BARS + 1), until)
        if not len(edges):
            return Candles([], [], [], [], [], [], forming=False)
        if len(edges) - 1 > MAX_BARS:
            raise VenueError(f"The demo market serves at most {MAX_BARS:,} bars at a time. Ask for fewer.")
        start, stop = int(edges[0]), int(edges[-1])
        bars = bars_until(listing, _GRAINS.get(interval, Grain.QUARTER), start, stop, present).merge(edges[:-1])
        # One division of whole numbers gives the float nearest to the decimal price.
        numerator, denominator = listing.instrument.tick.as_integer_ratio()
        opens, highs, lows, closes = (
            (ticks * numerator / denominator).tolist() for ticks in (bars.open, bars.high, bars.low, bars.close)
        )
        volumes = bars.volume.astype(float).tolist()
        return Candles(bars.time.tolist(), opens, highs, lows, closes, volumes, forming=stop > present)


def _listing(instrument: Instrument) -> Listing:
    listing = _BY_KEY.get((instrument.exchange, instrument.symbol))
    if listing is None:
        raise VenueError(f"The demo market does not list {instrument.symbol} on {instrument.exchange}.")
    return listing
