"""All that the map draws, worked out off the GUI thread."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from curator.arrays import Array, Ints, Mask
from curator.gui.map.colouring import Colouring, Entry
from curator.gui.map.points import Points


@dataclass(frozen=True, eq=False)
class Scene:
    """Points in the order of drawing. Those that the filter dims come first."""

    xs: Array
    ys: Array
    records: Ints
    objects: Ints
    codes: Array
    """Each point's position in `entries`."""
    entries: list[Entry]
    dimmed: int
    """How many points the filter dims."""

    @classmethod
    def of(cls, points: Points, colouring: Colouring, matches: Ints | None) -> Scene:
        """`matches` are the records that the filter lets through, if there is one."""
        is_lit = np.ones(len(points), bool) if matches is None else among(points.records, matches)
        depths = 0 if colouring.depths is None else colouring.depths
        order = np.argsort((is_lit * (1 + depths)).astype(np.uint8), kind="stable")
        return cls(
            points.places[order, 0],
            points.places[order, 1],
            points.records[order],
            points.objects[order],
            colouring.codes[order].astype(np.uint16),
            colouring.entries,
            int(np.count_nonzero(~is_lit)),
        )

    def __len__(self) -> int:
        return len(self.records)


def among(records: Ints, chosen: Ints) -> Mask:
    """Say which of these records are among the chosen."""
    if not len(records):
        return np.zeros(0, bool)
    is_chosen = np.zeros(records.max() + 1, bool)
    is_chosen[chosen[chosen < len(is_chosen)]] = True
    return is_chosen[records]
