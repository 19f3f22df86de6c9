"""The tool that shows a model's landmarks until they are accepted or discarded."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtGui import QPainter

from curator.gui.canvas.tools.tool import CanvasTool, Pointer
from curator.gui.render.ghosts import paint_ghosts
from curator.gui.render.keypoints import KeypointView
from curator.gui.render.layer import Layer
from curator.gui.state.session import Session
from curator.gui.state.tool_state import ToolKind
from curator.gui.state.view_state import ViewState
from curator.layouts import Annotation
from curator.text import counted

_FAINT = 0.55


class GuessedLandmarksTool(CanvasTool):
    """Holds nothing that the user made, so anything but Enter simply ends it."""

    kind = ToolKind.LANDMARKS
    paints_at_pointer = False
    has_steps = True
    can_go_back = True

    def __init__(
        self,
        session: Session,
        view: ViewState,
        guessed: Annotation,
        index: int,
        example_count: int,
        on_accepted: Callable[[], None],
    ) -> None:
        """`guessed` is the annotation as accepting would leave it."""
        super().__init__(session, view)
        own = slice(index, index + 1)
        self._guessed = replace(
            guessed,
            boxes=guessed.boxes[own],
            classes=(guessed.class_id(index),),
            points=guessed.points[own],
            visibility=guessed.visibility[own],
            other_shapes={},
        )
        self._example_count = example_count
        self._on_accepted = on_accepted

    @property
    def hint(self) -> str:
        examples = counted(self._example_count, "other object")
        return f"The model's guess, from {examples}.\nEnter: accept, and then correct it   Esc: discard"

    def press(self, pointer: Pointer) -> bool:
        return False

    def paint(self, painter: QPainter, layer: Layer, pointer: Pointer | None) -> None:
        painter.save()
        painter.setOpacity(_FAINT)
        KeypointView().paint(painter, replace(layer, annotation=self._guessed), [0])
        painter.restore()
        crosses = replace(self._guessed, boxes=self._guessed.boxes[:0])
        paint_ghosts(painter, crosses, layer.placement)

    def finish(self) -> None:
        self.view.tools.use(None)
        with self.session.reporting_errors():
            self._on_accepted()

    def back(self) -> None:
        self.view.tools.use(None)

    def may_stop(self) -> bool:
        self.view.tools.use(None)
        return True
