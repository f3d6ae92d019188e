"""A contract's price, in ticks, from its underlying's. Like `noise`, it keeps to exactly rounded operations."""

import numpy as np

from sayso_venues.demo.calendar import QUARTER
from sayso_venues.demo.contracts import Contract
from sayso_venues.demo.noise import Floats, Ints, exp, smooth
from sayso_venues.types import Right

_YEAR = 365 * 86_400  # The market trades on every day.
_SPELL = 9 * 96  # Quarter hours over which implied volatility drifts to a new level.

# The smile comes from blending Black-76 in a calm market and in a falling one. Unlike a volatility per strike, a blend
# cannot break the order of prices. Each is a weight, a shift of the forward and a scale, in standard deviations.
_REGIMES = ((0.75, 0.2, 0.78), (0.25, -0.6, 1.5))


def settlement(contract: Contract, spot: Ints) -> Ints:
    """What the contract would pay if it expired at this price."""
    if contract.instrument.right is None:
        return spot
    return np.maximum(0, _sign(contract) * (spot - _strike(contract)))


def price(contract: Contract, spot: Ints, at: Ints) -> Ints:
    """Time passes in quarter hours. Within one, the price follows the spot alone, so a bar's extremes map exactly."""
    quarters = at // QUARTER
    years = (contract.expires - (quarters + 0.5) * QUARTER) / _YEAR
    growth = exp(contract.family.exchange.interest * years)
    forward = spot * growth
    if contract.instrument.right is None:
        return np.asarray(np.rint(forward), np.int64)
    deviation = _volatility(contract, quarters, years) * np.sqrt(years)
    sign, strike = _sign(contract), _strike(contract)
    value = sum(
        weight * _black(sign, forward * (1 + shift * deviation), strike, scale * deviation)
        for weight, shift, scale in _REGIMES
    )
    return np.maximum(np.rint(value / growth).astype(np.int64), np.maximum(1, settlement(contract, spot)))


def _sign(contract: Contract) -> int:
    return 1 if contract.instrument.right is Right.CALL else -1


def _strike(contract: Contract) -> int:
    return int((contract.instrument.strike or 0) / contract.instrument.tick)


def _volatility(contract: Contract, quarters: Ints, years: Floats) -> Floats:
    """Higher for later expiries, except in a nervous spell, which lifts the near ones most."""
    listing, nearness = contract.family.listing, 1 / (1 + 12 * years)
    spell = smooth(f"{listing.market}/implied", quarters, _SPELL)
    return np.asarray(listing.volatility * np.sqrt(365) * (1 + nearness * (0.13 * spell - 0.12)))


def _black(sign: int, forward: Floats, strike: int, deviation: Floats) -> Floats:
    d1 = _log(forward / strike) / deviation + deviation / 2
    return sign * (forward * _normal_below(sign * d1) - strike * _normal_below(sign * (d1 - deviation)))


def _log(values: Floats) -> Floats:
    for _ in range(6):
        values = np.sqrt(values)
    return 128 * (values - 1) / (values + 1)


def _normal_below(values: Floats) -> Floats:
    """The normal distribution function, to about seven places."""
    size, total = np.minimum(np.abs(values), 10), np.zeros_like(values)
    for term in (5.383e-6, 4.88906e-5, 3.80036e-5, 0.0032776263, 0.0211410061, 0.049867347):
        total = (total + term) * size
    total += 1
    for _ in range(4):
        total *= total
    return np.where(values < 0, 0.5 / total, 1 - 0.5 / total)
