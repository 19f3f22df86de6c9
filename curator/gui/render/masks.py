"""The view of class masks and instance masks, which are shown but not edited."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from curator.gui.render.layer import Layer
from curator.gui.render.painting import as_qimage
from curator.gui.render.shape_view import ShapeView


class MaskView(ShapeView):
    """All of a frame's masks are one translucent picture over the image."""

    def paint_underlay(self, painter: QPainter, layer: Layer) -> None:
        if layer.mask_tint is None:
            return
        painter.save()
        painter.setTransform(layer.placement.transform, combine=True)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, layer.placement.is_smoothed)
        painter.drawImage(QRectF(0, 0, *layer.annotation.size), as_qimage(layer.mask_tint))
        painter.restore()
