"""The codec of landmarks."""

from collections.abc import Sequence

import numpy as np

from curator.arrays import Array, Floats, Ints
from curator.errors import CuratorError, Remedy
from curator.geometry import HIDDEN, UNLABELLED, VISIBLE, Affine, Keypoints, Size
from curator.layouts.shapes.box_conventions import unit
from curator.layouts.shapes.codec import Context
from curator.layouts.shapes.coordinates import (
    CoordinateStore,
    are_real,
    encode_coordinates,
    point_index,
    set_length,
)
from curator.layouts.skeletons import skeleton_of
from curator.layouts.specs import LandmarkSpec, ListSpec
from curator.messages import Changes, Feature, Kind, Record, changed
from curator.text import counted

_UNSET = -1
"""The state of a placeholder point. It equals no other, so that the first real state is always stored."""


def unmatched_error() -> CuratorError:
    """Make the error for landmark lists that do not hold one set for each box."""
    message = "The landmark lists do not match the boxes. Correct them first."
    return CuratorError(message, remedy=Remedy.EDIT_FEATURE)


class LandmarkCodec:
    """A `ShapeCodec` that also reads all the sets at once, as arrays."""

    kind = Keypoints
    is_raster = False

    def __init__(self, spec: LandmarkSpec) -> None:
        self.spec = spec
        self.single = spec.single
        self.features = (*spec.features, *filter(None, (spec.visibility, spec.labelled)))

    def lists(self) -> list[ListSpec]:
        spec = self.spec
        if spec.single or not spec.count:
            return []
        lists = [ListSpec(name, Kind.FLOAT, set_length(spec, spec.count)) for name in spec.features]
        if spec.visibility:
            lists.append(ListSpec(spec.visibility, Kind.INT, spec.count))
        if spec.labelled:
            lists.append(ListSpec(spec.labelled, Kind.INT))
        return lists

    def read(self, record: Record, context: Context) -> list[Keypoints]:
        return list(map(Keypoints, *self.read_arrays(record, context)))

    def read_arrays(self, record: Record, context: Context) -> tuple[Floats, Array]:
        """Read the points, of shape (sets, points, 2), and their visibility."""
        spec = self.spec
        store = CoordinateStore(record, spec)
        stored = store.values[point_index(spec, store, context.box_count)]
        if not are_real(spec, stored[..., :2], context.label):
            stored = stored[:0]
        points = stored[..., :2] * unit(spec.units, context.size)
        visibility = np.full(points.shape[:2], VISIBLE, np.int8)
        flags = record.get(spec.visibility or "")
        if spec.order == "xyv" and stored.shape[-1] == 3:
            visibility = point_states(spec, stored[..., 2])
        elif flags is not None and flags.is_numeric and len(flags) == visibility.size:
            visibility = point_states(spec, flags.values.reshape(visibility.shape))
        visibility[np.isnan(points).any(axis=-1)] = UNLABELLED
        points[visibility == UNLABELLED] = np.nan
        return points, visibility

    def stores_visibility(self, record: Record) -> bool:
        return self.spec.order == "xyv" or bool(record.get(self.spec.visibility or ""))

    def write(self, record: Record, index: int, shape: Keypoints, context: Context) -> Changes:
        store = CoordinateStore(record, self.spec)
        sets = point_index(self.spec, store, context.box_count)
        if index >= len(sets):
            raise unmatched_error()
        where = sets[index]
        if len(shape) != len(where):
            raise CuratorError(f"An object here has {counted(len(where), 'landmark')}, not {len(shape)}.")
        _, old_sets = self.read_arrays(record, context)
        old_states = old_sets[index] if index < len(old_sets) else np.full(len(shape), _UNSET)
        is_labelled = shape.visibility != UNLABELLED
        stored = shape.points / unit(self.spec.units, context.size)
        stored[~is_labelled] = 0.0 if self.stores_visibility(record) or store.are_integers else np.nan
        is_touched = is_labelled | (old_states != UNLABELLED)
        moves = store.moves(where[is_touched, :2], stored[is_touched])
        states = self._write_states(changed(record, moves), index, where, shape.visibility, old_states)
        return {**moves, **states}

    def _write_states(self, record: Record, index: int, where: Ints, states: Array, old: Array) -> Changes:
        """Store the states of a set's points where they differ, and keep its count of labelled ones true."""
        spec = self.spec
        differs = states != old
        if not differs.any():
            return {}
        flags = self._flags(states)[differs]
        start = index * len(states)
        changes: dict[str, Feature | None] = {}
        if spec.order == "xyv" and where.shape[1] == 3:
            changes |= CoordinateStore(record, spec).moves(where[differs, 2], flags.astype(float))
        elif spec.visibility and len(record.get(spec.visibility, ())) >= start + len(states):
            positions = start + np.flatnonzero(differs)
            changes[spec.visibility] = _with_numbers(record, spec.visibility, positions, flags)
        if spec.labelled and index < len(record.get(spec.labelled, ())):
            labelled = int((states != UNLABELLED).sum())
            changes[spec.labelled] = _with_numbers(record, spec.labelled, index, labelled)
        return changes

    def _flags(self, states: Array) -> Array:
        return np.asarray(np.minimum(states, 1)) if self.spec.two_states else states

    def warp(self, record: Record, by: Affine, context: Context, size: Size) -> Changes:
        """Move the labelled points. In a mirror image, the left and right ones also exchange places."""
        points, visibility = self.read_arrays(record, context)
        if not points.size:
            return {}
        store = CoordinateStore(record, self.spec)
        where = point_index(self.spec, store, context.box_count)[..., :2]
        is_labelled = visibility != UNLABELLED
        stored = by.apply(points[is_labelled]) / unit(self.spec.units, size)
        moves = store.moves(where[is_labelled], stored)
        if not by.is_mirroring:
            return moves
        return {**moves, **self.swap_sides(changed(record, moves), range(len(points)), context)}

    def swap_sides(self, record: Record, indices: Sequence[int], context: Context) -> Changes:
        """Exchange these objects' left and right landmarks, each with its visibility and depth."""
        rows = list(indices)
        store = CoordinateStore(record, self.spec)
        sets = point_index(self.spec, store, context.box_count)
        set_count, point_count, _ = sets.shape
        classes = dict(enumerate(context.classes))
        orders = [skeleton_of(self.spec, point_count, classes.get(row)).mirror_order for row in rows]
        order = np.array(orders, np.int64).reshape(len(rows), point_count)
        where = sets[rows]
        changes = dict(
            store.changes(where, store.values[np.take_along_axis(where, order[..., None], axis=1)])
        )
        for name, feature in record.items():
            if self.lies_beside(name) and feature.is_numeric and len(feature) == set_count * point_count:
                values = feature.values.reshape(set_count, point_count).copy()
                values[rows] = np.take_along_axis(values[rows], order, axis=1)
                changes[name] = feature.with_values(values)
        return changes

    def lies_beside(self, name: str) -> bool:
        """Whether a feature is named as if it said something more of each point."""
        spec = self.spec
        if name in spec.features:
            return False
        folder = spec.features[0].rpartition("/")[0]
        is_in_folder = folder.endswith("point") and name.startswith(f"{folder}/")
        return name == spec.visibility or is_in_folder or name.startswith(f"{spec.features[0]}_")

    def encode(self, shapes: Sequence[Keypoints], context: Context) -> dict[str, Feature]:
        spec = self.spec
        point_count = len(shapes[0]) if shapes else spec.count
        points = np.array([shape.points for shape in shapes], float).reshape(len(shapes), point_count, 2)
        states = np.array([shape.visibility for shape in shapes], int).reshape(len(shapes), point_count)
        stored = points / unit(spec.units, context.size)
        if spec.visibility or spec.order == "xyv":
            stored[states == UNLABELLED] = 0.0
        slot_length = set_length(spec, spec.count) * len(spec.features)
        features = encode_coordinates(spec, self._arrange(stored, states), context.label, slot_length)
        if spec.visibility:
            features[spec.visibility] = Feature.of_ints(self._flags(states))
        if spec.labelled:
            features[spec.labelled] = Feature.of_ints((states != UNLABELLED).sum(axis=1))
        return features

    def _arrange(self, stored: Floats, states: Array) -> Array:
        """Put each set's values in the order in which they are stored."""
        order = self.spec.order if len(self.spec.features) == 1 else "xy"
        if order == "yx":
            return stored[..., ::-1]
        if order == "planar":
            return stored.transpose(0, 2, 1)
        if order == "xyv":
            return np.dstack([stored, self._flags(states)])
        if order == "xyz":
            return np.dstack([stored, np.zeros_like(states)])
        return stored


def point_states(spec: LandmarkSpec, flags: Array) -> Array:
    """Translate stored visibility flags into UNLABELLED, HIDDEN and VISIBLE."""
    labelled = VISIBLE if spec.two_states else np.where(flags == HIDDEN, HIDDEN, VISIBLE)
    return np.where(flags > 0, labelled, UNLABELLED).astype(np.int8)


def _with_numbers(record: Record, name: str, positions: int | Array, numbers: int | Array) -> Feature:
    feature = record[name]
    if not feature.is_numeric:
        raise CuratorError(f"“{name}” holds no numbers. Correct that list first.", remedy=Remedy.EDIT_FEATURE)
    values = feature.values.copy()
    values[positions] = numbers
    return feature.with_values(values)
