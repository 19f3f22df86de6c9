"""The numbers that records have once a save or an export has left out the dropped ones."""

from collections.abc import Callable

import numpy as np

from curator.arrays import Ints

Renumber = Callable[[Ints], Ints]
"""Turns old record numbers into new ones, and leaves out the records that are gone."""


def renumber(numbers: Ints, dropped: Ints) -> Ints:
    """Return the new numbers of those of these records that are kept."""
    kept = numbers[~np.isin(numbers, dropped)]
    return kept - np.searchsorted(dropped, kept)


def renumber_one(number: int, dropped: Ints) -> int:
    """Return a record's new number. For a dropped record, that of the next kept one."""
    return number - int(np.searchsorted(dropped, number))
