"""Changes to a frame's objects, given in pixels and stored in the layout's own convention."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Array, Ints
from curator.errors import CuratorError, Remedy
from curator.layouts.annotation import HIDDEN, UNLABELLED, VISIBLE, Annotation, Label, read_annotation
from curator.layouts.frames import Frame
from curator.layouts.layout import BoxSpec, Coordinates, LandmarkSpec, Layout
from curator.layouts.shapes import areas, attributes, box_conventions
from curator.layouts.shapes.coordinates import Cells, box_index, point_index, set_length
from curator.messages import Changes, Feature, Kind, Record, changed, differences
from curator.text import counted

_UNMATCHED = "The landmark lists do not match the boxes. Correct them first."
_UNSET = -1
"""The state of a placeholder point. It equals no other, so that the first real state is always stored."""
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
        return self.frame.merged(differences(self.frame.record, self.record))

    def set(self, changes: Changes) -> None:
        self.record = changed(self.record, changes)
        self.annotation = read_annotation(self.layout, self.record, self.annotation.size)

    def set_label(self, label: Label) -> None:
        self.set(label_changes(self.layout, self.record, label))

    def move_box(self, index: int, corners: ArrayLike) -> None:
        self.move_boxes([index], np.reshape(corners, (1, 4)))

    def move_boxes(self, indices: Sequence[int], corners: Array) -> None:
        """A box that changes its size gives its object a new area, unless that is the area of a mask."""
        before = areas.box_areas(self.annotation.boxes)
        self.place_boxes(indices, corners)
        if self.record.get(self.layout.masks.instances or "") or len(self.annotation.boxes) != len(before):
            return
        is_resized = ~np.isclose(areas.box_areas(self.annotation.boxes), before, rtol=1e-4, equal_nan=True)
        if resized := [index for index in indices if is_resized[index]]:
            self.set(areas.of_boxes(self.layout, self.record, self.annotation, resized))

    def place_boxes(self, indices: Sequence[int], corners: Array) -> None:
        """Store other corners for the same objects, as when their image moves. Areas are left alone."""
        spec = self._boxes()
        size = self.annotation.size
        _require(indices, len(self.annotation.boxes), "box")
        cells = Cells(self.record, spec)
        index = box_index(spec, cells)[list(indices)]
        self._store(cells, index, box_conventions.from_corners(spec, np.asarray(corners, float), size))

    def add_box(self, corners: ArrayLike, class_: Label | None = None, name: str | None = None) -> int:
        """Returns the new object's index, the last. `name` goes with a class id new to the layout."""
        spec = self._boxes()
        size = self.annotation.size
        corners = np.asarray(corners, float)
        if spec.single:
            index = 0
            self._claim_single(spec, 4 // len(spec.features), "box")
        elif len(self.annotation.boxes) < len(self.annotation):
            raise CuratorError(_UNMATCHED, remedy=Remedy.EDIT_FEATURE)
        else:
            index = self._append_object()
        cells = Cells(self.record, spec)
        self._store(cells, box_index(spec, cells)[index], box_conventions.from_corners(spec, corners, size))
        self.set(areas.of_boxes(self.layout, self.record, self.annotation, [index]))
        class_ = name if class_ is None else class_
        if class_ is None and self.layout.objects.same_classes:
            class_ = self.annotation.label
        if class_ is not None and self.layout.has_box_classes:
            self.set_class([index], class_, name)
        return index

    def put_box(self, corners: ArrayLike, class_: Label | None = None, name: str | None = None) -> int:
        """As `add_box`; but where a record has room for one box only, this one takes its place."""
        if not (self._boxes().single and len(self.annotation.boxes)):
            return self.add_box(corners, class_, name)
        self.move_box(0, corners)
        return 0

    def delete(self, indices: Iterable[int]) -> None:
        """Delete objects whole: box, landmarks, mask and attributes."""
        doomed = set(indices)
        count = len(self.annotation)
        _require(doomed, count, "box" if len(self.annotation.boxes) else "object")
        specs = [spec for spec in (self.layout.boxes, self.layout.landmarks) if spec]
        if not all(spec.single for spec in specs):
            keep = [index for index in range(count) if index not in doomed]
            self.set(attributes.selected(self.layout, self.record, count, keep))
        elif doomed:
            for spec in specs:
                self.clear(spec)

    def clear(self, spec: Coordinates) -> None:
        """Put placeholders in the place of a record's only box, or only landmarks."""
        cells = Cells(self.record, spec)
        self.set(cells.changes(np.arange(len(cells.values)), np.full(len(cells.values), spec.placeholder)))
        if self.annotation.label in spec.when_label:  # Under this label, zeros would be taken as real.
            self.set_label(_NOTHING_THERE)

    def duplicate(self, indices: Sequence[int]) -> list[int]:
        count = len(self.annotation)
        _require(indices, count, "object")
        if all(spec.single for spec in (self.layout.boxes, self.layout.landmarks) if spec):
            raise CuratorError("In this layout a record holds one object.")
        self.set(attributes.selected(self.layout, self.record, count, [*range(count), *indices]))
        return list(range(count, count + len(indices)))

    def set_class(self, indices: Sequence[int], class_: Label, name: str | None = None) -> None:
        spec = self._boxes()
        count = len(self.annotation.boxes)
        _require(indices, count, "box")
        if not self.layout.has_box_classes:
            raise CuratorError("In this layout boxes have no class of their own.")
        seen = zip(self.annotation.classes, self.annotation.names, strict=True)
        known = {id_: text for id_, text in seen if text} | dict(self.layout.objects.names)
        id_ = _id_of(class_, known)
        text = name or (known.get(class_, "") if isinstance(class_, int) else class_)
        lists = [(spec.label, id_), (spec.text, text.encode())]
        stored = [(feature, value) for feature, value in lists if feature and self.record.get(feature)]
        for feature, value in stored or [(feature, value) for feature, value in lists if feature]:
            if value is None:
                raise CuratorError(
                    f"The class “{class_}” has no id. Add it to the label map, or give its id."
                )
            if len(self.record.get(feature, ())) == 0:
                kind = Kind.BYTES if isinstance(value, bytes) else Kind.INT
                self.set({feature: Feature.of(kind, [type(value)()] * count)})
            self.set_value(feature, list(indices), value)

    def set_value(self, name: str, index: int | list[int], value: Any) -> None:
        """Change objects' values in a parallel list."""
        feature = self.record[name]
        if np.max(index) >= len(feature) or isinstance(value, bytes) == feature.is_numeric:
            raise CuratorError(
                f"“{name}” has no such value for this object. Correct that list first.",
                remedy=Remedy.EDIT_FEATURE,
            )
        values = feature.values.copy()
        try:
            for position in np.atleast_1d(index):
                values[position] = value
        except (OverflowError, ValueError) as error:
            raise CuratorError(f"“{name}” cannot hold {value}.") from error
        self.set({name: feature.with_values(values)})

    def move_landmark(self, number: int, xy: ArrayLike) -> None:
        """`number` counts through the points of all objects."""
        points = self.annotation.points
        _require([number], points.shape[0] * points.shape[1], "landmark")
        index, point = divmod(number, points.shape[1])
        moved = points[index].copy()
        moved[point] = xy
        self.set_points(index, moved)

    def set_points(self, index: int, points: Array, visibility: Array | None = None) -> None:
        """Give an object these landmarks, NaN for the unlabelled ones. Its lists are started if need be."""
        spec = self._landmarks()
        if index >= len(self.annotation.points):
            self._start_points(spec, index, len(points))
        cells = Cells(self.record, spec)
        sets = point_index(spec, cells, len(self.annotation.boxes))
        if index >= len(sets):
            raise CuratorError(_UNMATCHED, remedy=Remedy.EDIT_FEATURE)
        where = sets[index]
        if len(points) != len(where):
            raise CuratorError(f"An object here has {counted(len(where), 'landmark')}, not {len(points)}.")
        had_set = index < len(self.annotation.points)
        old = self.annotation.visibility[index] if had_set else np.full(len(points), _UNSET)
        states = np.where(old == HIDDEN, HIDDEN, VISIBLE) if visibility is None else np.array(visibility)
        states[np.isnan(points).any(axis=1)] = UNLABELLED
        stored = points / box_conventions.unit(spec.units, self.annotation.size)
        stored[states == UNLABELLED] = 0.0 if self.stores_visibility or cells.are_integers else np.nan
        touched = (states != UNLABELLED) | (old != UNLABELLED)
        self._store(cells, where[touched, :2], stored[touched])
        self._store_states(spec, index, where, states, states != old)

    def add_points(self, points: Array, visibility: Array | None = None) -> int:
        """A new object that is only landmarks. Returns its index."""
        spec = self._landmarks()
        if spec.single and len(self.annotation.points):
            raise CuratorError("In this layout a record holds one set of landmarks.")
        index = 0 if spec.single else self._append_object()
        self.set_points(index, points, visibility)
        return index

    def transform(self, index: int, corners: Array, with_points: bool) -> None:
        """Move or resize a box, and with it the object's landmarks if asked."""
        old = self.annotation.boxes[index]
        self.move_box(index, corners)
        if with_points and index < len(self.annotation.points):
            self.set_points(index, carried(self.annotation.points[index], old, corners))

    @property
    def stores_visibility(self) -> bool:
        spec = self._landmarks()
        return spec.order == "xyv" or bool(self.record.get(spec.visibility or ""))

    def _boxes(self) -> BoxSpec:
        if self.layout.boxes is None:
            raise CuratorError("This layout has no place for boxes.")
        return self.layout.boxes

    def _landmarks(self) -> LandmarkSpec:
        if self.layout.landmarks is None:
            raise CuratorError("This layout has no place for landmarks.")
        return self.layout.landmarks

    def _store(self, cells: Cells, index: Ints, values: Array) -> None:
        """A value that has only been to pixels and back keeps its bits."""
        moved = ~np.isclose(cells.values[index], values, rtol=1e-12, atol=1e-12, equal_nan=True)
        self.set(cells.changes(index[moved], values[moved]))

    def _store_states(
        self, spec: LandmarkSpec, index: int, where: Ints, states: Array, differ: Array
    ) -> None:
        flags = np.minimum(states, 1) if spec.two_states else states
        start = index * len(states)
        end = (index + 1) * len(states)
        if spec.order == "xyv" and where.shape[1] == 3:
            self._store(Cells(self.record, spec), where[differ, 2], flags[differ].astype(float))
        elif spec.visibility and len(self.record.get(spec.visibility, ())) >= end:
            values = self.record[spec.visibility].values.copy()
            values[start:end][differ] = flags[differ]
            self.set({spec.visibility: self.record[spec.visibility].with_values(values)})
        if spec.labelled and differ.any() and index < len(self.record.get(spec.labelled, ())):
            self.set_value(spec.labelled, index, int((states != UNLABELLED).sum()))

    def _append_object(self) -> int:
        count = len(self.annotation)
        self.set(attributes.appended(self.layout, self.record, count, self.annotation.size))
        return count

    def _claim_single(self, spec: Coordinates, length: int, noun: str) -> None:
        """Make sure that the record's one slot exists, is free, and counts in training."""
        label = self.annotation.label
        if spec.when_label and label is not None and label not in spec.when_label:
            wanted = " or ".join(map(str, spec.when_label))
            raise CuratorError(
                f"Training ignores the {noun} of a record labelled {label}. Label it {wanted} first."
            )
        values = Cells(self.record, spec).values
        if isinstance(spec, BoxSpec) and len(self.annotation.boxes) and (values != spec.placeholder).any():
            raise CuratorError("In this layout a record holds one box. Move it, or delete it first.")
        missing = [name for name in spec.features if not self.record.get(name)]
        self.set({name: Feature.of_floats([spec.placeholder] * length) for name in missing})
        if len(Cells(self.record, spec).values) < length * len(spec.features):
            raise CuratorError(
                f"“{spec.features[0]}” has too few values. Correct it first.", remedy=Remedy.EDIT_FEATURE
            )

    def _start_points(self, spec: LandmarkSpec, index: int, count: int) -> None:
        if spec.single:
            self._claim_single(spec, set_length(spec, count), "landmarks")
            return
        _require([index], len(self.annotation), "object")
        if len(self.annotation.points) or not spec.count:
            raise CuratorError(_UNMATCHED, remedy=Remedy.EDIT_FEATURE)
        folder = spec.features[0].rpartition("/")[0] + "/"
        lists = attributes.landmark_lists(self.layout)
        for each in self.layout.objects.lists:
            if each.feature.startswith(folder) and each.stride == spec.count:
                lists.append(each)
        objects = len(self.annotation)
        size = self.annotation.size
        empty = {each.feature: each for each in lists if not self.record.get(each.feature)}
        for name, each in empty.items():
            self.set({name: attributes.started(self.layout, self.record, each, objects, size)})


def label_changes(layout: Layout, record: Record, label: Label) -> Changes:
    """Set a record's label, and its text where the layout has both. `record` only shows the kinds."""
    spec = layout.label
    if spec.feature is None:
        raise CuratorError("This layout has no label.")
    old = record.get(spec.feature)
    kind = old.kind if old is not None and old.kind is not Kind.NONE else Kind.INT
    if kind is Kind.BYTES:
        return {spec.feature: Feature.of_bytes([str(label)])}
    id_ = _id_of(label, spec.names)
    if id_ is None:
        raise CuratorError(f"“{spec.feature}” holds numbers, and no label is named “{label}”.")
    if abs(id_) >= 1 << 63:
        raise CuratorError(f"“{spec.feature}” cannot hold {id_}.")
    changes = {spec.feature: Feature.of(kind, [id_])}
    if spec.text and spec.text in record:
        changes[spec.text] = Feature.of_bytes([spec.names.get(id_, str(id_))])
    return changes


def _id_of(class_: Label, names: Mapping[Any, str]) -> int | None:
    if isinstance(class_, int):
        return class_
    return next((id_ for id_, name in names.items() if name == class_), None)


def carried(points: Array, old: Array, new: Array) -> Array:
    """Points that keep their place within a box as it goes from `old` to `new`."""
    old = box_conventions.ordered(old)
    before = old[2:] - old[:2]
    after = new[2:] - new[:2]
    scale = np.divide(after, before, out=np.ones(2), where=before > 0)
    return np.asarray((points - old[:2]) * scale + new[:2])


def _require(indices: Iterable[int], count: int, noun: str) -> None:
    for index in indices:
        if not 0 <= index < count:
            raise CuratorError(f"There is no {noun} {index}: the record has {counted(count, noun)}.")
