"""The record on show, large. It paints the session's state, and hands the mouse to the tool in use."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from curator.geometry import Box
from curator.gui.canvas import hints
from curator.gui.canvas.object_zoom import ObjectZoom, area_around, area_around_box
from curator.gui.canvas.tools.tool import CanvasTool, Pointer
from curator.gui.canvas.viewport import Viewport
from curator.gui.render import objects
from curator.gui.render.ghosts import paint_ghosts
from curator.gui.render.layer import Layer, image_extent
from curator.gui.render.predicted import paint_predicted
from curator.gui.render.registry import SHAPE_VIEWS
from curator.gui.state.brush_state import MaskStyle
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.modes import Mode
from curator.gui.state.session import Session
from curator.gui.state.view_state import ViewState
from curator.text import counted

_Button = Qt.MouseButton
_DRAG_DISTANCE = 4
"""In screen pixels. A hand that shakes less than this while it clicks makes no edit."""
_FARTHEST_FITTED = 0.6
"""Fitting shows what sticks out of the image, by up to this share of its size."""
_ZOOM_PER_WHEEL_UNIT = 1.0016


class Canvas(Viewport):
    """Shows the current record with its objects. A drag that the tool does not want pans the view."""

    hovered = Signal(object)
    """The pointer's place in image pixels, or None."""
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session, view: ViewState) -> None:
        super().__init__()
        self._session = session
        self._view = view
        self._shown: LoadedRecord | None = None
        self._pointer: Pointer | None = None
        self._pressed_at: QPointF | None = None
        self._pan_from: QPointF | None = None
        self._has_dragged = False
        self._zoom = ObjectZoom(self, self.fit_image)
        self._followed: int | Box | None = None
        """The object that the zoom has last followed to."""
        self.setAccessibleName("Image")
        self.setAcceptDrops(False)  # So that a dropped file reaches the window.
        self.viewport().setAcceptDrops(False)
        view.tools.changed.connect(self._reset_cursor)
        view.changed.connect(self.refresh)
        view.layers.changed.connect(self.refresh)
        session.shown_changed.connect(self._show_record)
        session.object_selection.changed.connect(self.refresh)
        view.changed.connect(self._follow_selection)
        view.layers.changed.connect(self._follow_selection)
        session.object_selection.changed.connect(self._follow_selection)
        self._reset_cursor()
        self._show_record()

    def refresh(self) -> None:
        """Paint again soon."""
        self.viewport().update()

    def fit_image(self) -> None:
        """Zoom to the whole image, with the shapes that stick out of it."""
        if self._shown is None:
            return
        annotation = self._shown.frame.annotation
        size = np.array(annotation.size)
        points = np.vstack([np.zeros(2), *(view.extreme_points(annotation) for view in SHAPE_VIEWS)])
        points = np.clip(np.nan_to_num(points), -_FARTHEST_FITTED * size, (1 + _FARTHEST_FITTED) * size)
        shapes_extent = QRectF(QPointF(*points.min(axis=0)), QPointF(*points.max(axis=0)))
        self.fit(image_extent(annotation, self._shown.frame.layout).united(shapes_extent))
        self._zoom.forget()

    def zoom_to_selection(self) -> None:
        """Fill the view with the selected objects; or go back, if they fill it already."""
        area = self._area_of_interest()
        if area is not None:
            self._zoom.toggle(area)

    def _area_of_interest(self) -> QRectF | None:
        """Return the area around the selected objects, or with none around the box that a model proposes."""
        selected = self._session.object_selection.selected
        proposed = self._view.layers.proposed_box
        if self._shown is not None and selected:
            return area_around(self._shown.frame.annotation, selected)
        return None if proposed is None else area_around_box(proposed)

    def _follow_selection(self) -> None:
        """Zoom to each object as it is selected, and out again for drawing. Never under a held button."""
        if self._shown is None or self._shown is not self._session.shown or self._pressed_at is not None:
            return
        follows = self._view.modes.is_on(Mode.ZOOM_FOLLOWS) and not self._tool.takes_class
        selected = self._session.object_selection.selected if follows else ()
        proposed = self._view.layers.proposed_box if follows else None
        wanted = selected[0] if selected else proposed
        if wanted == self._followed or len(selected) > 1:
            return
        self._followed = wanted
        area = self._area_of_interest() if follows else None
        if area is None:
            self._zoom.go_back()
        else:
            self._zoom.go_to(area)

    @property
    def _tool(self) -> CanvasTool:
        tool = self._view.tools.current
        assert isinstance(tool, CanvasTool)
        return tool

    def _reset_cursor(self) -> None:
        self.viewport().setCursor(self._tool.usual_cursor)

    def _show_record(self) -> None:
        old = self._shown
        new = self._session.shown
        self._shown = new
        self._pointer = None
        if new is None:
            self.set_pixels(None)
        else:
            if old is None or old.pixels is not new.pixels:
                self.set_pixels(new.pixels)
            if old is None or self._needs_fitting(old, new):
                self.fit_image()
                self._followed = None
            elif old.number != new.number:
                self._followed = None
        self._follow_selection()
        self.refresh()

    def _needs_fitting(self, old: LoadedRecord, new: LoadedRecord) -> bool:
        """Say whether to fit a new record. A zoom that the user chose stays while the size does."""
        if old.frame.annotation.size != new.frame.annotation.size:
            return True
        return self.is_fitted and (old.number, old.frame.number) != (new.number, new.frame.number)

    def _layer_of(self, record: LoadedRecord) -> Layer:
        frame = record.frame
        view = self._view
        return Layer(
            frame.annotation,
            frame.layout,
            self.placement,
            record.underlay if view.brush.class_value is None else record.class_plane,
            has_captions=view.modes.is_on(Mode.CAPTIONS),
            mask_style=MaskStyle(view.brush.opacity, view.modes.is_on(Mode.MASK_OUTLINES)),
        )

    # Painting

    def paint_overlay(self, painter: QPainter) -> None:
        shown = self._shown
        if shown is None:
            return
        tool = self._tool
        selection = self._session.object_selection
        layer = self._layer_of(shown)
        if shown.pixels is None:
            hints.paint_missing_image(painter, layer, shown.problem)
        if tool.class_preview is not None:
            objects.paint_underlays(painter, replace(layer, class_plane=tool.class_preview))
            layer = replace(layer, class_plane=None)
        key: tuple[object, ...] = (
            shown,
            self._view.shows_objects,
            selection.hidden,
            selection.selected,
            layer.has_captions,
            layer.mask_style,
            layer.class_plane is None,
        )
        key += (self._view.layers.annotation, self._view.layers.predicted)
        painter.drawPixmap(0, 0, self.cached_picture(key, partial(self._paint_unselected, layer)))
        if self._view.shows_objects:
            live_layer = layer if tool.preview is None else replace(layer, annotation=tool.preview)
            objects.paint_selection(painter, live_layer, selection)
            if tool.drags_handles:
                objects.paint_handles(painter, live_layer, selection)
        tool.paint(painter, layer, self._pointer)
        is_dropped = self._session.is_open and self._session.snapshot.is_dropped(shown.number)
        pointer = self._pointer.on_screen if self._pointer else QPointF()
        hints.paint_notice(painter, QRectF(self.rect()), tool.hint, is_dropped, pointer)
        if selection.of_hidden_classes:
            count = counted(len(selection.of_hidden_classes), "object")
            hints.paint_reminder(painter, QRectF(self.rect()), f"{count} hidden by class")

    def _paint_unselected(self, layer: Layer, painter: QPainter) -> None:
        """Paint all that a drag cannot change. This is kept as a picture, so that dragging stays quick."""
        objects.paint_underlays(painter, layer)
        if self._view.shows_objects:
            selection = self._session.object_selection
            left_out = selection.hidden.union(selection.selected)
            indices = [index for index in range(len(layer.annotation)) if index not in left_out]
            objects.paint_objects(painter, layer, indices)
            ghosts = self._view.layers.annotation
            if ghosts is not None:
                paint_ghosts(painter, ghosts, layer.placement, layer.has_captions)
            if predicted := self._view.layers.predicted:
                paint_predicted(painter, predicted, layer.placement, layer.has_captions)

    # The mouse

    def _track_pointer(self, event: QMouseEvent) -> Pointer | None:
        if self._shown is None or not self._session.is_open:
            return None
        layer = self._layer_of(self._shown)
        self._pointer = Pointer(layer.placement.to_image(event.position()), layer, event.modifiers())
        return self._pointer

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pointer = self._track_pointer(event)
        if pointer is None or event.buttons() != event.button():
            return
        self._pressed_at = event.position()
        self._has_dragged = False
        is_taken = event.button() == _Button.LeftButton and self._tool.press(pointer)
        self._pan_from = None if is_taken else event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pointer = self._track_pointer(event)
        if pointer is None:
            return
        self.hovered.emit(pointer.at)
        if self._pressed_at is None:
            self.viewport().setCursor(self._tool.cursor(pointer))
        elif self._has_dragged or (event.position() - self._pressed_at).manhattanLength() >= _DRAG_DISTANCE:
            self._has_dragged = True
            self._drag(pointer, event.position())
        if self._has_dragged or self._tool.paints_at_pointer:
            self.refresh()

    def _drag(self, pointer: Pointer, position: QPointF) -> None:
        if self._pan_from is None:
            self._tool.drag(pointer)
        else:
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self.pan(position - self._pan_from)
            self._pan_from = position

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or event.buttons():
            return
        dragged = self._has_dragged
        self._pressed_at = None
        self._has_dragged = False
        pointer = self._track_pointer(event)
        if pointer is None:
            return
        if event.button() == _Button.LeftButton:
            if dragged and self._pan_from is None:
                self._tool.drag(pointer)
            self._tool.release(pointer, dragged)
            self._track_pointer(event)  # An edit forgets it.
        elif event.button() == _Button.RightButton and not dragged and not self._tool.right_click(pointer):
            self.menu_wanted.emit(event.globalPosition().toPoint())
        self._follow_selection()
        self.refresh()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Open the menu for its key only. The right button also pans, so its menu waits for the release."""
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            self.menu_wanted.emit(self.mapToGlobal(self.rect().center()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(_ZOOM_PER_WHEEL_UNIT ** event.angleDelta().y(), event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.hovered.emit(None)
        self.refresh()

    # The keyboard

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Leave the keys to the actions. A focused ViewBox would swallow some."""
        event.setAccepted(event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab))

    def focusNextPrevChild(self, next: bool) -> bool:
        """Keep the focus. Tab steps through the objects, and must not leave a record that has none."""
        return False
