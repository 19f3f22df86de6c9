"""Making one ring of a polygon's parts, for formats that have only one."""

import numpy as np

from curator.arrays import Floats
from curator.geometry.outlines import join
from curator.geometry.polygon import Polygon


def bridged(polygon: Polygon) -> Floats:
    """Join the parts by bridges of no width, each from a vertex to the nearest vertex of those before it."""
    import shapely

    rings = polygon.rings
    if len(rings) > 1 and not shapely.MultiPolygon([shapely.Polygon(ring) for ring in rings]).is_valid:
        rings = join(polygon).rings or rings  # In one ring, what two parts both cover would be a hole.
    ring, *others = rings
    for other in others:
        tree = shapely.STRtree(np.asarray(shapely.points(ring)))
        pairs, distances = tree.query_nearest(shapely.points(other), return_distance=True)
        start, at = pairs[:, distances.argmin()]
        loop = np.roll(other, -start, axis=0)
        if _runs_clockwise(loop) != _runs_clockwise(ring):
            loop = np.roll(loop[::-1], 1, axis=0)
        ring = np.concatenate([ring[: at + 1], loop, loop[:1], ring[at:]])
    return ring


def _runs_clockwise(ring: Floats) -> bool:
    x, y = ring.T
    return bool(x @ np.roll(y, -1) > y @ np.roll(x, -1))
