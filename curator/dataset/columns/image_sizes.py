"""The sizes of many images at once, as `StoredImage` finds each."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from curator.arrays import Ints
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Column
from curator.dataset.columns.headers import Headers
from curator.dataset.columns.lists import Reader
from curator.layouts.image.stored import complete_shape
from curator.layouts.layout import Dimension, ImageSpec
from curator.messages import Kind

ENCODINGS = ("auto", "raw", "encoded")
"""Those that are read here."""


def image_columns(reader: Reader, spec: ImageSpec, headers: Headers) -> dict[str, Column]:
    lengths = reader.lengths(spec.feature)
    stated = _stated(reader, spec)
    is_bytes = reader.has_kind(spec.feature, Kind.BYTES) & (lengths > 0)
    reader.odd |= is_bytes & (lengths > 1)
    is_file = is_bytes & (headers.sizes > 0) & (spec.encoding != "raw")
    if spec.encoding == "auto":
        is_file &= headers.formats > 0
        reader.odd |= is_file & (headers.sizes == stated.prod(axis=0))  # Only decoding can tell.
    reader.odd |= is_file & (headers.shapes[0] == 0)
    values, spare = np.divmod(headers.sizes, np.dtype(spec.dtype or "uint8").itemsize)
    counts = np.where(is_bytes, values * (spare == 0), lengths) * ~is_file
    shapes = np.where(is_file, headers.shapes, _completed(counts, stated))
    is_decoded = shapes[0] > 0
    height, width = np.where(is_decoded, shapes[:2], stated[:2])
    has_size = (height > 0) & (width > 0)
    formats = arrow.nullable(headers.formats * is_file, is_decoded)
    return {
        "from_header": pa.array(is_file),
        "width": arrow.nullable(width, has_size),
        "height": arrow.nullable(height, has_size),
        "channels": arrow.nullable(shapes[2].astype(np.int32), is_decoded),
        "image_format": pa.array(["raw", *headers.names]).take(formats),
        "image_bytes": arrow.nullable(headers.sizes, is_bytes),
    }


def _stated(reader: Reader, spec: ImageSpec) -> Ints:
    """Height, width and channels in three rows. As in `StoredImage`, 0 means the same as none."""
    stated = np.array([_dimension(reader, each) for each in (spec.height, spec.width, spec.channels)])
    if spec.shape:
        listed = reader.lists(spec.shape, (Kind.INT,))
        for length, order in ((2, [0, 1]), (3, [1, 2, 0] if spec.axis_order == "chw" else [0, 1, 2])):
            rows = np.flatnonzero(listed.lengths == length)
            stated[:length, rows] = listed.numbers[listed.starts[rows] + np.array(order)[:, None]]
        reader.odd |= listed.lengths > 3
    return stated


def _dimension(reader: Reader, dimension: Dimension) -> Ints:
    if not isinstance(dimension, str):
        return np.full(len(reader.rows), dimension or 0)
    return arrow.numbers(reader.integers(reader.lists(dimension).at(reader.rows, 0), reader.rows))


def _completed(counts: Ints, stated: Ints) -> Ints:
    """The shapes of raw pixels, or zeros. Few cases differ, so each is worked out once."""
    cases = np.vstack([counts, stated * (counts > 0)])
    if (cases == cases[:, :1]).all():
        distinct = cases[:, :1]
        places = np.zeros(1, np.int64)
    else:
        distinct, places = np.unique(cases, axis=1, return_inverse=True)
    shapes = [(case[0] and complete_shape(*case)) or (0, 0, 0) for case in distinct.T.tolist()]
    return np.array(shapes, np.int64).reshape(-1, 3)[places.ravel()].T
