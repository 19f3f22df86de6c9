"""A record's picture with its objects, to look at and not to edit."""

from __future__ import annotations

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QWheelEvent

from curator.gui.canvas.viewport import Viewport
from curator.gui.render import objects
from curator.gui.render.layer import Layer, image_extent
from curator.gui.state.current_record import LoadedRecord

_ZOOM_PER_WHEEL_NOTCH = 1.2
_WHEEL_NOTCH = 120


class PictureView(Viewport):
    """Zooms with the wheel, pans with a drag, and fits again on a double click."""

    moved = Signal()
    """The user has zoomed or panned."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: LoadedRecord | None = None
        self._pan_from: QPointF | None = None
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)

    def show_record(self, shown: LoadedRecord | None) -> None:
        """Show a whole record, or none."""
        self._shown = shown
        self.set_pixels(None if shown is None else shown.pixels)
        self.fit_image()

    def fit_image(self) -> None:
        """Zoom to the whole image."""
        if self._shown is not None:
            self.fit(image_extent(self._shown.frame.annotation, self._shown.frame.layout))

    def follow(self, leader: PictureView) -> None:
        """Show the same part of the picture as another view, whatever the size of each image."""
        if self._shown is None or leader._shown is None:
            return
        if leader.is_fitted:
            self.fit_image()
            return
        own_width, own_height = self._shown.frame.annotation.size
        width, height = leader._shown.frame.annotation.size
        x, y = leader.placement.to_image(QRectF(leader.rect()).center())
        self.zoom(leader.placement.scale * width / own_width / self.placement.scale)
        placed = self.placement.transform.map(QPointF(x * own_width / width, y * own_height / height))
        self.pan(QRectF(self.rect()).center() - placed)

    def paint_overlay(self, painter: QPainter) -> None:
        if self._shown is not None:
            frame = self._shown.frame
            layer = Layer(frame.annotation, frame.layout, self.placement, self._shown.underlay)
            objects.paint_underlays(painter, layer)
            objects.paint_objects(painter, layer, range(len(frame.annotation)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(_ZOOM_PER_WHEEL_NOTCH ** (event.angleDelta().y() / _WHEEL_NOTCH), event.position())
        self.moved.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pan_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pan_from is not None:
            self.pan(event.position() - self._pan_from)
            self._pan_from = event.position()
            self.moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_from = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit_image()
        self.moved.emit()
