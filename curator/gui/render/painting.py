"""Boxes, captions and landmarks, painted alike on thumbnails and on the canvas.

Everything is painted in screen coordinates, so that lines and markers keep their size at any zoom.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from curator.arrays import Array, Floats, Pixels
from curator.gui.widgets import theme
from curator.layouts import HIDDEN, Annotation, Layout
from curator.layouts.shapes.box_conventions import ordered
from curator.layouts.skeletons import skeleton_of

_FAR = 30_000
_MOST_HALOS = 100
_MOST_CAPTIONS = 60
_MOST_MARKERS = 400
_SHADOW = QColor(0, 0, 0, 130)
_OFFSET_MARGIN = 0.16
"""MTCNN's boxes normally stick out of their crop."""


@dataclass(frozen=True)
class Placement:
    """Where the image's origin is on the screen, and how large one of its pixels is."""

    x: float
    y: float
    scale: float

    @classmethod
    def fitting(cls, area: QRectF, width: float, height: float) -> Placement:
        scale = min(width / area.width(), height / area.height())
        return cls(width / 2 - area.center().x() * scale, height / 2 - area.center().y() * scale, scale)

    def to_screen(self, points: Array) -> Floats:
        """Pairs of x and y along the last axis."""
        origin = np.tile([self.x, self.y], points.shape[-1] // 2)
        return np.asarray(np.clip(points * self.scale + origin, -_FAR, _FAR))

    def to_image(self, point: QPointF) -> Floats:
        return np.array([(point.x() - self.x) / self.scale, (point.y() - self.y) / self.scale])

    def rect(self, corners: Sequence[float] | Array) -> QRectF:
        return rects(self.to_screen(np.array([corners], float)))[0]


def rects(corners: Array) -> list[QRectF]:
    return [QRectF(x0, y0, x1 - x0, y1 - y0) for x0, y0, x1, y1 in ordered(corners).tolist()]


def extent(annotation: Annotation, layout: Layout) -> QRectF:
    """The image, with a margin where boxes are expected to reach beyond it."""
    width, height = annotation.size
    share = _OFFSET_MARGIN if layout.boxes and layout.boxes.convention == "offsets" else 0
    return QRectF(0, 0, width, height).adjusted(
        -share * width, -share * height, share * width, share * height
    )


def to_image(pixels: Pixels) -> QImage:
    """It shares the array's memory, so keep the array for as long as the image."""
    height, width, channels = pixels.shape
    formats = {
        1: QImage.Format.Format_Grayscale8,
        3: QImage.Format.Format_RGB888,
        4: QImage.Format.Format_RGBA8888,
    }
    return QImage(pixels.data, width, height, width * channels, formats[channels])


def object_class(annotation: Annotation, index: int) -> int | str | None:
    """What decides an object's colour: its class, or else the record's label."""
    own = (annotation.classes[index], annotation.names[index]) if index < len(annotation.boxes) else ()
    return next((each for each in (*own, annotation.label) if each is not None), None)


def paint_objects(
    painter: QPainter,
    annotation: Annotation,
    layout: Layout,
    placement: Placement,
    indices: Sequence[int],
    small: bool = False,
) -> None:
    finite = set(np.flatnonzero(np.isfinite(annotation.boxes).all(axis=1)).tolist())
    boxes = [index for index in indices if index in finite]
    areas = rects(placement.to_screen(annotation.boxes[boxes]))
    _paint_boxes(painter, annotation, dict(zip(boxes, areas, strict=True)), small)
    sets = [index for index in indices if index < len(annotation.points)]
    if sets and annotation.points.size:
        _paint_points(painter, annotation, layout, placement, sets, small)


def paint_caption(painter: QPainter, text: str, corner: QPointF, fill: QColor) -> None:
    """A tag that stands on `corner`, or hangs from it at the top of the view."""
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text[:80], Qt.TextElideMode.ElideRight, 180)
    area = QRectF(
        corner.x() - 1, corner.y() - metrics.height(), metrics.horizontalAdvance(text) + 8, metrics.height()
    )
    if area.top() < 0 <= corner.y():
        area.moveTop(corner.y())
    painter.fillRect(area, fill)
    painter.setPen(QColor("#14161A") if fill.lightness() > 90 else QColor("white"))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


def _paint_boxes(painter: QPainter, annotation: Annotation, areas: dict[int, QRectF], small: bool) -> None:
    by_class: dict[int | str | None, list[QRectF]] = {}
    for index, area in areas.items():
        by_class.setdefault(object_class(annotation, index), []).append(area)
    # Wide pens are many times slower, and would hide the image.
    crowded = len(annotation.boxes) > _MOST_HALOS
    width = 1 if crowded else 1.5 if small else 2
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, small and not crowded)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if not crowded:
        painter.setPen(QPen(_SHADOW, width + (1 if small else 2), j=Qt.PenJoinStyle.MiterJoin))
        painter.drawRects(list(areas.values()))
    for class_, group in by_class.items():
        painter.setPen(QPen(theme.class_colour(class_), width, j=Qt.PenJoinStyle.MiterJoin))
        painter.drawRects(group)
    view = QRectF(painter.viewport())
    seen = {} if small else {index: area for index, area in areas.items() if area.intersects(view)}
    for index, area in seen.items() if len(seen) <= _MOST_CAPTIONS else ():
        if caption := annotation.caption(index):
            paint_caption(
                painter, caption, area.topLeft(), theme.class_colour(object_class(annotation, index))
            )


def _paint_points(
    painter: QPainter,
    annotation: Annotation,
    layout: Layout,
    placement: Placement,
    sets: list[int],
    small: bool,
) -> None:
    points = placement.to_screen(annotation.points[sets])
    skeleton = skeleton_of(layout.landmarks, points.shape[1])
    labelled = np.isfinite(points).all(axis=-1)
    crowded = labelled.sum() > _MOST_MARKERS
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, not crowded)
    if skeleton.segments and not (crowded and small):
        ends = points[:, skeleton.segments].reshape(-1, 4)
        lines = [QLineF(*line) for line in ends[np.isfinite(ends).all(axis=1)].tolist()]
        pens = [QPen(QColor(0, 0, 0, 70), 3), QPen(QColor(255, 255, 255, 190), 1)]
        for pen in pens[1 if small or crowded else 0 :]:
            painter.setPen(pen)
            painter.drawLines(lines)
    radius = (2.2 if small else 4.5) * (0.7 if points.shape[1] > 30 else 1)
    sides = np.array(skeleton.sides)
    covered = annotation.visibility[sets] == HIDDEN
    for side, shade in ((0, theme.MIDDLE), (-1, theme.LEFT), (1, theme.RIGHT)):
        chosen = labelled & (sides == side)
        if crowded:
            painter.setPen(QPen(shade, 3))
            painter.drawPointsNp(*np.ascontiguousarray(points[chosen].T))
            continue
        for (x, y), is_covered in zip(points[chosen].tolist(), covered[chosen].tolist(), strict=True):
            painter.setPen(
                QPen(shade, 1.5) if is_covered else QPen(QColor(0, 0, 0, 190), 0.7 if small else 1)
            )
            painter.setBrush(_SHADOW if is_covered else shade)  # A hidden point is a ring.
            painter.drawEllipse(QPointF(x, y), radius, radius)
