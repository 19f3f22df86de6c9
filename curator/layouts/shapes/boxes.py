"""The codec of boxes."""

import itertools
from collections.abc import Sequence

import numpy as np

from curator.arrays import Array, Floats
from curator.geometry import Affine, Box, Size, transform_boxes
from curator.layouts.shapes import box_conventions
from curator.layouts.shapes.codec import Context
from curator.layouts.shapes.coordinates import CoordinateStore, are_real, box_index, encode_coordinates
from curator.layouts.specs import BoxSpec, ListSpec
from curator.messages import Changes, Feature, Kind, Record


class BoxCodec:
    """A `ShapeCodec` that also reads and writes many boxes at once, as an array of corners."""

    kind = Box
    is_raster = False

    def __init__(self, spec: BoxSpec) -> None:
        self.spec = spec
        self.single = spec.single
        self.features = spec.features

    def lists(self) -> list[ListSpec]:
        if self.single:
            return []
        return [ListSpec(name, Kind.FLOAT, 4 // len(self.features)) for name in self.features]

    def read(self, record: Record, context: Context) -> list[Box]:
        return [Box(*corners) for corners in self.read_corners(record, context).tolist()]

    def read_corners(self, record: Record, context: Context) -> Floats:
        """Read all the boxes as rows of left, top, right and bottom."""
        store = CoordinateStore(record, self.spec)
        stored = store.values[box_index(self.spec, store)]
        if not are_real(self.spec, stored, context.label):
            return np.empty((0, 4))
        return box_conventions.to_corners(self.spec, stored, context.size)

    def write(self, record: Record, index: int, shape: Box, context: Context) -> Changes:
        return self.write_corners(record, [index], np.array([shape], float), context.size)

    def write_corners(self, record: Record, indices: Sequence[int], corners: Array, size: Size) -> Changes:
        """Replace these objects' boxes."""
        store = CoordinateStore(record, self.spec)
        where = box_index(self.spec, store)[list(indices)]
        return store.moves(where, box_conventions.from_corners(self.spec, corners, size))

    def warp(self, record: Record, by: Affine, context: Context, size: Size) -> Changes:
        corners = transform_boxes(self.read_corners(record, context), by)
        return self.write_corners(record, range(len(corners)), corners, size)

    def encode(self, shapes: Sequence[Box], context: Context) -> dict[str, Feature]:
        corners = np.fromiter(itertools.chain.from_iterable(shapes), float).reshape(-1, 4)
        stored = box_conventions.from_corners(self.spec, corners, context.size)
        return encode_coordinates(self.spec, stored, context.label, slot_length=4)
