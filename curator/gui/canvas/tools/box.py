"""The tool that draws a new box."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.arrays import Floats
from curator.geometry import Box, sort_corners
from curator.gui.canvas.tools.tool import CanvasTool, Pointer
from curator.gui.render.layer import Layer, drag_limits
from curator.gui.render.painting import DARK_CAPTION, paint_caption
from curator.gui.state.session import Session
from curator.gui.state.tool_state import ToolKind
from curator.gui.state.view_state import ViewState
from curator.gui.widgets import theme

_SMALLEST_SIDE = 3
"""In screen pixels. Anything less was a click."""


class BoxTool(CanvasTool):
    """Takes a drag, or a click on each of two corners, and hands the box to `on_drawn`."""

    kind = ToolKind.BOX
    takes_class = True

    def __init__(self, session: Session, view: ViewState, on_drawn: Callable[[Floats], None]) -> None:
        super().__init__(session, view)
        self._on_drawn = on_drawn
        self._start: Floats | None = None
        self._end: Floats | None = None
        """Once this is set the box stays on show, through any question that `on_drawn` asks."""

    @property
    def hint(self) -> str:
        return "Drag to draw a box, or click two corners.   Esc: stop"

    def press(self, pointer: Pointer) -> bool:
        if self._start is None:
            self._start = pointer.at
        return True

    def release(self, pointer: Pointer, dragged: bool) -> None:
        if self._start is None:
            return
        corners = _corners_between(self._start, pointer.at, pointer.layer)
        box = Box.of(corners)
        if min(box.width, box.height) * pointer.layer.placement.scale >= _SMALLEST_SIDE:
            self._end = pointer.at
            self._on_drawn(corners)
        elif dragged:
            self.abandon_drag()

    def abandon_drag(self) -> bool:
        had_begun = self._start is not None
        self._start = None
        self._end = None
        return had_begun

    def paint(self, painter: QPainter, layer: Layer, pointer: Pointer | None) -> None:
        end = self._end
        if end is None and pointer is not None:
            end = pointer.at
            _paint_crosshair(painter, pointer.on_screen)
        if self._start is None or end is None:
            return
        box = Box.of(_corners_between(self._start, end, layer))
        area = layer.placement.rect(box)
        painter.setPen(QPen(theme.class_colour(self.session.object_selection.last_class), 2))
        painter.setBrush(QColor(255, 255, 255, 25))
        painter.drawRect(area)
        paint_caption(painter, f"{box.width:.0f} × {box.height:.0f}", area.topLeft(), DARK_CAPTION)


def _corners_between(start: Floats, end: Floats, layer: Layer) -> Floats:
    low, high = drag_limits(layer.annotation, layer.layout)
    return sort_corners(np.clip([start, end], low, high).ravel())


def _paint_crosshair(painter: QPainter, at: QPointF) -> None:
    view = painter.viewport()
    x = round(at.x())
    y = round(at.y())
    lines = [QLineF(x, 0, x, view.height()), QLineF(0, y, view.width(), y)]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QPen(QColor(0, 0, 0, 150), 1))
    painter.drawLines(lines)
    painter.setPen(QPen(QColor(255, 255, 255, 220), 1, Qt.PenStyle.DashLine))
    painter.drawLines(lines)
