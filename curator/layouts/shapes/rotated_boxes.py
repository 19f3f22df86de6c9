"""The codec of rotated boxes."""

from collections.abc import Sequence

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError, Remedy
from curator.geometry import Affine, RotatedBox, Size
from curator.layouts.shapes.codec import Context
from curator.layouts.shapes.coordinates import unit_of, unpack, with_numbers
from curator.layouts.specs import ListSpec, RotatedSpec
from curator.messages import Changes, Feature, Kind, Record

_CORNERS = 4


class RotatedCodec:
    """A `ShapeCodec` for an x and a y list with four corners an object. All zeros mean no rotated box."""

    kind = RotatedBox
    is_raster = False
    single = False

    def __init__(self, spec: RotatedSpec) -> None:
        self.spec = spec
        self.features = spec.features

    def lists(self) -> list[ListSpec]:
        return [ListSpec(name, Kind.FLOAT, _CORNERS) for name in self.features]

    def read(self, record: Record, context: Context) -> list[RotatedBox]:
        columns = [unpack(record.get(name)) for name in self.features]
        length = min(map(len, columns)) // _CORNERS * _CORNERS
        if not length:
            return []
        stored = np.column_stack([column[:length] for column in columns]).reshape(-1, _CORNERS, 2)
        corners = stored * unit_of(self.spec.units, context.size)
        corners[~stored.any(axis=(1, 2))] = np.nan
        return [RotatedBox(each) for each in corners]

    def write(self, record: Record, index: int, shape: RotatedBox, context: Context) -> Changes:
        if index >= len(self.read(record, context)):
            raise CuratorError(
                f"“{self.features[0]}” has no corners for this object. Correct that list first.",
                remedy=Remedy.EDIT_FEATURE,
            )
        return self._replace(record, index, [shape], context.size)

    def warp(self, record: Record, by: Affine, context: Context, size: Size) -> Changes:
        moved = [box.transformed(by) for box in self.read(record, context)]
        return self._replace(record, 0, moved, size) if moved else {}

    def encode(self, shapes: Sequence[RotatedBox], context: Context) -> dict[str, Feature]:
        columns = zip(self.features, self._stored(shapes, context.size).T, strict=True)
        return {name: Feature.of_floats(values) for name, values in columns}

    def _replace(self, record: Record, first: int, shapes: Sequence[RotatedBox], size: Size) -> Changes:
        """Store the boxes of consecutive objects."""
        changes = {}
        start = first * _CORNERS
        for name, values in zip(self.features, self._stored(shapes, size).T, strict=True):
            old = record[name].values
            spliced = np.concatenate([old[:start], values, old[start + len(values) :]])
            changes[name] = with_numbers(record[name], spliced)
        return changes

    def _stored(self, shapes: Sequence[RotatedBox], size: Size) -> Array:
        corners = np.array([shape.corners for shape in shapes]).reshape(-1, _CORNERS, 2)
        corners[np.isnan(corners).all(axis=(1, 2))] = 0
        return np.asarray(corners.reshape(-1, 2) / unit_of(self.spec.units, size))
