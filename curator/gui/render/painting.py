"""Pictures and captions, which several views and tools paint."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from curator.arrays import Pixels

SHADOW = QColor(0, 0, 0, 130)
DARK_CAPTION = QColor(0, 0, 0, 190)
_MOST_CAPTION_CHARACTERS = 80
_WIDEST_CAPTION = 180
_IMAGE_FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888,
}


def as_qimage(pixels: Pixels) -> QImage:
    """Wrap an array as an image. They share memory, so keep the array for as long as the image."""
    height, width, channels = pixels.shape
    return QImage(pixels.data, width, height, width * channels, _IMAGE_FORMATS[channels])


def caption_area(painter: QPainter, text: str, corner: QPointF) -> QRectF:
    """Return the place of a tag that stands on `corner`, or hangs from it at the top of the view."""
    metrics = painter.fontMetrics()
    width = metrics.horizontalAdvance(_elide(painter, text)) + 8
    area = QRectF(corner.x() - 1, corner.y() - metrics.height(), width, metrics.height())
    if area.top() < 0 <= corner.y():
        area.moveTop(corner.y())
    return area


def paint_caption(painter: QPainter, text: str, corner: QPointF, fill: QColor) -> None:
    """Paint a tag at `corner`."""
    area = caption_area(painter, text, corner)
    painter.fillRect(area, fill)
    painter.setPen(QColor("#14161A") if fill.lightness() > 90 else QColor("white"))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, _elide(painter, text))


def _elide(painter: QPainter, text: str) -> str:
    metrics = painter.fontMetrics()
    return metrics.elidedText(text[:_MOST_CAPTION_CHARACTERS], Qt.TextElideMode.ElideRight, _WIDEST_CAPTION)
