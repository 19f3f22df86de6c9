"""Reordering or reducing the landmarks of records, in whatever way they are stored."""

import math
from dataclasses import replace

import numpy as np

from curator.arrays import Array, Ints
from curator.errors import CuratorError, Remedy
from curator.geometry import UNLABELLED
from curator.layouts.layout import LandmarkSpec, Layout, ListSpec
from curator.layouts.markers import SKELETON_DEFINITION_MARKER, SKELETON_MARKER
from curator.layouts.point_orders import REDUCTIONS, PointOrder
from curator.layouts.shapes.codec import Context
from curator.layouts.shapes.coordinates import CoordinateStore, point_index, repack, set_length
from curator.layouts.shapes.landmarks import LandmarkCodec
from curator.layouts.skeletons import skeleton_for, skeleton_of, skeletons, skeletons_in
from curator.layouts.stated_skeletons import markers_for
from curator.messages import Changes, Feature, Record, tensors
from curator.text import counted

_MOST_VALUES_OF_A_POINT = 3


class Reordering:
    """Takes a layout's landmarks to a new order, with all that is stored about each point.

    A mean is unlabelled if any of its points is, and otherwise hidden if any is.
    """

    def __init__(self, layout: Layout, order: PointOrder, skeleton: str | None = None) -> None:
        """Without a `skeleton`, as many points keep theirs, and another number takes one that fits."""
        assert layout.landmarks is not None
        self._order = order
        self._old = layout.landmarks
        self._new = _new_spec(layout.landmarks, order, skeleton)
        self._codec = LandmarkCodec(replace(self._old, single=False, when_label=()))
        """It reads placeholders as points, since they too must have the new length."""
        self.layout = layout if self._new == self._old else self._new_layout(layout)

    def changes(self, record: Record) -> Changes:
        """Reorder every set of a whole record, in all its frames."""
        store = CoordinateStore(record, self._old)
        if not len(store.values):
            return {}
        _, states = self._codec.read_arrays(record, Context((1, 1)))
        self._require_whole_sets(store, len(states))
        sources = self._least_visible(states)
        new_states = np.take_along_axis(states, sources, axis=1)
        values = store.values[point_index(self._old, store, 0)]
        new_values = np.take_along_axis(values, sources[..., None], axis=1)
        axes = 2 if self._old.order == "xyv" else None
        self._average(values[..., :axes], new_values[..., :axes], new_states)
        changes = self._coordinates(record, new_values)
        for name, feature in record.items():
            if self._codec.lies_beside(name) and name != self._old.labelled and len(feature) == states.size:
                changes[name] = self._beside(name, feature, sources, new_states)
        counts = record.get(self._old.labelled or "")
        if self._old.labelled and counts and counts.is_numeric and len(counts) == len(states):
            changes[self._old.labelled] = counts.with_values((new_states != UNLABELLED).sum(axis=1))
        return changes

    def marker_changes(self, record: Record) -> Changes:
        """Keep a record's skeleton marker true, and add one if the number of points would suggest another."""
        name = self._new.skeleton
        markers = markers_for(skeletons_in(self._new))
        is_unusual = name != skeleton_for(self._new.count) or SKELETON_DEFINITION_MARKER in markers
        is_needed = SKELETON_MARKER in record or (name and is_unusual)
        if self._new == self._old or not is_needed:
            return {}
        return {each: markers.get(each) for each in (SKELETON_MARKER, SKELETON_DEFINITION_MARKER)}

    def _new_layout(self, layout: Layout) -> Layout:
        lists = tuple(
            self._new_list(each)
            for each in layout.objects.lists
            if each.feature in self._new.features or each.feature not in self._old.features
        )
        return replace(
            layout,
            name="custom",
            title="Your own",
            landmarks=self._new,
            objects=replace(layout.objects, lists=lists),
            origin="given",
            gaps=(),
            evidence=(f"You gave the landmarks {counted(self._new.count, 'point')}.",),
        )

    def _new_list(self, spec: ListSpec) -> ListSpec:
        if spec.feature in self._new.features:
            return replace(spec, stride=set_length(self._new, self._new.count))
        if self._codec.lies_beside(spec.feature) and spec.stride == self._old.count:
            return replace(spec, stride=self._new.count)
        return spec

    def _require_whole_sets(self, store: CoordinateStore, sets: int) -> None:
        for name, length in zip(self._old.features, store.lengths, strict=True):
            if length != sets * set_length(self._old, self._old.count):
                raise CuratorError(
                    f"“{name}” holds {counted(length, 'value')}, which are not whole sets of "
                    f"{counted(self._old.count, 'point')}. Drop the record, or correct that list first.",
                    remedy=Remedy.EDIT_FEATURE,
                )

    def _least_visible(self, states: Array) -> Ints:
        """For each set and new point, find the old point whose state it takes."""
        sources = [np.take(group, states[:, group].argmin(axis=1)) for group in map(list, self._order)]
        return np.stack(sources, axis=1)

    def _average(self, old: Array, new: Array, new_states: Array) -> None:
        """Give the labelled points that are made of several the mean of those, in place."""
        for position, group in enumerate(self._order):
            if len(group) > 1:
                is_labelled = new_states[:, position] != UNLABELLED
                new[is_labelled, position] = old[is_labelled][:, list(group)].mean(axis=1)

    def _coordinates(self, record: Record, values: Array) -> dict[str, Feature | None]:
        spec = self._new
        length = len(values) * set_length(spec, spec.count)
        blank = dict.fromkeys(spec.features, Feature.of_floats(np.zeros(length)))
        stored = np.zeros(length * len(spec.features))
        stored[point_index(spec, CoordinateStore(blank, spec), 0)] = values
        changes: dict[str, Feature | None] = dict.fromkeys(self._old.features)
        for name, numbers in zip(spec.features, np.split(stored, len(spec.features)), strict=True):
            old = record[name]
            old_numbers = CoordinateStore(record, replace(spec, features=(name,)))
            rounded = np.rint(numbers) if old_numbers.are_integers else numbers
            if old.is_numeric:
                changes[name] = _with_length(old, rounded)
            else:
                self._require_repackable(name, old)
                changes[name] = repack(old, spec.packing, rounded)
        return changes

    def _require_repackable(self, name: str, feature: Feature) -> None:
        tensor = tensors.decode(feature.values[0]) if self._old.packing == "tensor" else None
        has_sets_as_rows = tensor is not None and math.prod(tensor.shape[1:]) > _MOST_VALUES_OF_A_POINT
        if len(feature) > 1 or (has_sets_as_rows and self._new.count != self._old.count):
            raise CuratorError(
                f"The points are packed in “{name}” in a way that Curator cannot rearrange. "
                "Convert the records to another layout first.",
                remedy=Remedy.CONVERT_LAYOUT,
            )

    def _beside(self, name: str, feature: Feature, sources: Ints, new_states: Array) -> Feature:
        """Reorder a list with a value for each point. Names of points are those of the new skeleton."""
        old = feature.values.reshape(len(sources), -1)
        skeleton = skeleton_of(self._new, self._new.count)
        if not feature.is_numeric and name.endswith(("text", "name", "names")):
            if self._new == self._old:
                return feature
            if skeleton.name:
                return _with_length(feature, Feature.of_bytes(skeleton.points * len(sources)).values)
        new = np.take_along_axis(old, sources, axis=1)
        if new.dtype.kind == "f" and name != self._old.visibility:
            self._average(old, new, new_states)
        return _with_length(feature, new.ravel())


def _with_length(feature: Feature, values: Array) -> Feature:
    """Give a list fewer or more values, of which each step of a sequence keeps its share."""
    new = replace(feature, steps=None).with_values(values)
    if feature.steps is None:
        return new
    if any(step * len(new) % len(feature) for step in feature.steps):
        raise CuratorError("A step of the sequence holds part of a set of landmarks.")
    return replace(new, steps=tuple(step * len(new) // len(feature) for step in feature.steps))


def _fitting_skeleton(old: LandmarkSpec, order: PointOrder) -> str | None:
    """Find a skeleton for fewer or more points. Where they have names, their number alone proves nothing."""
    before = skeleton_of(old, old.count)
    names = tuple(before.points[group[0]] for group in order)
    for skeleton in skeletons().values():
        is_usual = not before.name or (before.name, skeleton.name) in REDUCTIONS
        if skeleton.points == names or (is_usual and len(skeleton.points) == len(order)):
            return skeleton.name
    return None


def _new_spec(old: LandmarkSpec, order: PointOrder, skeleton: str | None) -> LandmarkSpec:
    count = len(order)
    if skeleton is None:
        skeleton = old.skeleton if count == old.count else _fitting_skeleton(old, order)
    elif skeleton not in skeletons():
        raise CuratorError(f"There is no skeleton “{skeleton}”. The skeletons are {', '.join(skeletons())}.")
    elif len(skeletons()[skeleton].points) != count:
        wanted = counted(len(skeletons()[skeleton].points), "point")
        raise CuratorError(f"The skeleton “{skeleton}” has {wanted}, and the new order has {count}.")
    features = old.features
    if len(features) > 2 and count != old.count:  # Each point has features of its own.
        features = tuple(name for group in order for name in features[2 * group[0] : 2 * group[0] + 2])
        if len(set(features)) < len(features):
            raise CuratorError("Each point has features of its own here, so none can be used twice.")
    stated = old.stated if (count, skeleton) == (old.count, old.skeleton) else ()
    return replace(old, features=features, count=count, skeleton=skeleton, stated=stated)
