"""The tools that take a ring or a line, clicked vertex by vertex or traced."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.arrays import Floats
from curator.gui.canvas.tools.path import PathTool
from curator.gui.canvas.tools.tool import Pointer
from curator.gui.render.layer import Layer, drag_limits
from curator.gui.render.rings import as_qpolygon
from curator.gui.render.shape_view import GRAB_DISTANCE
from curator.gui.state.tool_state import ToolKind

_TRACE_SPACING = 12
"""The screen pixels between the vertices of a traced line."""
_SAME_PLACE = 3
"""In screen pixels. A click this near the one before is the second half of a double click."""


class TracingTool(PathTool):
    """A click adds a vertex, and a drag a row of them. A double click finishes."""

    _is_finishing = False
    """Whether the button that is held will finish the shape, unless it is dragged."""
    _last_press: Floats | None = None

    def place_of(self, pointer: Pointer) -> Floats:
        """Return where a vertex goes for this pointer."""
        return pointer.at

    def finishes_at(self, pointer: Pointer) -> bool:
        """Say whether a click here finishes the shape."""
        if len(self.vertices) < self.fewest or self._last_press is None:
            return False
        # The last vertex is not enough: a hasty click drags one ahead, and the image's edge stops others.
        moved = np.linalg.norm(pointer.at - self._last_press) * pointer.layer.placement.scale
        return bool(moved <= _SAME_PLACE) and self.distance(pointer, -1) <= _SAME_PLACE

    def distance(self, pointer: Pointer, vertex: int) -> float:
        """Measure the screen pixels from the pointer's place to a vertex."""
        offset = self.place_of(pointer) - self.vertices[vertex]
        return float(np.linalg.norm(offset) * pointer.layer.placement.scale)

    def press(self, pointer: Pointer) -> bool:
        self._is_finishing = self.finishes_at(pointer)
        self._last_press = pointer.at
        if not self._is_finishing:
            self._add_beyond(pointer, _SAME_PLACE)
        return True

    def drag(self, pointer: Pointer) -> None:
        self._add_beyond(pointer, _TRACE_SPACING)

    def release(self, pointer: Pointer, dragged: bool) -> None:
        if self._is_finishing and not dragged:
            self.finish()

    def _add_beyond(self, pointer: Pointer, spacing: float) -> None:
        if not self.vertices or self.distance(pointer, -1) > spacing:
            self.add(self.place_of(pointer))


class PolygonTool(TracingTool):
    """Takes a ring inside the image. Coming back to the first vertex closes it."""

    kind = ToolKind.POLYGON
    takes_class = True
    purpose: ClassVar[str] = "Draw a polygon"
    """The first words of the hint."""

    @property
    def hint(self) -> str:
        if not self.vertices:
            return f"{self.purpose}: click each vertex, or drag to trace.   Esc: stop"
        return "Enter, or click the first vertex: close   Ctrl+Z: back   Esc: discard"

    def place_of(self, pointer: Pointer) -> Floats:
        return np.asarray(np.clip(pointer.at, *drag_limits(pointer.layer.annotation, pointer.layer.layout)))

    def finishes_at(self, pointer: Pointer) -> bool:
        return self._closes_at(pointer) or super().finishes_at(pointer)

    def release(self, pointer: Pointer, dragged: bool) -> None:
        if dragged and self._closes_at(pointer):
            self.finish()
        else:
            super().release(pointer, dragged)

    def paint(self, painter: QPainter, layer: Layer, pointer: Pointer | None) -> None:
        super().paint(painter, layer, pointer)
        if pointer is not None and self._closes_at(pointer):
            painter.setPen(QPen(QColor("white"), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            first = QPointF(*layer.placement.to_screen(self.vertices[0]))
            painter.drawEllipse(first, GRAB_DISTANCE, GRAB_DISTANCE)

    def paint_path(self, painter: QPainter, layer: Layer, points: Floats) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(255, 255, 255, 35))
        painter.drawPolygon(as_qpolygon(layer.placement.to_screen(points)))
        super().paint_path(painter, layer, points)

    def _closes_at(self, pointer: Pointer) -> bool:
        return len(self.vertices) >= self.fewest and self.distance(pointer, 0) <= GRAB_DISTANCE


class PartTool(PolygonTool):
    """Takes a ring for an object that exists."""

    takes_class = False
    purpose = "Add to the selected object"

    def resume(self, is_new_record: bool) -> None:
        """End with the record, since its object is there."""
        if is_new_record:
            self.view.tools.use(None)


class CutOutTool(PartTool):
    """Takes a ring to remove from an object that exists."""

    purpose = "Cut out of the selected polygon"


class CutTool(TracingTool):
    """Takes a line across a polygon. A drag that is the whole line cuts at once."""

    kind = ToolKind.CUT
    fewest = 2
    _is_one_stroke = False

    @property
    def hint(self) -> str:
        return "Drag a line right across the polygon, or click along it and press Enter.   Esc: stop"

    def press(self, pointer: Pointer) -> bool:
        self._is_one_stroke = not self.vertices
        return super().press(pointer)

    def release(self, pointer: Pointer, dragged: bool) -> None:
        if dragged and self._is_one_stroke and len(self.vertices) >= self.fewest:
            self._add_beyond(pointer, 0)
            self.finish()
        else:
            super().release(pointer, dragged)
