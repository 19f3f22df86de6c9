"""What lies under the pointer. Distances are in screen pixels, so grabbing feels the same at any zoom."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt

from curator.arrays import Array, Floats
from curator.gui.render.painting import Placement
from curator.layouts import Annotation
from curator.layouts.shapes.box_conventions import ordered

REACH = 7
_Cursor = Qt.CursorShape


class Handle(NamedTuple):
    """Which edges it moves: -1 the left or top, 1 the right or bottom, and 0 neither."""

    x: int
    y: int

    @property
    def cursor(self) -> Qt.CursorShape:
        if self.x and self.y:
            return _Cursor.SizeFDiagCursor if self.x == self.y else _Cursor.SizeBDiagCursor
        return _Cursor.SizeHorCursor if self.x else _Cursor.SizeVerCursor


HANDLES = [Handle(x, y) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1), (0, -1), (1, 0), (0, 1), (-1, 0))]


def handle_places(box: Array) -> Floats:
    corners = ordered(box)
    return np.asarray((corners[:2] + corners[2:]) / 2 + np.array(HANDLES) * (corners[2:] - corners[:2]) / 2)


def handle_at(box: Array, at: Floats, placement: Placement) -> Handle | None:
    """A handle, or any place along an edge. The inside of a small box is left for moving it."""
    corners = ordered(box)
    reach = REACH / placement.scale
    if not ((at >= corners[:2] - reach) & (at <= corners[2:] + reach)).all():
        return None
    inward = np.minimum(reach, (corners[2:] - corners[:2]) / 4)
    sides = (at >= corners[2:] - inward).astype(int) - (at < corners[:2] + inward)
    return Handle(*sides.tolist()) if sides.any() else None


def point_at(
    annotation: Annotation, at: Floats, placement: Placement, skip: frozenset[int]
) -> tuple[int, int] | None:
    """The nearest landmark within reach, as its object and its number there."""
    if not annotation.points.size:
        return None
    distances = np.nan_to_num(np.linalg.norm(annotation.points - at, axis=-1) * placement.scale, nan=np.inf)
    distances[[index for index in skip if index < len(distances)]] = np.inf
    index, point = np.unravel_index(distances.argmin(), distances.shape)
    return (int(index), int(point)) if distances[index, point] <= REACH else None


def boxes_at(annotation: Annotation, at: Floats, placement: Placement, skip: frozenset[int]) -> list[int]:
    """Smallest first: a small box inside a large one could not be reached otherwise."""
    boxes = ordered(annotation.boxes)
    reach = 3 / placement.scale
    inside = np.flatnonzero(((at >= boxes[:, :2] - reach) & (at <= boxes[:, 2:] + reach)).all(axis=1))
    areas = (boxes[inside, 2:] - boxes[inside, :2]).prod(axis=1)
    return [index for index in inside[areas.argsort(kind="stable")].tolist() if index not in skip]


def objects_within(annotation: Annotation, area: Floats, skip: frozenset[int]) -> list[int]:
    def holds(points: Array) -> Array:
        return np.asarray(((points >= area[:2]) & (points <= area[2:])).all(axis=-1))

    boxed = np.flatnonzero(holds(annotation.boxes.reshape(-1, 2, 2)).all(axis=1)).tolist()
    loose = [
        i for i in range(len(annotation.boxes), len(annotation.points)) if holds(annotation.points[i]).any()
    ]
    return [index for index in boxed + loose if index not in skip]
