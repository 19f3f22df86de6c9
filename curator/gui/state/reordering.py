"""Where the user's place is in a list that an edit has filtered or sorted anew. No Qt here."""

from typing import NamedTuple

import numpy as np

from curator.arrays import Ints, Mask


class Place(NamedTuple):
    position: int
    """Of the current item if it is in place, or else of the item that followed it."""
    is_in_place: bool
    """Whether the current item is still listed between its neighbours."""


def place_after_edit(old: Ints, position: int, is_edited: Mask, new: Ints) -> Place:
    """Find `old[position]`, or the gap that it left, in `new`. `is_edited` runs parallel to `old`.

    Items that were not edited keep their order, so the nearest of them on each side bound the place.
    """
    found = np.flatnonzero(new == old[position])
    if len(found) and not is_edited[position]:
        return Place(int(found[0]), True)
    behind = old[:position]
    ahead = old[position + 1 :]
    is_edited_ahead = is_edited[position + 1 :]
    before = _positions_of_nearest(behind[~is_edited[:position]][::-1], new)
    after = _positions_of_nearest(ahead[~is_edited_ahead], new)
    start = int(before[-1]) + 1 if len(before) else 0
    stop = int(after[0]) if len(after) else len(new)
    if len(found) and start <= found[0] < stop:
        return Place(int(found[0]), True)
    edited_followers = np.flatnonzero(np.isin(new[start:stop], ahead[is_edited_ahead]))
    return Place(start + int(edited_followers[0]) if len(edited_followers) else stop, False)


def _positions_of_nearest(neighbours: Ints, listed: Ints) -> Ints:
    """The position of the first neighbour, which is quick to find; or, if it has gone, those of the rest."""
    positions = np.flatnonzero(np.isin(listed, neighbours[:1]))
    return positions if len(positions) else np.flatnonzero(np.isin(listed, neighbours))
