"""How far two polygons, or two rotated boxes, are apart."""

import math

import numpy as np

from curator.arrays import Floats
from curator.geometry import Shape
from curator.geometry.conversions import outline_of


def vertex_shift(ours: Shape, theirs: Shape, tolerance: float) -> float:
    """Measure the furthest that a vertex has moved along an axis. It is infinite if vertices came or went.

    A ring is the same wherever it starts, and whichever way round it runs.
    """
    our_parts = outline_of(ours).parts
    their_parts = outline_of(theirs).parts
    if list(map(len, our_parts)) != list(map(len, their_parts)):
        return math.inf
    pairs = zip(our_parts, their_parts, strict=True)
    return max((_ring_shift(own, other, tolerance) for own, other in pairs), default=0.0)


def _ring_shift(ours: Floats, theirs: Floats, tolerance: float) -> float:
    least = float(_gaps(ours, theirs).max())
    if least <= tolerance:
        return least
    for ring in (theirs, theirs[::-1]):
        for start in np.flatnonzero(_gaps(ours[:1], ring) <= tolerance):
            least = min(least, float(_gaps(ours, np.roll(ring, -start, axis=0)).max()))
    return least


def _gaps(ours: Floats, theirs: Floats) -> Floats:
    """Measure how far each pair of vertices is apart. NaN equals NaN, and is far from any number."""
    are_equal = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
    with np.errstate(invalid="ignore"):
        distances = np.abs(ours - theirs)
    distances[np.isnan(distances)] = math.inf
    return np.asarray(np.where(are_equal, 0, distances).max(axis=1))
