"""Draws points straight into an array of pixels. As symbols, a million would take seconds."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF, QTransform

from curator.arrays import NO_INTS, Array, Ints
from curator.gui.map.scene import Scene

MARGIN = 24
"""Pixels around the view, so that a disc at its edge needs no clipping."""
_RADII = ((300, 4.5), (3000, 3.2), (12_000, 2.2), (60_000, 1.2))
"""The radius of a disc, where at most so many are in view."""
_MOST_IN_MOTION = 200_000
_MOST_PIXELS = 250_000
"""That the discs of one frame may cover."""
_MOST_OUTLINED = 5000
_OUTLINE = 1.5
_CHUNK = 32_768
"""So many points stay in the processor's cache."""
_SAMPLE = 5000


@dataclass(frozen=True)
class Camera:
    """How the map's coordinates become pixels."""

    to_widget: QTransform
    width: int
    height: int
    """In pixels, without the margins."""
    ratio: float
    """Pixels to one of the widget's points."""

    def project(self, xs: Array, ys: Array) -> tuple[Array, Array]:
        columns = xs * np.float32(self.to_widget.m11() * self.ratio)
        columns += np.float32(self.to_widget.dx() * self.ratio)
        rows = ys * np.float32(self.to_widget.m22() * self.ratio)
        rows += np.float32(self.to_widget.dy() * self.ratio)
        return columns, rows

    def pixels(self, columns: Array, rows: Array) -> Ints:
        """Number projected points' pixels row by row, with the margins."""
        pixels = (rows + MARGIN).astype(np.int32)
        pixels *= self.width + 2 * MARGIN
        pixels += (columns + MARGIN).astype(np.int32)
        numbers: Ints = pixels.astype(np.int64)
        return numbers

    def frame(self, xs: Array, ys: Array) -> Frame:
        """Find the points that are in view."""
        points = [NO_INTS]
        pixels = [NO_INTS]
        for start in range(0, len(xs), _CHUNK):
            columns, rows = self.project(xs[start : start + _CHUNK], ys[start : start + _CHUNK])
            seen = np.flatnonzero(
                (columns >= 0) & (columns < self.width) & (rows >= 0) & (rows < self.height)
            )
            points.append(seen + start)
            pixels.append(self.pixels(columns.take(seen), rows.take(seen)))
        size = self.width + 2 * MARGIN, self.height + 2 * MARGIN
        return Frame(*size, self.ratio, np.concatenate(points), np.concatenate(pixels))

    def estimate(self, xs: Array, ys: Array) -> int:
        """Count the points in view, from a sample of them."""
        step = max(len(xs) // _SAMPLE, 1)
        return len(self.frame(xs[::step], ys[::step]).points) * step


@dataclass(frozen=True, eq=False)
class Frame:
    """The points that are in view, and the pixel of each. Its size includes the margins."""

    width: int
    height: int
    ratio: float
    points: Ints
    """Positions in the scene, in order."""
    pixels: Ints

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
        is_inside = np.frombuffer(mask.constBits(), np.uint32)[self.pixels] != 0
        return np.asarray(self.points[is_inside])


def draw(
    scene: Scene, camera: Camera, colours: Array, selected: Ints, outline: int, is_moving: bool = False
) -> Array:
    """Return the pixels of a scene, as premultiplied ARGB. The `selected` points get an outline.

    While the view is moving, a dense scene is thinned, but for its topmost points.
    """
    canvas = np.zeros((camera.height + 2 * MARGIN, camera.width + 2 * MARGIN), np.uint32)
    count = camera.estimate(scene.xs, scene.ys)
    radius = _radius(count, camera.ratio)
    if radius < 1:
        step = 1 + count // _MOST_IN_MOTION if is_moving else 1
        for part in (slice(None, -_CHUNK, step), slice(-_CHUNK, None)):
            _dot(canvas, camera, scene.xs[part], scene.ys[part], colours[part])
    else:
        frame = camera.frame(scene.xs, scene.ys)
        _stamp(canvas, frame.pixels, colours[frame.points], radius)
    if len(selected) <= _MOST_OUTLINED:
        frame = camera.frame(scene.xs[selected], scene.ys[selected])
        radius = max(radius, 1.2 * camera.ratio)
        outlines = np.full(len(frame.pixels), outline, np.uint32)
        _stamp(canvas, frame.pixels, outlines, min(radius + _OUTLINE * camera.ratio, MARGIN - 2))
        _stamp(canvas, frame.pixels, colours[selected[frame.points]], radius, is_smooth=False)
    return canvas


def _dot(canvas: Array, camera: Camera, xs: Array, ys: Array, colours: Array) -> None:
    """Give each point one pixel. Putting those out of view in the margin is quicker than leaving them out."""
    flat = canvas.reshape(-1)
    for start in range(0, len(xs), _CHUNK):
        part = slice(start, start + _CHUNK)
        columns, rows = camera.project(xs[part], ys[part])
        columns.clip(-2, camera.width + 2, out=columns)
        rows.clip(-2, camera.height + 2, out=rows)
        flat[camera.pixels(columns, rows)] = colours[part]


def _radius(count: int, ratio: float) -> float:
    radius = next((radius for most, radius in _RADII if count <= most), 1.0) * ratio
    affordable = np.sqrt(_MOST_PIXELS / np.pi / max(count, 1))
    return float(min(radius, affordable, MARGIN / 2))


def _stamp(canvas: Array, pixels: Ints, colours: Array, radius: float, is_smooth: bool = True) -> None:
    """Draw a disc at each pixel, the later over the earlier. A half-transparent rim smooths it."""
    flat = canvas.reshape(-1)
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
