"""Where each coordinate of a record's boxes and landmarks is stored."""

from __future__ import annotations

import numpy as np

from curator.arrays import Array, Floats, Ints
from curator.layouts.layout import BoxSpec, Coordinates, LandmarkSpec, Packing
from curator.messages import Changes, Feature, Kind, Record, tensors

POINT_STRIDES = {"xy": 2, "yx": 2, "planar": 2, "xyv": 3, "xyz": 3}
_NOTHING = np.empty(0, np.float32)


def unpacked(feature: Feature | None, packing: Packing = "list") -> Array:
    """A feature's numbers. One of the wrong kind has none."""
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


def repacked(feature: Feature | None, packing: Packing, numbers: Array) -> Feature:
    """Other values, stored as the feature's own are."""
    if feature is None or feature.kind is Kind.NONE:
        return Feature.of_floats(numbers)
    if feature.is_numeric or packing == "list":
        return feature.with_values(numbers)
    if packing == "tensor":
        return feature.with_values([tensors.with_values(feature.values[0], numbers), *feature.values[1:]])
    return feature.with_values([numbers.astype(packing).tobytes(), *feature.values[1:]])


class Cells:
    """The numbers of several features end to end, so that one index array addresses any arrangement."""

    def __init__(self, record: Record, spec: Coordinates) -> None:
        self._record = record
        self._spec = spec
        self._parts = [unpacked(record.get(name), spec.packing) for name in spec.features]
        self.lengths = [len(part) for part in self._parts]
        self.starts: Ints = np.cumsum([0, *self.lengths[:-1]])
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
                changes[name] = repacked(self._record.get(name), self._spec.packing, updated)
        return changes


def box_index(spec: BoxSpec, cells: Cells) -> Ints:
    """Shape (boxes, 4). Where the lists differ in length, the shortest counts."""
    if len(spec.features) == 1:
        return np.arange(cells.lengths[0] // 4 * 4).reshape(-1, 4)
    return np.arange(min(cells.lengths))[:, None] + cells.starts


def set_length(spec: LandmarkSpec, points: int) -> int:
    """How many values each of the features holds for one object with this many points."""
    if len(spec.features) == 1:
        return points * POINT_STRIDES[spec.order]
    return points if len(spec.features) == 2 else 1


def point_index(spec: LandmarkSpec, cells: Cells, boxes: int) -> Ints:
    """Shape (objects, points, 2), or 3 where each point has a third value."""
    shortest = min(cells.lengths)
    if len(spec.features) > 2:
        return np.arange(shortest)[:, None, None] + cells.starts.reshape(-1, 2)
    stride = POINT_STRIDES[spec.order] if len(spec.features) == 1 else 1
    total = shortest // stride
    count = spec.count or (total // boxes if boxes and total % boxes == 0 else total)
    count = min(count, total) or spec.count
    sets = total // count if count else 0
    if len(spec.features) == 2:
        return np.arange(sets * count).reshape(sets, count, 1) + cells.starts
    flat = np.arange(sets * count * stride)
    if spec.order == "planar":
        return flat.reshape(sets, 2, count).transpose(0, 2, 1)
    return flat.reshape(sets, count, stride)[..., :: -1 if spec.order == "yx" else 1]
