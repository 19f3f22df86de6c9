"""Edits to a polygon that leave its other vertices and parts exactly as they were.

Vertices are numbered through all the parts.
"""

from collections.abc import Sequence

import numpy as np

from curator.arrays import Floats
from curator.errors import CuratorError
from curator.geometry import outlines
from curator.geometry.polygon import FEWEST_VERTICES, Polygon


def with_vertices(polygon: Polygon, vertices: Floats) -> Polygon:
    """Give the same parts as many other vertices."""
    return Polygon(tuple(np.split(vertices, _part_ends(polygon)[:-1])))


def insert_vertex(polygon: Polygon, after: int, at: Floats) -> Polygon:
    """Add a vertex on the side that begins at the vertex `after`."""
    ends = _part_ends(polygon)
    number = int(np.searchsorted(ends, after, side="right"))
    part = polygon.parts[number]
    start = ends[number] - len(part)
    return polygon.with_part(number, np.insert(part, after - start + 1, at, axis=0))


def delete_vertices(polygon: Polygon, numbers: Sequence[int]) -> Polygon:
    """Remove vertices. A part that this leaves with too few goes whole."""
    is_kept = ~np.isin(np.arange(len(polygon.vertices)), numbers)
    parts = []
    for part, kept in zip(polygon.parts, np.split(is_kept, _part_ends(polygon)[:-1]), strict=True):
        if kept.all() or kept.sum() >= FEWEST_VERTICES:
            parts.append(part[kept])
    if not parts:
        raise CuratorError("A polygon needs three vertices. To delete it, select the object as a whole.")
    return Polygon(tuple(parts))


def add_area(polygon: Polygon, ring: Polygon) -> Polygon:
    """Unite a ring with the parts that it meets, or else make it another part."""
    met, others = _parts_meeting(polygon, ring)
    added = outlines.join(met, ring) if met.parts else ring
    return Polygon((*others.parts, *added.parts))


def remove_area(polygon: Polygon, ring: Polygon) -> Polygon:
    """Cut what a ring encloses out of the parts that it meets."""
    met, others = _parts_meeting(polygon, ring)
    if not met.parts:
        return polygon
    return Polygon((*others.parts, *outlines.cut(met, ring).parts))


def cut_off(polygon: Polygon, line: Floats) -> tuple[Polygon, list[Polygon]]:
    """Cut along a line. Return the polygon with the largest piece of each part, and the other pieces."""
    kept: list[Floats] = []
    pieces: list[Polygon] = []
    for part in polygon.parts:
        alone = Polygon((part,))
        own = outlines.split(alone, line)
        if len(own) > len(outlines.join(alone).parts):
            kept += own[0].parts
            pieces += own[1:]
        else:
            kept.append(part)
    return Polygon(tuple(kept)), pieces


def _part_ends(polygon: Polygon) -> list[int]:
    ends: list[int] = np.cumsum([len(part) for part in polygon.parts]).tolist()
    return ends


def _parts_meeting(polygon: Polygon, ring: Polygon) -> tuple[Polygon, Polygon]:
    """Divide the parts into those that a ring touches or overlaps, and the others."""
    import shapely

    area = ring.to_shapely()
    met: list[Floats] = []
    others: list[Floats] = []
    for part in polygon.parts:
        group = met if shapely.intersects(Polygon((part,)).to_shapely(), area) else others
        group.append(part)
    return Polygon(tuple(met)), Polygon(tuple(others))
