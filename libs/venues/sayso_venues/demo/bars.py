"""Bars in whole ticks and whole units of volume, so that they add up exactly."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sayso_venues.demo.noise import Ints


class Bars(NamedTuple):
    time: Ints
    open: Ints
    high: Ints
    low: Ints
    close: Ints
    volume: Ints

    def take(self, rows: slice | Ints) -> "Bars":
        return Bars(*(column[rows] for column in self))

    def between(self, start: int, stop: int) -> "Bars":
        """The bars that open from `start` up to `stop`."""
        return self.take(slice(*self.time.searchsorted((start, stop))))

    def merge(self, opens: Ints) -> "Bars":
        """Longer bars that open at the given times."""
        firsts = self.time.searchsorted(opens)
        return Bars(
            opens,
            self.open[firsts],
            np.maximum.reduceat(self.high, firsts),
            np.minimum.reduceat(self.low, firsts),
            np.append(self.close[firsts[1:] - 1], self.close[-1]),
            np.add.reduceat(self.volume, firsts),
        )


def join(parts: Sequence[Bars]) -> Bars:
    return Bars(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))
