"""A small drawing of the skeleton, which shows where the next landmark belongs."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.arrays import Floats
from curator.gui.canvas.hints import HINT_FILL
from curator.gui.render.keypoints import SIDE_COLOURS, paint_segments
from curator.layouts.skeletons import Skeleton

_WIDTH = 148
_DRAWING_SIDE = 104
_MARGIN = 8
_PADDING = 14
_MANY_POINTS = 30
_WHOSE_LEFT = {
    "image": "Left is the image's left",
    "subject": "Left is the subject's own left",
    None: "The skeleton does not say whose left is meant",
}


def whose_left(skeleton: Skeleton) -> str:
    """Say whose left the points' names mean. A skeleton with no sides needs no such words."""
    return _WHOSE_LEFT[skeleton.left] if skeleton.pairs else ""


def paint_diagram(
    painter: QPainter, skeleton: Skeleton, shape: Floats | None, lit: int, avoided: list[QRectF]
) -> None:
    """Paint the skeleton in the corner of the view that is most clear of `avoided`, with one point lit.

    With no `shape` to go by, the points stand in a ring.
    """
    text = whose_left(skeleton)
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
    text_area = painter.boundingRect(QRectF(0, 0, _WIDTH - _MARGIN, 0), flags, text)
    text_height = text_area.height() + _MARGIN if text else 0
    panel = _choose_corner(painter, _DRAWING_SIDE + 2 * _PADDING + text_height, avoided)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(HINT_FILL)
    painter.drawRoundedRect(panel, 8, 8)
    painter.setPen(QColor("white"))
    text_area.moveCenter(panel.center())
    text_area.moveBottom(panel.bottom() - _MARGIN)
    painter.drawText(text_area, flags, text)

    centre = np.array([panel.center().x(), panel.top() + _PADDING + _DRAWING_SIDE / 2])
    places = centre + _DRAWING_SIDE * _centred(_ring(len(skeleton.points)) if shape is None else shape)
    paint_segments(painter, places[None], skeleton, has_shadow=False)
    radius = 1.5 if len(places) > _MANY_POINTS else 3
    painter.setPen(Qt.PenStyle.NoPen)
    for (x, y), side in zip(places.tolist(), skeleton.sides, strict=True):
        painter.setBrush(SIDE_COLOURS[side])
        painter.drawEllipse(QPointF(x, y), radius, radius)
    painter.setPen(QPen(QColor("white"), 2.5))
    painter.setBrush(SIDE_COLOURS[skeleton.sides[lit]])
    painter.drawEllipse(QPointF(*places[lit]), radius + 4.5, radius + 4.5)


def _choose_corner(painter: QPainter, height: float, avoided: list[QRectF]) -> QRectF:
    view = painter.window()
    lefts = (_MARGIN, view.width() - _WIDTH - _MARGIN)
    corners = [QRectF(left, _MARGIN, _WIDTH, height) for left in lefts]
    return min(corners, key=lambda corner: [corner.intersects(area) for area in avoided])


def _centred(shape: Floats) -> Floats:
    """Scale a shape to a side of 1, about the origin."""
    low = shape.min(axis=0)
    high = shape.max(axis=0)
    return np.asarray((shape - (low + high) / 2) / ((high - low).max() or 1))


def _ring(count: int) -> Floats:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([np.sin(angles), -np.cos(angles)])
