"""Randomness as a function of (stream, counter).

The simulation keeps to integer hashing and the operations that IEEE 754 rounds exactly (+, -, *, /, sqrt), so every
machine and NumPy version computes the same prices.
"""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


def normal(stream: str, counters: Ints) -> Floats:
    """Near-normal values with mean 0 and variance 1, never beyond 3.5."""
    seed = int.from_bytes(blake2b(stream.encode(), digest_size=8).digest())
    # SplitMix64's mixing function.
    bits = counters.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed)
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> 31
    # Add up the four 16-bit fields.
    pairs = (bits & 0x0000FFFF0000FFFF) + ((bits >> 16) & 0x0000FFFF0000FFFF)
    total = (pairs & 0xFFFFFFFF) + (pairs >> 32)
    return (np.asarray(total, np.float64) - 131070) / 37837.2


def smooth(stream: str, counters: Ints, period: int) -> Floats:
    """Noise that drifts to a new value once in each period."""
    knots, offsets = np.divmod(counters, period)
    first = int(knots.min())
    values = normal(stream, np.arange(first, int(knots.max()) + 2))
    before, after = values[knots - first], values[knots - first + 1]
    return np.asarray(before + (after - before) * (offsets / period))


def exp(values: Floats) -> Floats:
    """Close to e ** values. `np.exp` may differ in its last bit from one processor to another."""
    result = 1 + values / 1024
    for _ in range(10):
        result *= result
    return result
