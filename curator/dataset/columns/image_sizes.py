"""The sizes of many images at once, as `StoredImage` finds each."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from curator.arrays import Ints, Mask
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Column
from curator.dataset.columns.headers import Headers
from curator.dataset.columns.lists import FeatureTable
from curator.layouts.image.stored import complete_shape
from curator.layouts.layout import ImageSpec
from curator.messages import Kind

ENCODINGS = ("auto", "raw", "encoded")
"""The encodings that are read here."""


def image_columns(
    features: FeatureTable, spec: ImageSpec, headers: Headers
) -> tuple[dict[str, Column], Mask]:
    """Make the columns that describe the images. Return too which records need decoding."""
    lengths = features.lengths(spec.feature)
    stated, needs_decoding = _stated_shapes(features, spec)
    is_bytes = features.has_kind(spec.feature, Kind.BYTES) & (lengths > 0)
    needs_decoding |= is_bytes & (lengths > 1)
    is_file = is_bytes & (headers.sizes > 0) & (spec.encoding != "raw")
    if spec.encoding == "auto":
        is_file &= headers.formats > 0
        may_be_raw = headers.sizes == stated.prod(axis=0)
        needs_decoding |= is_file & may_be_raw
    needs_decoding |= is_file & (headers.shapes[0] == 0)

    items, spare_bytes = np.divmod(headers.sizes, np.dtype(spec.dtype or "uint8").itemsize)
    raw_counts = np.where(is_bytes, items * (spare_bytes == 0), lengths) * ~is_file
    shapes = np.where(is_file, headers.shapes, _raw_shapes(raw_counts, stated))
    has_shape = shapes[0] > 0
    height, width = np.where(has_shape, shapes[:2], stated[:2])
    has_size = (height > 0) & (width > 0)
    formats = arrow.nullable(headers.formats * is_file, has_shape)
    columns = {
        "from_header": pa.array(is_file),
        "width": arrow.nullable(width, has_size),
        "height": arrow.nullable(height, has_size),
        "channels": arrow.nullable(shapes[2].astype(np.int32), has_shape),
        "image_format": pa.array(["raw", *headers.names]).take(formats),
        "image_bytes": arrow.nullable(headers.sizes, is_bytes),
    }
    return columns, needs_decoding


def _stated_shapes(features: FeatureTable, spec: ImageSpec) -> tuple[Ints, Mask]:
    """Return the stated height, width and channels in three rows, and which records need decoding.

    As in `StoredImage`, 0 means the same as none.
    """
    stated = np.zeros((3, len(features.rows)), np.int64)
    needs_decoding = np.zeros(len(features.rows), bool)
    for axis, dimension in enumerate((spec.height, spec.width, spec.channels)):
        if isinstance(dimension, str):
            sizes, unread = features.lists(dimension).integers_at(features.rows, 0)
            stated[axis] = arrow.numbers(sizes)
            needs_decoding |= unread
        else:
            stated[axis] = dimension or 0
    if spec.shape:
        shapes = features.lists(spec.shape, (Kind.INT,))
        needs_decoding |= shapes.needs_decoding | (shapes.lengths > 3)
        for order in ([0, 1], spec.shown_axes):
            rows = np.flatnonzero(shapes.lengths == len(order))
            stated[: len(order), rows] = shapes.numbers[shapes.starts[rows] + np.array(order)[:, None]]
    return stated, needs_decoding


def _raw_shapes(counts: Ints, stated: Ints) -> Ints:
    """Return the shapes of so many raw values, or zeros. Each distinct case is worked out once."""
    cases = np.vstack([counts, stated * (counts > 0)])
    if (cases == cases[:, :1]).all():
        distinct = cases[:, :1]
        case_of_record = np.zeros(1, np.int64)
    else:
        distinct, case_of_record = np.unique(cases, axis=1, return_inverse=True)
    shapes = []
    for count, *sides in distinct.T.tolist():
        shape = complete_shape(count, *sides) if count else None
        shapes.append(shape or (0, 0, 0))
    return np.array(shapes, np.int64).reshape(-1, 3)[case_of_record.ravel()].T
