"""Finds the minute in which the market did something, by narrowing from days to hours to minutes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from math import floor
from typing import NamedTuple

from sayso_venues.paper.order import Order
from sayso_venues.types import Candles, Interval

# An interval, its usual length and its longest, in seconds: a day gains an hour when the clocks go back.
_ZOOM = ((Interval.D1, 86_400, 90_000), (Interval.H1, 3_600, 3_600), (Interval.M1, 60, 60))

Fetch = Callable[[Interval, int, datetime], Awaitable[Candles]]


@dataclass(frozen=True, slots=True)
class Touch:
    at: datetime  # To the minute.
    price: Decimal  # The price sought, or the minute's open if the market jumped over it.
    low: Decimal  # The part of the minute's range that may have come before it.
    high: Decimal


class _Bar(NamedTuple):
    time: int
    open: float
    high: float
    low: float
    close: float
    whole: bool  # It lies wholly within the span that is being searched.

    def extreme(self, direction: int) -> float:
        return self.high if direction > 0 else self.low


class History:
    """One instrument's past, for the length of one call: its orders share the candles that were fetched."""

    def __init__(self, fetch: Fetch, tick: Decimal) -> None:
        self._fetch = fetch
        self._tick = tick
        self._fetched: dict[tuple[Interval, int, int], Candles] = {}

    async def range_of_minute(self, at: datetime) -> tuple[Decimal | None, Decimal | None]:
        """The low and high so far of the minute that holds `at`."""
        bars = await self._candles(Interval.M1, 1, floor(at.timestamp()))
        traded = bars.time and bars.time[-1] + 60 > at.timestamp()
        return (self._exact(bars.low[-1]), self._exact(bars.high[-1])) if traded else (None, None)

    async def close_before(self, at: datetime) -> Decimal | None:
        bars = await self._candles(Interval.M1, 1, floor(at.timestamp()) - 1)
        return Decimal(str(bars.close[-1])) if bars.time else None

    async def next_open(self, order: Order, until: datetime) -> Touch | None:
        """The first price of the first minute that began after the order."""

        def visit(bar: _Bar) -> Touch | None:
            price = self._exact(bar.open)
            return None if _joined(order, bar) else Touch(datetime.fromtimestamp(bar.time, UTC), price, price, price)

        return await self._scan(order, until, lambda _: True, visit)

    async def first_touch(self, order: Order, level: Decimal, direction: int, until: datetime) -> Touch | None:
        """When the price, since the order began to watch it, first rose (+1) or fell (-1) to the level."""
        sought = float(level)

        def reaches(price: float | None) -> bool:
            return price is not None and direction * (price - sought) >= 0

        def visit(bar: _Bar) -> Touch | None:
            extreme = _sure_extreme(order, bar, direction)
            if not reaches(extreme) and not reaches(bar.close):
                return None
            price = self._exact(bar.open) if reaches(bar.open) and not _joined(order, bar) else level
            low, high = self._exact(bar.low), self._exact(bar.high)
            if reaches(extreme):  # The market had to pass the price on its way to that extreme.
                low, high = (low, price) if direction > 0 else (price, high)
            return Touch(_moment(order, bar), price, low, high)

        return await self._scan(order, until, lambda bar: reaches(bar.extreme(direction)), visit)

    async def trail(self, order: Order, until: datetime) -> tuple[Touch | None, Decimal]:
        """When the price first came back by the trail from its best, and the best until then."""
        assert order.best is not None and order.trail is not None
        sign, tick = -order.side.sign, float(self._tick)

        def height(price: float) -> int:
            """In ticks, turned so that higher is better for the order."""
            return sign * round(price / tick)

        best, distance = height(float(order.best)), int(order.trail / self._tick)

        def matters(bar: _Bar) -> bool:
            nonlocal best
            peak = max(best, height(bar.extreme(sign)))
            if height(bar.extreme(-sign)) <= peak - distance or (peak > best and not bar.whole):
                return True
            best = peak
            return False

        def visit(bar: _Bar) -> Touch | None:
            nonlocal best

            def touch(level: int) -> Touch:
                price = sign * level * self._tick
                return Touch(_moment(order, bar), price, self._exact(bar.low), self._exact(bar.high))

            if not _joined(order, bar):
                if height(bar.open) <= best - distance:
                    return touch(height(bar.open))
                best = max(best, height(bar.open))
            # The worst price may have come before the best, so it meets the old stop. Only the close meets the new.
            worst, peak = _sure_extreme(order, bar, -sign), _sure_extreme(order, bar, sign)
            if worst is not None and height(worst) <= best - distance:
                return touch(best - distance)
            best = max(best, height(bar.close if peak is None else peak))
            return touch(best - distance) if height(bar.close) <= best - distance else None

        return await self._scan(order, until, matters, visit), sign * best * self._tick

    async def _scan(
        self, order: Order, until: datetime, matters: Callable[[_Bar], bool], visit: Callable[[_Bar], Touch | None]
    ) -> Touch | None:
        """Visit, oldest first, the minutes of the days and hours that matter."""
        since, end = floor(order.watch_from.timestamp()), floor(until.timestamp())

        async def scan(zoom: int, start: int, last: int) -> Touch | None:
            interval, usual, longest = _ZOOM[zoom]
            bars = await self._candles(interval, (last - start) // usual + 3, last)
            for index, opened in enumerate(bars.time):
                final = min([opened + longest, *bars.time[index + 1 : index + 2]]) - 1
                if final < start:
                    continue
                whole = since < opened and final <= end
                bar = _Bar(opened, bars.open[index], bars.high[index], bars.low[index], bars.close[index], whole)
                if interval is Interval.M1:
                    touch = visit(bar)
                else:
                    touch = await scan(zoom + 1, max(start, opened), min(last, final)) if matters(bar) else None
                if touch is not None:
                    return touch
            return None

        return await scan(0, since, end)

    async def _candles(self, interval: Interval, limit: int, end: int) -> Candles:
        request = (interval, limit, end)
        if request not in self._fetched:
            self._fetched[request] = await self._fetch(interval, limit, datetime.fromtimestamp(end, UTC))
        return self._fetched[request]

    def _exact(self, price: float) -> Decimal:
        return round(Decimal(price) / self._tick) * self._tick


def _joined(order: Order, minute: _Bar) -> bool:
    """Whether the minute had begun before the order was watching."""
    return minute.time <= order.watch_from.timestamp()


def _moment(order: Order, minute: _Bar) -> datetime:
    return max(order.watch_from, datetime.fromtimestamp(minute.time, UTC))


def _sure_extreme(order: Order, minute: _Bar, direction: int) -> float | None:
    """The minute's high (+1) or low (-1), unless it may have come before the order."""
    extreme, seen = minute.extreme(direction), order.seen_high if direction > 0 else order.seen_low
    is_new = seen is not None and direction * (extreme - float(seen)) > 0
    return extreme if is_new or not _joined(order, minute) else None
