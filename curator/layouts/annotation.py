"""A record's objects in image pixels."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Any, TypeGuard

import numpy as np

from curator.arrays import Array, Floats
from curator.geometry import Box, Instance, Keypoints, Mask, Polygon, RotatedBox, Shape, Size
from curator.layouts.layout import Layout
from curator.layouts.shapes.boxes import BoxCodec
from curator.layouts.shapes.codec import BLANKS, Context, S
from curator.layouts.shapes.landmarks import LandmarkCodec
from curator.layouts.shapes.masks import InstanceMasks
from curator.messages import Kind, Record, first
from curator.messages.values import as_text
from curator.object_class import Label as Label


@dataclass(frozen=True, eq=False)
class Annotation:
    """A frame's label and objects. Nothing is clamped or sorted.

    Object i has box i and landmark set i, as far as each goes. Those two kinds are held as arrays, for
    speed. Masks are dear to decode, so only `shape`, `region` and `whole_instance` read them.
    """

    size: Size
    label: Label | None
    label_name: str | None
    boxes: Floats
    """Shape (boxes, 4): left, top, right, bottom."""
    classes: tuple[int | None, ...]
    names: tuple[str | None, ...]
    """A class id and a name for each box or, in a layout that has classes and no boxes, for each object."""
    points: Floats
    """Shape (sets, points, 2). An unlabelled point is NaN."""
    visibility: Array
    other_shapes: Mapping[type, Sequence[Shape]] = field(default_factory=dict)
    """Those of any further kinds, such as polygons. An object that has none has a blank one here."""
    masks: InstanceMasks = field(default_factory=InstanceMasks)

    def __len__(self) -> int:
        return max(len(self.boxes), len(self.points), *map(len, self.other_shapes.values()))

    @property
    def context(self) -> Context:
        """What a codec needs to read or write this record's shapes."""
        return Context(self.size, self.label, len(self.boxes), self.classes)

    @cached_property
    def instances(self) -> tuple[Instance, ...]:
        """Each object with its class, and its shapes apart from its mask."""
        boxes = map(Box._make, self.boxes.tolist())
        keypoints = map(Keypoints, self.points, self.visibility)
        columns: list[Iterable[Any]] = [self.classes, self.names, boxes, keypoints]
        rows = zip_longest(*columns, *self.other_shapes.values())
        return tuple(
            Instance(tuple(filter(_is_present, shapes)), class_id, name) for class_id, name, *shapes in rows
        )

    def instance(self, index: int) -> Instance:
        """Gather one object's class, and its shapes apart from its mask."""
        found: list[Shape | None] = [self.box(index), self.keypoints(index)]
        found += [shapes[index] for shapes in self.other_shapes.values() if index < len(shapes)]
        own = tuple(filter(_is_present, found))
        if index >= len(self.classes):
            return Instance(own)
        return Instance(own, self.classes[index], self.names[index])

    def whole_instance(self, index: int) -> Instance:
        """Gather one object's class and all its shapes. This decodes its mask."""
        mask = self.masks.get(index)
        instance = self.instance(index)
        return instance if mask is None else instance.with_shape(mask)

    def shape(self, index: int, kind: type[S]) -> S | None:
        """Return an object's shape of one kind, if it has one."""
        instance = self.whole_instance(index) if issubclass(kind, Mask) else self.instance(index)
        return instance.shape(kind)

    def region(self, index: int) -> Shape | None:
        """Return an object's polygon, or else its mask, or else its rotated box."""
        return self.whole_instance(index).region

    def box(self, index: int) -> Box | None:
        """Return an object's box, if it has one."""
        return Box(*self.boxes[index].tolist()) if index < len(self.boxes) else None

    def class_id(self, index: int | None) -> int | None:
        """Return the id of an object's class, if there is such an object and it has one."""
        return self.classes[index] if index is not None and index < len(self.classes) else None

    def keypoints(self, index: int) -> Keypoints | None:
        """Return an object's landmarks, if it has any."""
        return Keypoints(self.points[index], self.visibility[index]) if index < len(self.points) else None

    def caption(self, index: int) -> str | None:
        """Name an object's class: by its name, or else by its id."""
        if index >= len(self.classes):
            return None
        class_id = self.classes[index]
        return self.names[index] or (None if class_id is None else str(class_id))


def _is_present(shape: Shape | None) -> TypeGuard[Shape]:
    """Whether this is a shape, and not the blank that stands for none."""
    if isinstance(shape, Polygon):
        return bool(shape.parts)
    if isinstance(shape, RotatedBox):
        return not np.isnan(shape.corners).all()
    return shape is not None


def read_annotation(layout: Layout, record: Record, size: Size) -> Annotation:
    """Read the label and objects of a record whose image has this size."""
    label = read_label(layout, record)
    boxes = np.empty((0, 4))
    points = np.empty((0, 0, 2))
    visibility = np.empty((0, 0), np.int8)
    others: dict[type, Sequence[Shape]] = {}
    for codec in layout.vector_codecs:
        context = Context(size, label, len(boxes))
        if isinstance(codec, BoxCodec):
            boxes = codec.read_corners(record, context)
        elif isinstance(codec, LandmarkCodec):
            points, visibility = codec.read_arrays(record, context)
        else:
            others[codec.kind] = codec.read(record, context)
    if layout.polygons and layout.polygons.index:
        listed = max(len(record.get(name or "") or ()) for name in layout.class_features)
        others[Polygon] = [*others[Polygon], *[BLANKS[Polygon]] * (listed - len(others[Polygon]))]
    class_count = len(boxes)
    if layout.boxes is None and layout.has_object_classes:
        class_count = max(map(len, [points, *others.values()]))
    classes, names = _read_classes(layout, record, class_count)
    label_name = _label_name(layout, record, label)
    masks = InstanceMasks(record.get(layout.masks.instances or ""), size)
    return Annotation(size, label, label_name, boxes, classes, names, points, visibility, others, masks)


def read_label(layout: Layout, record: Record) -> Label | None:
    """Read the class of the whole image. A number that is not whole is given as text."""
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


def _padded_values(record: Record, name: str | None, count: int, text: bool) -> list[Any]:
    """Take `count` values of a list, with None for those that it lacks."""
    feature = record.get(name or "")
    values = feature.values[:count].tolist() if feature and feature.is_numeric != text else []
    return values + [None] * (count - len(values))


def _read_classes(
    layout: Layout, record: Record, count: int
) -> tuple[tuple[int | None, ...], tuple[str | None, ...]]:
    """Read the class ids and names. As in the Object Detection API, a stored name wins over the id's."""
    if not count:
        return (), ()
    known: Mapping[Any, str] = layout.objects.names
    numbers = _padded_values(record, layout.class_features.label, count, text=False)
    ids = [None if number is None or not float(number).is_integer() else int(number) for number in numbers]
    texts = _padded_values(record, layout.class_features.text, count, text=True)
    names = [
        text.decode(errors="replace") if text else known.get(id_)
        for text, id_ in zip(texts, ids, strict=True)
    ]
    if None in ids and known:
        by_name = layout.objects.ids
        ids = [by_name.get(name or "") if id_ is None else id_ for id_, name in zip(ids, names, strict=True)]
    return tuple(ids), tuple(names)
