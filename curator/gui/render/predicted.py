"""A model's boxes over the record's own."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.gui.render.ghosts import paint_dashed_boxes
from curator.gui.render.painting import SHADOW, paint_caption
from curator.gui.render.placement import Placement
from curator.gui.state.layer_state import PredictedBoxes

_PROPOSED = QColor("white")
"""No class has this colour."""


def paint_predicted(painter: QPainter, boxes: PredictedBoxes, placement: Placement, captions: bool) -> None:
    """Paint the predictions dashed, and in bold the one that a key would accept."""
    paint_dashed_boxes(painter, placement.rects(boxes.corners), boxes.captions if captions else ())
    if boxes.proposed is None:
        return
    (rect,) = placement.rects(boxes.proposed[None])
    painter.save()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(SHADOW, 4), QPen(_PROPOSED, 2, Qt.PenStyle.DashLine)):
        painter.setPen(pen)
        painter.drawRect(rect)
    below = QPointF(0, painter.fontMetrics().height() + 2)
    paint_caption(painter, f"{boxes.proposed_caption}?", rect.bottomLeft() + below, _PROPOSED)
    painter.restore()
