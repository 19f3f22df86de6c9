"""The table of boxes, in pixels."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from curator.arrays import Array, Floats, spread
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Column, Table
from curator.dataset.columns.lists import TEXT
from curator.dataset.columns.shapes.kind import (
    FrameAnnotation,
    RecordArrays,
    ShapeKind,
    ShapeRows,
    VectorisedReader,
    key_columns,
    keys_of_frames,
)
from curator.layouts import Annotation, Layout
from curator.layouts.layout import BoxSpec
from curator.layouts.shapes import box_conventions
from curator.layouts.specs import ClassFeatures


class _Boxes(ShapeKind):
    name = "box"
    count_column = "boxes"
    measures = (
        *("object", "frame", "xmin", "ymin", "xmax", "ymax", "width", "height", "area", "aspect"),
        *("cx", "cy", "rel_x", "rel_y", "label", "name"),
    )

    def is_used(self, layout: Layout) -> bool:
        return layout.boxes is not None

    def count(self, annotation: Annotation) -> int:
        return len(annotation.boxes)

    def from_annotations(self, frames: Sequence[FrameAnnotation]) -> Table:
        annotations = [frame.annotation for frame in frames]
        keys = keys_of_frames(frames, [len(each.boxes) for each in annotations])
        corners = np.concatenate([np.empty((0, 4)), *(each.boxes for each in annotations)])
        sizes = np.array([each.size for each in annotations for _ in each.names], float).reshape(-1, 2)
        ids = [arrow.int64_or_none(id_) for each in annotations for id_ in each.classes]
        names = [name for each in annotations for name in each.names]
        return _make_table(keys, corners, sizes, pa.array(ids, pa.int64()), pa.array(names, pa.string()))

    def vectorised_reader(self, layout: Layout) -> VectorisedReader | None:
        if layout.boxes is None or layout.boxes.packing != "list":
            return None
        return partial(_read_boxes, layout.boxes, layout.class_features)

    def rows_per_record(self, records: Table, shapes: Table) -> Array:
        return arrow.numbers(records[self.count_column])


BOXES = _Boxes()


def _read_boxes(spec: BoxSpec, classes: ClassFeatures, records: RecordArrays) -> ShapeRows:
    """Read the boxes of many records at once, as `read_annotation` reads those of each."""
    coordinates = [records.features.lists(name) for name in spec.features]
    label_decides, may_be_real = records.label_verdicts(spec)
    stride = 4 // len(coordinates)
    shortest = np.minimum.reduce([lists.lengths for lists in coordinates])
    counts = shortest // stride * may_be_real
    rows, objects = spread(counts)
    values = np.empty((4, len(rows)))
    for side in range(4):
        lists = coordinates[side // stride]
        values[side] = lists.numbers[lists.starts[rows] + (objects * stride + side % stride)]

    if spec.single and not label_decides.all():  # A box of nothing but placeholders is no box.
        is_real = label_decides.copy()
        is_real[rows[(values != spec.placeholder).any(axis=0)]] = True
        kept = is_real[rows]
        counts = counts * is_real
        rows = rows[kept]
        objects = objects[kept]
        values = values[:, kept]

    ids, ids_need_decoding = records.features.lists(classes.label).integers_at(rows, objects)
    texts = records.features.lists(classes.text, TEXT)
    needs_decoding = ids_need_decoding | texts.needs_decoding
    for lists in coordinates:
        needs_decoding |= lists.needs_decoding

    sizes = records.image_sizes.take(rows, axis=0)
    corners = box_conventions.to_corners(spec, values.T, sizes)
    keys = key_columns(records.numbers[rows], np.zeros_like(rows), objects)
    table = _make_table(keys, corners, sizes, ids, texts.texts_at(rows, objects))
    return ShapeRows(table, counts, needs_decoding)


def _make_table(keys: dict[str, Array], corners: Floats, sizes: Array, ids: Column, names: Column) -> Table:
    """Measure boxes. `sizes` holds the width and height of each one's image."""
    xmin, ymin, xmax, ymax = np.ascontiguousarray(corners.T)
    with np.errstate(all="ignore"):
        width = xmax - xmin
        height = ymax - ymin
        cx = (xmin + xmax) / 2
        cy = (ymin + ymax) / 2
        measures = {
            "xmin": xmin,
            "ymin": ymin,
            "xmax": xmax,
            "ymax": ymax,
            "width": width,
            "height": height,
            "area": width * height,
            "aspect": width / height,
            "cx": cx,
            "cy": cy,
            "rel_x": cx / sizes[:, 0],
            "rel_y": cy / sizes[:, 1],
        }
    return pa.table({**keys, **measures, "stored_label": ids, "stored_name": names})
