"""The record on show, large. It paints the session's state, and hands the mouse to a tool."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from curator.gui.canvas import hints
from curator.gui.canvas.tools.select import SelectTool
from curator.gui.canvas.tools.tool import CanvasTool, Pointer
from curator.gui.canvas.viewport import Viewport
from curator.gui.render import objects
from curator.gui.render.layer import Layer, image_extent
from curator.gui.render.registry import SHAPE_VIEWS
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.session import Session

_Button = Qt.MouseButton
_DRAG_DISTANCE = 4
"""In screen pixels. A hand that shakes less than this while it clicks makes no edit."""
_FARTHEST_FITTED = 0.6
"""Fitting shows what sticks out of the image, by up to this share of its size."""


class Canvas(Viewport):
    hovered = Signal(object)
    """The pointer's place in image pixels, or None."""
    tool_changed = Signal()
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.points_follow = True
        self.shows_objects = True
        self._select = SelectTool(session, lambda: self.points_follow)
        self.tool: CanvasTool = self._select
        self._shown: LoadedRecord | None = None
        self._pointer: Pointer | None = None
        self._pressed_at: QPointF | None = None
        self._pan_from: QPointF | None = None
        self._dragged = False
        self.setAccessibleName("Image")
        self.setAcceptDrops(False)  # So that a dropped file reaches the window.
        self.viewport().setAcceptDrops(False)
        session.shown_changed.connect(self._on_shown)
        session.object_selection.changed.connect(self.refresh)
        session.state_changed.connect(self._refresh_landmarks)

    def use(self, tool: CanvasTool | None) -> None:
        """None is the selecting tool."""
        old = self.tool
        self.tool = tool or self._select
        old.abandon()
        old.leave()
        self.shows_objects |= tool is not None
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)
        self.tool_changed.emit()
        self.refresh()

    def refresh(self) -> None:
        self.viewport().update()

    def _refresh_landmarks(self) -> None:
        if self.tool.name == "landmarks":
            self.refresh()

    def fit_image(self) -> None:
        if self._shown is None:
            return
        annotation = self._shown.frame.annotation
        area = image_extent(annotation, self._shown.frame.layout)
        size = np.array(annotation.size)
        reached = np.vstack([np.zeros(2), *(view.extreme_points(annotation) for view in SHAPE_VIEWS)])
        reached = np.clip(np.nan_to_num(reached), -_FARTHEST_FITTED * size, (1 + _FARTHEST_FITTED) * size)
        self.fit(area.united(QRectF(QPointF(*reached.min(axis=0)), QPointF(*reached.max(axis=0)))))

    def _on_shown(self) -> None:
        old = self._shown
        new = self.session.shown
        self._shown = new
        self._pointer = None
        if old is None or new is None or old.pixels is not new.pixels:
            self.set_pixels(new.pixels if new else None)
        self.tool.abandon()
        moved_on = not (old and new) or (old.number, old.frame.number) != (new.number, new.frame.number)
        resized = not (old and new) or old.frame.annotation.size != new.frame.annotation.size
        recounted = not (old and new) or len(old.frame.annotation) != len(new.frame.annotation)
        if (moved_on or recounted) and self.tool.name == "landmarks":
            self.use(None)
        # A zoom that the user chose stays from record to record.
        if resized or (moved_on and self.is_fitted):
            self.fit_image()
        self.refresh()

    # Painting

    def paint_overlay(self, painter: QPainter) -> None:
        if (shown := self._shown) is None:
            return
        selection = self.session.object_selection
        layer = self._layer_of(shown)
        if shown.pixels is None:
            hints.paint_missing_image(painter, layer, shown.problem)
        key = (shown, self.shows_objects, selection.hidden, selection.selected)
        painter.drawPixmap(0, 0, self.cached_layer(key, partial(self._paint_still, layer)))
        if self.shows_objects:
            live = layer if self.tool.preview is None else replace(layer, annotation=self.tool.preview)
            objects.paint_selection(painter, live, selection)
        self.tool.paint(painter, layer, self._pointer)
        is_dropped = self.session.is_open and self.session.snapshot.is_dropped(shown.number)
        pointer = self._pointer.on_screen if self._pointer else QPointF()
        hints.paint_notice(painter, QRectF(self.rect()), self.tool.hint, is_dropped, pointer)

    def _paint_still(self, layer: Layer, painter: QPainter) -> None:
        objects.paint_underlays(painter, layer)
        if self.shows_objects:
            selection = self.session.object_selection
            left_out = selection.hidden.union(selection.selected)
            indices = [index for index in range(len(layer.annotation)) if index not in left_out]
            objects.paint_objects(painter, layer, indices)

    def _layer_of(self, shown: LoadedRecord) -> Layer:
        return Layer(shown.frame.annotation, shown.frame.layout, self.placement, shown.tint)

    # The mouse

    def _pointer_at(self, event: QMouseEvent) -> Pointer | None:
        if self._shown is None or not self.session.is_open:
            return None
        self._pointer = Pointer(
            self.placement.to_image(event.position()), self._layer_of(self._shown), event.modifiers()
        )
        return self._pointer

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (pointer := self._pointer_at(event)) is None or event.buttons() != event.button():
            return
        self._pressed_at = event.position()
        self._dragged = False
        usable = event.button() == _Button.LeftButton and (
            self.shows_objects or self.tool is not self._select
        )
        self._pan_from = None if usable and self.tool.press(pointer) else event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (pointer := self._pointer_at(event)) is None:
            return
        self.hovered.emit(pointer.at)
        if self._pressed_at is None:
            self.viewport().setCursor(self.tool.cursor(pointer))
        elif self._dragged or (event.position() - self._pressed_at).manhattanLength() >= _DRAG_DISTANCE:
            self._dragged = True
            if self._pan_from is None:
                self.tool.drag(pointer)
            else:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.pan(event.position() - self._pan_from)
                self._pan_from = event.position()
        if self._dragged or self.tool is not self._select:
            self.refresh()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or event.buttons():
            return
        dragged = self._dragged
        self._pressed_at = None
        self._dragged = False
        if (pointer := self._pointer_at(event)) is None:
            return
        if event.button() == _Button.LeftButton:
            if dragged and self._pan_from is None:
                self.tool.drag(pointer)
            self.tool.release(pointer, dragged)
        elif event.button() == _Button.RightButton and not dragged and not self.tool.right_click(pointer):
            self.menu_wanted.emit(event.globalPosition().toPoint())
        self.refresh()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """The right button also pans, so its menu waits for the release."""
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            self.menu_wanted.emit(self.mapToGlobal(self.rect().center()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0016 ** event.angleDelta().y(), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keys belong to the action table. A focused ViewBox would swallow some."""
        event.setAccepted(event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab))

    def focusNextPrevChild(self, next: bool) -> bool:
        """Tab steps through the objects. On a record with none, it must not take the keys elsewhere."""
        return False

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.hovered.emit(None)
        self.refresh()
