"""The numbers that records have once a save or an export has left out the dropped ones."""

from collections.abc import Callable

import numpy as np

from curator.arrays import Ints
from curator.document.attachments import GONE, NewNumbers

Renumber = Callable[[Ints], Ints]
"""Turns old record numbers into new ones, and leaves out the records that are gone."""


def renumber(numbers: Ints, dropped: Ints) -> Ints:
    """Return the new numbers of those of these records that are kept."""
    kept = numbers[~np.isin(numbers, dropped)]
    return kept - np.searchsorted(dropped, kept)


def numbers_after_dropping(numbers: Ints, dropped: Ints) -> Ints:
    """Return the new number of each of these records, or `GONE`."""
    return np.where(np.isin(numbers, dropped), GONE, numbers - np.searchsorted(dropped, numbers))


def renumber_one(number: int, dropped: Ints) -> int:
    """Return a record's new number. For a dropped record, that of the next kept one."""
    return number - int(np.searchsorted(dropped, number))


def keeping_positions(renumber: Renumber) -> NewNumbers:
    """Make a renumbering that puts `GONE` where this one leaves a record out. It asks one by one."""
    return lambda numbers: np.array([renumber(one).max(initial=GONE) for one in numbers[:, None]], np.int64)
