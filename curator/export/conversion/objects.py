"""An annotation as another layout stores it, and what is missing when that is read back."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from curator.arrays import Array
from curator.layouts import UNLABELLED, Annotation, Frame, Label, Layout
from curator.layouts.layout import BoxSpec, Coordinates, LandmarkSpec
from curator.layouts.shapes import box_conventions
from curator.layouts.shapes.coordinates import Cells
from curator.messages import Feature

_BOX_LABEL = 1
_LANDMARK_LABEL = -2
_EMPTY_LABEL = 0
"""MTCNN's kinds of sample, for records that bring no label of their own."""


def fitted(source: Layout, target: Layout) -> Layout:
    """The target with the source's number of landmarks, and without lists that the source cannot fill."""
    boxes = target.boxes
    points = target.landmarks
    if points and source.landmarks:
        points = replace(points, count=source.landmarks.count)
    elif points and not points.single:
        points = None
    if boxes and source.boxes and not (source.has_box_classes or _label_is_class(source)):
        boxes = replace(boxes, label=None, text=None)
    return replace(target, boxes=boxes, landmarks=points)


def adapted(annotation: Annotation, source: Layout, target: Layout) -> Annotation:
    """The class of a record's only box and the record's label stand in for one another."""
    count = len(annotation.boxes)
    if _label_is_class(source) and target.has_box_classes:
        class_ = annotation.label if isinstance(annotation.label, int) else None
        return replace(annotation, classes=(class_,) * count, names=(annotation.label_name,) * count)
    if annotation.label is not None or target.boxes is None or not target.boxes.single:
        return annotation
    if target.boxes.when_label:
        kind = _BOX_LABEL if count else _LANDMARK_LABEL if len(annotation.points) else _EMPTY_LABEL
        return replace(annotation, label=kind)
    if not count:
        return annotation
    label: Label | None = annotation.names[0] if annotation.classes[0] is None else annotation.classes[0]
    return replace(annotation, label=label, label_name=annotation.names[0])


def object_features(annotation: Annotation, target: Layout) -> dict[str, Feature]:
    features = _box_features(annotation, target.boxes) if target.boxes else {}
    return features | (_point_features(annotation, target.landmarks) if target.landmarks else {})


def object_losses(before: Annotation, after: Annotation) -> Iterator[str]:
    """`after` is the converted record as read back."""
    if before.label is not None and after.label != before.label:
        yield "The label"
    for noun, old, new in [("Boxes", before.boxes, after.boxes), ("Landmarks", before.points, after.points)]:
        if len(new) > len(old):
            yield f"The absence of {noun.lower()}, because the label says that there are some"
        elif len(new) < len(old):
            yield f"{noun} after the first object's" if len(new) else noun
    kept = min(len(before.boxes), len(after.boxes))
    for index in range(kept):
        as_label = index == 0 and after.classes[0] is None and after.names[0] is None
        class_ = after.label if as_label else after.classes[index]
        name = after.label_name if as_label else after.names[index]
        if before.classes[index] not in (None, class_) or before.names[index] not in (None, name):
            yield "The classes of boxes"
    sets = min(len(before.points), len(after.points))
    if sets and not np.array_equal(before.visibility[:sets], after.visibility[:sets]):
        yield "Which landmarks are hidden"


def unread_lists(frame: Frame) -> Iterator[str]:
    """Box and landmark lists with values that are in no object, and so are not converted."""
    annotation = frame.annotation
    layout = frame.layout
    each_point = 3 if layout.landmarks and layout.landmarks.order == "xyv" else 2
    used: list[tuple[Coordinates | None, int]] = [
        (layout.boxes, annotation.boxes.size),
        (layout.landmarks, annotation.visibility.size * each_point),
    ]
    for spec, count in used:
        if spec and len(values := Cells(frame.record, spec).values) > count:
            is_placeholder = spec.single and (values == spec.placeholder).all()
            if not is_placeholder:
                yield f"Values of “{spec.features[0]}” that are in no object"


def _label_is_class(layout: Layout) -> bool:
    boxes = layout.boxes
    has_one_box = boxes is not None and boxes.single and not boxes.when_label
    return has_one_box and not layout.has_box_classes and layout.label.feature is not None


def _box_features(annotation: Annotation, spec: BoxSpec) -> dict[str, Feature]:
    stored = box_conventions.from_corners(spec, annotation.boxes, annotation.size)
    features = _lists(spec, _slot(spec, stored, annotation.label, (1, 4)))
    if spec.label and None not in annotation.classes:
        features[spec.label] = Feature.of_ints([id_ or 0 for id_ in annotation.classes])
    if spec.text and (any(annotation.names) or not annotation.names):
        features[spec.text] = Feature.of_bytes(name or "" for name in annotation.names)
    return features


def _point_features(annotation: Annotation, spec: LandmarkSpec) -> dict[str, Feature]:
    points = annotation.points.reshape(*annotation.visibility.shape, 2)
    stored = points / box_conventions.unit(spec.units, annotation.size)
    if spec.visibility:
        stored[annotation.visibility == UNLABELLED] = 0.0
    features = _lists(spec, _slot(spec, stored, annotation.label, (1, spec.count, 2)))
    if spec.visibility:
        features[spec.visibility] = Feature.of_ints(annotation.visibility)
    if spec.labelled:
        features[spec.labelled] = Feature.of_ints((annotation.visibility != UNLABELLED).sum(axis=1))
    return features


def _slot(spec: Coordinates, stored: Array, label: Label | None, shape: tuple[int, ...]) -> Array:
    """Where a record has room for exactly one: the first, or else placeholders."""
    if not spec.single:
        return stored
    counts = not spec.when_label or label in spec.when_label
    return stored[:1] if len(stored) and counts else np.full(shape, spec.placeholder)


def _lists(spec: Coordinates, stored: Array) -> dict[str, Feature]:
    columns = stored.reshape(-1, len(spec.features)).T
    return {name: Feature.of_floats(column) for name, column in zip(spec.features, columns, strict=True)}
