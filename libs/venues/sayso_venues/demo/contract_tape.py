"""A contract's bars and quote, derived from the tape of its underlying."""

from functools import lru_cache

import numpy as np

from sayso_venues.demo import pricing, tape
from sayso_venues.demo.bars import Bars, join
from sayso_venues.demo.calendar import MINUTE, QUARTER, day_of, midnights
from sayso_venues.demo.contracts import Contract
from sayso_venues.demo.tape import Grain, Today

_LIFE = 105  # Days of history before expiry, which covers the longest listing.


def first_traded(contract: Contract) -> int:
    zone = contract.instrument.timezone
    day = day_of(zone, contract.expires) - _LIFE
    return int(midnights(zone, day, day + 1)[0])


def bars_until(contract: Contract, grain: Grain, start: int, stop: int, now: int) -> Bars:
    """As `tape.bars_until`. Days come as quarter hours, since time value decays within them."""
    grain = Grain.QUARTER if grain is Grain.DAY else grain
    start, stop = max(start, first_traded(contract)), min(stop, contract.expires)
    return _derive(contract, tape.bars_until(contract.family.listing, grain, start, stop, now))


def today(contract: Contract, now: int) -> Today:
    """After expiry, its last day, ending at the settlement value."""
    at = min(now, contract.expires - 1)
    second = at % MINUTE
    previous_close, days = _day_so_far(contract, at - second)
    _, opened, high, low, last, volume = (int(column[second]) for column in days)
    if now >= contract.expires:
        spot = tape.today(contract.family.listing, at).last
        last = int(pricing.settlement(contract, np.array([spot]))[0])
    return Today(previous_close, opened, max(high, last), min(low, last), last, volume)


@lru_cache(maxsize=2048)
def _day_so_far(contract: Contract, minute: int) -> tuple[int, Bars]:
    """Yesterday's close, and today's bar as it stands at each second of the minute."""
    listing, zone = contract.family.listing, contract.instrument.timezone
    day = day_of(zone, minute)
    midnight = int(midnights(zone, day, day + 1)[0])
    closed = tape.bars_until(listing, Grain.QUARTER, midnight - QUARTER, minute - minute % QUARTER, minute)
    bars = _derive(contract, join([closed, tape.live_minute(listing, minute).forming[Grain.QUARTER]]))
    return int(bars.close[0]), Bars(
        np.full(MINUTE, midnight),
        np.full(MINUTE, bars.open[1]),
        np.maximum.accumulate(bars.high[1:])[-MINUTE:],
        np.minimum.accumulate(bars.low[1:])[-MINUTE:],
        bars.close[-MINUTE:],
        bars.volume[1:-MINUTE].sum() + bars.volume[-MINUTE:],
    )


def _derive(contract: Contract, bars: Bars) -> Bars:
    prices = pricing.price(contract, np.stack([bars.open, bars.high, bars.low, bars.close]), bars.time)
    instrument = contract.instrument
    # Trading gathers in the nearest expiry, and near the money.
    share = 0.04 / (1 + (contract.expires - bars.time) / (14 * 86_400))
    if instrument.strike is not None:
        distance = (float(instrument.strike / instrument.tick) / bars.open - 1) / contract.family.listing.volatility
        share = share / (2 + distance * distance)
    lots = np.rint(bars.volume * share / float(instrument.lot * instrument.multiplier)).astype(np.int64)
    return Bars(bars.time, prices[0], prices.max(axis=0), prices.min(axis=0), prices[3], lots * int(instrument.lot))
