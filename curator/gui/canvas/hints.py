"""The words on the canvas: why an image is missing, what a tool expects, and that a record is dropped."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from curator.gui.render.layer import Layer
from curator.gui.render.painting import DARK_CAPTION, paint_caption
from curator.gui.widgets import theme

_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
HINT_FILL = QColor(20, 22, 26, 215)


def paint_missing_image(painter: QPainter, layer: Layer, reason: str) -> None:
    """Paint the outline of an image that cannot be shown, and the reason."""
    area = layer.placement.rect([0, 0, *layer.annotation.size])
    painter.fillRect(area, QColor(128, 128, 128, 45))
    painter.setPen(theme.colour(theme.Role.WindowText))
    painter.drawText(area.adjusted(16, 16, -16, -16), _CENTRED, reason)


def paint_notice(painter: QPainter, view: QRectF, hint: str, is_dropped: bool, pointer: QPointF) -> None:
    """Dim a dropped record, and paint the tool's hint, or else how to restore the record."""
    if is_dropped:
        painter.fillRect(view, theme.with_alpha(theme.colour(theme.Role.Dark), 150))
    if hint:
        _paint_bubble(painter, view, hint, HINT_FILL, pointer)
    elif is_dropped:
        text = "Dropped. Saving removes this record; X restores it."
        _paint_bubble(painter, view, text, theme.ERROR, pointer)


def paint_reminder(painter: QPainter, view: QRectF, text: str) -> None:
    """Paint a few words in the view's lower left corner."""
    paint_caption(painter, text, view.bottomLeft() + QPointF(5, -4), DARK_CAPTION)


def _paint_bubble(painter: QPainter, view: QRectF, text: str, fill: QColor, pointer: QPointF) -> None:
    """Paint a text at the bottom of the view, or at the top while the pointer is near it."""
    area = painter.boundingRect(view.adjusted(24, 0, -24, 0), _CENTRED, text).adjusted(-12, -5, 12, 5)
    area.moveBottom(view.bottom() - 8)
    if area.adjusted(-30, -30, 30, 30).contains(pointer):
        area.moveTop(view.top() + 8)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(area, 8, 8)
    painter.setPen(QColor("white"))
    painter.drawText(area, _CENTRED, text)
