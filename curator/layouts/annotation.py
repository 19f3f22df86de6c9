"""A record's objects in image pixels."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from curator.arrays import Array, Floats
from curator.layouts.layout import Coordinates, LandmarkSpec, Layout
from curator.layouts.shapes import box_conventions
from curator.layouts.shapes.box_conventions import Size
from curator.layouts.shapes.coordinates import Cells, box_index, point_index
from curator.messages import Kind, Record, first
from curator.messages.values import as_text
from curator.object_class import Label as Label

UNLABELLED = 0
HIDDEN = 1
VISIBLE = 2


@dataclass(frozen=True, eq=False)
class Annotation:
    """Object i has box i and landmark set i, as far as each goes. Nothing is clamped or sorted."""

    size: Size
    label: Label | None
    label_name: str | None
    boxes: Floats
    """Shape (boxes, 4): left, top, right, bottom."""
    classes: tuple[int | None, ...]
    names: tuple[str | None, ...]
    points: Floats
    """Shape (sets, points, 2). An unlabelled point is NaN."""
    visibility: Array

    def __len__(self) -> int:
        return max(len(self.boxes), len(self.points))

    def caption(self, index: int) -> str | None:
        """What to call the object's class."""
        if index >= len(self.boxes):
            return None
        return self.names[index] or (None if self.classes[index] is None else str(self.classes[index]))


def read_annotation(layout: Layout, record: Record, size: Size) -> Annotation:
    label = read_label(layout, record)
    boxes = np.empty((0, 4))
    if layout.boxes:
        cells = Cells(record, layout.boxes)
        stored = cells.values[box_index(layout.boxes, cells)]
        if _is_real(layout.boxes, stored, label):
            boxes = box_conventions.to_corners(layout.boxes, stored, size)
    points = np.empty((0, 0, 2))
    visibility = np.empty((0, 0), np.int8)
    if layout.landmarks:
        points, visibility = _read_points(layout.landmarks, record, size, len(boxes), label)
    classes, names = _read_classes(layout, record, len(boxes))
    label_name = _label_name(layout, record, label)
    return Annotation(size, label, label_name, boxes, classes, names, points, visibility)


def read_label(layout: Layout, record: Record) -> Label | None:
    feature = record.get(layout.label.feature or "")
    if feature is None or len(feature) != 1:
        return None
    value = first(record, layout.label.feature)
    if feature.kind is Kind.BYTES:
        return as_text(value)
    return int(value) if float(value).is_integer() else str(feature.values[0])


def _label_name(layout: Layout, record: Record, label: Label | None) -> str | None:
    text = first(record, layout.label.text)
    if isinstance(text, bytes) and text:
        return text.decode(errors="replace")
    return layout.label.names.get(label) if isinstance(label, int) else label


def _is_real(spec: Coordinates, stored: Array, label: Label | None) -> bool:
    if spec.when_label and label is not None:
        return label in spec.when_label
    return not (spec.single and (stored == spec.placeholder).all())


def _listed(record: Record, name: str | None, count: int, text: bool) -> list[Any]:
    """`count` values of a list, with None for those that it lacks."""
    feature = record.get(name or "")
    values = feature.values[:count].tolist() if feature and feature.is_numeric != text else []
    return values + [None] * (count - len(values))


def _read_classes(
    layout: Layout, record: Record, count: int
) -> tuple[tuple[int | None, ...], tuple[str | None, ...]]:
    """As in the Object Detection API, the text wins and the id is the fallback."""
    if not layout.boxes or not count:
        return (), ()
    known: Mapping[Any, str] = layout.objects.names
    numbers = _listed(record, layout.boxes.label, count, text=False)
    ids = [None if number is None or not float(number).is_integer() else int(number) for number in numbers]
    texts = _listed(record, layout.boxes.text, count, text=True)
    names = [
        text.decode(errors="replace") if text else known.get(id_)
        for text, id_ in zip(texts, ids, strict=True)
    ]
    if None in ids and known:
        by_name = layout.objects.ids
        ids = [by_name.get(name or "") if id_ is None else id_ for id_, name in zip(ids, names, strict=True)]
    return tuple(ids), tuple(names)


def _read_points(
    spec: LandmarkSpec, record: Record, size: Size, boxes: int, label: Label | None
) -> tuple[Floats, Array]:
    cells = Cells(record, spec)
    stored = cells.values[point_index(spec, cells, boxes)]
    if not _is_real(spec, stored[..., :2], label):
        stored = stored[:0]
    points = stored[..., :2] * box_conventions.unit(spec.units, size)
    visibility = np.full(points.shape[:2], VISIBLE, np.int8)
    flags = record.get(spec.visibility or "")
    if spec.order == "xyv" and stored.shape[-1] == 3:
        visibility = point_states(spec, stored[..., 2])
    elif flags is not None and flags.is_numeric and len(flags) == visibility.size:
        visibility = point_states(spec, flags.values.reshape(visibility.shape))
    visibility[np.isnan(points).any(axis=-1)] = UNLABELLED
    points[visibility == UNLABELLED] = np.nan
    return points, visibility


def point_states(spec: LandmarkSpec, flags: Array) -> Array:
    labelled = VISIBLE if spec.two_states else np.where(flags == HIDDEN, HIDDEN, VISIBLE)
    return np.where(flags > 0, labelled, UNLABELLED).astype(np.int8)
