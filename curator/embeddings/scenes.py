"""Groups of rows that show one scene, such as the frames of a video."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from curator.arrays import Ints, find_leaders
from curator.embeddings.neighbours import sample_rows
from curator.embeddings.vectors import Embeddings
from curator.jobs import SILENT, Progress

SAME_SCENE = 0.9
_MOST_EXACT_ROWS = 20_000
_ROWS_IN_A_CELL = 1000
_PAIRS_AT_ONCE = 1 << 22


def scene_groups(
    embeddings: Embeddings, similarity: float = SAME_SCENE, progress: Progress = SILENT
) -> list[Ints]:
    """Group the rows that are linked by a chain of cosines of at least `similarity`. The result is kept."""
    key = f"scenes at {similarity}"
    if key not in embeddings.memo:
        groups = []
        for cell, share in progress.part(0.3, 1).parts(_cells(embeddings, progress.part(0, 0.3))):
            groups += [cell[group] for group in _linked(embeddings, cell, similarity, share)]
        embeddings.memo[key] = list(_groups_of(find_leaders(np.arange(len(embeddings.records)), groups)))
    return list(embeddings.memo[key])


def _cells(embeddings: Embeddings, progress: Progress) -> list[Ints]:
    """List sets of rows within which to compare all pairs. Among many, each joins its two nearest pivots."""
    rows = np.arange(len(embeddings.records))
    if len(rows) <= _MOST_EXACT_ROWS:
        return [rows]
    pivots = embeddings.unit(sample_rows(rows, len(rows) // _ROWS_IN_A_CELL))
    nearest = np.empty((len(rows), 2), np.int64)
    for part, block in embeddings.blocks(rows, progress):
        nearest[part] = np.argpartition(block @ pivots.T, -2, axis=1)[:, -2:]
    return [group // 2 for group in _groups_of(nearest.ravel())]


def _linked(embeddings: Embeddings, cell: Ints, similarity: float, progress: Progress) -> Iterator[Ints]:
    vectors = embeddings.unit(cell)
    leaders = np.arange(len(cell))
    step = max(_PAIRS_AT_ONCE // len(cell), 1)
    for start in progress.over(range(0, len(cell), step)):
        is_close = vectors[start : start + step] @ vectors[start:].T >= similarity
        has_partner = np.count_nonzero(is_close, axis=1) > 1
        leaders = find_leaders(leaders, [start + np.flatnonzero(row) for row in is_close[has_partner]])
    return _groups_of(leaders)


def _groups_of(keys: Ints) -> Iterator[Ints]:
    """Yield the positions of each key that occurs more than once."""
    order = np.argsort(keys, kind="stable")
    _, starts, counts = np.unique(keys[order], return_index=True, return_counts=True)
    for start, count in zip(starts[counts > 1], counts[counts > 1], strict=True):
        yield order[start : start + count]
