"""The tools that paint masks: the brush, the eraser, the fill and the polygon."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import ClassVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from curator.arrays import Array, Floats
from curator.geometry import Mask
from curator.geometry.brushes import flood, sweep, tip_centre
from curator.gui.canvas.tools.polygon import PolygonTool
from curator.gui.canvas.tools.tool import CanvasTool, Pointer
from curator.gui.render import objects
from curator.gui.render.layer import Layer
from curator.gui.render.mask_pictures import paint_mask
from curator.gui.render.painting import SHADOW
from curator.gui.state import mask_classes
from curator.gui.state.modes import Mode
from curator.gui.state.session import Session
from curator.gui.state.tool_state import ToolKind
from curator.gui.state.view_state import ViewState
from curator.gui.widgets import theme

Painted = Callable[[Mask, bool], object]
"""Takes the pixels, and whether they are erased."""
_LONGEST_SWEEP = 128
"""In image pixels. A longer move is swept in pieces, since the cost is that of its bounding box."""
_CLEAR = QColor(0, 0, 0, 0)


class _PixelTool(CanvasTool):
    """Paints the chosen class, or else the selected object, or else a new object. Ctrl+click picks which."""

    takes_class = True
    paints_masks = True
    verb: ClassVar[str] = ""
    """The first words of the hint."""

    def __init__(self, session: Session, view: ViewState, on_painted: Painted) -> None:
        super().__init__(session, view)
        self._on_painted = on_painted

    @property
    def hint(self) -> str:
        target = mask_classes.describe_target(self.session, self.view.brush.class_value)
        return f"{self.verb} {target}.   Shift: erase   Ctrl+click: pick   Esc: stop"

    def erases(self, pointer: Pointer) -> bool:
        """Say whether a press takes pixels away."""
        return bool(pointer.modifiers & Qt.KeyboardModifier.ShiftModifier)

    def pick(self, pointer: Pointer) -> None:
        """Make what lies under the pointer the thing that is painted."""
        if self.view.brush.class_value is None:
            selection = self.session.object_selection
            selection.select(objects.objects_at(pointer.layer, pointer.at, selection.out_of_reach)[:1])
        elif pixel := _pixel_at(pointer):
            x, y = pixel
            self.view.brush.choose_class_value(int(self.plane(pointer.layer)[y, x]))

    def plane(self, layer: Layer) -> Array:
        """Make a copy of the mask that is being painted, as large as the image."""
        size = layer.annotation.size
        if self.view.brush.class_value is not None:
            return np.zeros(size[::-1], np.uint8) if layer.class_plane is None else layer.class_plane.copy()
        index = self.session.object_selection.only
        mask = None if index is None else layer.annotation.masks.readable(index)
        return (mask or Mask.empty()).in_image(size)


class FillTool(_PixelTool):
    """A click paints all the pixels that are joined to that one and have its value, such as a hole."""

    kind = ToolKind.FILL
    verb = "Click a hole or a region to fill it with"

    def press(self, pointer: Pointer) -> bool:
        return False

    def release(self, pointer: Pointer, dragged: bool) -> None:
        pixel = _pixel_at(pointer)
        if dragged or pixel is None:
            return
        if pointer.detaches:
            self.pick(pointer)
        else:
            self._on_painted(flood(self.plane(pointer.layer), *pixel), self.erases(pointer))


class BrushTool(_PixelTool):
    """A stroke is shown on a copy of the mask, and stored when the button is released."""

    kind = ToolKind.BRUSH
    verb = "Drag to paint"

    def __init__(self, session: Session, view: ViewState, on_painted: Painted) -> None:
        super().__init__(session, view, on_painted)
        self._last: Floats | None = None
        """Where the stroke has got to."""
        self._is_erasing = False
        self._value = 0
        self._plane: Array = np.empty((0, 0))
        """The mask with the stroke so far."""
        self._covered: Array = np.empty((0, 0), bool)

    @property
    def hint(self) -> str:
        return "" if self._last is not None else super().hint

    def press(self, pointer: Pointer) -> bool:
        self.abandon_drag()
        if pointer.detaches:
            self.pick(pointer)
            return False
        self._is_erasing = self.erases(pointer)
        class_value = self.view.brush.class_value
        if self._is_erasing and class_value is None and not self.session.object_selection.selected:
            self.pick(pointer)
        self._begin(pointer.layer, class_value)
        self._last = pointer.at
        self.drag(pointer)
        self.view.tools.changed.emit()
        return True

    def drag(self, pointer: Pointer) -> None:
        if self._last is None:
            return
        size = self.view.brush.size
        is_square = self.view.modes.is_on(Mode.SQUARE_BRUSH)
        pieces = max(math.ceil(np.abs(pointer.at - self._last).max() / max(size, _LONGEST_SWEEP)), 1)
        places = np.linspace(self._last, pointer.at, pieces + 1)
        for start, end in pairwise(places):
            self._cover(sweep(start, end, size, is_square))
        self._last = pointer.at

    def release(self, pointer: Pointer, dragged: bool) -> None:
        if self._last is not None:
            self.drag(pointer)
            self._on_painted(Mask(self._covered).trimmed(), self._is_erasing)
            self.abandon_drag()

    def abandon_drag(self) -> bool:
        had_begun = self._last is not None
        self._last = None
        self._plane = self._covered = np.empty((0, 0), bool)
        self.preview = None
        self.class_preview = None
        return had_begun

    def paint(self, painter: QPainter, layer: Layer, pointer: Pointer | None) -> None:
        if self._last is not None and self.preview is None and self.class_preview is None:  # A new object.
            colour = theme.class_colour(self.session.object_selection.last_class)
            paint_mask(painter, layer.placement, Mask(self._plane), theme.with_alpha(colour, 115), colour)
        if pointer is not None:
            self._paint_tip(painter, layer, pointer.at)

    def _paint_tip(self, painter: QPainter, layer: Layer, at: Floats) -> None:
        """Outline the very pixels that a click would paint."""
        size = self.view.brush.size
        inside = _tip(size, self.view.modes.is_on(Mode.SQUARE_BRUSH))
        left, top = np.rint(tip_centre(at, size) - size / 2).astype(int).tolist()
        tip = Mask(inside, left, top)
        beside = replace(layer.placement, x=layer.placement.x + 1, y=layer.placement.y + 1)
        paint_mask(painter, beside, tip, _CLEAR, SHADOW)
        paint_mask(painter, layer.placement, tip, _CLEAR, QColor("white"))

    def _begin(self, layer: Layer, class_value: int | None) -> None:
        """Copy the mask, and have the canvas show the copy."""
        self._plane = self.plane(layer)
        self._covered = np.zeros(self._plane.shape, bool)
        index = self.session.object_selection.only
        if class_value is not None:
            self._value = 0 if self._is_erasing else class_value
            dtype = np.promote_types(self._plane.dtype, np.min_scalar_type(self._value))
            self._plane = self.class_preview = self._plane.astype(dtype, copy=False)
            return
        self._value = not self._is_erasing
        if index is not None:
            masks = layer.annotation.masks.replacing({index: Mask(self._plane)})
            self.preview = replace(layer.annotation, masks=masks)

    def _cover(self, swept: Mask) -> None:
        height, width = self._plane.shape
        left, top, right, bottom = np.clip(swept.window, 0, (width, height) * 2).tolist()
        inside = swept.in_window((left, top, right, bottom))
        self._covered[top:bottom, left:right] |= inside
        self._plane[top:bottom, left:right][inside] = self._value


class EraserTool(BrushTool):
    """The brush, taking pixels away. In a class mask they become class 0."""

    kind = ToolKind.ERASER

    @property
    def hint(self) -> str:
        return "" if self._last is not None else "Drag to erase.   Ctrl+click: pick   Esc: stop"

    def erases(self, pointer: Pointer) -> bool:
        return True


class PaintPolygonTool(PolygonTool):
    """Takes a ring whose pixels are painted."""

    kind = ToolKind.PAINT_POLYGON
    paints_masks = True
    purpose = "Paint by polygon"


class ErasePolygonTool(PolygonTool):
    """Takes a ring whose pixels are erased."""

    kind = ToolKind.ERASE_POLYGON
    paints_masks = True
    purpose = "Erase by polygon"


@lru_cache(maxsize=1)
def _tip(size: int, is_square: bool) -> Array:
    return sweep(np.zeros(2), np.zeros(2), size, is_square).inside


def _pixel_at(pointer: Pointer) -> tuple[int, int] | None:
    """Return the column and row under the pointer, or None outside the image."""
    x, y = map(math.floor, pointer.at)
    width, height = pointer.layer.annotation.size
    return (x, y) if 0 <= x < width and 0 <= y < height else None
