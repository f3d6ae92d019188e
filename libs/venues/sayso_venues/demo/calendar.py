"""Where days and bars begin in an exchange's zone. Times are Unix seconds; days are counted from `DAY_ZERO`."""

from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np

from sayso_venues.demo.noise import Ints
from sayso_venues.types import Interval

DAY_ZERO = date(2027, 1, 4)  # A Monday, so weeks start on multiples of seven.
FIRST_DAY = (date(2010, 1, 4) - DAY_ZERO).days  # Also a Monday.

MINUTE, QUARTER, HOUR = 60, 900, 3600

_EVEN = {Interval.M1: MINUTE, Interval.M5: 300, Interval.M15: QUARTER, Interval.M30: 1800, Interval.H1: HOUR}
_PAGE = 64


def day_of(zone: str, at: int) -> int:
    return (datetime.fromtimestamp(at, ZoneInfo(zone)).date() - DAY_ZERO).days


def midnights(zone: str, first: int, stop: int) -> Ints:
    """When each day from `first` up to `stop` begins."""
    pages = [_page_of_midnights(zone, page) for page in range(first // _PAGE, (stop - 1) // _PAGE + 1)]
    return np.concatenate(pages)[first % _PAGE :][: stop - first]


@lru_cache(maxsize=1024)
def _page_of_midnights(zone: str, page: int) -> Ints:
    midnight = datetime.combine(DAY_ZERO, time(), ZoneInfo(zone))
    days = range(page * _PAGE, (page + 1) * _PAGE)
    return np.array([(midnight + timedelta(day)).timestamp() for day in days], dtype=np.int64)


def bar_edges(zone: str, interval: Interval, limit: int, at: int) -> Ints:
    """When each of the last `limit` bars up to `at` opens, and then when the last one closes. Empty if none has."""
    today = day_of(zone, at)
    if today < FIRST_DAY or limit < 1:
        return np.empty(0, np.int64)
    if interval is Interval.D1:
        return midnights(zone, max(FIRST_DAY, today - limit + 1), today + 2)
    if interval is Interval.W1:
        monday = today - today % 7
        return midnights(zone, max(FIRST_DAY, monday - 7 * (limit - 1)), monday + 8)[::7]
    if interval is Interval.H4:
        days = midnights(zone, max(FIRST_DAY, today - limit // 6 - 1), today + 2)
        # Clocks change before 04:00, so counting back from the next midnight keeps to the wall clock.
        opens = days[1:, None] - np.arange(6, 0, -1) * 4 * HOUR
        opens[:, 0] = days[:-1]
        edges = np.append(opens, days[-1])
        return edges[: np.searchsorted(edges, at, "right") + 1][-limit - 1 :]
    size = _EVEN[interval]
    origin = int(midnights(zone, FIRST_DAY, FIRST_DAY + 1)[0])
    last = (at - origin) // size
    return origin + size * np.arange(max(0, last - limit + 1), last + 2)
