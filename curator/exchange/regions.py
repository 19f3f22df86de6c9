"""The polygons, masks and rotated boxes of a set's objects, which may be converted only when needed."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from curator.geometry import REGION_KINDS, Affine, Box, Instance, Mask, Polygon, RotatedBox, Shape

REGIONS = tuple(REGION_KINDS.values())


class LateShape(ABC):
    """Stands among an entry's shapes for one that is dear to convert or to hold.

    Make it a frozen dataclass of plain values. It must pickle, and two that are equal have the same shape.
    """

    __slots__ = ()
    kind: ClassVar[type[Shape]]

    @abstractmethod
    def resolve(self) -> Shape:
        """Make the shape. Raises `Undecodable` if it turns out to be corrupt."""

    def vertex_count(self) -> int:
        """Count a polygon's vertices. This is asked of every object, so it should not need `resolve`."""
        return vertex_count(self.resolve())

    def bounds(self) -> Box | None:
        return self.resolve().bounds()

    def area(self) -> float:
        return self.resolve().area()

    def transformed(self, by: Affine) -> Any:
        return self.resolve().transformed(by)


def kind_of(shape: Shape) -> type[Shape]:
    return getattr(shape, "kind", None) or type(shape)


def region_of(instance: Instance, kind: type[Shape]) -> Shape | None:
    """Find an object's shape of one kind, without converting it."""
    for shape in instance.shapes:
        if kind_of(shape) is kind:
            return shape
    return None


def vertex_count(shape: Shape | None) -> int:
    if isinstance(shape, Polygon):
        return sum(map(len, shape.parts))
    return shape.vertex_count() if isinstance(shape, LateShape) else 0


def resolved(instance: Instance) -> Instance:
    """Return the object with its late shapes converted. Those that prove to be empty are left out."""
    if not any(isinstance(shape, LateShape) for shape in instance.shapes):
        return instance
    shapes = [shape.resolve() if isinstance(shape, LateShape) else shape for shape in instance.shapes]
    kept = [shape for shape in shapes if type(shape) not in REGIONS or shape.bounds() is not None]
    return replace(instance, shapes=tuple(kept))


def region_keys(instance: Instance) -> list[Hashable]:
    """Return plain values that differ where objects' regions do."""
    keys: list[Hashable] = []
    for shape in resolved(instance).shapes:
        if isinstance(shape, Polygon):
            keys.append(tuple(part.tobytes() for part in shape.parts))
        elif isinstance(shape, RotatedBox):
            keys.append(shape.corners.tobytes())
        elif isinstance(shape, Mask):
            keys.append((shape.window, np.packbits(shape.inside).tobytes()))
    return keys


def are_alike(one: Shape | None, other: Shape | None, tolerance: float = 0.0) -> bool:
    """Whether two regions have the same pixels, or vertices that differ by no more than `tolerance`."""
    if one is other:
        return True
    if isinstance(one, Mask) and isinstance(other, Mask):
        one, other = one.trimmed(), other.trimmed()
        return one.window == other.window and np.array_equal(one.inside, other.inside)
    if isinstance(one, RotatedBox) and isinstance(other, RotatedBox):
        one, other = Polygon((one.corners,)), Polygon((other.corners,))
    if isinstance(one, Polygon) and isinstance(other, Polygon):
        if list(map(len, one.parts)) != list(map(len, other.parts)):
            return False
        return bool(np.allclose(one.vertices, other.vertices, rtol=0, atol=tolerance, equal_nan=True))
    return False


def with_written_values(written: Shape | None, old: Shape | None, new: Shape) -> Shape:
    """Give each coordinate that `new` has kept from `old` the exact value that it has in `written`."""
    if isinstance(written, RotatedBox) and isinstance(old, RotatedBox) and isinstance(new, RotatedBox):
        return RotatedBox(np.where(old.corners == new.corners, written.corners, new.corners))
    if not (isinstance(written, Polygon) and isinstance(old, Polygon) and isinstance(new, Polygon)):
        return new
    if old.vertices.shape != written.vertices.shape:
        return new
    exact = dict(zip(map(tuple, old.vertices.tolist()), written.vertices.tolist(), strict=True))
    xs, ys = (dict(zip(old.vertices[:, axis], written.vertices[:, axis], strict=True)) for axis in (0, 1))
    parts = [
        [exact.get((x, y)) or [xs.get(x, x), ys.get(y, y)] for x, y in part.tolist()] for part in new.parts
    ]
    return Polygon.of(*parts)


def box_fits_region(instance: Instance, tolerance: float) -> bool:
    """Whether an object's box is just the extent of its region, so that a file need not hold it."""
    region = instance.region
    bounds = None if region is None else region.bounds()
    if bounds is None or instance.box is None:
        return False
    return bool(np.allclose(bounds, instance.box, rtol=0, atol=tolerance))
