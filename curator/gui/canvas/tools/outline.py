"""The tool that has a model outline an object, from clicks and a rough box."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from curator.arrays import Floats
from curator.errors import CuratorError
from curator.geometry import Box, Mask, Polygon, Shape, sort_corners
from curator.geometry.conversions import NOUNS, outline_of
from curator.gui.canvas.tools.tool import CanvasTool, Pointer
from curator.gui.render.layer import Layer
from curator.gui.render.mask_pictures import paint_mask
from curator.gui.render.painting import SHADOW
from curator.gui.render.rings import as_qpolygon
from curator.gui.state.outline_draft import OutlineDraft
from curator.gui.state.remedies import explain
from curator.gui.state.tool_state import ToolKind
from curator.gui.state.workspace import Workspace
from curator.gui.widgets import message_boxes, theme
from curator.models.catalogue import Model
from curator.models.outlining import Click, shape_of

_SMALLEST_SIDE = 6
"""In screen pixels. A drag that spans less was a hurried click."""
_MARK_RADIUS = 7
_INCLUDED = QColor("#1a7f37")
_EXCLUDED = QColor("#cf222e")
_WHITE = QColor("white")


class OutlineTool(CanvasTool):
    """Shows the model's answer as a guess. Nothing is stored until the user accepts it."""

    kind = ToolKind.OUTLINE
    takes_class = True
    goes_on_after_digit = True

    def __init__(
        self, workspace: Workspace, dialog_parent: QWidget, model: Model, on_accepted: Callable[[Shape], bool]
    ) -> None:
        """If `on_accepted` returns False or refuses, the outline stays."""
        super().__init__(workspace.session, workspace.view)
        self._models = workspace.model_state
        self._dialog_parent = dialog_parent
        self._on_accepted = on_accepted
        self.draft = OutlineDraft(self._models, model, self._follow_draft, self._report)
        self._drag: tuple[Floats, Floats] | None = None
        self._converted: tuple[Mask, type[Shape], Shape] | None = None
        self._accepts_answer = False
        """Enter was pressed before the answer came."""
        self._is_storing = False

    @property
    def shape_kind(self) -> type[Shape]:
        return self._models.outline_kind

    @property
    def shape(self) -> Shape | None:
        """The model's answer, in the kind of shape that would be stored."""
        mask, kind, shown = self.draft.mask, self.shape_kind, self.session.shown
        if mask is None or shown is None or not mask.inside.size:
            return None
        if self._converted is None or self._converted[:2] != (mask, kind):
            self._converted = mask, kind, shape_of(mask, kind, shown.frame.annotation.size)
        return self._converted[2]

    def resume(self, is_new_record: bool) -> None:
        shown = self.session.shown
        self.draft.look_at(shown.pixels if shown else None)

    # The canvas

    @property
    def hint(self) -> str:
        draft = self.draft
        noun = NOUNS[self.shape_kind]
        refining = "Click: include   Right-click: exclude   Ctrl+Z: back   Esc: discard"
        if draft.is_embedding:
            return "The model is looking at the image…   You can click already."
        if not draft.has_begun:
            return f"Click an object, or drag a box around it, to get its {noun}.   Esc: stop"
        if draft.mask is None:
            return f"{'Outlining…' if draft.is_waiting else 'No answer.   Enter: try again'}\n{refining}"
        if self.shape is None:
            return f"The model finds nothing there.\n{refining}"
        return f"The model's guess.   Enter: accept this {noun}\n{refining}"

    def press(self, pointer: Pointer) -> bool:
        self._drag = pointer.at, pointer.at
        return True

    def drag(self, pointer: Pointer) -> None:
        if self._drag is not None:
            self._drag = self._drag[0], pointer.at

    def release(self, pointer: Pointer, dragged: bool) -> None:
        box = self._dragged_box(pointer.layer)
        if not self.abandon_drag():
            return
        if box is None:
            self._click(pointer, includes=not pointer.modifiers & Qt.KeyboardModifier.ShiftModifier)
        elif self._prepare_for_step():
            self.draft.add(replace(self.draft.prompt, box=box))

    def right_click(self, pointer: Pointer) -> bool:
        if self.draft.has_begun:
            self._click(pointer, includes=False)
        return self.draft.has_begun

    def abandon_drag(self) -> bool:
        had_begun = self._drag is not None
        self._drag = None
        return had_begun

    def _click(self, pointer: Pointer, includes: bool) -> None:
        is_on_image = ((pointer.at >= 0) & (pointer.at <= pointer.layer.annotation.size)).all()
        if is_on_image and (includes or self.draft.has_begun) and self._prepare_for_step():
            x, y = pointer.at.tolist()
            self.draft.add(self.draft.prompt.with_click(Click(x, y, includes)))

    def _prepare_for_step(self) -> bool:
        """Catch up with an image that was edited, and say whether there is one."""
        self._accepts_answer = False
        self.resume(is_new_record=False)
        if self.takes_class:
            self.session.object_selection.select([])  # So that a digit is for this object.
        return self.session.shown is not None and self.session.shown.pixels is not None

    def _dragged_box(self, layer: Layer) -> Box | None:
        if self._drag is None:
            return None
        box = Box.of(sort_corners(np.clip(self._drag, 0, layer.annotation.size).ravel()))
        return box if min(box.width, box.height) * layer.placement.scale >= _SMALLEST_SIDE else None

    def paint(self, painter: QPainter, layer: Layer, pointer: Pointer | None) -> None:
        if (shape := self.shape) is not None:
            self._paint_guess(painter, layer, shape)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if (box := self._dragged_box(layer) or self.draft.prompt.box) is not None:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for pen in (QPen(SHADOW, 1), QPen(_WHITE, 1, Qt.PenStyle.DotLine)):
                painter.setPen(pen)
                painter.drawRect(layer.placement.rect(box))
        for click in self.draft.prompt.clicks:
            _paint_click(painter, QPointF(*layer.placement.to_screen(np.array([click.x, click.y]))), click)

    def _paint_guess(self, painter: QPainter, layer: Layer, shape: Shape) -> None:
        tint = theme.with_alpha(theme.class_colour(self.session.object_selection.last_class), 100)
        if isinstance(shape, Mask):
            paint_mask(painter, layer.placement, shape, tint, _WHITE)
            return
        if not isinstance(shape, Polygon) and self.draft.mask is not None:  # It shows what the box is around.
            paint_mask(painter, layer.placement, self.draft.mask, tint, tint)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for ring in outline_of(shape).rings:
            outline = as_qpolygon(layer.placement.to_screen(ring))
            painter.setPen(QPen(SHADOW, 3))
            painter.setBrush(tint if isinstance(shape, Polygon) else Qt.BrushStyle.NoBrush)
            painter.drawPolygon(outline)
            painter.setPen(QPen(_WHITE, 1.5, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawPolygon(outline)

    # Steps

    @property
    def has_unstored_work(self) -> bool:
        return self.draft.has_begun and not self._is_storing

    @property
    def has_steps(self) -> bool:
        return self.has_unstored_work

    @property
    def can_go_back(self) -> bool:
        return self.has_unstored_work

    @property
    def can_go_forward(self) -> bool:
        return self.draft.can_redo

    def back(self) -> None:
        self._accepts_answer = False
        if self.can_go_back:
            self.draft.undo()

    def forward(self) -> None:
        self._accepts_answer = False
        self.draft.redo()

    def _follow_draft(self) -> None:
        self.view.tools.changed.emit()
        if self._accepts_answer and not self.draft.is_waiting:
            self._accepts_answer = False
            if self.shape is not None:
                self.finish()

    def _report(self, error: CuratorError) -> None:
        self.session.refused.emit(explain(error))

    # Ending

    def finish(self) -> None:
        shown = self.session.shown
        if shown is None or not self.draft.is_about(shown.pixels):
            self.resume(is_new_record=False)
            self.session.status_message.emit("The image has changed, so its outline is discarded.")
        elif self.draft.is_waiting:
            self._accepts_answer = True
        elif self.draft.mask is None:
            self.draft.ask()
        elif (shape := self.shape) is not None:
            self._is_storing = True
            with self.session.reporting_errors():
                if self._on_accepted(shape):
                    self.draft.clear()
            self._is_storing = False
            self.view.tools.changed.emit()

    def cancel(self) -> bool:
        """Give up the drag, or else the outline, or else the tool."""
        if self.draft.has_begun and self._drag is None:
            self.draft.clear()
            return True
        return super().cancel()

    def may_stop(self) -> bool:
        """Ask, because a guess is neither stored nor dropped unseen."""
        if not self.has_unstored_work:
            return True
        self._accepts_answer = False
        choices = ["Discard"] if self.shape is None or self.draft.is_waiting else ["Accept", "Discard"]
        question = "The model's outline is not accepted yet."
        answer = message_boxes.ask(self._dialog_parent, question, "", *choices, refusal="Keep Drawing")
        if answer == "Accept":
            self.finish()
        elif answer == "Discard":
            self.draft.clear()
        return not self.draft.has_begun

    def leave(self) -> None:
        if self.has_unstored_work:
            self.session.status_message.emit("The model's outline was not accepted, and is not stored.")
        self.draft.look_at(None)


class ObjectOutlineTool(OutlineTool):
    """Outlines an object that exists, starting from its box. It ends with that outline."""

    takes_class = False
    goes_on_after_digit = False

    def _follow_draft(self) -> None:
        super()._follow_draft()
        if not self.draft.has_begun and self.view.tools.current is self:
            self.view.tools.use(None)


class ClassOutlineTool(OutlineTool):
    """Outlines a region of a class mask."""

    paints_masks = True

    @property
    def shape_kind(self) -> type[Shape]:
        return Mask


def _paint_click(painter: QPainter, at: QPointF, click: Click) -> None:
    """Paint a plus or a minus in a disc."""
    painter.setPen(QPen(_WHITE, 1.5))
    painter.setBrush(_INCLUDED if click.includes else _EXCLUDED)
    painter.drawEllipse(at, _MARK_RADIUS, _MARK_RADIUS)
    arm = _MARK_RADIUS / 2
    painter.drawLine(QLineF(at.x() - arm, at.y(), at.x() + arm, at.y()))
    if click.includes:
        painter.drawLine(QLineF(at.x(), at.y() - arm, at.x(), at.y() + arm))
