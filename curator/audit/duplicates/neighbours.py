"""Candidate pairs among many images, without comparing all pairs.

Descriptors are sorted into cells round k-means centres, and a query meets only its own cell. An image is
filed in several cells, and asks once for each window, so a copy has many chances to meet its original.
"""

import numpy as np

from curator.arrays import NO_INTS, Array, Ints
from curator.audit.duplicates.likeness import MIRROR, WINDOWS, descriptors
from curator.jobs import Progress
from curator.jobs.executors import Threads

_CLOSE = 0.8
_ONE_CELL = 5000
_FILINGS = 2
_COARSE = 16
"""The waves that choose a cell. A crop disturbs them least."""
_BLOCK = 1 << 17
"""Similarities computed at a time. They should stay in the processor's cache."""
_VERY_CLOSE = 0.95
_DOUBTFUL_PAIRS = 200_000
"""Every pair that is this close is kept, and this many of the rest, the closest first."""


def candidates(asking: Array, filed: Array | None, progress: Progress) -> tuple[Ints, Ints]:
    """Rows of `asking` and of `filed` whose miniatures may match. Without `filed`, pairs within `asking`."""
    known = descriptors(asking if filed is None else filed)[:, 0]
    if not len(asking) or not len(known):
        return NO_INTS, NO_INTS
    centres = _centres(known) if min(len(asking), len(known)) > _ONE_CELL else None
    cells = _Cells(known, centres, progress.part(0, 0.15))

    def ask(window: int, part: Progress) -> tuple[Ints, Ints, Array]:
        return cells.nearest(descriptors(asking, slice(window, window + 1))[:, 0], filed is None, part)

    found = Threads().map(ask, range(len(WINDOWS)), progress.part(0.15, 1))
    ones, others, closeness = (np.concatenate(column) for column in zip(*found, strict=True))
    if filed is None:
        ones, others = np.minimum(ones, others), np.maximum(ones, others)
    order = np.argsort(-closeness)
    _, firsts = np.unique((ones * len(known) + others)[order], return_index=True)
    limit = _DOUBTFUL_PAIRS + np.count_nonzero(closeness[order[firsts]] >= _VERY_CLOSE)
    kept = order[np.sort(firsts)[:limit]]
    return ones[kept], others[kept]


class _Cells:
    """Centre c has the mirror image c + half. What falls there is mirrored, and goes to cell c."""

    def __init__(self, known: Array, centres: Array | None, progress: Progress) -> None:
        self._known = known
        self._centres = centres
        if centres is None:
            rows = np.arange(len(known))
            self._members = [(np.r_[rows, rows], np.repeat([False, True], len(rows)))]
        else:
            self._members = self._sorted(known, _FILINGS, progress)

    def nearest(self, queries: Array, are_filed: bool, progress: Progress) -> tuple[Ints, Ints, Array]:
        """The queries that have a close image in their cell, that image, and how close it is."""
        best = np.zeros(len(queries), np.int64)
        closeness = np.zeros(len(queries), np.float32)
        cells = list(zip(self._sorted(queries, 1, progress.part(0, 0.4)), self._members, strict=True))
        for (rows, mirrored), (members, turned) in progress.part(0.4, 1).over(cells):
            if not len(members):
                continue
            asked = _turned(queries[rows], mirrored)
            known = _turned(self._known[members], turned).T.copy()
            step = max(_BLOCK // len(members), 1)
            for start in range(0, len(rows), step):
                progress.check()
                block = rows[start : start + step]
                similar = asked[start : start + step] @ known
                best[block], closeness[block] = _best(similar, members, block if are_filed else None)
        close = np.flatnonzero(closeness >= _CLOSE)
        return close, best[close], closeness[close]

    def _sorted(self, vectors: Array, filings: int, progress: Progress) -> list[tuple[Ints, Array]]:
        """For each cell its rows, and which of them are mirrored."""
        if self._centres is None:
            return [(np.arange(len(vectors)), np.zeros(len(vectors), bool))]
        mirrored, cells = np.divmod(
            _closest(vectors, self._centres, filings, progress).ravel(), len(self._centres)
        )
        order = np.argsort(cells.astype(np.uint16), kind="stable")
        edges = np.bincount(cells, minlength=len(self._centres)).cumsum()[:-1]
        return [(part // filings, mirrored[part] == 1) for part in np.split(order, edges)]


def _best(similar: Array, members: Ints, selves: Ints | None) -> tuple[Ints, Array]:
    """Each row's closest member other than itself. An image is in a cell twice at most: once mirrored."""
    rows = np.arange(len(similar))
    best = similar.argmax(axis=1)
    for _ in range(0 if selves is None else 2):
        if (own := members[best] == selves).any():
            similar[rows[own], best[own]] = -1
            best = similar.argmax(axis=1)
    return members[best], similar[rows, best]


def _turned(vectors: Array, mirrored: Array) -> Array:
    return np.where(mirrored[:, None], vectors * MIRROR[: vectors.shape[1]], vectors)


def _closest(vectors: Array, centres: Array, count: int, progress: Progress) -> Ints:
    both = np.concatenate([centres, centres * MIRROR[:_COARSE]]).T.copy()
    found = np.empty((len(vectors), count), np.int64)
    step = _BLOCK // both.shape[1]
    for start in progress.over(range(0, len(vectors), step)):
        similar = vectors[start : start + step, :_COARSE] @ both
        for rank in range(count):
            found[start : start + step, rank] = best = similar.argmax(axis=1)
            similar[np.arange(len(best)), best] = -np.inf
    return found


def _centres(known: Array) -> Array:
    """A few rounds of spherical k-means on a sample."""
    count = min(int(1.3 * len(known) ** 0.5), len(known) // 750, 1 << 14)
    sample = known[np.random.default_rng(0).choice(len(known), min(len(known), 40 * count), replace=False)]
    sample = sample[:, :_COARSE]
    centres = sample[:count].copy()
    for _ in range(5):
        mirrored, cells = np.divmod(_closest(sample, centres, 1, Progress())[:, 0], count)
        np.add.at(centres, cells, _turned(sample, mirrored == 1))
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-6
    return centres
