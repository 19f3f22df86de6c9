"""Read-only objects beside a record's own: dashed lines and crosses, in a colour of their own."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.arrays import Floats
from curator.geometry import Polygon, RotatedBox
from curator.geometry.conversions import outline_of
from curator.gui.render.painting import DARK_CAPTION, caption_area, paint_caption
from curator.gui.render.placement import Placement
from curator.gui.render.rings import as_qpolygon
from curator.layouts import Annotation

_DASH = QColor("white")
_GAP = QColor(0, 0, 0, 200)
_CROSS_ARM = 3.5
_MOST_CAPTIONS = 20


def paint_ghosts(
    painter: QPainter,
    annotation: Annotation,
    placement: Placement,
    captions: bool = False,
    is_small: bool = False,
) -> None:
    """Paint objects in black and white, which no class has. Captions hang below the boxes."""
    indices = np.flatnonzero(np.isfinite(annotation.boxes).all(axis=1)).tolist()
    rects = placement.rects(annotation.boxes[indices])
    points = annotation.points.reshape(-1, 2)
    centres = placement.to_screen(points[np.isfinite(points).all(axis=1)]).tolist()
    arm = _CROSS_ARM / 2 if is_small else _CROSS_ARM
    arms = [
        QLineF(x - arm, y - slope * arm, x + arm, y + slope * arm) for x, y in centres for slope in (1, -1)
    ]
    rings = [as_qpolygon(placement.to_screen(ring)) for ring in _rings(annotation)]
    painter.save()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for pen in (QPen(_GAP, 1), QPen(_DASH, 1, Qt.PenStyle.DashLine)):
        painter.setPen(pen)
        for ring in rings:
            painter.drawPolygon(ring)
    for pen in (QPen(_GAP, 2 if is_small else 3), QPen(_DASH, 1)):
        painter.setPen(pen)
        painter.drawLines(arms)
    painter.restore()
    paint_dashed_boxes(painter, rects, [annotation.caption(index) for index in indices] if captions else ())


def paint_dashed_boxes(painter: QPainter, rects: list[QRectF], captions: Sequence[str | None]) -> None:
    """Paint boxes in black and white. Captions are left out if there are many, or where they overlap."""
    painter.save()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for pen in (QPen(_GAP, 1), QPen(_DASH, 1, Qt.PenStyle.DashLine)):
        painter.setPen(pen)
        painter.drawRects(rects)
    if len(rects) <= _MOST_CAPTIONS:
        below = QPointF(0, painter.fontMetrics().height() + 2)
        taken: list[QRectF] = []
        for text, rect in zip(captions, rects, strict=False):
            corner = rect.bottomLeft() + below
            area = caption_area(painter, text or "", corner)
            if text and not any(map(area.intersects, taken)):
                paint_caption(painter, text, corner, DARK_CAPTION)
                taken.append(area)
    painter.restore()


def _rings(annotation: Annotation) -> list[Floats]:
    shapes = [shape for each in annotation.other_shapes.values() for shape in each]
    return [
        ring
        for shape in shapes
        if isinstance(shape, Polygon | RotatedBox)
        for ring in outline_of(shape).rings
    ]
