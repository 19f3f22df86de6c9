"""The base of the tools that gather vertices. What is half drawn is never lost without a word."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from curator.arrays import Floats
from curator.gui.canvas.tools.tool import CanvasTool, Pointer
from curator.gui.render.layer import Layer
from curator.gui.render.painting import SHADOW
from curator.gui.render.rings import as_qpolygon, paint_vertices
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.session import Session
from curator.gui.state.view_state import ViewState
from curator.gui.widgets import message_boxes, theme


class PathTool(CanvasTool):
    """Holds the vertices so far, each of which is a step that Undo takes back."""

    fewest: ClassVar[int] = 3
    """How many vertices make a shape."""

    def __init__(
        self, session: Session, view: ViewState, dialog_parent: QWidget, on_drawn: Callable[[Floats], bool]
    ) -> None:
        """`on_drawn` gets rows of x and y. If it returns False or refuses, the drawing goes on."""
        super().__init__(session, view)
        self._dialog_parent = dialog_parent
        self._on_drawn = on_drawn
        self.vertices: list[Floats] = []
        self._undone: list[Floats] = []
        self._undone_on: LoadedRecord | None = None
        """Redo repeats a vertex only while the record is as it was."""
        self._is_storing = False
        """The vertices stay on show through any question that `on_drawn` asks."""

    def add(self, at: Floats) -> None:
        """Add a vertex."""
        self.vertices.append(at)
        self._undone.clear()
        self.view.tools.changed.emit()

    def right_click(self, pointer: Pointer) -> bool:
        had_begun = self.has_unstored_work
        self.back()
        return had_begun

    # Painting

    def paint(self, painter: QPainter, layer: Layer, pointer: Pointer | None) -> None:
        if not self.vertices:
            return
        placed = np.array(self.vertices)
        with_pointer = placed if pointer is None or self._is_storing else np.vstack([placed, pointer.at])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_path(painter, layer, with_pointer)
        paint_vertices(painter, layer.placement.to_screen(placed))

    def paint_path(self, painter: QPainter, layer: Layer, points: Floats) -> None:
        """Paint the line through the vertices and on to the pointer."""
        line = as_qpolygon(layer.placement.to_screen(points))
        colour = theme.class_colour(self.session.object_selection.last_class)
        for pen in (QPen(SHADOW, 4), QPen(colour if self.takes_class else QColor("white"), 2)):
            painter.setPen(pen)
            painter.drawPolyline(line)

    # Steps

    @property
    def has_unstored_work(self) -> bool:
        return bool(self.vertices) and not self._is_storing

    @property
    def has_steps(self) -> bool:
        return self.has_unstored_work

    @property
    def can_go_back(self) -> bool:
        return self.has_unstored_work

    @property
    def can_go_forward(self) -> bool:
        return bool(self._undone) and self.session.shown is self._undone_on

    def back(self) -> None:
        if self.can_go_back:
            self._undone.append(self.vertices.pop())
            self._undone_on = self.session.shown
            self.view.tools.changed.emit()

    def forward(self) -> None:
        self.vertices.append(self._undone.pop())
        self.view.tools.changed.emit()

    # Ending

    def finish(self) -> None:
        if len(self.vertices) < self.fewest:
            self.session.status_message.emit(f"This shape needs at least {self.fewest} points.")
            return
        self._is_storing = True
        with self.session.reporting_errors():
            if self._on_drawn(np.array(self.vertices)):
                self._forget()
        self._is_storing = False
        self.view.tools.changed.emit()

    def cancel(self) -> bool:
        """Discard what is half drawn; or with nothing drawn, put the tool down."""
        if not self.vertices:
            self.view.tools.use(None)
        elif len(self.vertices) <= self.fewest or self._confirm_discarding():
            self._forget()
        return True

    def may_stop(self) -> bool:
        if not self.has_unstored_work:
            return True
        if len(self.vertices) >= self.fewest:
            self.finish()
        elif self._confirm_discarding():
            self._forget()
        return not self.vertices

    def leave(self) -> None:
        """Say what is lost. It is too late to ask, and the record may be on show no longer."""
        if self.has_unstored_work:
            self._forget()
            self.session.refused.emit("The shape that you were drawing was unfinished, and is not stored.")

    def _confirm_discarding(self) -> bool:
        question = "Discard the shape that you are drawing?"
        return bool(message_boxes.ask(self._dialog_parent, question, "", "Discard", refusal="Keep Drawing"))

    def _forget(self) -> None:
        self.vertices = []
        self._undone = []
        self.view.tools.changed.emit()
