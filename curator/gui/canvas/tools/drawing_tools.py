"""The tools that add to a record: one draws a box, and one places landmarks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.arrays import Array, Floats
from curator.gui.canvas.tools.tool import CanvasTool, Pointer
from curator.gui.render import objects, painting
from curator.gui.render.layer import Layer, drag_limits
from curator.gui.state.session import Session
from curator.gui.widgets import theme
from curator.layouts import HIDDEN, UNLABELLED, VISIBLE
from curator.layouts.shapes.box_conventions import ordered
from curator.layouts.skeletons import Skeleton

_SMALLEST_BOX = 3
"""In screen pixels. Anything less was a click."""


class BoxTool(CanvasTool):
    """Drag, or click one corner and then the other."""

    name = "box"

    def __init__(self, session: Session, drawn: Callable[[Floats], None]) -> None:
        super().__init__(session)
        self._drawn = drawn
        self._start: Floats | None = None
        self._end: Floats | None = None
        """Once it is set the box stays on show, through any question that `drawn` asks."""

    @property
    def hint(self) -> str:
        return "Drag to draw a box, or click two corners.   Esc: cancel"

    def press(self, pointer: Pointer) -> bool:
        self._start = pointer.at if self._start is None else self._start
        return True

    def release(self, pointer: Pointer, dragged: bool) -> None:
        if (corners := self._corners(pointer.at)) is None:
            return
        if (corners[2:] - corners[:2]).min() * pointer.layer.placement.scale >= _SMALLEST_BOX:
            self._end = pointer.at
            self._drawn(corners)
        elif dragged:
            self.abandon()

    def abandon(self) -> bool:
        busy = self._start is not None
        self._start = None
        self._end = None
        return busy

    def paint(self, painter: QPainter, layer: Layer, pointer: Pointer | None) -> None:
        placement = layer.placement
        end = self._end
        if end is None and pointer is not None:
            end = pointer.at
            _paint_crosshair(painter, placement.to_screen(end))
        if (corners := self._corners(end)) is not None:
            area = placement.rect(corners)
            (width, height) = corners[2:] - corners[:2]
            painter.setPen(QPen(theme.class_colour(self.session.object_selection.last_class), 2))
            painter.setBrush(QColor(255, 255, 255, 25))
            painter.drawRect(area)
            painting.paint_caption(
                painter, f"{width:.0f} × {height:.0f}", area.topLeft(), QColor(0, 0, 0, 190)
            )

    def _corners(self, end: Floats | None) -> Floats | None:
        if self._start is None or end is None or self.session.shown is None:
            return None
        low, high = drag_limits(self.session.shown.frame.annotation, self.session.layout)
        return ordered(np.clip([self._start, end], low, high).ravel())


class LandmarkTool(CanvasTool):
    """Asks for a skeleton's points in turn."""

    name = "landmarks"

    def __init__(self, session: Session, skeleton: Skeleton, points: Array, states: Array) -> None:
        """The points that are NaN are asked for; or all of them, if none is."""
        super().__init__(session)
        self._skeleton = skeleton
        self._points = points.copy()
        self._states = states.copy()
        if not np.isnan(points).any():
            self._points[:] = np.nan
            self._states[:] = UNLABELLED
        self._due: list[int] = np.flatnonzero(np.isnan(self._points).any(axis=1)).tolist()
        self._done = 0
        self._taken_back: list[tuple[Floats, int]] = []

    @property
    def placed_count(self) -> int:
        """How many points have been placed, and not yet stored."""
        return int(np.isfinite(self._points[self._due[: self._done]]).all(axis=1).sum())

    @property
    def can_go_back(self) -> bool:
        return self._done > 0

    @property
    def can_go_forward(self) -> bool:
        return bool(self._taken_back)

    @property
    def hint(self) -> str:
        if self._done == len(self._due):  # A question about the last point is open.
            return ""
        name = self._skeleton.points[self._due[self._done]].replace("_", " ")
        spec = self.session.layout.landmarks
        keys = "Right-click: hidden   " if spec and (spec.visibility or spec.order == "xyv") else ""
        keys += "S: skip   Ctrl+Z: back   Enter: finish   Esc: cancel"
        return f"Click the {name} ({self._done + 1} of {len(self._due)})\n{keys}"

    def release(self, pointer: Pointer, dragged: bool) -> None:
        self._put(pointer.at, VISIBLE)

    def right_click(self, pointer: Pointer) -> bool:
        self._put(pointer.at, HIDDEN)
        return True

    def skip(self) -> None:
        self._put(np.full(2, np.nan), UNLABELLED)

    def back(self) -> None:
        """Take back the latest point."""
        if not self.can_go_back:
            return
        self._done -= 1
        point = self._due[self._done]
        self._taken_back.append((self._points[point].copy(), int(self._states[point])))
        self._points[point] = np.nan
        self._states[point] = UNLABELLED
        self.session.state_changed.emit()

    def forward(self) -> None:
        """Put back the point that was taken back last."""
        *others, latest = self._taken_back
        self._put(*latest)
        self._taken_back = others

    def ask_again_for_missing(self) -> None:
        is_missing = np.isnan(self._points).sum(axis=1) > 0
        self._due.sort(key=lambda point: bool(is_missing[point]))
        self._done = len(self._due) - int(is_missing.sum())
        self._taken_back = []
        self.session.state_changed.emit()

    def forget_points(self) -> None:
        self._done = 0

    def finish(self) -> None:
        """Store the points."""
        raise NotImplementedError

    def paint(self, painter: QPainter, layer: Layer, pointer: Pointer | None) -> None:
        placement = layer.placement
        if shown := self.session.shown:
            so_far = replace(
                shown.frame.annotation,
                boxes=np.empty((0, 4)),
                points=self._points[None],
                visibility=self._states[None],
            )
            objects.paint_objects(painter, replace(layer, annotation=so_far), [0])
        if pointer is not None and self._done < len(self._due):
            x, y = placement.to_screen(pointer.at)
            point = self._due[self._done]
            shade = (theme.MIDDLE, theme.RIGHT, theme.LEFT)[self._skeleton.sides[point]]
            painting.paint_caption(painter, self._skeleton.points[point], QPointF(x + 16, y - 10), shade)

    def _put(self, at: Floats, state: int) -> None:
        self._points[self._due[self._done]] = at
        self._states[self._due[self._done]] = state
        self._done += 1
        self._taken_back = []
        if self._done == len(self._due):
            self.finish()
        self.session.state_changed.emit()


def _paint_crosshair(painter: QPainter, at: Floats) -> None:
    view = painter.viewport()
    (x, y) = at.round().tolist()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for pen in (QPen(QColor(0, 0, 0, 150), 1), QPen(QColor(255, 255, 255, 220), 1, Qt.PenStyle.DashLine)):
        painter.setPen(pen)
        painter.drawLines([QLineF(x, 0, x, view.height()), QLineF(0, y, view.width(), y)])
