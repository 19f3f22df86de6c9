"""The codec of polygons."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from curator.arrays import Array, Ints, offsets_of
from curator.errors import CuratorError, Remedy
from curator.geometry import Affine, Polygon, Size
from curator.layouts.shapes.codec import Context
from curator.layouts.shapes.coordinates import unit_of, unpack, with_numbers
from curator.layouts.specs import ListSpec, PolygonSpec
from curator.messages import Changes, Feature, Kind, Record, differences

_MOST_OBJECTS = 1 << 20


class PolygonCodec:
    """A `ShapeCodec` for the vertices of all objects, end to end. An object without one has no vertices."""

    kind = Polygon
    is_raster = False
    single = False

    def __init__(self, spec: PolygonSpec) -> None:
        self.spec = spec
        self.vertex_features = (*spec.features, *filter(None, (spec.index, spec.parts)))
        """The lists with a value for each vertex."""
        self.features = (*self.vertex_features, *filter(None, [spec.lengths]))

    def lists(self) -> list[ListSpec]:
        return [ListSpec(self.spec.lengths, Kind.INT)] if self.spec.lengths else []

    def offsets(self, record: Record, count: int = 0) -> Ints | None:
        """Find where each object's vertices start, and the last end. None if the lists disagree.

        An index does not tell of last objects that have no vertices, so `count` says how many there are.
        """
        spec = self.spec
        total = len(unpack(record.get(spec.features[0])))
        required = filter(None, (*spec.features, spec.index))
        if any(len(unpack(record.get(name))) != total for name in required):
            return None
        if len(unpack(record.get(spec.parts or ""))) not in (0, total):
            return None
        numbers = unpack(record.get(spec.lengths or spec.index or ""))
        if not ((numbers >= 0) & (numbers <= total + _MOST_OBJECTS)).all():
            return None
        lengths = numbers.astype(np.int64)
        if not spec.lengths:
            if (np.diff(numbers) < 0).any():
                return None
            lengths = np.bincount(lengths, minlength=count)
        return offsets_of(lengths) if lengths.sum() == total else None

    def read(self, record: Record, context: Context) -> list[Polygon]:
        offsets = self.offsets(record)
        if offsets is None or len(offsets) == 1:
            return []
        vertices = self._vertices(record, context.size)
        part_numbers = unpack(record.get(self.spec.parts or ""))
        part_starts = np.flatnonzero(np.diff(part_numbers)) + 1
        edges = np.union1d(offsets, part_starts).tolist()
        parts = [vertices[start:end] for start, end in pairwise(edges)]
        firsts = np.searchsorted(edges, offsets).tolist()
        return [Polygon(tuple(parts[first:end])) for first, end in pairwise(firsts)]

    def write(self, record: Record, index: int, shape: Polygon, context: Context) -> Changes:
        offsets = self.offsets(record, index + 1)
        if offsets is None or index + 1 >= len(offsets):
            raise self._misaligned_error()
        start, end = offsets[index : index + 2]
        if len(shape.vertices) != end - start:
            self._require_no_other_lists(record, offsets)
        changes = {}
        for name, values in self._columns(index, shape, context.size).items():
            old = unpack(record.get(name))
            if name == self.spec.parts and not len(old):
                old = np.zeros(offsets[-1], np.int64)
            spliced = np.concatenate([old[:start], values, old[end:]])
            changes[name] = with_numbers(record.get(name), spliced, self._kind_of(name))
        if self.spec.lengths:
            lengths = np.diff(offsets)
            lengths[index] = len(shape.vertices)
            changes[self.spec.lengths] = record[self.spec.lengths].with_values(lengths)
        return differences(record, {**record, **changes})

    def renumbered(self, record: Record, count: int, keep: Sequence[int]) -> Changes:
        """Make the list of each vertex's object, for when only the objects in `keep` are left."""
        offsets = self.offsets(record, count)
        name = self.spec.index
        if not name or not record.get(name) or offsets is None:
            return {}
        lengths = np.diff(offsets)[list(keep)]
        return {name: record[name].with_values(np.arange(len(keep)).repeat(lengths))}

    def warp(self, record: Record, by: Affine, context: Context, size: Size) -> Changes:
        if not record.get(self.spec.features[0]):
            return {}
        if self.offsets(record) is None:
            raise self._misaligned_error()
        moved = by.apply(self._vertices(record, context.size)) / unit_of(self.spec.units, size)
        columns = zip(self.spec.features, moved.T, strict=True)
        return {name: with_numbers(record[name], values) for name, values in columns}

    def encode(self, shapes: Sequence[Polygon], context: Context) -> dict[str, Feature]:
        objects = [self._columns(index, shape, context.size) for index, shape in enumerate(shapes)]
        features = {}
        for name in self.vertex_features:
            values = np.concatenate([np.empty(0), *(columns[name] for columns in objects)])
            features[name] = Feature.of(self._kind_of(name), values)
        if self.spec.lengths:
            features[self.spec.lengths] = Feature.of_ints([len(shape.vertices) for shape in shapes])
        return features

    def _require_no_other_lists(self, record: Record, offsets: Ints) -> None:
        """Refuse if a list beside x and y has a value for each vertex, which a new vertex would lack."""
        folder = self.spec.features[0].rpartition("/")[0] + "/"
        total = offsets[-1]
        if total in (0, len(offsets) - 1):
            return
        for name, feature in record.items():
            if name.startswith(folder) and name not in self.features and len(feature) == total:
                raise CuratorError(
                    f"“{name}” has a value for each vertex, so none can be added or removed.",
                    remedy=Remedy.EDIT_FEATURE,
                )

    def _vertices(self, record: Record, size: Size) -> Array:
        stored = np.column_stack([unpack(record.get(name)) for name in self.spec.features])
        return np.asarray(stored * unit_of(self.spec.units, size))

    def _columns(self, index: int, shape: Polygon, size: Size) -> dict[str, Array]:
        """Work out one object's values in each list of vertices."""
        spec = self.spec
        stored = shape.vertices / unit_of(spec.units, size)
        columns: dict[str, Array] = dict(zip(spec.features, stored.T, strict=True))
        if spec.index:
            columns[spec.index] = np.full(len(stored), index)
        if spec.parts:
            columns[spec.parts] = np.arange(len(shape.parts)).repeat([len(part) for part in shape.parts])
        elif len(shape.parts) > 1:
            raise CuratorError("In this layout a polygon has one part. Make each part an object of its own.")
        return columns

    def _kind_of(self, name: str) -> Kind:
        return Kind.FLOAT if name in self.spec.features else Kind.INT

    def _misaligned_error(self) -> CuratorError:
        names = ", ".join(f"“{name}”" for name in self.features)
        return CuratorError(
            f"{names} do not agree on which vertices belong to which object. Correct those lists first.",
            remedy=Remedy.EDIT_FEATURE,
        )
