"""The rows that mean most nearly the same as one of them."""

from __future__ import annotations

import numpy as np

from curator.arrays import Array, Ints
from curator.document import Snapshot
from curator.embeddings.vectors import Embeddings
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress

MOST_SIMILAR = 1000
MOST_EXACT_ROWS = 50_000
_SKETCH_WIDTH = 64
_SKETCH_SAMPLE = 20_000
_CANDIDATES = 10_000


def similar_records(
    embeddings: Embeddings, snapshot: Snapshot, number: int, count: int = MOST_SIMILAR
) -> Ints:
    """List the records that are most like one, which is first. Dropped ones are left out."""
    own = np.flatnonzero(embeddings.records == number)
    if not len(own):
        raise CuratorError(f"Record {number} has no embedding in {embeddings.title}.")
    return embeddings.records[similar_rows(embeddings, embeddings.live_rows(snapshot), int(own[0]), count)]


def similar_rows(embeddings: Embeddings, rows: Ints, row: int, count: int = MOST_SIMILAR) -> Ints:
    """List `row`, and then the nearest of `rows` by cosine. Among many, the sketch picks the candidates."""
    rows = rows[rows != row]
    wanted = max(_CANDIDATES, count)
    if len(rows) > max(MOST_EXACT_ROWS, wanted):
        points, squares = sketch(embeddings)
        distances = (squares - 2 * (points @ points[row]))[rows]
        rows = np.sort(rows[np.argpartition(distances, wanted)[:wanted]])
    target = embeddings.unit(slice(row, row + 1))[0]
    cosines = np.empty(len(rows), np.float32)
    for part, block in embeddings.blocks(rows):
        cosines[part] = block @ target
    return np.append(row, rows[np.argsort(-cosines, kind="stable")])[:count]


def prepare_search(embeddings: Embeddings, progress: Progress = SILENT) -> None:
    """Do now what would make the first search slow."""
    if len(embeddings.records) > MOST_EXACT_ROWS:
        sketch(embeddings, progress)


def sketch(embeddings: Embeddings, progress: Progress = SILENT) -> tuple[Array, Array]:
    """Return every row's first principal components, and the sum of their squares. They are kept."""
    if "sketch" not in embeddings.memo:
        rows = np.arange(len(embeddings.records))
        sample = embeddings.unit(sample_rows(rows, _SKETCH_SAMPLE))
        centre = sample.mean(axis=0)
        sample -= centre
        axes = np.ascontiguousarray(np.linalg.eigh(sample.T @ sample)[1][:, -_SKETCH_WIDTH:])
        points = np.empty((len(rows), axes.shape[1]), np.float32)
        for part, block in embeddings.blocks(rows, progress):
            points[part] = (block - centre) @ axes
        embeddings.memo["sketch"] = points, np.einsum("ij,ij->i", points, points)
    result: tuple[Array, Array] = embeddings.memo["sketch"]
    return result


def sample_rows(rows: Ints, size: int) -> Ints:
    """Choose at most `size` of these rows, in order, and the same each time."""
    return np.sort(np.random.default_rng(0).choice(rows, min(size, len(rows)), replace=False))
