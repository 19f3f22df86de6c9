"""Painting and hitting closed lines and their vertices, for every kind of shape that has them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF
from shiboken6 import VoidPtr

from curator.arrays import Floats
from curator.gui.widgets import theme

_VERTEX_RADIUS = 3.0
_SMALLEST_RADIUS = 1.5
"""In screen pixels. Vertices shrink when they crowd, so that the line stays in sight."""


class Side(NamedTuple):
    """The point on a closed line that is nearest to a place."""

    distance: float
    number: int
    """Of the vertex at which its side begins."""
    point: Floats


def nearest_side(ring: Floats, at: Floats) -> Side:
    """Find where a closed line comes nearest to a place."""
    sides = np.roll(ring, -1, axis=0) - ring
    squared_lengths = np.maximum((sides**2).sum(axis=1), np.finfo(float).eps)
    shares = (((at - ring) * sides).sum(axis=1) / squared_lengths).clip(0, 1)
    points = ring + shares[:, None] * sides
    distances = np.linalg.norm(points - at, axis=1)
    number = int(distances.argmin())
    return Side(float(distances[number]), number, points[number])


def as_qpolygon(points: Floats) -> QPolygonF:
    """Copy rows of x and y into a Qt polygon."""
    polygon = QPolygonF()
    polygon.resize(len(points))
    if len(points):
        size = points.size * np.dtype(float).itemsize
        memory: Any = VoidPtr(polygon.data(), size, True)  # type: ignore[call-arg, arg-type]  # A wrong stub.
        np.frombuffer(memory)[:] = points.ravel()
    return polygon


def paint_vertices(painter: QPainter, points: Floats, selected: Sequence[int] = ()) -> None:
    """Paint a dot for each point on the screen, and a larger one for those at the `selected` positions."""
    gaps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    gaps = gaps[np.isfinite(gaps)]
    radius = _VERTEX_RADIUS
    if len(gaps):
        radius = float(np.clip(np.median(gaps) / 3, _SMALLEST_RADIUS, _VERTEX_RADIUS))
    view = painter.viewport()
    is_in_view = ((points >= 0) & (points <= (view.width(), view.height()))).all(axis=1)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(0, 0, 0, 200), 1))
    painter.setBrush(QColor("white"))
    for x, y in points[is_in_view].tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)
    painter.setPen(QPen(QColor("white"), 1.5))
    painter.setBrush(theme.colour(theme.Role.Highlight))
    for x, y in points[list(selected)].tolist():
        painter.drawEllipse(QPointF(x, y), _VERTEX_RADIUS + 2, _VERTEX_RADIUS + 2)
