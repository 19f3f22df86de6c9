"""Changes to a frame's objects, given in pixels and stored in the layout's own convention."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Array
from curator.errors import CuratorError, Remedy
from curator.geometry import (
    HIDDEN,
    NOUNS,
    VISIBLE,
    Affine,
    Box,
    Keypoints,
    Shape,
    Size,
    box_areas,
    sort_corners,
)
from curator.geometry.conversions import convert
from curator.layouts.annotation import Annotation, Label, read_annotation
from curator.layouts.class_edits import class_changes, label_changes, with_value
from curator.layouts.frames import Frame
from curator.layouts.image.pixels import Undecodable
from curator.layouts.layout import BoxSpec, Coordinates, ListSpec
from curator.layouts.shapes import areas, attributes
from curator.layouts.shapes.boxes import BoxCodec
from curator.layouts.shapes.codec import BLANKS, S, ShapeCodec
from curator.layouts.shapes.coordinates import CoordinateStore, set_length
from curator.layouts.shapes.landmarks import LandmarkCodec, unmatched_error
from curator.layouts.shapes.masks import write_class_mask
from curator.layouts.warping import Rasters, warp_changes
from curator.messages import Changes, Feature, Record, changed, differences
from curator.text import counted

_NOTHING_THERE = 0
"""The label of a record whose box or landmarks were deleted, where labels say which are real."""


class Editor:
    """Collects changes to one frame. Only the coordinates that move are rewritten."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.layout = frame.layout
        self.record: Record = frame.record
        self.annotation: Annotation = frame.annotation

    @property
    def changes(self) -> Changes:
        """All that has been done, as changes to the whole record."""
        return self.frame.merged(differences(self.frame.record, self.record))

    @property
    def stores_visibility(self) -> bool:
        """Whether the record can tell a hidden landmark from a visible one."""
        return self._landmarks().stores_visibility(self.record)

    def set(self, changes: Changes, size: Size | None = None) -> None:
        """Change features. Give `size` if the image now has another."""
        self.record = changed(self.record, changes)
        old_masks = self.annotation.masks
        self.annotation = read_annotation(self.layout, self.record, size or self.annotation.size)
        self.annotation.masks.reuse(old_masks)

    def set_label(self, label: Label) -> None:
        self.set(label_changes(self.layout, self.record, label))

    def set_class(self, indices: Sequence[int], class_: Label, name: str | None = None) -> None:
        """Give objects a class. `name` goes with a class id that is new to the layout."""
        if not self.layout.has_object_classes:
            self._boxes()
            raise CuratorError("In this layout boxes have no class of their own.")
        _require(indices, len(self.annotation.classes), "box" if self.layout.boxes else "object")
        self.set(class_changes(self.layout, self.record, self.annotation, indices, class_, name))

    def set_value(self, name: str, index: int | list[int], value: Any) -> None:
        """Change objects' values in a parallel list."""
        self.set({name: with_value(name, self.record[name], index, value)})

    def set_class_mask(self, plane: Array) -> None:
        """Store the class of each pixel, as height × width numbers."""
        self.set(write_class_mask(self.layout.masks, self.record, plane, self.annotation.size))

    def add_object(self, shape: Shape, class_: Label | None = None, name: str | None = None) -> int:
        """Add an object that has this shape, and return its index. It gets a box if the layout has boxes."""
        self._codec(type(shape))
        bounds = shape.bounds()
        if bounds is None:
            raise CuratorError(f"An empty {NOUNS[type(shape)]} makes no object.")
        if self.layout.boxes:
            index = self.add_box(bounds, class_, name)
        elif isinstance(shape, Keypoints):
            index = self.add_points(shape.points, shape.visibility)
        elif self.layout.holds_one_object:
            raise CuratorError("This layout has no place for boxes, and a mask needs one.")
        else:
            index = self._append_object()
        self.set_shape(index, shape)
        class_ = name if class_ is None else class_
        if class_ is not None and self.layout.has_object_classes and not self.layout.boxes:
            self.set_class([index], class_, name)
        return index

    def set_shape(self, index: int, shape: Shape) -> None:
        """Give an object a shape of any kind. Its box and area follow a polygon, mask or rotated box."""
        self.place_shape(index, shape)
        if type(shape) in BLANKS:
            self.fit_to_shape(index, type(shape))

    def fit_to_shape(self, index: int, kind: type[Shape]) -> None:
        """Give an object the box and the area of its shape of this kind, if it has one."""
        shape = self.annotation.shape(index, kind)
        bounds = None if shape is None else shape.bounds()
        if shape is None or bounds is None:
            return
        if index < len(self.annotation.boxes):
            self.place_boxes([index], np.array([bounds]))
            self.set(areas.measure_boxes(self.layout, self.record, self.annotation, [index]))
        self.set(areas.measure_region(self.layout, self.record, self.annotation, index, shape))

    def remove_shape(self, index: int, kind: type[Shape]) -> None:
        """Take away an object's polygon, mask or rotated box. Its area becomes that of what is left."""
        _require([index], len(self.annotation), "object")
        if kind not in BLANKS:
            raise CuratorError(f"A {NOUNS[kind]} goes only with its whole object.")
        if self.annotation.shape(index, kind) is None:
            return
        self.place_shape(index, BLANKS[kind])
        left = self.annotation.region(index) or self.annotation.box(index)
        if left is not None:
            self.set(areas.measure_region(self.layout, self.record, self.annotation, index, left))

    def convert_shape(self, index: int, old_kind: type[Shape], kind: type[Shape]) -> tuple[str, ...]:
        """Replace an object's shape by one of another kind, and say what is lost. A box is never removed."""
        _require([index], len(self.annotation), "object")
        self._codec(kind)
        old = self.annotation.shape(index, old_kind)
        if old is None:
            raise CuratorError(f"Object {index} has no {NOUNS[old_kind]}.")
        new, losses = convert(old, kind, self.annotation.size)
        if kind is old_kind:
            return ()
        if kind is not Box and self.annotation.shape(index, kind) is not None:
            losses += (f"The {NOUNS[kind]} that it had is replaced.",)
        if old_kind is not Box:
            self.remove_shape(index, old_kind)
        self.set_shape(index, new)
        return losses

    def move_object(self, index: int, by: Affine) -> None:
        """Move or resize all the shapes of an object."""
        _require([index], len(self.annotation), "object")
        instance = self.annotation.whole_instance(index)
        if instance.box is not None:
            self.move_box(index, instance.box.transformed(by))
        self._move_beside_box(index, by)

    def place_shape(self, index: int, shape: Shape) -> None:
        """Store one shape, and leave the object's others alone. Its lists are started if need be."""
        if isinstance(shape, Box):
            self.move_box(index, shape)
            return
        codec = self._codec(type(shape))
        if not isinstance(shape, Keypoints):
            _require([index], len(self.annotation), "object")
            known = attributes.known_lists(self.layout)
            self._start_lists([known.get(each.feature, each) for each in codec.lists()])
        elif self.annotation.keypoints(index) is None:
            self._start_points(index, len(shape))
        self.set(codec.write(self.record, index, shape, self.annotation.context))

    def warp(self, by: Affine, size: Size, rasters: Rasters | None = None) -> None:
        """Move the image, its masks and all shapes by an axis-aligned map, into an image of `size`.

        What the layout does not model stays as it is, so ask `losses.of_moving` first.
        Pass `warping.shared_rasters` to decode an image once for many warps, or to choose its new format.
        """
        self.set(warp_changes(self.frame, self.record, self.annotation, by, size, rasters), size)

    def delete(self, indices: Iterable[int]) -> None:
        """Delete objects whole: box, landmarks, mask and attributes."""
        deleted = set(indices)
        count = len(self.annotation)
        _require(deleted, count, "box" if len(self.annotation.boxes) else "object")
        if not self.layout.holds_one_object:
            keep = [index for index in range(count) if index not in deleted]
            self.set(attributes.select_objects(self.layout, self.record, count, keep))
        elif deleted:
            for spec in filter(None, (self.layout.boxes, self.layout.landmarks)):
                self.clear(spec)
            if not self.frame.is_divided:
                self._empty_regions()

    def clear(self, spec: Coordinates) -> None:
        """Put placeholders in the place of a record's only box, or only landmarks."""
        store = CoordinateStore(self.record, spec)
        self.set(store.changes(np.arange(len(store.values)), np.full(len(store.values), spec.placeholder)))
        if self.annotation.label in spec.when_label:  # Under this label, zeros would be taken as real.
            self.set_label(_NOTHING_THERE)

    def duplicate(self, indices: Sequence[int]) -> list[int]:
        """Append a copy of each of these objects, and return the copies' indices."""
        count = len(self.annotation)
        _require(indices, count, "object")
        if self.layout.holds_one_object:
            raise CuratorError("In this layout a record holds one object.")
        self.set(attributes.select_objects(self.layout, self.record, count, [*range(count), *indices]))
        return list(range(count, count + len(indices)))

    def move_box(self, index: int, corners: ArrayLike) -> None:
        self.move_boxes([index], np.reshape(corners, (1, 4)))

    def move_boxes(self, indices: Sequence[int], corners: Array) -> None:
        """Move boxes. One that changes its size gives its object a new area, unless that is a region's."""
        before = box_areas(self.annotation.boxes)
        self.place_boxes(indices, corners)
        if len(self.annotation.boxes) != len(before) or not areas.area_names(
            self.layout, self.record, len(before)
        ):
            return
        is_resized = ~np.isclose(box_areas(self.annotation.boxes), before, rtol=1e-4, equal_nan=True)
        resized = [index for index in indices if is_resized[index] and not self._has_region(index)]
        if resized:
            self.set(areas.measure_boxes(self.layout, self.record, self.annotation, resized))

    def place_boxes(self, indices: Sequence[int], corners: Array) -> None:
        """Store other corners for the same objects, and leave their areas alone."""
        codec = self._boxes()
        _require(indices, len(self.annotation.boxes), "box")
        self.set(codec.write_corners(self.record, indices, np.asarray(corners, float), self.annotation.size))

    def add_box(self, corners: ArrayLike, class_: Label | None = None, name: str | None = None) -> int:
        """Add an object, and return its index. `name` goes with a class id that is new to the layout."""
        codec = self._boxes()
        box = Box.of(corners)
        if codec.single:
            index = 0
            self._claim_slot(codec.spec, 4 // len(codec.features), "box")
        elif len(self.annotation.boxes) < len(self.annotation):
            raise unmatched_error()
        else:
            index = self._append_object()
        self.set(codec.write(self.record, index, box, self.annotation.context))
        self.set(areas.measure_boxes(self.layout, self.record, self.annotation, [index]))
        if class_ is None:
            class_ = name
        if class_ is None and self.layout.objects.same_classes:
            class_ = self.annotation.label
        if class_ is not None and self.layout.has_object_classes:
            self.set_class([index], class_, name)
        return index

    def put_box(self, corners: ArrayLike, class_: Label | None = None, name: str | None = None) -> int:
        """Add a box or, where a record has room for one only, replace the one that it has."""
        if not (self._boxes().single and len(self.annotation.boxes)):
            return self.add_box(corners, class_, name)
        self.move_box(0, corners)
        return 0

    def transform(self, index: int, corners: Array, with_points: bool) -> None:
        """Move or resize a box, and with it the object's other shapes if asked."""
        old = self.annotation.boxes[index]
        self.move_box(index, corners)
        if with_points:
            self._move_beside_box(index, _map_between(old, corners))

    def move_landmark(self, number: int, xy: ArrayLike) -> None:
        """Move one landmark. `number` counts through the points of all objects."""
        points = self.annotation.points
        _require([number], points.shape[0] * points.shape[1], "landmark")
        index, point = divmod(number, points.shape[1])
        moved = points[index].copy()
        moved[point] = xy
        self.set_points(index, moved)

    def set_points(self, index: int, points: Array, visibility: Array | None = None) -> None:
        """Give an object landmarks, NaN for the unlabelled. Without `visibility`, hidden ones stay hidden."""
        self._landmarks()
        old = self.annotation.keypoints(index)
        if visibility is None and old is not None and len(old) == len(points):
            visibility = np.where(old.visibility == HIDDEN, HIDDEN, VISIBLE)
        self.set_shape(index, Keypoints.of(points, VISIBLE if visibility is None else visibility))

    def add_points(self, points: Array, visibility: Array | None = None) -> int:
        """Add an object that is only landmarks, and return its index."""
        is_single = self._landmarks().single
        if is_single and len(self.annotation.points):
            raise CuratorError("In this layout a record holds one set of landmarks.")
        index = 0 if is_single else self._append_object()
        self.set_points(index, points, visibility)
        return index

    def swap_sides(self, index: int) -> None:
        """Exchange an object's left and right landmarks, each with its visibility and depth."""
        self.set(self._landmarks().swap_sides(self.record, [index], self.annotation.context))

    def _move_beside_box(self, index: int, by: Affine) -> None:
        """Move an object's shapes apart from its box. Its area follows if its size changes."""
        instance = self.annotation.whole_instance(index).without_shape(Box)
        for shape in instance.transformed(by).shapes:
            self.place_shape(index, shape)
        region = None if instance.region is None else self.annotation.region(index)
        if region and instance.region and not np.isclose(region.area(), instance.region.area(), rtol=1e-4):
            self.set(areas.measure_region(self.layout, self.record, self.annotation, index, region))

    def _has_region(self, index: int) -> bool:
        """Whether an object has a polygon, a rotated box or a mask, even one that cannot be read."""
        try:
            return self.annotation.region(index) is not None
        except Undecodable:
            return True

    def _empty_regions(self) -> None:
        """Empty the lists of polygons, rotated boxes and instance masks."""
        names = [name for codec in self.layout.codecs if codec.kind in BLANKS for name in codec.features]
        self.set({name: Feature.of(self.record[name].kind, []) for name in names if self.record.get(name)})

    def _codec(self, kind: type[S]) -> ShapeCodec[S]:
        """Return the codec of a kind of shape, or refuse if the layout has none."""
        codec = self.layout.codec_of(kind)
        if codec is None:
            raise CuratorError(f"This layout has no place for a {NOUNS.get(kind, 'shape of this kind')}.")
        return codec

    def _boxes(self) -> BoxCodec:
        """Return the codec of boxes, or refuse if the layout has none."""
        if self.layout.boxes is None:
            raise CuratorError("This layout has no place for boxes.")
        return BoxCodec(self.layout.boxes)

    def _landmarks(self) -> LandmarkCodec:
        """Return the codec of landmarks, or refuse if the layout has none."""
        if self.layout.landmarks is None:
            raise CuratorError("This layout has no place for landmarks.")
        return LandmarkCodec(self.layout.landmarks)

    def _append_object(self) -> int:
        count = len(self.annotation)
        self.set(attributes.append_object(self.layout, self.record, count, self.annotation.size))
        return count

    def _claim_slot(self, spec: Coordinates, length: int, noun: str) -> None:
        """Make sure that the record's one slot exists, is free, and counts in training."""
        label = self.annotation.label
        if spec.when_label and label is not None and label not in spec.when_label:
            wanted = " or ".join(map(str, spec.when_label))
            raise CuratorError(
                f"Training ignores the {noun} of a record labelled {label}. Label it {wanted} first."
            )
        values = CoordinateStore(self.record, spec).values
        if isinstance(spec, BoxSpec) and len(self.annotation.boxes) and (values != spec.placeholder).any():
            raise CuratorError("In this layout a record holds one box. Move it, or delete it first.")
        missing = [name for name in spec.features if not self.record.get(name)]
        self.set({name: Feature.of_floats([spec.placeholder] * length) for name in missing})
        if len(CoordinateStore(self.record, spec).values) < length * len(spec.features):
            raise CuratorError(
                f"“{spec.features[0]}” has too few values. Correct it first.", remedy=Remedy.EDIT_FEATURE
            )

    def _start_points(self, index: int, count: int) -> None:
        """Make room for the record's first landmarks, of which each object has `count`."""
        codec = self._landmarks()
        spec = codec.spec
        if spec.single:
            self._claim_slot(spec, set_length(spec, count), "landmarks")
            return
        _require([index], len(self.annotation), "object")
        if len(self.annotation.points) or not spec.count:
            raise unmatched_error()
        folder = spec.features[0].rpartition("/")[0] + "/"
        in_folder = [each for each in self.layout.objects.lists if each.feature.startswith(folder)]
        self._start_lists([*codec.lists(), *(each for each in in_folder if each.stride == spec.count)])

    def _start_lists(self, lists: list[ListSpec]) -> None:
        """Fill those of the lists that are empty with default values for every object."""
        count = len(self.annotation)
        size = self.annotation.size
        empty = [each for each in lists if not self.record.get(each.feature)]
        self.set(
            {
                each.feature: attributes.start_list(self.layout, self.record, each, count, size)
                for each in empty
            }
        )


def _map_between(old: Array, new: Array) -> Affine:
    """Find the map by which points keep their place within a box as it goes from `old` to `new`."""
    old = sort_corners(old)
    before = old[2:] - old[:2]
    after = new[2:] - new[:2]
    scale = np.divide(after, before, out=np.ones(2), where=before > 0)
    return Affine.translation(*-old[:2]).then(Affine.scaling(*scale)).then(Affine.translation(*new[:2]))


def _require(indices: Iterable[int], count: int, noun: str) -> None:
    for index in indices:
        if not 0 <= index < count:
            raise CuratorError(f"There is no {noun} {index}: the record has {counted(count, noun)}.")
