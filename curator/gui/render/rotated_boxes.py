"""The view of rotated boxes."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.arrays import Floats
from curator.errors import CuratorError
from curator.geometry import Affine, RotatedBox
from curator.gui.render.boxes import HANDLES, Handle
from curator.gui.render.detail_rows import DetailRow, format_pixels, parse_pixels
from curator.gui.render.drag import Drag
from curator.gui.render.layer import Layer
from curator.gui.render.outlines import OutlineView, grab_reach, reshaped
from curator.gui.render.painting import DARK_CAPTION, SHADOW, paint_caption
from curator.gui.render.rings import nearest_side, paint_vertices
from curator.gui.render.shape_view import GRAB_DISTANCE
from curator.gui.state.object_selection import ObjectSelection
from curator.layouts import Annotation, Editor, Frame, Layout

_CORNERS = HANDLES[:4]
_SIDES = HANDLES[4:]
"""Each side begins at the corner with the same number."""
_KNOB_DISTANCE = 26
_KNOB_RADIUS = 5
"""In screen pixels."""
_SHORTEST_SIDE = 1.0
"""In image pixels."""
_RESIZE_CURSORS = (
    Qt.CursorShape.SizeHorCursor,
    Qt.CursorShape.SizeFDiagCursor,
    Qt.CursorShape.SizeVerCursor,
    Qt.CursorShape.SizeBDiagCursor,
)
"""For each 45 degrees, clockwise."""


def knob_place(box: RotatedBox, scale: float) -> Floats:
    """Return where the handle that turns a box is, in image pixels: beyond the middle of its first side."""
    middle = box.corners[:2].mean(axis=0)
    direction = math.radians(_direction(middle - box.centre))
    return np.asarray(middle + np.array([math.cos(direction), math.sin(direction)]) * _KNOB_DISTANCE / scale)


class TurnBox(Drag):
    """Turns a box about its centre, by as much as the pointer goes round that."""

    needs_selection = True

    def __init__(self, before: Annotation, index: int, box: RotatedBox, start: Floats) -> None:
        super().__init__(before, [index])
        self._box = box
        self._arm = start - box.centre

    @property
    def title(self) -> str:
        return "Turn rotated box"

    @property
    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.OpenHandCursor

    def preview(self, shift: Floats, points_follow: bool) -> Annotation:
        degrees = _direction(self._arm + shift) - _direction(self._arm)
        return reshaped(self.before, self.indices[0], self._box.turned(degrees))


class ResizeRotatedBox(Drag):
    """Moves a side or a corner along the box's own axes. It stops short of the opposite one."""

    def __init__(self, before: Annotation, index: int, box: RotatedBox, handle: Handle) -> None:
        super().__init__(before, [index])
        self._box = box
        self._handle = handle

    @property
    def title(self) -> str:
        return "Resize rotated box"

    @property
    def cursor(self) -> Qt.CursorShape:
        axes = _axes(self._box)
        outwards = np.array(self._handle) @ (axes / np.linalg.norm(axes, axis=1, keepdims=True))
        return _RESIZE_CURSORS[round(_direction(outwards) / 45) % 4]

    def preview(self, shift: Floats, points_follow: bool) -> Annotation:
        axes = _axes(self._box)
        shares = np.linalg.solve(axes.T, shift)
        corners = self._box.corners.copy()
        for axis, side in enumerate(self._handle):
            if side:
                least_growth = min(_SHORTEST_SIDE / float(np.linalg.norm(axes[axis])) - 1, 0)
                growth = max(side * shares[axis], least_growth)
                corners[np.array(_CORNERS)[:, axis] == side] += side * growth * axes[axis]
        return reshaped(self.before, self.indices[0], RotatedBox(corners))


class RotatedBoxView(OutlineView[RotatedBox]):
    """Corners and sides resize a box, and a knob turns it."""

    kind = RotatedBox

    def lines_of(self, shape: RotatedBox) -> Sequence[Floats]:
        return [shape.corners]

    def paint_handles(self, painter: QPainter, layer: Layer, selection: ObjectSelection) -> None:
        if selection.only is None or not selection.movable:
            return
        box = self.shape_of(layer.annotation, selection.only)
        if box is None:
            return
        corners = layer.placement.to_screen(box.corners)
        middles = (corners + np.roll(corners, -1, axis=0)) / 2
        knob = QPointF(*layer.placement.to_screen(knob_place(box, layer.placement.scale)))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for pen in (QPen(SHADOW, 3), QPen(QColor("white"), 1)):
            painter.setPen(pen)
            painter.drawLine(QPointF(*middles[0]), knob)
        painter.setPen(QPen(QColor("white"), 1.5))
        painter.setBrush(layer.colour_of(selection.only))
        painter.drawEllipse(knob, _KNOB_RADIUS, _KNOB_RADIUS)
        paint_vertices(painter, np.vstack([corners, middles]))
        paint_caption(painter, f"{round(box.angle, 1) + 0.0:g}°", knob + QPointF(12, 0), DARK_CAPTION)

    def grab_handle(self, layer: Layer, at: Floats, index: int) -> Drag | None:
        annotation = layer.annotation
        box = self.shape_of(annotation, index)
        if box is None:
            return None
        scale = layer.placement.scale
        if math.dist(knob_place(box, scale), at) * scale <= GRAB_DISTANCE:
            return TurnBox(annotation, index, box, at)
        if np.linalg.matrix_rank(_axes(box)) < 2:
            return None
        reach = min(grab_reach(layer, box.corners), min(box.width, box.height) / 4)
        distances = np.linalg.norm(box.corners - at, axis=1)
        if distances.min() <= reach:
            return ResizeRotatedBox(annotation, index, box, _CORNERS[distances.argmin()])
        side = nearest_side(box.corners, at)
        if side.distance <= reach:
            return ResizeRotatedBox(annotation, index, box, _SIDES[side.number])
        return None

    def limit_shift(
        self, annotation: Annotation, layout: Layout, indices: Sequence[int], shift: Floats
    ) -> Floats:
        """Its corners may leave the image, as they do in the sets that have them. Its centre may not."""
        centres = [own[0].mean(axis=0) for own in self.rings(annotation, indices).values()]
        if not centres:
            return shift
        lowest = np.minimum(-np.min(centres, axis=0), 0)
        highest = np.maximum(annotation.size - np.max(centres, axis=0), 0)
        return np.asarray(np.clip(shift, lowest, highest))

    def detail_rows(self, frame: Frame, index: int) -> list[DetailRow]:
        box = self.shape_of(frame.annotation, index)
        if box is None:
            return []

        def row(name: str, values: Floats, verb: str, read: Callable[[str], RotatedBox]) -> DetailRow:
            def change(text: str, editor: Editor) -> None:
                editor.set_shape(index, read(text))

            pixels = format_pixels(values.round(2) + 0.0, digits=2)
            return DetailRow(name, pixels, np.empty(0), f"{verb} rotated box", change)

        return [
            row("Angle (°)", np.array([box.angle]), "Turn", partial(_with_angle, box)),
            row("Centre", box.centre.round(1), "Move", partial(_with_centre, box)),
            row("Sides", np.array([box.width, box.height]).round(1), "Resize", partial(_with_sides, box)),
        ]


def _direction(vector: Floats) -> float:
    return math.degrees(math.atan2(vector[1], vector[0]))


def _axes(box: RotatedBox) -> Floats:
    """Return the vectors along the width and the height. Opposite sides may differ, so each is a mean."""
    return np.asarray(np.array(_CORNERS).T @ box.corners / 2)


def _with_angle(box: RotatedBox, text: str) -> RotatedBox:
    try:
        (degrees,) = parse_pixels(text.strip().removesuffix("°"), 1)
    except CuratorError:
        raise CuratorError("Type the angle in degrees, clockwise, such as -12.5.") from None
    return box.with_angle(degrees)


def _with_centre(box: RotatedBox, text: str) -> RotatedBox:
    return box.transformed(Affine.translation(*(parse_pixels(text, 2) - box.centre)))


def _with_sides(box: RotatedBox, text: str) -> RotatedBox:
    width, height = parse_pixels(text, 2)
    if min(width, height) <= 0:
        raise CuratorError("Type a width and a height above 0, such as 40, 12.5.")
    return RotatedBox.from_centre(box.centre, width, height, box.angle)
