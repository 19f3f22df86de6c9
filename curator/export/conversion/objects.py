"""An annotation as another layout stores it, and what is missing when that is read back."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from curator.export.conversion.datums import holds_datums
from curator.geometry import Box, Polygon, RotatedBox, Shape
from curator.geometry.conversions import outline_of
from curator.layouts import Annotation, Frame, Label, Layout
from curator.layouts.encoding import encode
from curator.layouts.layout import Coordinates
from curator.layouts.shapes.coordinates import CoordinateStore
from curator.layouts.specs import OBJECT_PREFIX, standard_polygons, standard_rotated
from curator.messages import Feature, Message

_BOX_LABEL = 1
_LANDMARK_LABEL = -2
_EMPTY_LABEL = 0
"""MTCNN's kinds of sample, for records that bring no label of their own."""


def fit_target(source: Layout, target: Layout, message: Message) -> Layout:
    """Give the target the source's number of landmarks, and no lists that the source cannot fill."""
    boxes = target.boxes
    points = target.landmarks
    if points and source.landmarks:
        points = replace(
            points,
            count=source.landmarks.count,
            skeleton=source.landmarks.skeleton,
            stated=source.landmarks.stated,
        )
    elif points and not points.single:
        points = None
    makes_boxes = source.boxes or source.polygons or source.rotated
    if boxes and makes_boxes and not (source.has_object_classes or _label_is_class(source)):
        boxes = replace(boxes, label=None, text=None)
    return _with_outlines(source, replace(target, boxes=boxes, landmarks=points), message)


def _with_outlines(source: Layout, target: Layout, message: Message) -> Layout:
    """Give records that list their boxes a place for the source's polygons and rotated boxes."""
    if target.boxes is None or target.boxes.single or holds_datums(target):
        return target
    prefix = target.objects.prefix or OBJECT_PREFIX
    has_place = target.objects.prefix and message.own_name(standard_polygons(prefix).features[0])
    if target.traits.message and not has_place:
        return target
    polygons = source.polygons and standard_polygons(prefix)
    return replace(target, polygons=polygons, rotated=source.rotated and standard_rotated(prefix))


def with_boxes(annotation: Annotation, source: Layout) -> Annotation:
    """Give objects that have only a polygon or a rotated box the box around it. An empty one has zeros."""
    if source.boxes or not (source.polygons or source.rotated):
        return annotation
    count = len(annotation)
    boxes = [each.bounds() or Box(0, 0, 0, 0) for each in annotation.instances]
    missing = (None,) * (count - len(annotation.classes))
    classes = annotation.classes + missing
    names = annotation.names + missing
    return replace(annotation, boxes=np.reshape(boxes, (count, 4)), classes=classes, names=names)


def has_placed_classes(layout: Layout) -> bool:
    """Whether the objects have classes, and boxes or shapes to make boxes of."""
    return layout.has_object_classes and bool(layout.boxes or layout.polygons or layout.rotated)


def adapt_classes(annotation: Annotation, source: Layout, target: Layout) -> Annotation:
    """Let the class of a record's only box and the record's label stand in for one another."""
    count = len(annotation.boxes)
    if _label_is_class(source) and target.has_box_classes:
        class_ = annotation.label if isinstance(annotation.label, int) else None
        return replace(annotation, classes=(class_,) * count, names=(annotation.label_name,) * count)
    if annotation.label is not None or target.boxes is None or not target.boxes.single:
        return annotation
    if target.boxes.when_label:
        return replace(annotation, label=_kind_of_sample(annotation))
    if not count:
        return annotation
    label: Label | None = annotation.names[0] if annotation.classes[0] is None else annotation.classes[0]
    return replace(annotation, label=label, label_name=annotation.names[0])


def object_features(annotation: Annotation, target: Layout) -> dict[str, Feature]:
    """Store the annotation's objects as the target does."""
    return encode(annotation.instances, target, annotation.size, annotation.label)


def object_losses(before: Annotation, after: Annotation) -> Iterator[str]:
    """List what `after`, the converted record as read back, has lost."""
    if before.label is not None and after.label != before.label:
        yield "The label"
    for noun, old, new in [("Boxes", before.boxes, after.boxes), ("Landmarks", before.points, after.points)]:
        if len(new) > len(old):
            yield f"The absence of {noun.lower()}, because the label says that there are some"
        elif len(new) < len(old):
            yield f"{noun} after the first object's" if len(new) else noun
    for kind, noun in [(Polygon, "Polygons"), (RotatedBox, "Rotated boxes")]:
        if _count_shapes(after, kind) < _count_shapes(before, kind):
            yield noun
    has_classes = any(before.names) or any(id_ is not None for id_ in before.classes)
    if has_classes and not len(before.boxes) and not after.classes:
        yield "The classes of objects that have no box"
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
    """Name the lists of coordinates with values that are in no object, and so are not converted."""
    annotation = frame.annotation
    layout = frame.layout
    each_point = 3 if layout.landmarks and layout.landmarks.order == "xyv" else 2
    used: list[tuple[Coordinates | None, int]] = [
        (layout.boxes, annotation.boxes.size),
        (layout.landmarks, annotation.visibility.size * each_point),
    ]
    for spec, count in used:
        if spec is None:
            continue
        values = CoordinateStore(frame.record, spec).values
        is_placeholder = spec.single and (values == spec.placeholder).all()
        if len(values) > count and not is_placeholder:
            yield f"Values of “{spec.features[0]}” that are in no object"
    yield from _unread_outlines(frame)


def _unread_outlines(frame: Frame) -> Iterator[str]:
    """Name the lists of vertices that cannot be divided among the objects."""
    layout = frame.layout
    for spec, kind in [(layout.polygons, Polygon), (layout.rotated, RotatedBox)]:
        if spec is None:
            continue
        shapes = frame.annotation.other_shapes[kind]
        read = sum(len(outline_of(shape).vertices) for shape in shapes)
        if any(len(frame.record.get(name) or ()) > read for name in spec.features):
            yield f"Values of “{spec.features[0]}” that are in no object"


def _count_shapes(annotation: Annotation, kind: type[Shape]) -> int:
    if kind not in annotation.other_shapes:
        return 0
    return sum(each.shape(kind) is not None for each in annotation.instances)


def _kind_of_sample(annotation: Annotation) -> int:
    if len(annotation.boxes):
        return _BOX_LABEL
    return _LANDMARK_LABEL if len(annotation.points) else _EMPTY_LABEL


def _label_is_class(layout: Layout) -> bool:
    """Whether the record's label is the class of its only box."""
    boxes = layout.boxes
    has_one_box = boxes is not None and boxes.single and not boxes.when_label
    return has_one_box and not layout.has_box_classes and layout.label.feature is not None
