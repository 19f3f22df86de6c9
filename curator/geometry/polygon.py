"""An object's outline, in one or several parts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Floats
from curator.geometry.affine import Affine
from curator.geometry.box import Box

if TYPE_CHECKING:
    from shapely import Geometry

FEWEST_VERTICES = 3


@dataclass(frozen=True, eq=False, slots=True)
class Polygon:
    """Closed rings, as they were given. They are united, so a ring inside another is no hole."""

    parts: tuple[Floats, ...] = ()
    """Each has shape (vertices, 2). The last vertex joins the first."""

    @classmethod
    def of(cls, *parts: ArrayLike) -> Polygon:
        """Make a polygon from each part's vertices, as pairs or as x, y, x, y and so on."""
        rings = [np.array(part, np.float64).reshape(-1, 2) for part in parts]
        return cls(tuple(ring for ring in rings if len(ring)))

    @property
    def vertices(self) -> Floats:
        """Those of all the parts, end to end."""
        return np.concatenate([np.empty((0, 2)), *self.parts])

    @property
    def rings(self) -> list[Floats]:
        """The parts that can enclose something: those with three or more vertices, all finite."""
        return [part for part in self.parts if len(part) >= FEWEST_VERTICES and np.isfinite(part).all()]

    def bounds(self) -> Box | None:
        vertices = self.vertices
        placed = vertices[np.isfinite(vertices).all(axis=1)]
        return Box.around(placed) if len(placed) else None

    def area(self) -> float:
        """Measure the square pixels that any part encloses. Overlaps count once."""
        import shapely

        return float(shapely.area(self.to_shapely()))

    def transformed(self, by: Affine) -> Polygon:
        return Polygon(tuple(by.apply(part) for part in self.parts))

    def with_part(self, number: int, vertices: ArrayLike) -> Polygon:
        """Return the polygon with one part replaced. With no vertices, that part is removed."""
        return Polygon.of(*self.parts[:number], vertices, *self.parts[number + 1 :])

    def to_shapely(self) -> Geometry:
        """Make a valid geometry of what the parts enclose."""
        import shapely

        pieces = [shapely.make_valid(shapely.Polygon(ring)) for ring in self.rings]
        return pieces[0] if len(pieces) == 1 else shapely.union_all(pieces)
