"""Finds the first minute in which the market reached a price, by narrowing from days to hours to minutes."""

from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from math import floor

from sayso_venues.paper.order import Order
from sayso_venues.protocol import MarketData
from sayso_venues.types import Candles, Instrument, Interval

_ZOOM = ((Interval.D1, 86_400), (Interval.H1, 3_600), (Interval.M1, 60))


@dataclass(frozen=True, slots=True)
class Touch:
    at: datetime  # To the minute.
    price: Decimal  # The price sought, or the minute's open if the market jumped over it.
    low: Decimal  # The minute's range.
    high: Decimal


class History:
    """One instrument's past, for the length of one call: its orders share the candles that were fetched."""

    def __init__(self, market: MarketData, instrument: Instrument) -> None:
        self._market = market
        self._instrument = instrument
        self._fetched: dict[tuple[Interval, int, int], Candles] = {}

    async def range_of_minute(self, at: datetime) -> tuple[Decimal | None, Decimal | None]:
        """The low and high so far of the minute that holds `at`."""
        bars = await self._market.candles(self._instrument, Interval.M1, 1, at)
        return (self._exact(bars.low[-1]), self._exact(bars.high[-1])) if bars.time else (None, None)

    async def first_touch(self, order: Order, level: Decimal, direction: int, until: datetime) -> Touch | None:
        """When the price, since the order began to watch it, first rose (+1) or fell (-1) to the level."""
        since = floor(order.watch_from.timestamp())
        seen = order.seen_high if direction > 0 else order.seen_low

        def reaches(price: float) -> bool:
            return direction * (price - float(level)) >= 0

        async def scan(zoom: int, start: int, last: int) -> Touch | None:
            interval, seconds = _ZOOM[zoom]
            bars = await self._candles(interval, (last - start) // seconds + 3, last)
            for index, opened in enumerate(bars.time):
                extreme = bars.high[index] if direction > 0 else bars.low[index]
                final = bars.time[index + 1] - 1 if index + 1 < len(bars.time) else last
                if final < max(start, since) or not reaches(extreme):
                    continue
                if interval is not Interval.M1:
                    if touch := await scan(zoom + 1, opened, final):
                        return touch
                    continue
                price = level
                if opened <= since:
                    # The order joined this minute midway. Only a new extreme or the close surely came after it.
                    new_extreme = seen is not None and direction * (extreme - float(seen)) > 0
                    if opened + seconds <= since or not (new_extreme or reaches(bars.close[index])):
                        continue
                elif reaches(bars.open[index]):
                    price = self._exact(bars.open[index])
                at = max(order.watch_from, datetime.fromtimestamp(opened, UTC))
                return Touch(at, price, self._exact(bars.low[index]), self._exact(bars.high[index]))
            return None

        return await scan(0, since, floor(until.timestamp()))

    async def _candles(self, interval: Interval, limit: int, end: int) -> Candles:
        request = (interval, limit, end)
        if request not in self._fetched:
            until = datetime.fromtimestamp(end, UTC)
            self._fetched[request] = await self._market.candles(self._instrument, interval, limit, until)
        return self._fetched[request]

    def _exact(self, price: float) -> Decimal:
        tick = self._instrument.tick
        return round(Decimal(price) / tick) * tick
