"""The markers of landmarks. They shrink with their object, so that they never cover a small face."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.arrays import Array, Floats
from curator.gui.render.layer import Layer
from curator.gui.render.painting import SHADOW

SMALL_RADIUS = 2.0
"""In screen pixels. An object whose markers are smaller gets neither their rims nor its skeleton's lines."""
_DENSE_SKELETON = 30
"""A skeleton with more points than this has smaller markers."""
_RADII_BETWEEN_POINTS = 7
_SPAN_IN_BOX = 0.4
"""Landmarks span about this share of their box at the least."""


def marker_radii(layer: Layer, indices: Sequence[int]) -> Floats:
    """Return the radius of each of these objects' markers, in screen pixels."""
    annotation = layer.annotation
    largest = 2.2 if layer.is_thumbnail else 4.5
    smallest = 0.9
    if annotation.points.shape[1] > _DENSE_SKELETON:
        largest *= 0.7
        smallest = 0.35
    objects = np.array(indices, int)
    points = annotation.points[objects]
    counts = np.isfinite(points).all(axis=-1).sum(axis=-1)
    spans = np.fmax.reduce(np.fmax.reduce(points, axis=1) - np.fmin.reduce(points, axis=1), axis=-1)
    has_box = objects < len(annotation.boxes)
    boxes = annotation.boxes[objects[has_box]]
    sides = np.abs(boxes[:, 2:] - boxes[:, :2]).max(axis=-1)
    spans[has_box] = np.fmax(spans[has_box], _SPAN_IN_BOX * sides)
    counts[has_box] = points.shape[1]  # So that markers keep their size while a box's points are placed.
    spacings = spans * layer.placement.scale / np.sqrt(np.maximum(counts, 1))
    radii = np.clip(spacings / _RADII_BETWEEN_POINTS, smallest, largest)
    return np.where(spans > 0, radii, largest)


def paint_markers(painter: QPainter, points: Floats, radii: Floats, hidden: Array, colour: QColor) -> None:
    """Paint a disc for each point on the screen, or a ring for a hidden one."""
    rim_pen = QPen(QColor(0, 0, 0, 190), 1)
    for (x, y), radius, is_hidden in zip(points.tolist(), radii.tolist(), hidden.tolist(), strict=True):
        if is_hidden:
            painter.setPen(QPen(colour, min(radius / 2, 1.5)))
        elif radius < SMALL_RADIUS:
            painter.setPen(Qt.PenStyle.NoPen)
        else:
            painter.setPen(rim_pen)
        painter.setBrush(SHADOW if is_hidden else colour)
        painter.drawEllipse(QPointF(x, y), radius, radius)
