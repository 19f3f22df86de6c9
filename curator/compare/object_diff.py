"""How the objects and the label of two annotations differ."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from curator.arrays import NO_INTS, Array, Floats, Ints, Mask
from curator.compare.changes import ABSENT, Change, Part
from curator.compare.matching import ObjectMatches, match_objects
from curator.compare.outline_diff import vertex_shift
from curator.compare.precision import Precision
from curator.geometry import HIDDEN, NOUNS, Affine, Box, Keypoints, RotatedBox, Shape, Size, transform_boxes
from curator.geometry.conversions import outline_of
from curator.layouts import Annotation
from curator.object_class import ObjectClass
from curator.text import first_few

_MIN_IOU = 0.1
"""A box that has moved further is reported as one removed and one added."""
_POINTS_NAMED = 3


@dataclass(frozen=True, eq=False)
class ObjectDiff:
    """Two annotations of one image, in the same pixels."""

    ours: Annotation
    theirs: Annotation
    precision: Precision

    @cached_property
    def matches(self) -> ObjectMatches:
        """Which objects belong together. Lone objects always do."""
        is_lone = len(self.ours) == len(self.theirs) == 1
        if len(self.ours.boxes) == len(self.ours) == len(self.theirs) and self._has_same_boxes_in_order():
            indices = np.arange(len(self.ours))
            return ObjectMatches(indices, indices, np.ones(len(indices)), NO_INTS, NO_INTS)
        return match_objects(self.ours, self.theirs, 0 if is_lone else _MIN_IOU)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The index of ours and of theirs, for each match."""
        return list(zip(self.matches.ours.tolist(), self.matches.theirs.tolist(), strict=True))

    def changes(self) -> Iterator[Change]:
        """Describe the label, the matched objects, and then those that only one side has."""
        if self.has_other_label:
            labels = [_describe_class(label_of(side)) for side in (self.ours, self.theirs)]
            yield Change(Part.CLASSES, "label", *labels)
        for own, other in self.pairs:
            yield from self.changes_of(own, other)
        for own in self.matches.only_ours.tolist():
            yield Change(_part_of(self.ours, own), f"object {own}", _describe(self.ours, own), ABSENT)
        for other in self.matches.only_theirs.tolist():
            yield Change(_part_of(self.theirs, other), "new object", ABSENT, _describe(self.theirs, other))

    def changes_of(self, own: int, other: int) -> Iterator[Change]:
        """Describe how one of our objects differs from one of theirs."""
        our_box = self.ours.box(own)
        their_box = self.theirs.box(other)
        if not _are_close(our_box, their_box, self.precision.of_boxes(self.ours.size)):
            yield Change(Part.BOXES, f"box {own}", _describe_box(our_box), _describe_box(their_box))
        our_class = class_of(self.ours, own)
        their_class = class_of(self.theirs, other)
        if not is_same_class(our_class, their_class):
            yield Change(
                Part.CLASSES, f"class of {own}", _describe_class(our_class), _describe_class(their_class)
            )
        yield from self._landmark_changes(own, other)
        yield from self._outline_changes(own, other)

    @property
    def has_other_label(self) -> bool:
        return not is_same_class(label_of(self.ours), label_of(self.theirs))

    def changed_objects(self) -> tuple[Ints, Ints]:
        """List our objects and theirs that have no equal on the other side."""
        pairs = [pair for pair in self.pairs if any(True for _ in self.changes_of(*pair))]
        ours, theirs = np.array(pairs, np.int64).reshape(-1, 2).T
        return np.append(ours, self.matches.only_ours), np.append(theirs, self.matches.only_theirs)

    @property
    def least_overlap(self) -> float:
        """The lowest IoU of any object with its match: 0 if one has none, and 1 if there are no objects."""
        if len(self.matches.only_ours) or len(self.matches.only_theirs):
            return 0.0
        return float(self.matches.overlaps.min(initial=1.0))

    @property
    def largest_shift(self) -> float:
        """The furthest that an edge, landmark or vertex of a matched object has moved along an axis."""
        shifts = []
        for ours, theirs in ((self.ours.boxes, self.theirs.boxes), (self.ours.points, self.theirs.points)):
            has_both = (self.matches.ours < len(ours)) & (self.matches.theirs < len(theirs))
            if ours.shape[1:] == theirs.shape[1:]:
                shift = _distances(ours[self.matches.ours[has_both]], theirs[self.matches.theirs[has_both]])
                shifts.append(shift[np.isfinite(shift)].max(initial=0.0))
        for pair in self.pairs if self.ours.other_shapes else ():
            shifts += filter(math.isfinite, self._outline_shifts(*pair).values())
        return float(max(shifts))

    def _has_same_boxes_in_order(self) -> bool:
        """Whether no search is needed. Where classes differ, two equal boxes may have changed places."""
        if self.ours.boxes.shape != self.theirs.boxes.shape or self.ours.names != self.theirs.names:
            return False
        if self.ours.classes != self.theirs.classes and None in self.ours.names:
            return False
        return not _differ(self.ours.boxes, self.theirs.boxes, self.precision.of_boxes(self.ours.size)).any()

    def _landmark_changes(self, own: int, other: int) -> Iterator[Change]:
        ours = _labelled(self.ours.keypoints(own))
        theirs = _labelled(self.theirs.keypoints(other))
        subject = f"landmarks of {own}"
        if ours is None and theirs is None:
            return
        if ours is None or theirs is None or len(ours) != len(theirs):
            yield Change(Part.LANDMARKS, subject, _count_points(ours), _count_points(theirs))
            return
        has_moved = _differ(ours.points, theirs.points, self.precision.of_points(self.ours.size)).any(axis=1)
        points = np.flatnonzero(has_moved | (ours.visibility != theirs.visibility)).tolist()
        if points:
            yield Change(
                Part.LANDMARKS, subject, _describe_points(ours, points), _describe_points(theirs, points)
            )

    def changed_outlines(self, own: int, other: int) -> list[type[Shape]]:
        """List the kinds, of polygon and rotated box, in which two objects differ."""
        tolerance = self.precision.of_points(self.ours.size)
        return [kind for kind, shift in self._outline_shifts(own, other).items() if shift > tolerance]

    def _outline_shifts(self, own: int, other: int) -> dict[type[Shape], float]:
        tolerance = self.precision.of_points(self.ours.size)
        shifts: dict[type[Shape], float] = {}
        for kind in {**self.ours.other_shapes, **self.theirs.other_shapes}:
            ours = self.ours.shape(own, kind)
            theirs = self.theirs.shape(other, kind)
            if ours is not None and theirs is not None:
                shifts[kind] = vertex_shift(ours, theirs, tolerance)
            elif ours is not theirs:
                shifts[kind] = math.inf
        return shifts

    def _outline_changes(self, own: int, other: int) -> Iterator[Change]:
        for kind in self.changed_outlines(own, other):
            our_text = _describe_outline(self.ours.shape(own, kind))
            their_text = _describe_outline(self.theirs.shape(other, kind))
            shift = self._outline_shifts(own, other)[kind]
            if math.isfinite(shift):
                their_text += f", moved by up to {round(shift, 2):g} px"
            yield Change(Part.MASKS, f"{NOUNS[kind]} of {own}", our_text, their_text)


def scaled_to(annotation: Annotation, size: Size) -> Annotation:
    """Return an annotation as it lies on the same picture at another size."""
    if annotation.size == size:
        return annotation
    by = Affine.scaling(size[0] / annotation.size[0], size[1] / annotation.size[1])
    others = {
        kind: [shape.transformed(by) for shape in shapes] for kind, shapes in annotation.other_shapes.items()
    }
    boxes = transform_boxes(annotation.boxes, by)
    return replace(
        annotation, size=size, boxes=boxes, points=by.apply(annotation.points), other_shapes=others
    )


def class_of(annotation: Annotation, index: int) -> ObjectClass:
    """Return an object's class. It has neither id nor name where objects have no classes."""
    if index >= len(annotation.classes):
        return ObjectClass(None, None)
    return ObjectClass(annotation.classes[index], annotation.names[index] or None)


def is_same_class(ours: ObjectClass, theirs: ObjectClass) -> bool:
    """Compare classes by name, since formats count from 0 or from 1. Without two names, the ids decide.

    A format that needs names uses the id's digits for one.
    """
    if ours.name and theirs.name:
        return ours.name == theirs.name
    return _plain_id(ours) == _plain_id(theirs)


def _plain_id(class_: ObjectClass) -> object:
    if class_.name and class_.name.removeprefix("-").isdecimal():
        return int(class_.name)
    return class_.key


def label_of(annotation: Annotation) -> ObjectClass:
    """Return the class of the whole image."""
    return ObjectClass.of_label(annotation.label, annotation.label_name)


def _distances(ours: Array, theirs: Array) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.abs(ours - theirs))


def _differ(ours: Array, theirs: Array, tolerance: float) -> Mask:
    """Say which values differ. NaN equals NaN, and an infinity itself."""
    are_equal = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
    return np.asarray(~(are_equal | (_distances(ours, theirs) <= tolerance)))


def _are_close(ours: tuple[float, ...] | None, theirs: tuple[float, ...] | None, tolerance: float) -> bool:
    if ours is None or theirs is None:
        return ours is theirs
    return ours == theirs or not _differ(np.array(ours), np.array(theirs), tolerance).any()


def _labelled(keypoints: Keypoints | None) -> Keypoints | None:
    """Take a set without one labelled point for none, since formats pad with those."""
    return keypoints if keypoints is not None and keypoints.visibility.any() else None


def _part_of(annotation: Annotation, index: int) -> Part:
    """Return what an object that only one side has counts as."""
    if annotation.box(index) is not None:
        return Part.BOXES
    return Part.MASKS if annotation.keypoints(index) is None else Part.LANDMARKS


def _describe(annotation: Annotation, index: int) -> str:
    place = _describe_box(annotation.box(index) or annotation.instance(index).bounds())
    return f"{annotation.caption(index) or 'object'} at {place}"


def _describe_numbers(values: Array | Box) -> str:
    return ", ".join(f"{round(value, 3):g}" for value in values)


def _describe_box(box: Box | None) -> str:
    return ABSENT if box is None else _describe_numbers(box)


def _describe_outline(shape: Shape | None) -> str:
    if shape is None:
        return ABSENT
    if isinstance(shape, RotatedBox):
        return f"{shape.width:.1f}×{shape.height:.1f} at {shape.angle:.1f}°"
    return f"{len(outline_of(shape).vertices):,} vertices, {shape.area():,.0f} px²"


def _describe_class(class_: ObjectClass) -> str:
    if class_.id is None or class_.name is None:
        return ABSENT if class_.key is None else str(class_.key)
    return f"{class_.name} ({class_.id})"


def _count_points(keypoints: Keypoints | None) -> str:
    return ABSENT if keypoints is None else f"{len(keypoints)} points"


def _describe_points(keypoints: Keypoints, points: list[int]) -> str:
    texts = []
    for point in points:
        state = keypoints.visibility[point]
        place = f"({_describe_numbers(keypoints.points[point])})" if state else "unlabelled"
        texts.append(f"{point}: {place} hidden" if state == HIDDEN else f"{point}: {place}")
    return first_few(texts, _POINTS_NAMED)
