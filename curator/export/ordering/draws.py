"""Random numbers that depend on the seed and a record's number alone.

NumPy's generators may change between versions, and their draws depend on how the work is divided.
"""

import math
from enum import IntEnum

import numpy as np

from curator.arrays import Array, Floats, Ints

BITS = 56
"""Of a draw. That leaves room above it for the number of a split."""


class Purpose(IntEnum):
    """What a draw is for. Each purpose has its own independent sequence."""

    SAMPLE = 1
    SPLIT = 2
    SHUFFLE = 3
    ROUNDING = 4
    CROPS = 5


def draws(seed: int, purpose: Purpose, *numbers: Ints) -> Ints:
    """Hash the seed, the purpose and each row of `numbers` to a random integer of `BITS` bits."""
    state = _mix(_mix(np.array([seed % 2**64], np.uint64)) + np.uint64(purpose))
    for each in numbers:
        state = _mix(state + each.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15))
    return (state >> np.uint64(64 - BITS)).astype(np.int64)


def fractions(seed: int, purpose: Purpose, *numbers: Ints) -> Floats:
    """Draw fractions from 0 to below 1."""
    return np.asarray((draws(seed, purpose, *numbers) >> 8) / 2 ** (BITS - 8))


def uniform(seed: int, number: int, shape: tuple[int, ...]) -> Floats:
    """Many fractions for one record."""
    return fractions(seed, Purpose.CROPS, np.array([number]), np.arange(math.prod(shape))).reshape(shape)


def _mix(state: Array) -> Array:
    """SplitMix64's finaliser."""
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(state ^ state >> np.uint64(31))
