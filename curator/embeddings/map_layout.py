"""Places embeddings on a plane, so that those that are alike lie together.

A sample is laid out with UMAP's forces, and every other row is placed among its neighbours in the sample.
"""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from curator.arrays import Array, Ints
from curator.document import Snapshot
from curator.document.attachments import GONE
from curator.embeddings.blockwise import map_blocks
from curator.embeddings.vectors import Embeddings, require_embeddings
from curator.jobs import SILENT, Progress

SAMPLE_SIZE = 10_000
_DIMENSIONS = 50
_NEIGHBOURS = 15
_PLACING_NEIGHBOURS = 5
_STEPS = 600
_PUSHES_PER_PULL = 5
_SOFTENING = 1 / 64
"""Bounds the push between two points that nearly coincide."""
_START_SPREAD = 4.0
_JITTER = 0.03
"""Keeps apart the rows that have the same neighbours."""
_ROWS_COMPARED = 128
_GROUP_SIZE = 16


def lay_out(
    embeddings: Embeddings, progress: Progress = SILENT, seed: int = 0, sample_size: int = SAMPLE_SIZE
) -> Array:
    """Return an x and a y for each row of the embeddings, or NaN where the row has no record."""
    places = np.full((len(embeddings.records), 2), np.nan, np.float32)
    rows = np.flatnonzero(embeddings.records != GONE)
    if len(rows) < 2:
        places[rows] = 0
        return places
    random = np.random.default_rng(seed)
    sample = np.sort(random.choice(rows, min(len(rows), sample_size), replace=False))
    rest = np.setdiff1d(rows, sample, assume_unique=True)
    share = len(sample) / (len(sample) + len(rest) / 3)  # Placing a row is that much quicker.

    directions = embeddings.unit(sample)
    with threadpool_limits(1, "blas"):  # On products this small, its threads mostly wait for each other.
        projection = _Projection.fit(directions, random)
        reduced = projection.apply(directions)
    search = _NeighbourSearch(reduced)
    neighbours, distances = search.others(min(_NEIGHBOURS, len(sample) - 1), progress.part(0, share / 2))
    partners = _pulling_partners(neighbours, distances)
    anchors = _settle(_start(reduced, random), partners, random, progress.part(share / 2, share))
    places[sample] = _as_pairs(anchors)

    def place(part: slice) -> None:
        queries = projection.apply(embeddings.unit(rest[part]))
        nearest, apart = search.nearest(queries, min(_PLACING_NEIGHBOURS, len(sample)))
        places[rest[part]] = _as_pairs(_place_among(anchors[nearest], apart))

    list(map_blocks(place, len(rest), progress.part(share, 1)))
    places[rest] += _as_pairs(_noise(len(rest), random))
    return places


def record_places(snapshot: Snapshot, progress: Progress = SILENT, seed: int = 0) -> Array:
    """Return an x and a y for each record, or NaN where it has no embedding."""
    embeddings = require_embeddings(snapshot, "A map")
    exists = (embeddings.records != GONE) & (embeddings.records < len(snapshot))
    places = np.full((len(snapshot), 2), np.nan, np.float32)
    places[embeddings.records[exists]] = lay_out(embeddings, progress, seed)[exists]
    return places


@dataclass(frozen=True)
class _Projection:
    """Onto the principal components, the foremost first."""

    mean: Array
    axes: Array

    @classmethod
    def fit(cls, rows: Array, random: np.random.Generator) -> "_Projection":
        """Use a randomised SVD, whose cost grows only linearly with the length of a row."""
        mean = rows.mean(axis=0)
        centred = rows - mean
        basis = random.standard_normal((rows.shape[1], _DIMENSIONS + 14), np.float32)
        for _ in range(3):
            basis, _ = np.linalg.qr(centred.T @ (centred @ basis))
        within = centred @ basis
        _, rotation = np.linalg.eigh(within.T @ within)
        return cls(mean, basis @ rotation[:, ::-1][:, :_DIMENSIONS])

    def apply(self, rows: Array) -> Array:
        reduced: Array = (rows - self.mean) @ self.axes
        return reduced


class _NeighbourSearch:
    """Exact nearest neighbours among a few thousand points."""

    def __init__(self, points: Array) -> None:
        self._points = points
        self._group_count = max(-(-len(points) // _GROUP_SIZE), _NEIGHBOURS + 1)
        # With a 1 after a query, one product gives q·p − |p|²/2, which is largest for the nearest point.
        self._targets = np.zeros((points.shape[1] + 1, self._group_count * _GROUP_SIZE), np.float32)
        self._targets[:-1, : len(points)] = points.T
        self._targets[-1, : len(points)] = -(points**2).sum(axis=1) / 2
        self._targets[-1, len(points) :] = -1e9

    def nearest(self, queries: Array, count: int) -> tuple[Ints, Array]:
        """Return each query's `count` nearest points and their distances, the nearest first."""
        extended = np.column_stack([queries, np.ones(len(queries), np.float32)])
        found = np.empty((len(queries), count), np.int64)
        closeness = np.empty((len(queries), count), np.float32)
        for first in range(0, len(queries), _ROWS_COMPARED):
            rows = slice(first, first + _ROWS_COMPARED)
            found[rows], closeness[rows] = self._largest(extended[rows] @ self._targets, count)
        squared = (queries**2).sum(axis=1, keepdims=True) - 2 * closeness
        return found, np.sqrt(np.maximum(squared, 0))

    def others(self, count: int, progress: Progress) -> tuple[Ints, Array]:
        """Return `nearest` for the points themselves. The first is the point or a copy, and is left out."""
        points = self._points
        blocks = map_blocks(lambda part: self.nearest(points[part], count + 1), len(points), progress)
        found, distances = zip(*blocks, strict=True)
        return np.concatenate(found)[:, 1:], np.concatenate(distances)[:, 1:]

    def _largest(self, scores: Array, count: int) -> tuple[Ints, Array]:
        """The best scores lie in the groups with the best maxima, so only those need sorting."""
        maxima = scores.reshape(len(scores), _GROUP_SIZE, self._group_count).max(axis=1)
        groups = np.argpartition(maxima, -count, axis=1)[:, -count:]
        members = groups[:, :, None] + np.arange(_GROUP_SIZE) * self._group_count
        candidates = members.reshape(len(scores), -1)
        values = np.take_along_axis(scores, candidates, axis=1)
        best = np.argsort(-values, axis=1)[:, :count]
        return np.take_along_axis(candidates, best, axis=1), np.take_along_axis(values, best, axis=1)


def _pulling_partners(neighbours: Ints, distances: Array) -> Ints:
    """List each point's neighbours 64 times in all: each as often as UMAP's weight for it says."""
    beyond_nearest = distances - distances[:, :1]
    wanted_sum = np.log2(neighbours.shape[1] + 1)
    scale = beyond_nearest.mean(axis=1, keepdims=True) + 1e-6
    for _ in range(12):
        weights = np.exp(-beyond_nearest / scale)
        scale = np.maximum(scale * wanted_sum / weights.sum(axis=1, keepdims=True), 1e-6)
    edges = np.cumsum(weights, axis=1) / weights.sum(axis=1, keepdims=True)
    quantiles = (np.arange(64) + 0.5) / 64
    return np.stack([neighbours[np.arange(len(edges)), (edges < at).sum(axis=1)] for at in quantiles])


# From here on, a place is a complex number: one array operation then moves both x and y.


def _start(reduced: Array, random: np.random.Generator) -> Array:
    """Begin with the first two components, which keeps the arrangement of the whole."""
    places = reduced[:, 0] + 1j * (reduced[:, 1] if reduced.shape[1] > 1 else 0)
    places *= _START_SPREAD / max(float(places.std()), 1e-6)
    start: Array = (places + _noise(len(places), random)).astype(np.complex64)
    return start


def _settle(places: Array, partners: Ints, random: np.random.Generator, progress: Progress) -> Array:
    """At each step, pull every point and one neighbour together, and push it from a few others."""
    count = len(places)
    for step in progress.over(range(_STEPS)):
        rate = 1 - step / _STEPS
        partner = partners[random.integers(len(partners))]
        gap = places[partner] - places
        pull = gap * (rate / (1 + _squared(gap)))
        places += pull
        np.subtract.at(places, partner, pull)
        strangers = np.tile(places[random.permutation(count)], 2)
        for shift in random.integers(count, size=_PUSHES_PER_PULL):
            gap = places - strangers[shift : shift + count]
            squared = _squared(gap)
            places += gap * (rate / ((_SOFTENING + squared) * (1 + squared)))
    return places


def _place_among(neighbours: Array, distances: Array) -> Array:
    """Average the neighbours that lie together. A plain mean could fall in the void between two clusters."""
    apart = np.abs(neighbours[:, :, None] - neighbours[:, None, :]).sum(axis=2)
    central = np.take_along_axis(neighbours, apart.argmin(axis=1)[:, None], axis=1)
    weights = 1 / ((1 + _squared(neighbours - central)) ** 2 * (distances + 1e-3))
    mean: Array = (neighbours * weights).sum(axis=1) / weights.sum(axis=1)
    return mean


def _squared(gaps: Array) -> Array:
    squared: Array = gaps.real**2 + gaps.imag**2
    return squared


def _noise(count: int, random: np.random.Generator) -> Array:
    return random.normal(0, _JITTER, count) + 1j * random.normal(0, _JITTER, count)


def _as_pairs(places: Array) -> Array:
    return np.column_stack([places.real, places.imag])
