"""Columns from a source that holds whole arrays, so that no payload is made and no raw pixel is read."""

from collections.abc import Iterator, Mapping

import numpy as np

from curator.arrays import Array, Ragged
from curator.containers import Source
from curator.dataset.columns import features
from curator.dataset.columns.annotations import can_vectorise
from curator.dataset.columns.decoded import DecodingReader
from curator.dataset.columns.known import read_known
from curator.dataset.columns.reader import Chunk
from curator.dataset.made_up import FeatureRun, ImageFacts, KnownFeatures
from curator.layouts import Layout
from curator.messages import Feature, Kind, Message
from curator.messages.array_row import feature_matrices, widened


def can_read(source: Source, message: Message, layout: Layout) -> bool:
    """Tell whether `read` serves this source."""
    has_raw_pixels = layout.image.encoding == "raw" and layout.has_image
    return message.holds_arrays and source.has_arrays and has_raw_pixels and can_vectorise(layout)


def read(source: Source, message: Message, layout: Layout) -> Iterator[Chunk]:
    """Yield, in order, a row for every record. A stretch with damage is left to the plain reader."""
    for rows, arrays in source.array_batches(unneeded={layout.image.feature}):
        numbers = np.arange(rows.start, rows.stop)
        known = _known_features(feature_matrices(arrays), layout) if arrays else None
        if chunk := known and read_known(known, numbers, layout):
            yield chunk
        else:
            yield from DecodingReader().read(source.batches(rows.start, rows.stop), numbers, message, layout)


def _known_features(matrices: Mapping[str, Array | Ragged], layout: Layout) -> KnownFeatures | None:
    pixels = matrices.get(layout.image.feature)
    if not isinstance(pixels, np.ndarray) or pixels.dtype.kind in "SO":
        return None
    count = len(pixels)
    size = pixels.dtype.itemsize if pixels.dtype.kind == "V" else 0
    images = ImageFacts(np.full(count, size), [""] * count, np.zeros((count, 3), np.int64))
    runs = {name: _run_of(matrix, features.max_values(name, layout)) for name, matrix in matrices.items()}
    return KnownFeatures(runs, layout.image.feature, images)


def _run_of(rows: Array | Ragged, max_values: int) -> FeatureRun:
    lengths = rows.lengths if isinstance(rows, Ragged) else np.full(len(rows), rows.shape[1])
    rows = rows if max_values else rows[:0]
    values = rows.values if isinstance(rows, Ragged) else rows.ravel()
    if values.dtype.kind in "SVO":
        joined = Feature.of_bytes(values.tolist())
    else:
        joined = Feature(Kind.FLOAT if values.dtype.kind == "f" else Kind.INT, widened(values))
    return FeatureRun(joined, lengths, has_values=max_values > 0)
