"""Candidate pairs among many images, by approximate nearest-neighbour search on their descriptors.

The index is an inverted file (IVF): descriptors are put in the cells of k-means centroids, and a query is
compared only with its own cell. Each image is put in two cells, and is a query once for each of the `CROPS`,
so a copy has many chances to meet its original. Closeness is cosine similarity.
"""

from typing import NamedTuple

import numpy as np

from curator.arrays import NO_INTS, Array, Ints, Mask
from curator.audit.duplicates.similarity import CROPS, MIRROR_SIGNS, descriptors
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Threads

_MIN_COSINE = 0.8
_MAX_FOR_BRUTE_FORCE = 5000
_CELLS_PER_IMAGE = 2
_COARSE_COEFFICIENTS = 16
"""Only these lowest frequencies choose a cell. A crop disturbs them least."""
_COSINES_AT_ONCE = 1 << 17
"""They should stay in the processor's cache."""
_SURE_COSINE = 0.95
_MAX_DOUBTFUL_PAIRS = 200_000
"""Every pair with `_SURE_COSINE` is kept, and this many of the rest, the closest first."""
_KMEANS_ITERATIONS = 5


class _Cell(NamedTuple):
    rows: Ints
    is_mirrored: Mask
    """For each row, whether it is its mirror image that belongs here."""


def candidate_pairs(queries: Array, indexed: Array | None, progress: Progress) -> tuple[Ints, Ints]:
    """Find rows of two arrays of thumbnails that may match. Without `indexed`, find pairs in `queries`."""
    is_self_search = indexed is None
    vectors = descriptors(queries if indexed is None else indexed)[:, 0]
    if not len(queries) or not len(vectors):
        return NO_INTS, NO_INTS
    is_large = min(len(queries), len(vectors)) > _MAX_FOR_BRUTE_FORCE
    index = _InvertedFile(vectors, _train_centroids(vectors) if is_large else None, progress.part(0, 0.15))

    def search(crop: int, share: Progress) -> tuple[Ints, Ints, Array]:
        return index.search(descriptors(queries, slice(crop, crop + 1))[:, 0], is_self_search, share)

    results = Threads().map(search, range(len(CROPS)), progress.part(0.15, 1))
    ones, others, cosines = (np.concatenate(column) for column in zip(*results, strict=True))
    if is_self_search:
        ones, others = np.sort([ones, others], axis=0)
    closest_first = np.argsort(-cosines)
    _, firsts = np.unique((ones * len(vectors) + others)[closest_first], return_index=True)
    sure_pairs = np.count_nonzero(cosines[closest_first[firsts]] >= _SURE_COSINE)
    kept = closest_first[np.sort(firsts)[: sure_pairs + _MAX_DOUBTFUL_PAIRS]]
    return ones[kept], others[kept]


class _InvertedFile:
    """Descriptors in cells. Without centroids there is one cell, which has each of them both ways round.

    A descriptor that is closest to the mirror image of a centroid is mirrored, and goes to that centroid's
    cell. So an image and its mirror image meet.
    """

    def __init__(self, vectors: Array, centroids: Array | None, progress: Progress) -> None:
        self._vectors = vectors
        self._centroids = centroids
        if centroids is None:
            rows = np.arange(len(vectors))
            self._cells = [_Cell(np.tile(rows, 2), np.repeat([False, True], len(rows)))]
        else:
            self._cells = self._assign(vectors, _CELLS_PER_IMAGE, progress)

    def search(self, queries: Array, is_self_search: bool, progress: Progress) -> tuple[Ints, Ints, Array]:
        """Return the queries that have a close neighbour in their cell, that neighbour, and its cosine."""
        nearest = np.zeros(len(queries), np.int64)
        nearest_cosines = np.zeros(len(queries), np.float32)
        pairs = list(zip(self._assign(queries, 1, progress.part(0, 0.4)), self._cells, strict=True))
        for asking, members in progress.part(0.4, 1).over(pairs):
            if not len(members.rows):
                continue
            query_vectors = _mirror_where(queries[asking.rows], asking.is_mirrored)
            member_vectors = _mirror_where(self._vectors[members.rows], members.is_mirrored).T.copy()
            step = max(_COSINES_AT_ONCE // len(members.rows), 1)
            for start in range(0, len(asking.rows), step):
                progress.check()
                rows = asking.rows[start : start + step]
                cosines = query_vectors[start : start + step] @ member_vectors
                excluded = rows if is_self_search else None
                nearest[rows], nearest_cosines[rows] = _nearest_member(cosines, members.rows, excluded)
        close = np.flatnonzero(nearest_cosines >= _MIN_COSINE)
        return close, nearest[close], nearest_cosines[close]

    def _assign(self, vectors: Array, cells_each: int, progress: Progress) -> list[_Cell]:
        """Put each vector in the cells of its nearest centroids."""
        if self._centroids is None:
            return [_Cell(np.arange(len(vectors)), np.zeros(len(vectors), bool))]
        nearest = _nearest_centroids(vectors, self._centroids, cells_each, progress).ravel()
        is_mirrored, cells = np.divmod(nearest, len(self._centroids))
        order = np.argsort(cells.astype(np.uint16), kind="stable")
        edges = np.bincount(cells, minlength=len(self._centroids)).cumsum()[:-1]
        return [_Cell(part // cells_each, is_mirrored[part] == 1) for part in np.split(order, edges)]


def _nearest_member(cosines: Array, members: Ints, excluded: Ints | None) -> tuple[Ints, Array]:
    """Return each row's closest member other than its `excluded` one, and the cosine."""
    rows = np.arange(len(cosines))
    best = cosines.argmax(axis=1)
    if excluded is not None:
        for _ in range(2):  # An image is in a cell twice at most: once mirrored.
            is_itself = members[best] == excluded
            if is_itself.any():
                cosines[rows[is_itself], best[is_itself]] = -1
                best = cosines.argmax(axis=1)
    return members[best], cosines[rows, best]


def _mirror_where(vectors: Array, is_mirrored: Mask) -> Array:
    return np.where(is_mirrored[:, None], vectors * MIRROR_SIGNS[: vectors.shape[1]], vectors)


def _nearest_centroids(vectors: Array, centroids: Array, count: int, progress: Progress) -> Ints:
    """Find each vector's `count` nearest centroids. Their mirror images are numbered after them."""
    both_ways = np.concatenate([centroids, centroids * MIRROR_SIGNS[:_COARSE_COEFFICIENTS]]).T.copy()
    nearest = np.empty((len(vectors), count), np.int64)
    step = _COSINES_AT_ONCE // both_ways.shape[1]
    for start in progress.over(range(0, len(vectors), step)):
        cosines = vectors[start : start + step, :_COARSE_COEFFICIENTS] @ both_ways
        for rank in range(count):
            best = cosines.argmax(axis=1)
            nearest[start : start + step, rank] = best
            cosines[np.arange(len(best)), best] = -np.inf
    return nearest


def _train_centroids(vectors: Array) -> Array:
    """Run spherical k-means on a sample."""
    count = min(int(1.3 * len(vectors) ** 0.5), len(vectors) // 750, 1 << 14)
    chosen = np.random.default_rng(0).choice(len(vectors), min(len(vectors), 40 * count), replace=False)
    sample = vectors[chosen, :_COARSE_COEFFICIENTS]
    centroids = sample[:count].copy()
    for _ in range(_KMEANS_ITERATIONS):
        is_mirrored, cells = np.divmod(_nearest_centroids(sample, centroids, 1, SILENT)[:, 0], count)
        np.add.at(centroids, cells, _mirror_where(sample, is_mirrored == 1))
        centroids /= np.linalg.norm(centroids, axis=1, keepdims=True) + 1e-6
    return centroids
