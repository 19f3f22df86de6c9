"""The record on show, large. It paints the session's state, and hands the mouse to a tool."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from curator.gui.canvas import hints
from curator.gui.canvas.tools.select import Pointer, SelectTool, Tool
from curator.gui.canvas.viewport import Viewport
from curator.gui.render import painting
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.session import Session
from curator.layouts import Annotation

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
        self.tool: Tool = self._select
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

    def use(self, tool: Tool | None) -> None:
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
        area = painting.extent(annotation, self._shown.frame.layout)
        size = np.array(annotation.size)
        reached = np.vstack([annotation.boxes.reshape(-1, 2), annotation.points.reshape(-1, 2), [[0, 0]]])
        reached = np.clip(np.nan_to_num(reached), -_FARTHEST_FITTED * size, (1 + _FARTHEST_FITTED) * size)
        self.fit(area.united(QRectF(QPointF(*reached.min(axis=0)), QPointF(*reached.max(axis=0)))))

    def _on_shown(self) -> None:
        old = self._shown
        new = self.session.shown
        self._shown = new
        self._pointer = None
        if old is None or new is None or old.pixels is not new.pixels:
            self.set_pixels(new.pixels if new else None)
        if old is None or new is None or old.tint is not new.tint:
            self.set_tint(new.tint if new else None, new.frame.annotation.size if new else (1, 1))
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
        object_selection = self.session.object_selection
        placement = self.placement
        annotation = shown.frame.annotation
        hints.paint_backdrop(painter, shown, placement)
        if self.shows_objects:
            selected = [index for index in object_selection.selected if index not in object_selection.hidden]

            def paint_others(layer: QPainter) -> None:
                others = sorted(set(range(len(annotation))) - object_selection.hidden - set(selected))
                painting.paint_objects(layer, annotation, shown.frame.layout, placement, others)

            painter.drawPixmap(
                0, 0, self.cached_layer((annotation, object_selection.hidden, selected), paint_others)
            )
            live = annotation if self.tool.preview is None else self.tool.preview
            hints.paint_selection(painter, live, shown.frame.layout, placement, selected, object_selection)
        self.tool.paint(painter, self._pointer, placement)
        dropped = self.session.is_open and self.session.snapshot.is_dropped(shown.number)
        pointer = QPointF(*placement.to_screen(self._pointer.at)) if self._pointer else QPointF()
        hints.paint_notices(painter, QRectF(self.rect()), self.tool.hint, dropped, pointer)

    # The mouse

    def _pointer_at(self, event: QMouseEvent) -> Pointer | None:
        if self._shown is None or not self.session.is_open:
            return None
        annotation: Annotation = self._shown.frame.annotation
        self._pointer = Pointer(
            self.placement.to_image(event.position()), self.placement, event.modifiers(), annotation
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
