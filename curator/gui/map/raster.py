"""Draws points straight into an array of pixels. As symbols, a million would take seconds."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF, QTransform

from curator.arrays import Array, Ints, Mask
from curator.gui.map.scene import Scene

MARGIN = 24
"""Pixels around the view, so that a disc at its edge needs no clipping."""
_RADII = ((300, 4.5), (3000, 3.2), (12_000, 2.2), (60_000, 1.2))
"""The radius of a disc, where at most so many are in view."""
_MOST_PIXELS = 1_500_000
"""That the discs of one frame may cover."""
_MOST_OUTLINED = 5000
_OUTLINE = 1.5


@dataclass(frozen=True, eq=False)
class Frame:
    """The points that are in view, and the pixel of each. Its size includes the margins."""

    width: int
    height: int
    ratio: float
    """Pixels to one of the widget's points."""
    points: Ints
    """Positions in the scene, in order."""
    pixels: Ints
    """Counted row by row."""

    @classmethod
    def of(cls, scene: Scene, to_widget: QTransform, width: int, height: int, ratio: float) -> Frame:
        """Project a scene into a widget of this size."""
        width = round(width * ratio)
        height = round(height * ratio)
        xs = scene.xs * np.float32(to_widget.m11() * ratio)
        xs += np.float32(to_widget.dx() * ratio)
        ys = scene.ys * np.float32(to_widget.m22() * ratio)
        ys += np.float32(to_widget.dy() * ratio)
        points = np.flatnonzero((xs >= 0) & (xs < width) & (ys >= 0) & (ys < height))
        if len(points) < len(scene):
            xs = xs.take(points)
            ys = ys.take(points)
        stride = width + 2 * MARGIN
        pixels = ys.astype(np.int32)
        pixels *= stride
        pixels += xs.astype(np.int32)
        pixels += MARGIN * stride + MARGIN
        return cls(stride, height + 2 * MARGIN, ratio, points, pixels.astype(np.int64))

    def places(self, chosen: Ints | slice) -> Array:
        """Return where some of the points in view lie in the widget."""
        rows, columns = np.divmod(self.pixels[chosen], self.width)
        places: Array = (np.column_stack([columns, rows]) - MARGIN + 0.5) / self.ratio
        return places

    def nearest(self, x: float, y: float, reach: float, start: int = 0) -> int | None:
        """Find the point nearest to a place in the widget, from position `start` on."""
        first = int(np.searchsorted(self.points, start))
        top = ((y - reach) * self.ratio + MARGIN - 1) * self.width
        bottom = ((y + reach) * self.ratio + MARGIN + 1) * self.width
        pixels = self.pixels[first:]
        near = first + np.flatnonzero((pixels >= int(top)) & (pixels < int(bottom)))[::-1]
        distances = np.hypot(*(self.places(near) - (x, y)).T)
        if not len(near) or distances.min() > reach:
            return None
        return int(self.points[near[distances.argmin()]])

    def inside(self, outline: QPolygonF) -> Ints:
        """Find the points that an outline in the widget encloses."""
        mask = QImage(self.width, self.height, QImage.Format.Format_ARGB32_Premultiplied)
        mask.fill(0)
        with QPainter(mask) as painter:
            painter.translate(MARGIN, MARGIN)
            painter.scale(self.ratio, self.ratio)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawPolygon(outline, Qt.FillRule.WindingFill)
        return self.points[np.frombuffer(mask.constBits(), np.uint32)[self.pixels] != 0]


def draw(frame: Frame, colours: Array, is_selected: Mask, outline: int) -> Array:
    """Return a frame's pixels, as premultiplied ARGB. The arrays have an item for each point of the scene."""
    canvas = np.zeros((frame.height, frame.width), np.uint32)
    if len(frame.points) < len(colours):
        colours = colours.take(frame.points)
        is_selected = is_selected.take(frame.points)
    radius = _radius(len(frame.points), frame.ratio)
    _stamp(canvas, frame.pixels, colours, radius)
    if np.count_nonzero(is_selected) <= _MOST_OUTLINED:
        pixels = frame.pixels[is_selected]
        radius = max(radius, 1.2 * frame.ratio)
        _stamp(canvas, pixels, np.full(len(pixels), outline, np.uint32), radius + _OUTLINE * frame.ratio)
        _stamp(canvas, pixels, colours[is_selected], radius, is_smooth=False)
    return canvas


def _radius(count: int, ratio: float) -> float:
    radius = next((radius for most, radius in _RADII if count <= most), 1.0) * ratio
    affordable = np.sqrt(_MOST_PIXELS / np.pi / max(count, 1))
    return float(min(radius, affordable, MARGIN / 2))


def _stamp(canvas: Array, pixels: Ints, colours: Array, radius: float, is_smooth: bool = True) -> None:
    """Draw a disc at each pixel, the later over the earlier. A half-transparent rim smooths it."""
    flat = canvas.reshape(-1)
    if radius < 1:
        flat[pixels] = colours
        return
    core, rim = _disc(round(radius, 1), canvas.shape[1])
    if is_smooth and radius > 2:
        flat[pixels[:, None] + rim] = (colours >> 1 & 0x7F7F7F7F)[:, None]
    flat[pixels[:, None] + core] = colours[:, None]


@functools.lru_cache(maxsize=16)
def _disc(radius: float, stride: int) -> tuple[Ints, Ints]:
    """Return the offsets of the pixels in a disc, and of those just outside it."""
    reach = int(radius) + 1
    rows, columns = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    distances = np.hypot(rows, columns)
    offsets = rows * stride + columns
    return offsets[distances <= radius], offsets[(distances > radius) & (distances <= radius + 0.6)]
