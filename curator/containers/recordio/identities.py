"""The keys of an insightface set: faces count from 1, identity by identity, and each identity has a range."""

import itertools
from collections.abc import Sequence

import numpy as np

from curator.arrays import Ints

Range = tuple[int, int]
"""A first key, and the one after the last."""


def ranges_of(identities: Ints) -> list[Range]:
    """Return the range of each run of one identity, given the faces in the order of their keys."""
    edges = (np.flatnonzero(np.diff(identities, prepend=-1, append=-1)) + 1).tolist()
    return list(itertools.pairwise(edges))


def are_true(ranges: Sequence[Range], identities: Ints) -> bool:
    """Tell whether these ranges, apart from empty ones, give the faces of each identity in turn."""
    runs = ranges_of(identities)
    if len(runs) != len(np.unique(identities)):
        return False
    filled = [each for each in ranges if each[0] != each[1]]
    return np.array_equal(np.array(filled, np.float32), np.array(runs, np.float32))


def key_0_among(ranges: Sequence[Range]) -> int:
    """Find the range of the other ranges' keys, which come after those of all the faces."""
    return max(range(len(ranges)), key=ranges.__getitem__)
