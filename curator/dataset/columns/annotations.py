"""The labels, boxes and landmarks of many records at once, as `read_annotation` reads each."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import NO_INTS, Array, Floats, Ints, Mask, spread
from curator.dataset.columns import arrow, image_sizes
from curator.dataset.columns.arrow import Column, Table
from curator.dataset.columns.features import LISTED_KINDS
from curator.dataset.columns.headers import Headers
from curator.dataset.columns.lists import Lists, Reader
from curator.dataset.columns.tables import STORED, Columns, box_table, landmark_table
from curator.layouts import UNLABELLED, VISIBLE, Layout
from curator.layouts.annotation import point_states
from curator.layouts.layout import BoxSpec, Coordinates, LandmarkSpec
from curator.layouts.shapes import box_conventions
from curator.layouts.shapes.coordinates import Cells, point_index
from curator.messages import Feature, Kind

_NO_BOXES = BoxSpec(("",))


def can_annotate(layout: Layout) -> bool:
    plain = all(spec.packing == "list" for spec in (layout.boxes, layout.landmarks) if spec)
    return plain and not layout.image.others and layout.image.encoding in image_sizes.ENCODINGS


def features_read(layout: Layout) -> set[str]:
    """Those that have a say in a record's other columns."""
    image = layout.image
    boxes = layout.boxes or _NO_BOXES
    points = layout.landmarks
    names = [image.feature, *image.others, image.height, image.width, image.channels, image.shape]
    names += [layout.label.feature, layout.label.text, *boxes.features, boxes.label, boxes.text]
    names += [*points.features, points.visibility] if points else []
    return {name for name in names if name and isinstance(name, str)}


def annotated(
    numbers: Ints, features: dict[str, Column], headers: Headers, odd: Mask, layout: Layout
) -> Columns:
    """The rows of sound records. Those that need `Frame` are added to `odd`, and their rows mean nothing."""
    reader = Reader(pa.table({"record": numbers, **features}), odd)
    stored = image_sizes.image_columns(reader, layout.image, headers) | _labels(reader, layout)
    sizes = np.stack([arrow.numbers(stored[side], 1) for side in ("width", "height")], axis=1, dtype=float)
    with np.errstate(all="ignore"):
        boxes, box_counts = _boxes(reader, layout.boxes or _NO_BOXES, numbers, sizes, stored)
        landmarks, point_counts = _landmarks(reader, layout.landmarks, numbers, sizes, stored, box_counts)
    stored |= dict.fromkeys(("intact", "sound", "plain"), pa.repeat(True, len(numbers)))
    stored |= {"record": numbers, "boxes": box_counts.astype(np.int32), "landmarks": point_counts}
    return Columns(pa.table({name: stored[name] for name in STORED.names} | features), boxes, landmarks)


def _labels(reader: Reader, layout: Layout) -> dict[str, Column]:
    rows = reader.rows
    labels = reader.lists(layout.label.feature, LISTED_KINDS)
    label = labels._replace(lengths=labels.lengths * (labels.lengths == 1)).at(rows, 0)
    return {
        "label_number": pa.nulls(len(rows), pa.int64()) if labels.are_text else reader.integers(label, rows),
        "label_text": label if labels.are_text else pa.nulls(len(rows), pa.string()),
        "stored_name": _unless_empty(reader.lists(layout.label.text, (Kind.BYTES,)).at(rows, 0)),
    }


def _unless_empty(texts: Column) -> Column:
    return texts if texts.null_count == len(texts) else pc.if_else(pc.equal(texts, ""), None, texts)


def _decided_by_label(spec: Coordinates, stored: dict[str, Column]) -> tuple[Mask, Mask]:
    """Where the label says whether the values are real, and where they may be so."""
    has_number = arrow.is_valid(stored["label_number"])
    decided = (has_number | arrow.is_valid(stored["label_text"])) & bool(spec.when_label)
    labels = arrow.numbers(stored["label_number"])
    allowed = np.zeros(len(decided), bool)
    for label in spec.when_label:
        allowed |= labels == label
    return decided, ~decided | (allowed & has_number)


def _boxes(
    reader: Reader, spec: BoxSpec, numbers: Ints, sizes: Floats, stored: dict[str, Column]
) -> tuple[Table, Ints]:
    parts = [reader.lists(name) for name in spec.features]
    decided, possible = _decided_by_label(spec, stored)
    stride = 4 // len(parts)
    counts = np.minimum.reduce([part.lengths for part in parts]) // stride * possible
    rows, objects = spread(counts)
    values = np.empty((4, len(rows)))
    for at, into in enumerate(values):
        part = parts[at // stride]
        into[:] = part.numbers[part.starts[rows] + (objects * stride + at % stride)]
    if spec.single and not decided.all():
        is_real = decided.copy()
        is_real[rows[(values != spec.placeholder).any(axis=0)]] = True
        kept = is_real[rows]
        counts = counts * is_real
        rows = rows[kept]
        objects = objects[kept]
        values = values[:, kept]
    labels = reader.integers(reader.lists(spec.label).at(rows, objects), rows)
    names = _unless_empty(reader.lists(spec.text, (Kind.BYTES,)).at(rows, objects))
    sizes = sizes.take(rows, axis=0)
    corners = box_conventions.to_corners(spec, values.T, sizes)
    return box_table((numbers[rows], np.zeros_like(rows), objects), corners, sizes, labels, names), counts


def _landmarks(
    reader: Reader,
    spec: LandmarkSpec | None,
    numbers: Ints,
    sizes: Floats,
    stored: dict[str, Column],
    boxes: Ints,
) -> tuple[Table, Array]:
    tables = []
    labelled = np.zeros(len(numbers), np.int32)
    if spec:
        parts = [reader.lists(name) for name in spec.features]
        flags = reader.lists(spec.visibility)
        decided, possible = _decided_by_label(spec, stored)
        shortest = np.minimum.reduce([part.lengths for part in parts]) * possible
        for rows in _alike(shortest, boxes * (not spec.count)):
            values = _point_values(spec, parts, rows, int(shortest[rows[0]]), int(boxes[rows[0]]))
            if spec.single and not decided.all():
                is_real = decided[rows] | (values[..., :2] != spec.placeholder).any(axis=(1, 2, 3))
                rows = rows[is_real]
                values = values[is_real]
            points = values[..., :2] * box_conventions.unit(spec.units, sizes[rows])[:, None, None]
            states = _states(spec, values, flags, rows)
            states[np.isnan(points[..., 0]) | np.isnan(points[..., 1])] = UNLABELLED
            points[states == UNLABELLED] = np.nan
            labelled[rows] = np.count_nonzero(states, axis=(1, 2))
            owners, objects = spread(np.full(len(rows), states.shape[1]))
            places = numbers[rows[owners]], np.zeros_like(owners), objects
            tables.append(landmark_table(places, np.full(len(owners), states.shape[2]), points, states))
    if not tables:
        return landmark_table([NO_INTS] * 3, NO_INTS, np.empty(0), np.empty(0, np.int8)), labelled
    return tables[0] if len(tables) == 1 else arrow.joined(tables).sort_by("record"), labelled


def _alike(lengths: Ints, boxes: Ints) -> Iterator[Ints]:
    """The rows that have values, in groups whose values are arranged in the same way."""
    rows = np.flatnonzero(lengths)
    keys = lengths[rows] << 32 | boxes[rows]
    while len(rows):
        same = keys == keys[0]
        yield rows[same]
        rows = rows[~same]
        keys = keys[~same]


def _point_values(spec: LandmarkSpec, parts: list[Lists], rows: Ints, length: int, boxes: int) -> Floats:
    """Shape (rows, objects, points, 2 or 3)."""
    specimen = dict.fromkeys(spec.features, Feature.of_floats(np.zeros(length)))
    cells = [part.numbers[part.starts[rows, None] + np.arange(length)] for part in parts]
    return np.hstack(cells, dtype=np.float64).take(point_index(spec, Cells(specimen, spec), boxes), axis=1)


def _states(spec: LandmarkSpec, values: Floats, flags: Lists, rows: Ints) -> Array:
    if spec.order == "xyv" and values.shape[-1] == 3:
        return point_states(spec, values[..., 2])
    states = np.full(values.shape[:3], VISIBLE, np.int8)
    sets, count = values.shape[1:3]
    if len(flagged := np.flatnonzero(flags.lengths[rows] == sets * count)):
        places = flags.starts[rows[flagged], None, None] + np.arange(sets * count).reshape(sets, count)
        states[flagged] = point_states(spec, flags.numbers[places])
    return states
