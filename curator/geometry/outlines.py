"""Simplifying, joining and cutting polygons."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Floats
from curator.geometry.polygon import FEWEST_VERTICES, Polygon

if TYPE_CHECKING:
    import shapely


def simplify(polygon: Polygon, tolerance: float) -> Polygon:
    """Remove the vertices whose loss moves the outline by no more than `tolerance` pixels. No part goes."""
    return Polygon(tuple(_simplify_ring(part, tolerance) for part in polygon.parts))


def join(*polygons: Polygon) -> Polygon:
    """Unite polygons. Parts that touch or overlap become one, and the others stay apart."""
    together = Polygon(tuple(part for polygon in polygons for part in polygon.parts))
    return _from_shapely(together.to_shapely())


def cut(polygon: Polygon, away: Polygon) -> Polygon:
    """Remove from a polygon what another covers."""
    import shapely

    return _from_shapely(shapely.difference(polygon.to_shapely(), away.to_shapely()))


def split(polygon: Polygon, line: ArrayLike) -> list[Polygon]:
    """Cut a polygon along a line of two or more points, and return the pieces, largest first."""
    import shapely
    import shapely.ops

    knife = shapely.LineString(np.asarray(line, np.float64))
    wholes = _surfaces(polygon.to_shapely())
    pieces = [piece for whole in wholes for piece in _surfaces(shapely.ops.split(whole, knife))]
    return [_from_shapely(piece) for piece in sorted(pieces, key=lambda piece: -piece.area)]


def crosses_itself(polygon: Polygon) -> bool:
    """Whether any part crosses or touches itself."""
    import shapely

    return not all(shapely.LinearRing(ring).is_simple for ring in polygon.rings)


def is_flat(part: Floats) -> bool:
    """Whether a part's vertices lie on one line, and so enclose nothing."""
    return bool(np.isfinite(part).all() and np.linalg.matrix_rank(part - part[0], tol=1e-3) < 2)


def untangle(polygon: Polygon) -> Polygon:
    """Replace each part that crosses itself by simple ones that enclose the same."""
    parts: list[Floats] = []
    for part in polygon.parts:
        alone = Polygon((part,))
        parts += join(alone).parts if crosses_itself(alone) else [part]
    return Polygon(tuple(parts))


def _simplify_ring(ring: Floats, tolerance: float) -> Floats:
    import shapely

    if len(ring) <= FEWEST_VERTICES or not np.isfinite(ring).all():
        return ring
    simpler = shapely.get_coordinates(shapely.simplify(shapely.Polygon(ring), tolerance))[:-1]
    return simpler if len(simpler) >= FEWEST_VERTICES else ring


def _from_shapely(geometry: shapely.Geometry) -> Polygon:
    """Make a polygon that encloses the same. It can have no holes, so a part with one is cut through it."""
    import shapely

    parts = []
    waiting = _surfaces(geometry)
    while waiting:
        surface = waiting.pop(0)
        if not surface.interiors:
            parts.append(shapely.get_coordinates(surface)[:-1])
            continue
        left, top, right, bottom = surface.bounds
        middle = shapely.Polygon(surface.interiors[0]).representative_point().x
        if not left < middle < right:  # The hole is too thin to cut through.
            waiting.append(shapely.Polygon(surface.exterior, list(surface.interiors)[1:]))
            continue
        for half in (shapely.box(left, top, middle, bottom), shapely.box(middle, top, right, bottom)):
            waiting += _surfaces(surface.intersection(half))
    return Polygon.of(*parts)


def _surfaces(geometry: shapely.Geometry) -> list[shapely.Polygon]:
    """List a geometry's polygons, without its lines and points."""
    import shapely

    pieces = shapely.get_parts(shapely.get_parts(geometry))
    return [piece for piece in pieces if isinstance(piece, shapely.Polygon) and piece.area > 0]
