"""The base of the canvas's tools, and the pointer as they see it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from curator.arrays import Array, Floats
from curator.gui.render.layer import Layer
from curator.gui.state.session import Session
from curator.gui.state.tool_state import Tool
from curator.gui.state.view_state import ViewState
from curator.layouts import Annotation

_Modifier = Qt.KeyboardModifier


@dataclass(frozen=True)
class Pointer:
    """Where the mouse is over the record's own layer, and which keys are held."""

    at: Floats
    """In image pixels."""
    layer: Layer
    modifiers: Qt.KeyboardModifier

    @property
    def on_screen(self) -> QPointF:
        """Its place in the canvas's coordinates."""
        return QPointF(*self.layer.placement.to_screen(self.at))

    @property
    def starts_rubber_band(self) -> bool:
        """Whether a drag selects the objects in a rectangle."""
        return bool(self.modifiers & _Modifier.ShiftModifier)

    @property
    def toggles_selection(self) -> bool:
        """Whether a click adds an object to the selection, or takes it out."""
        return bool(self.modifiers & (_Modifier.ShiftModifier | _Modifier.ControlModifier))

    @property
    def detaches(self) -> bool:
        """Whether a drag treats a box and its landmarks the other way than usual.

        Many desktops keep Alt-drag for moving windows, so Ctrl does the same.
        """
        return bool(self.modifiers & (_Modifier.AltModifier | _Modifier.ControlModifier))


class CanvasTool(Tool):
    """Takes the canvas's mouse events, and paints over it. By default each method does nothing."""

    usual_cursor: ClassVar[Qt.CursorShape] = Qt.CursorShape.CrossCursor
    paints_at_pointer: ClassVar[bool] = True
    """Whether the canvas must be painted again at every move of the mouse."""
    drags_handles: ClassVar[bool] = False
    """If not, the selection is painted without any."""

    def __init__(self, session: Session, view: ViewState) -> None:
        self.session = session
        self.view = view
        self.preview: Annotation | None = None
        """What to paint in the place of the selected objects."""
        self.class_preview: Array | None = None
        """What to paint in the place of the class mask."""

    @property
    def hint(self) -> str:
        """What to do next, as the canvas tells the user."""
        return ""

    def cursor(self, pointer: Pointer) -> Qt.CursorShape:
        """Return the pointer's shape while no button is held."""
        return self.usual_cursor

    def press(self, pointer: Pointer) -> bool:
        """Take a press of the left button. Returning False leaves the drag to pan the view."""
        return True

    def drag(self, pointer: Pointer) -> None:
        """Take a move with the left button held."""

    def release(self, pointer: Pointer, dragged: bool) -> None:
        """Take the release of the left button."""

    def right_click(self, pointer: Pointer) -> bool:
        """Take a click of the right button. Returning False leaves it to open the context menu."""
        return False

    def paint(self, painter: QPainter, layer: Layer, pointer: Pointer | None) -> None:
        """Paint the work under way. There is no `pointer` while the mouse is elsewhere."""

    def cancel(self) -> bool:
        if self.abandon_drag():
            self.view.tools.changed.emit()
        else:
            self.view.tools.use(None)
        return True
