"""The simulation at three grains (days, quarter hours, minutes), and how much of it has happened by a given second."""

from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sayso_venues.demo.bars import Bars, join
from sayso_venues.demo.calendar import MINUTE, QUARTER, day_of, midnights
from sayso_venues.demo.catalog import Listing
from sayso_venues.demo.daily import daily_bars
from sayso_venues.demo.intraday import split, trades


class Grain(Enum):
    """Its value is its usual length in seconds."""

    DAY = 86_400
    QUARTER = 900
    MINUTE = 60


@dataclass(frozen=True, slots=True)
class LiveMinute:
    """For each grain, its forming bar as it stands at each of one minute's sixty seconds."""

    forming: dict[Grain, Bars]

    def bar(self, grain: Grain, now: int) -> Bars:
        second = now % MINUTE
        return self.forming[grain].take(slice(second, second + 1))


class Today(NamedTuple):
    """What a quote shows, in ticks."""

    previous_close: int
    open: int
    high: int
    low: int
    last: int
    volume: int


def today(listing: Listing, now: int) -> Today:
    second = now % MINUTE
    _, opened, *rest = (int(column[second]) for column in live_minute(listing, now - second).forming[Grain.DAY])
    return Today(opened, opened, *rest)  # A market that never shuts has no overnight gap.


def bars_until(listing: Listing, grain: Grain, start: int, stop: int, now: int) -> Bars:
    """The bars that open from `start` up to `stop`, with nothing that happens after `now`."""
    if stop <= now:
        return _whole_bars(listing, grain, start, stop)
    forming = live_minute(listing, now - now % MINUTE).bar(grain, now)
    opened = int(forming.time[0])
    return join([_whole_bars(listing, grain, start, opened), forming]) if start < opened else forming


@lru_cache(maxsize=256)
def live_minute(listing: Listing, minute: int) -> LiveMinute:
    quarter = minute - minute % QUARTER
    quarters = _quarters_of_day(listing, day_of(listing.instrument.timezone, minute))
    minutes = split(listing, quarters.between(quarter, quarter + 1), QUARTER // MINUTE, MINUTE)
    seconds = trades(listing, minutes.between(minute, minute + 1))
    this_quarter = join([minutes.between(quarter, minute), seconds])
    this_day = join([quarters.between(int(quarters.time[0]), quarter), this_quarter])
    return LiveMinute(
        {Grain.MINUTE: _so_far(seconds), Grain.QUARTER: _so_far(this_quarter), Grain.DAY: _so_far(this_day)}
    )


def _so_far(parts: Bars) -> Bars:
    """The bar that the parts have built after each of the last sixty."""
    return Bars(
        np.full(MINUTE, parts.time[0]),
        np.full(MINUTE, parts.open[0]),
        np.maximum.accumulate(parts.high)[-MINUTE:],
        np.minimum.accumulate(parts.low)[-MINUTE:],
        parts.close[-MINUTE:],
        parts.volume.cumsum()[-MINUTE:],
    )


def _whole_bars(listing: Listing, grain: Grain, start: int, stop: int) -> Bars:
    # Resting paper orders ask for the same few bars again and again. Long runs would only fill the memory.
    few = stop - start <= 128 * grain.value
    return (_remembered_bars if few else _computed_bars)(listing, grain, start, stop)


def _computed_bars(listing: Listing, grain: Grain, start: int, stop: int) -> Bars:
    if grain is Grain.MINUTE:
        quarters = _whole_bars(listing, Grain.QUARTER, start - start % QUARTER, stop)
        return split(listing, quarters, QUARTER // MINUTE, MINUTE).between(start, stop)
    first, last = (day_of(listing.instrument.timezone, at) for at in (start, stop - 1))
    if grain is Grain.DAY:
        return daily_bars(listing, first, last + 1)
    if last - first < 2:
        return join([_quarters_of_day(listing, day) for day in range(first, last + 1)]).between(start, stop)
    return _quarters(listing, first, last + 1).between(start, stop)


_remembered_bars = lru_cache(maxsize=1024)(_computed_bars)


@lru_cache(maxsize=512)
def _quarters_of_day(listing: Listing, day: int) -> Bars:
    return _quarters(listing, day, day + 1)


def _quarters(listing: Listing, first: int, stop: int) -> Bars:
    days = daily_bars(listing, first, stop)
    # A day on which the clocks change has 23 or 25 hours.
    counts = np.diff(midnights(listing.instrument.timezone, first, stop + 1)) // QUARTER
    bars = join([split(listing, days.take(np.flatnonzero(counts == n)), n, QUARTER) for n in set(counts.tolist())])
    return bars.take(bars.time.argsort(kind="stable"))
