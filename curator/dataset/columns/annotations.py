"""The sizes, labels and shapes of many records at once, worked out from the columns of their features.

This is the quick twin of `decoded`, and property tests hold the two together.
"""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from curator.arrays import Ints, Mask
from curator.dataset.columns import arrow, image_sizes
from curator.dataset.columns.arrow import Column
from curator.dataset.columns.features import LISTED_KINDS
from curator.dataset.columns.headers import Headers
from curator.dataset.columns.lists import TEXT, FeatureTable
from curator.dataset.columns.shapes import SHAPE_KINDS
from curator.dataset.columns.shapes.kind import RecordArrays
from curator.dataset.columns.tables import Columns, stored_schema
from curator.layouts import Layout


def can_vectorise(layout: Layout) -> bool:
    """Say whether `derive_columns` can read this layout. Kinds of shape that it lacks have no say."""
    if layout.image.others or layout.image.encoding not in image_sizes.ENCODINGS:
        return False
    return all(kind.vectorised_reader(layout) for kind in SHAPE_KINDS.values() if kind.is_used(layout))


def features_read(layout: Layout) -> set[str]:
    """Name the features that have a say in a record's other columns."""
    only_written = {layout.image.format, layout.image.digest, layout.landmarks and layout.landmarks.labelled}
    return set(layout.image_features | layout.annotation_features).difference(only_written)


def derive_columns(
    numbers: Ints, feature_columns: dict[str, Column], headers: Headers, layout: Layout
) -> tuple[Columns, Mask]:
    """Make the rows of sound records. Return too which of them need decoding: their rows mean nothing."""
    features = FeatureTable(pa.table({"record": numbers, **feature_columns}))
    of_images, images_need_decoding = image_sizes.image_columns(features, layout.image, headers)
    of_labels, labels_need_decoding = _label_columns(features, layout)
    needs_decoding = images_need_decoding | labels_need_decoding
    all_true = pa.repeat(True, len(numbers))
    columns = {"record": numbers, "intact": all_true, "sound": all_true, "vectorised": all_true}
    columns |= of_images | of_labels

    sides = [arrow.numbers(columns[side], 1) for side in ("width", "height")]
    records = RecordArrays(numbers, features, np.stack(sides, axis=1, dtype=float), columns)
    shapes = {}
    for name, kind in SHAPE_KINDS.items():
        read = kind.vectorised_reader(layout)
        if read is None:
            shapes[name] = kind.empty_table
            columns[kind.count_column] = np.zeros(len(numbers), np.int32)
            continue
        with np.errstate(all="ignore"):
            rows = read(records)
        shapes[name] = rows.table
        columns[kind.count_column] = rows.counts.astype(np.int32, copy=False)
        needs_decoding |= rows.needs_decoding

    in_order = {name: columns[name] for name in stored_schema().names}
    return Columns(pa.table(in_order | feature_columns), shapes), needs_decoding


def _label_columns(features: FeatureTable, layout: Layout) -> tuple[dict[str, Column], Mask]:
    rows = features.rows
    labels = features.lists(layout.label.feature, LISTED_KINDS)
    labels = labels._replace(lengths=labels.lengths * (labels.lengths == 1))  # Several values are no label.
    if labels.are_text:
        numbers = pa.nulls(len(rows), pa.int64())
        texts = labels.at(rows, 0)
        needs_decoding = labels.needs_decoding
    else:
        numbers, needs_decoding = labels.integers_at(rows, 0)
        texts = pa.nulls(len(rows), pa.string())
    names = features.lists(layout.label.text, TEXT)
    columns = {"label_number": numbers, "label_text": texts, "stored_name": names.texts_at(rows, 0)}
    return columns, needs_decoding | names.needs_decoding
