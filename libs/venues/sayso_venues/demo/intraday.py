"""Splits bars into shorter ones that add up to them exactly."""

import numpy as np

from sayso_venues.demo.bars import Bars
from sayso_venues.demo.catalog import Listing
from sayso_venues.demo.noise import Floats, Ints, exp, normal, smooth

_STEPS = 3  # Steps of the path within each shorter bar, which give it a shape.


def split(listing: Listing, parents: Bars, count: int, seconds: int) -> Bars:
    """Each parent as `count` bars of so many seconds."""
    times = parents.time[:, None] + seconds * np.arange(count)
    activity = exp(0.4 * smooth(f"{listing.market}/activity{seconds}", times // seconds, 7))
    counters = parents.time[:, None] + np.arange(count * _STEPS)
    steps = listing.noise(f"step{seconds}", counters) * activity.repeat(_STEPS, axis=1)
    path = _path(parents, steps)

    opens, closes = path[:, :-1:_STEPS], path[:, _STEPS::_STEPS]
    points = [closes, *(path[:, step:-1:_STEPS] for step in range(_STEPS))]
    high, low = np.maximum.reduce(points), np.minimum.reduce(points)

    # So few steps understate a bar's range. Lengthen its wicks, but leave the parent's extremes to their own bars.
    wick = 0.35 * _spread(parents) * activity / np.sqrt(count * _STEPS)
    above, below = (np.rint(wick * np.abs(normal(f"{listing.path}/{side}{seconds}", times))) for side in "HL")
    high += np.minimum(above.astype(np.int64), (parents.high[:, None] - high) * 2 // 3)
    low -= np.minimum(below.astype(np.int64), (low - parents.low[:, None]) * 2 // 3)

    interest = exp(0.3 * normal(f"{listing.instrument.symbol}/volume{seconds}", times))
    volume = _share_out(parents.volume, interest * (high - low + 3 * wick + 1))
    return Bars(*(column.ravel() for column in (times, opens, high, low, closes, volume)))


def trades(listing: Listing, minute: Bars) -> Bars:
    """One minute as sixty bars of a single price."""
    times = minute.time[:, None] + np.arange(60)
    prices = _path(minute, listing.noise("trade", times[:, 1:])).ravel()
    volume = _share_out(minute.volume, exp(0.8 * normal(f"{listing.instrument.symbol}/size", times)))
    return Bars(times.ravel(), prices, prices, prices, prices, volume.ravel())


def _spread(bars: Bars) -> Floats:
    """A column of the standard deviations that would typically draw these bars."""
    return np.asarray(0.85 * (bars.high - bars.low) - 0.45 * np.abs(bars.close - bars.open))[:, None]


def _path(bars: Bars, steps: Floats) -> Ints:
    """For each bar, a walk from its open to its close that touches its high and low and stays between them."""
    count = steps.shape[1]
    clock = np.arange(count + 1)
    opens, high, low, closes = (column[:, None] for column in (bars.open, bars.high, bars.low, bars.close))
    walk = np.zeros((len(steps), count + 1))
    walk[:, 1:] = steps.cumsum(axis=1) * (_spread(bars) / np.sqrt(count))
    walk += opens + (closes - opens - walk[:, -1:]) * (clock / count)

    # Tilt the walk until its own peak and trough land on the bar's; unlike stretching, this keeps its texture.
    peak = walk[:, 1:-1].argmax(axis=1, keepdims=True) + 1
    trough = walk[:, 1:-1].argmin(axis=1, keepdims=True) + 1
    trough[trough == peak] += 1  # Only in a flat bar, where both are at the start.
    early, late = np.minimum(peak, trough), np.maximum(peak, trough)
    early_gap = np.where(early == peak, high, low) - np.take_along_axis(walk, early, 1)
    late_gap = np.where(late == peak, high, low) - np.take_along_axis(walk, late, 1)
    across = (clock - early) / (late - early)
    walk += early_gap * np.maximum(0, np.minimum(clock / early, 1 - across))
    walk += late_gap * np.maximum(0, np.minimum(across, (count - clock) / (count - late)))

    # Whatever still sticks out is reflected back in.
    height = high - low
    folded = (np.rint(walk).astype(np.int64) - low) % np.maximum(1, 2 * height)
    return np.asarray(high - np.abs(folded - height))


def _share_out(totals: Ints, weights: Floats) -> Ints:
    """Whole shares of each total, in proportion to its row of weights."""
    running = weights.cumsum(axis=1)
    shares: Ints = np.rint(totals[:, None] * (running / running[:, -1:])).astype(np.int64)
    shares[:, 1:] -= shares[:, :-1].copy()
    return shares
