"""A sample that covers all that the rows show, with little of what they repeat."""

from __future__ import annotations

import heapq

import numpy as np

from curator.arrays import Array, Ints, Mask
from curator.embeddings.neighbours import sketch
from curator.embeddings.vectors import Embeddings
from curator.jobs import SILENT, Progress

_REFINEMENTS = 3


def diverse_sample(embeddings: Embeddings, rows: Ints, count: int, progress: Progress = SILENT) -> Ints:
    """Choose `count` of these rows: split the most scattered cluster in turn, and take each one's middle."""
    if count >= len(rows):
        return rows
    points, _ = sketch(embeddings, progress.part(0, 0.2))
    clusters = [_entry(points, rows)]
    for _ in progress.part(0.2, 1).over(range(count - 1)):
        members = heapq.heappop(clusters)[-1]
        side = _bisect(points[members])
        heapq.heappush(clusters, _entry(points, members[side]))
        heapq.heappush(clusters, _entry(points, members[~side]))
    return np.sort([middle for _, _, middle, _ in clusters])


def _entry(points: Array, members: Ints) -> tuple[float, int, int, Ints]:
    """Describe a cluster for the heap: its scatter and size, both negated, its middle row, and its rows."""
    own = points[members]
    distances = _squared_distances(own, own.mean(axis=0))
    return -float(distances.sum()), -len(members), int(members[distances.argmin()]), members


def _bisect(points: Array) -> Mask:
    """Part points by 2-means, starting from two that lie far apart. Neither side is empty."""
    one = points[_squared_distances(points, points.mean(axis=0)).argmax()]
    other = points[_squared_distances(points, one).argmax()]
    side = np.arange(len(points)) < len(points) // 2
    for _ in range(_REFINEMENTS):
        nearer = points @ (one - other) > (one @ one - other @ other) / 2
        if nearer.all() or not nearer.any():
            break
        side = nearer
        one = points[side].mean(axis=0)
        other = points[~side].mean(axis=0)
    return side


def _squared_distances(points: Array, point: Array) -> Array:
    offsets = points - point
    return np.asarray(np.einsum("ij,ij->i", offsets, offsets))
