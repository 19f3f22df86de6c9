"""The tool that draws a new rotated box."""

import math

import numpy as np
from PySide6.QtGui import QPainter

from curator.arrays import Floats
from curator.geometry import RotatedBox
from curator.gui.canvas.tools.path import PathTool
from curator.gui.canvas.tools.tool import Pointer
from curator.gui.render.layer import Layer
from curator.gui.state.tool_state import ToolKind

_SHORTEST_SIDE = 3
"""In screen pixels. Anything less was a slip."""


def box_through(points: Floats) -> RotatedBox:
    """Make the rectangle that has a side between two points, and reaches as far as a third."""
    start, end, far = points
    along = end - start
    length = float(np.linalg.norm(along))
    across = np.array([-along[1], along[0]]) / length
    depth = float((far - start) @ across)
    centre = (start + end + depth * across) / 2
    return RotatedBox.from_centre(centre, length, abs(depth), math.degrees(math.atan2(along[1], along[0])))


class RotatedBoxTool(PathTool):
    """Takes one side, as a drag or two clicks, and then a click on the opposite side."""

    kind = ToolKind.ROTATED_BOX
    takes_class = True

    @property
    def hint(self) -> str:
        if len(self.vertices) < 2:
            return "Drag along one side of the object, or click its two ends.   Esc: stop"
        return "Click on the opposite side.   Ctrl+Z: back   Esc: discard"

    def press(self, pointer: Pointer) -> bool:
        if not self.vertices:
            self.add(pointer.at)
        return True

    def release(self, pointer: Pointer, dragged: bool) -> None:
        shortest = _SHORTEST_SIDE / pointer.layer.placement.scale
        if len(self.vertices) == 1 and math.dist(self.vertices[0], pointer.at) >= shortest:
            self.add(pointer.at)
        elif len(self.vertices) >= 2:
            del self.vertices[2:]  # A third is left when its box was not stored.
            if box_through(np.array([*self.vertices, pointer.at])).height >= shortest:
                self.add(pointer.at)
                self.finish()

    def paint_path(self, painter: QPainter, layer: Layer, points: Floats) -> None:
        if len(points) > 2:
            points = box_through(points[[0, 1, -1]]).corners[[0, 1, 2, 3, 0]]
        super().paint_path(painter, layer, points)
