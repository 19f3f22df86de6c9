"""The table of landmarks: for each object that has any, `xy` (x, y, x, … in pixels) and `visibility`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from curator.arrays import Array, Floats, Ints, spread
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Table
from curator.dataset.columns.lists import Lists
from curator.dataset.columns.shapes.boxes import BOXES
from curator.dataset.columns.shapes.kind import (
    FrameAnnotation,
    RecordArrays,
    ShapeKind,
    ShapeRows,
    VectorisedReader,
    key_columns,
    keys_of_frames,
)
from curator.layouts import UNLABELLED, VISIBLE, Annotation, Layout
from curator.layouts.layout import LandmarkSpec
from curator.layouts.shapes import box_conventions
from curator.layouts.shapes.coordinates import CoordinateStore, point_index
from curator.layouts.shapes.landmarks import point_states
from curator.messages import Feature


class _Landmarks(ShapeKind):
    name = "landmark"
    count_column = "landmarks"

    def is_used(self, layout: Layout) -> bool:
        return layout.landmarks is not None

    def count(self, annotation: Annotation) -> int:
        """Count the labelled points."""
        return int(np.count_nonzero(annotation.visibility))

    def from_annotations(self, frames: Sequence[FrameAnnotation]) -> Table:
        annotations = [frame.annotation for frame in frames]
        keys = keys_of_frames(frames, [len(each.points) for each in annotations])
        point_counts = np.array([len(points) for each in annotations for points in each.points], np.int64)
        xy = np.concatenate([np.empty(0), *(each.points.ravel() for each in annotations)])
        states = np.concatenate([np.empty(0, np.int8), *(each.visibility.ravel() for each in annotations)])
        return _make_table(keys, point_counts, xy, states)

    def vectorised_reader(self, layout: Layout) -> VectorisedReader | None:
        if layout.landmarks is None or layout.landmarks.packing != "list":
            return None
        return partial(_read_landmarks, layout.landmarks)


LANDMARKS = _Landmarks()


def _read_landmarks(spec: LandmarkSpec, records: RecordArrays) -> ShapeRows:
    """Read the landmarks of many records at once, as `read_annotation` reads those of each."""
    coordinates = [records.features.lists(name) for name in spec.features]
    flags = records.features.lists(spec.visibility)
    needs_decoding = np.logical_or.reduce([lists.needs_decoding for lists in (*coordinates, flags)])
    label_decides, may_be_real = records.label_verdicts(spec)
    lengths = np.minimum.reduce([lists.lengths for lists in coordinates]) * may_be_real
    box_counts = records.columns[BOXES.count_column]

    tables = []
    labelled = np.zeros(len(records.numbers), np.int32)
    for rows in _group_by_arrangement(lengths, box_counts * (not spec.count)):
        values = _point_values(spec, coordinates, rows, int(lengths[rows[0]]), int(box_counts[rows[0]]))
        if spec.single and not label_decides.all():  # A set of nothing but placeholders is no set.
            is_real = label_decides[rows] | (values[..., :2] != spec.placeholder).any(axis=(1, 2, 3))
            rows = rows[is_real]
            values = values[is_real]
        scale = box_conventions.unit(spec.units, records.image_sizes[rows])
        points = values[..., :2] * scale[:, None, None]
        states = _visibility(spec, values, flags, rows)
        states[np.isnan(points[..., 0]) | np.isnan(points[..., 1])] = UNLABELLED
        points[states == UNLABELLED] = np.nan
        labelled[rows] = np.count_nonzero(states, axis=(1, 2))
        _, set_count, point_count = states.shape
        owners, objects = spread(np.full(len(rows), set_count))
        keys = key_columns(records.numbers[rows[owners]], np.zeros_like(owners), objects)
        tables.append(_make_table(keys, np.full(len(owners), point_count), points, states))

    if len(tables) > 1:
        return ShapeRows(arrow.concatenate(tables).sort_by("record"), labelled, needs_decoding)
    return ShapeRows(tables[0] if tables else LANDMARKS.empty_table, labelled, needs_decoding)


def _group_by_arrangement(lengths: Ints, box_counts: Array) -> Iterator[Ints]:
    """Yield the rows that have values, in groups that have equally many values and equally many boxes."""
    rows = np.flatnonzero(lengths)
    keys = (lengths[rows] << 32) | box_counts[rows]
    while len(rows):
        same = keys == keys[0]
        yield rows[same]
        rows = rows[~same]
        keys = keys[~same]


def _point_values(
    spec: LandmarkSpec, coordinates: list[Lists], rows: Ints, length: int, boxes: int
) -> Floats:
    """Return the stored values of one group, in the shape (rows, objects, points, 2 or 3)."""
    example = dict.fromkeys(spec.features, Feature.of_floats(np.zeros(length)))
    index = point_index(spec, CoordinateStore(example, spec), boxes)
    values = [lists.numbers[lists.starts[rows, None] + np.arange(length)] for lists in coordinates]
    return np.hstack(values, dtype=np.float64).take(index, axis=1)


def _visibility(spec: LandmarkSpec, values: Floats, flags: Lists, rows: Ints) -> Array:
    """Return each point's state, from its third value or from a list of flags of the right length."""
    if spec.order == "xyv" and values.shape[-1] == 3:
        return point_states(spec, values[..., 2])
    states = np.full(values.shape[:3], VISIBLE, np.int8)
    set_count, point_count = values.shape[1:3]
    flagged = np.flatnonzero(flags.lengths[rows] == set_count * point_count)
    if len(flagged):
        positions = np.arange(set_count * point_count).reshape(set_count, point_count)
        starts = flags.starts[rows[flagged], None, None]
        states[flagged] = point_states(spec, flags.numbers[starts + positions])
    return states


def _make_table(keys: dict[str, Array], point_counts: Ints, xy: Floats, visibility: Array) -> Table:
    points = arrow.lists_of(pa.array(xy.ravel()), 2 * point_counts)
    states = arrow.lists_of(pa.array(visibility.ravel()), point_counts)
    return pa.table({**keys, "xy": points, "visibility": states})
