"""Where each coordinate of a record's boxes and landmarks is stored."""

from __future__ import annotations

from itertools import accumulate

import numpy as np

from curator.arrays import Array, Floats, Ints
from curator.geometry import Size
from curator.layouts.specs import BoxSpec, Coordinates, LandmarkSpec, Packing, Units
from curator.messages import Changes, Feature, Kind, Record, tensors
from curator.object_class import Label

POINT_STRIDES = {"xy": 2, "yx": 2, "planar": 2, "xyv": 3, "xyz": 3}
_NOTHING = np.empty(0, np.float32)


def unpack(feature: Feature | None, packing: Packing = "list") -> Array:
    """Read a feature's numbers. One of the wrong kind has none."""
    if feature is None or not len(feature):
        return _NOTHING
    if feature.is_numeric:
        return feature.values
    data = feature.values[0]
    if packing == "tensor":
        tensor = tensors.decode(data)
        return _NOTHING if tensor is None or tensor.dtype == object else tensor.ravel()
    if packing == "list" or len(data) % np.dtype(packing).itemsize:
        return _NOTHING
    return np.frombuffer(data, packing)


def repack(feature: Feature | None, packing: Packing, numbers: Array) -> Feature:
    """Store other numbers in the way that the feature stores its own."""
    if feature is None or feature.kind is Kind.NONE:
        return Feature.of_floats(numbers)
    if feature.is_numeric or packing == "list":
        return feature.with_values(numbers)
    if packing == "tensor":
        return feature.with_values([tensors.with_values(feature.values[0], numbers), *feature.values[1:]])
    return feature.with_values([numbers.astype(packing).tobytes(), *feature.values[1:]])


def with_numbers(feature: Feature | None, numbers: Array, kind: Kind = Kind.FLOAT) -> Feature:
    """Store numbers in a list of the feature's kind, rounded if need be. A new list is of `kind`."""
    if feature is None or not feature.is_numeric:
        return Feature.of(kind, numbers)
    if feature.kind is Kind.FLOAT:
        return feature.with_values(numbers)
    return feature.with_values(np.rint(np.nan_to_num(numbers).clip(-(2.0**62), 2.0**62)))


def unit_of(units: Units, size: Size) -> Floats:
    """Measure, in pixels, a stored x and y of 1."""
    return np.array(size if units == "fractions" else (1, 1), np.float64)


class CoordinateStore:
    """The numbers of several features end to end, so that one index array addresses any arrangement."""

    def __init__(self, record: Record, spec: Coordinates) -> None:
        self._record = record
        self._spec = spec
        self._parts = [unpack(record.get(name), spec.packing) for name in spec.features]
        self.lengths = [len(part) for part in self._parts]
        self.starts: Ints = np.array([0, *accumulate(self.lengths[:-1])])
        with np.errstate(invalid="ignore"):
            self.values: Floats = np.concatenate(self._parts, dtype=np.float64)

    @property
    def are_integers(self) -> bool:
        return self._parts[0].dtype.kind in "iu"

    def changes(self, index: Ints, values: Array) -> Changes:
        """Store `values` at `index`. Every other number keeps its bits."""
        changes = {}
        for name, start, part in zip(self._spec.features, self.starts, self._parts, strict=True):
            here = (index >= start) & (index < start + len(part))
            updated = part.copy()
            with np.errstate(over="ignore", invalid="ignore"):
                new = values[here]
                updated[index[here] - start] = new if part.dtype.kind == "f" else np.rint(np.nan_to_num(new))
            if updated.tobytes() != part.tobytes():
                changes[name] = repack(self._record.get(name), self._spec.packing, updated)
        return changes

    def moves(self, index: Ints, values: Array) -> Changes:
        """Store the values that really differ. One that has only been to pixels and back keeps its bits."""
        has_moved = ~np.isclose(self.values[index], values, rtol=1e-12, atol=1e-12, equal_nan=True)
        return self.changes(index[has_moved], values[has_moved])


def are_real(spec: Coordinates, stored: Array, label: Label | None) -> bool:
    """Whether stored coordinates are those of a shape, and not placeholders."""
    if spec.when_label and label is not None:
        return label in spec.when_label
    return not (spec.single and (stored == spec.placeholder).all())


def encode_coordinates(
    spec: Coordinates, stored: Array, label: Label | None, slot_length: int
) -> dict[str, Feature]:
    """Deal the values of each object, which lie along the first axis, out to new float features.

    Where a record has room for exactly one, it gets the first or else `slot_length` placeholders.
    """
    if spec.single:
        is_allowed = not spec.when_label or label in spec.when_label
        stored = stored[:1] if len(stored) and is_allowed else np.full(slot_length, spec.placeholder)
    columns = stored.reshape(-1, len(spec.features)).T
    return {name: Feature.of_floats(column) for name, column in zip(spec.features, columns, strict=True)}


def box_index(spec: BoxSpec, store: CoordinateStore) -> Ints:
    """Locate each box's values, with shape (boxes, 4). Of lists that differ, the shortest counts."""
    if len(spec.features) == 1:
        return np.arange(store.lengths[0] // 4 * 4).reshape(-1, 4)
    return np.arange(min(store.lengths))[:, None] + store.starts


def set_length(spec: LandmarkSpec, points: int) -> int:
    """Count the values that each of the features holds for one object with this many points."""
    if len(spec.features) == 1:
        return points * POINT_STRIDES[spec.order]
    return points if len(spec.features) == 2 else 1


def point_index(spec: LandmarkSpec, store: CoordinateStore, boxes: int) -> Ints:
    """Locate each point's values, with shape (objects, points, 2), or 3 if it has a third value."""
    shortest = min(store.lengths)
    if len(spec.features) > 2:
        return np.arange(shortest)[:, None, None] + store.starts.reshape(-1, 2)
    stride = POINT_STRIDES[spec.order] if len(spec.features) == 1 else 1
    total = shortest // stride
    count = _points_per_set(spec, total, boxes)
    sets = total // count if count else 0
    if len(spec.features) == 2:
        return np.arange(sets * count).reshape(sets, count, 1) + store.starts
    flat = np.arange(sets * count * stride)
    if spec.order == "planar":
        return flat.reshape(sets, 2, count).transpose(0, 2, 1)
    index = flat.reshape(sets, count, stride)
    return index[..., ::-1] if spec.order == "yx" else index


def _points_per_set(spec: LandmarkSpec, total: int, boxes: int) -> int:
    """Decide how many of a record's `total` points make one set."""
    if not total:
        return spec.count
    if spec.count:
        return min(spec.count, total)  # Too few points are still shown, as one short set.
    if boxes and total % boxes == 0:
        return total // boxes
    return total
