"""Daily bars: the top of the simulation, which every shorter bar then respects."""

import numpy as np

from sayso_venues.demo.bars import Bars
from sayso_venues.demo.calendar import midnights
from sayso_venues.demo.catalog import Listing
from sayso_venues.demo.noise import Floats, exp, normal, smooth

# A walk is tied to an anchor every so many days. So any day can be computed without those before it, and no price
# wanders off for good.
_SPAN = 64
_SWINGS = ((1, 4.5), (2, 5.0), (4, 6.0), (8, 7.0))  # Period in spans, and size in typical daily moves.


def daily_bars(listing: Listing, first: int, stop: int) -> Bars:
    """The bars of the days from `first` up to `stop`."""
    spans = range(first // _SPAN, stop // _SPAN + 1)
    rows = slice(first % _SPAN, first % _SPAN + stop - first + 1)
    days = np.arange(first, stop + 1)
    market, market_unrest = _walk(listing.market, spans)
    own, own_unrest = _walk(listing.path, spans)

    level = listing.volatility * listing.blend(market[rows], own[rows]) + listing.growth * _years_of_growth(days / 365)
    opens = listing.reference_ticks * exp(level)

    days, move = days[:-1], np.diff(level)
    share = listing.correlation * listing.correlation
    unrest = (share * market_unrest[rows] + (1 - share) * own_unrest[rows])[:-1]
    typical = listing.volatility * unrest

    def reach(side: str) -> Floats:
        """How far a Brownian bridge over the day strays beyond its ends."""
        draw = listing.noise(side, days)
        span = np.sqrt(move * move + typical * typical * (0.3 + 1.3 * draw * draw))
        return np.asarray((span - np.abs(move)) / 2)

    above, below = reach("high"), reach("low")
    high = np.maximum(opens[:-1], opens[1:]) * (1 + above)
    low = np.minimum(opens[:-1], opens[1:]) / (1 + below)
    busy = 0.45 + 0.35 * (np.abs(move) + above + below) / listing.volatility
    volume = listing.volume * busy * exp(0.18 * normal(f"{listing.instrument.symbol}/volume", days))
    return Bars(
        midnights(listing.instrument.timezone, first, stop),
        *(np.rint(column).astype(np.int64) for column in (opens[:-1], high, low, opens[1:], volume)),
    )


def _years_of_growth(years: Floats) -> Floats:
    """Growth fades with distance from day zero, which keeps prices sane in any century."""
    return years / (1 + np.abs(years) / np.where(years < 0, 25, 4))


def _walk(stream: str, spans: range) -> tuple[Floats, Floats]:
    """For each day: a level that moves by about 1 a day and is 0 on day zero, and a volatility around 1."""
    days = np.arange(spans.start * _SPAN, spans.stop * _SPAN)
    unrest = 0.8 * exp(0.45 * smooth(f"{stream}/season", days, 70) + 0.35 * smooth(f"{stream}/spell", days, 11))
    shocks = normal(f"{stream}/shock", days)
    steps = (unrest * shocks * (0.75 + 0.1 * shocks * shocks)).reshape(-1, _SPAN)  # The cube fattens the tails.
    walked = steps.cumsum(axis=1)

    knots = np.arange(spans.start, spans.stop + 1)
    anchors = np.zeros(len(knots))
    for period, size in _SWINGS:
        swing = smooth(f"{stream}/swing{period}", np.append(knots, 0), period)
        anchors += size * (swing[:-1] - swing[-1])

    shortfall = np.diff(anchors)[:, None] - walked[:, -1:]
    levels = anchors[:-1, None] + (walked - steps) + shortfall * (np.arange(_SPAN) / _SPAN)
    return levels.ravel(), unrest
