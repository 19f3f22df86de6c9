"""Converting between image pixels and screen pixels.

Shapes are painted in screen pixels, so that lines and markers keep their size at any zoom.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

from curator.arrays import Array, Floats
from curator.geometry import sort_corners

_FARTHEST = 30_000
"""Screen coordinates are clipped to this, within the range that Qt's rasteriser handles."""


@dataclass(frozen=True)
class Placement:
    """Where the image's origin is on the screen, and how large one of its pixels is."""

    x: float
    y: float
    scale: float

    @classmethod
    def fitting(cls, area: QRectF, width: float, height: float) -> Placement:
        """Centre an area of the image in a view of this size, as large as it fits."""
        scale = min(width / area.width(), height / area.height())
        centre = area.center()
        return cls(width / 2 - centre.x() * scale, height / 2 - centre.y() * scale, scale)

    @property
    def is_smoothed(self) -> bool:
        """Whether pictures are smoothed at this scale. Enlarged pixels stay square."""
        return self.scale < 2

    @property
    def transform(self) -> QTransform:
        """The mapping from image to screen, for a painter."""
        return QTransform(self.scale, 0, 0, self.scale, self.x, self.y)

    def to_screen(self, points: Array) -> Floats:
        """Convert image coordinates, which are pairs of x and y along the last axis."""
        origin = np.tile([self.x, self.y], points.shape[-1] // 2)
        return np.asarray(np.clip(points * self.scale + origin, -_FARTHEST, _FARTHEST))

    def to_image(self, point: QPointF) -> Floats:
        """Convert a point on the screen."""
        return np.array([(point.x() - self.x) / self.scale, (point.y() - self.y) / self.scale])

    def rects(self, boxes: Array) -> list[QRectF]:
        """Convert rows of left, top, right and bottom to rectangles on the screen."""
        corners = sort_corners(self.to_screen(boxes)).tolist()
        return [QRectF(left, top, right - left, bottom - top) for left, top, right, bottom in corners]

    def rect(self, corners: Sequence[float] | Array) -> QRectF:
        """Convert one box to a rectangle on the screen."""
        return self.rects(np.array([corners], float))[0]
