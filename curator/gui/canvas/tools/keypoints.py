"""The tool that places landmarks. Points that are half placed are never lost without a word."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from curator.arrays import Array, Floats
from curator.document import Edit, SetFeatures
from curator.errors import CuratorError
from curator.geometry import HIDDEN, UNLABELLED, VISIBLE
from curator.gui.canvas.diagram import paint_diagram
from curator.gui.canvas.tools.box import BoxTool
from curator.gui.canvas.tools.tool import CanvasTool, Pointer
from curator.gui.render.keypoints import SIDE_COLOURS, KeypointView, name_corner
from curator.gui.render.layer import Layer
from curator.gui.render.painting import paint_caption
from curator.gui.state.keypoint_draft import KeypointDraft, needs_every_point
from curator.gui.state.remedies import explain
from curator.gui.state.session import Session
from curator.gui.state.tool_state import Tool, ToolKind
from curator.gui.state.view_state import ViewState
from curator.gui.widgets import message_boxes
from curator.layouts import Editor
from curator.layouts.mean_shapes import shape_in_box
from curator.layouts.skeletons import Skeleton
from curator.text import counted

_LONG_DRAG = 24
"""In screen pixels. A shorter drag is a hurried click."""
_NAN_WARNING = "This layout can mark a missing point only with NaN, which most trainers cannot take."


class KeypointTool(CanvasTool):
    """Asks for a click on each of an object's landmarks, and stores them as one edit."""

    kind = ToolKind.LANDMARKS
    has_steps = True

    def __init__(
        self,
        session: Session,
        view: ViewState,
        dialog_parent: QWidget,
        skeleton: Skeleton,
        index: int | None,
        relabel: Callable[[Editor], None],
    ) -> None:
        """With no `index`, the points make a new object. `relabel` becomes part of the edit."""
        super().__init__(session, view)
        assert session.shown is not None
        self._record = session.shown
        self._dialog_parent = dialog_parent
        self._skeleton = skeleton
        self._index = index
        self._relabel = relabel
        self._pressed: Pointer | None = None
        self._draft = self._new_draft()

    def _new_draft(self) -> KeypointDraft:
        annotation = self._record.frame.annotation
        keypoints = None if self._index is None else annotation.keypoints(self._index)
        count = len(self._skeleton.points)
        if keypoints is not None:
            return KeypointDraft(keypoints.points, keypoints.visibility, count)
        spec = self._record.frame.layout.landmarks
        room = max(count, spec.count) if spec and self._skeleton.classes else count
        return KeypointDraft(np.full((room, 2), np.nan), np.full(room, UNLABELLED), count)

    def _catch_up(self) -> None:
        """Start from the object as it is now, if it has been edited before the first click."""
        shown = self.session.shown
        if shown is not None and shown is not self._record and not self.has_unstored_work:
            was_edited = shown.frame.whole != self._record.frame.whole
            self._record = shown
            if was_edited:
                self._draft = self._new_draft()

    # The canvas

    @property
    def hint(self) -> str:
        draft = self._draft
        if draft.next_point is None:  # A question about the last point is open.
            return ""
        name = self._skeleton.points[draft.next_point].replace("_", " ")
        keys = "S: skip   Ctrl+Z: back   Enter: finish   Esc: cancel"
        spec = self.session.layout.landmarks
        if spec and (spec.visibility or spec.order == "xyv"):
            keys = f"Right-click: hidden   {keys}"
        if self.can_fit:
            keys = f"Shift+P: fit the rest   {keys}"
        return f"Click the {name} ({draft.answered + 1} of {len(draft.queue)})\n{keys}"

    def press(self, pointer: Pointer) -> bool:
        self._pressed = pointer
        return True

    def drag(self, pointer: Pointer) -> None:
        """Let a long drag before the first point draw the next box, and leave this one without points."""
        box_tool = self.successor
        if not isinstance(box_tool, BoxTool) or self._pressed is None or self._draft.answered:
            return
        if (pointer.on_screen - self._pressed.on_screen).manhattanLength() >= _LONG_DRAG:
            self._end(box_tool)
            box_tool.press(self._pressed)

    def release(self, pointer: Pointer, dragged: bool) -> None:
        self._put(pointer.at, VISIBLE)

    def right_click(self, pointer: Pointer) -> bool:
        self._put(pointer.at, HIDDEN)
        return True

    def paint(self, painter: QPainter, layer: Layer, pointer: Pointer | None) -> None:
        draft = self._draft
        boxes = layer.annotation.boxes[:0]
        if self._index is not None:
            boxes = layer.annotation.boxes[self._index : self._index + 1]
        so_far = replace(
            layer.annotation,
            boxes=boxes,
            classes=(layer.annotation.class_id(self._index),),
            points=draft.points[None],
            visibility=draft.visibility[None],
        )
        KeypointView().paint(painter, replace(layer, annotation=so_far), [0])
        if draft.next_point is None:
            return
        avoided = layer.placement.rects(np.nan_to_num(boxes))
        if pointer is not None:
            name = self._skeleton.points[draft.next_point]
            colour = SIDE_COLOURS[self._skeleton.sides[draft.next_point]]
            paint_caption(painter, name, name_corner(layer, self._index, pointer.on_screen), colour)
            avoided.insert(0, QRectF(pointer.on_screen, QSizeF(1, 1)).adjusted(-16, -16, 16, 16))
        shape = self.view.seen_shape.shape_of(self._skeleton)
        paint_diagram(painter, self._skeleton, shape, draft.next_point, avoided)

    # Steps

    @property
    def has_unstored_work(self) -> bool:
        return self._draft.placed_count > 0

    @property
    def can_go_back(self) -> bool:
        return self._draft.answered > 0

    @property
    def can_go_forward(self) -> bool:
        return self._draft.can_redo

    def back(self) -> None:
        if self.can_go_back:
            self._draft.undo()
            self.view.tools.changed.emit()

    def forward(self) -> None:
        self._draft.redo()
        self._after_step()

    def skip(self) -> None:
        self._put(np.full(2, np.nan), UNLABELLED)

    @property
    def can_fit(self) -> bool:
        """Whether the object has a box, or an image of its own, to fit a shape into."""
        spec = self._record.frame.layout.landmarks
        if self._index is None or spec is None:
            return False
        return spec.single or self._record.frame.annotation.box(self._index) is not None

    def fit_rest(self, shape: Floats) -> None:
        """Take the remaining points from a mean shape, and make way for the tool that adjusts them."""
        assert self._index is not None
        self._catch_up()
        points = shape_in_box(self._record.frame.annotation, self._index, shape)
        while self._draft.next_point is not None:
            self._draft.put(points[self._draft.next_point], VISIBLE)
        self.successor = None
        self.finish()

    def _put(self, at: Floats, visibility: int) -> None:
        self._catch_up()
        self._draft.put(at, visibility)
        self._after_step()

    def _after_step(self) -> None:
        if self._draft.next_point is None:
            before = self.session.document.next_undo
            self.finish()
            edit = self.session.document.next_undo
            if edit is not None and edit is not before:
                self.view.tools.completed = (self, edit)
        self.view.tools.changed.emit()

    def reopen(self) -> None:
        self._draft.reopen()
        self.view.tools.use(self)

    # Ending

    def finish(self) -> None:
        draft = self._draft
        if self._confirm_missing(draft.points):
            with self.session.reporting_errors():
                self._store(draft.points, draft.visibility)
            self._end(self.successor)
            self.view.tools.current.resume(is_new_record=False)
        else:
            draft.ask_again_for_missing()
            self.view.tools.changed.emit()

    def cancel(self) -> bool:
        """Discard the points, if the user agrees. This is the one way to drop them."""
        question = f"Discard the {self._count_text} that you placed?"
        if not self.has_unstored_work or message_boxes.ask(
            self._dialog_parent, question, "", "Discard", refusal="Keep Placing"
        ):
            is_part_of_drawing = self.successor is not None and self.successor.kind is not self.kind
            self._end(self.successor if is_part_of_drawing else None)
        return True

    def may_stop(self) -> bool:
        if not self.has_unstored_work:
            return True
        points, _ = self._draft.merge_with_old()
        if self._confirm_missing(points):
            with self.session.reporting_errors():
                self._store_so_far()
            self._end(self.successor)
        return self.view.tools.current is not self

    def leave(self) -> None:
        """Store the points so far, or tell the user why not. It is too late to ask."""
        if not self.has_unstored_work:
            return
        points, _ = self._draft.merge_with_old()
        lost = f"The {self._count_text} that you placed could not be stored."
        try:
            if self._count_unstorable(points):
                raise CuratorError("This layout needs every point.")
            self._store_so_far()
        except CuratorError as error:
            self.session.refused.emit(f"{lost} {explain(error)}")

    @property
    def _count_text(self) -> str:
        return counted(self._draft.placed_count, "landmark")

    def _end(self, next_tool: Tool | None) -> None:
        self._draft.forget()
        self.view.tools.use(next_tool)

    def _count_unstorable(self, points: Array) -> int:
        if not self.has_unstored_work or not needs_every_point(self.session.layout):
            return 0
        return int(np.isnan(points).any(axis=1).sum())

    def _confirm_missing(self, points: Array) -> bool:
        """Ask about missing points that only NaN could stand for. Returns whether to store them so."""
        missing = self._count_unstorable(points)
        if not missing:
            return True
        question = f"Leave {counted(missing, 'landmark')} out?"
        keeps_placing = message_boxes.confirm(
            self._dialog_parent, question, _NAN_WARNING, safe="Keep Placing", other="Store NaN"
        )
        return not keeps_placing

    def _store_so_far(self) -> None:
        message = f"Kept the {self._count_text} that you placed on record {self._record.number}."
        self._store(*self._draft.merge_with_old())
        self.session.status_message.emit(message)

    def _store(self, points: Array, visibility: Array) -> None:
        """Edit the record on which the placing began, which may be on show no longer."""
        if not self.has_unstored_work:
            return
        record = self._record
        editor = record.editor_in(self.session.snapshot)
        self._relabel(editor)
        if self._index is None:
            editor.add_points(points, visibility)
        else:
            editor.set_points(self._index, points, visibility)
        self._draft.forget()
        if changes := editor.changes:
            self.session.apply(Edit.on("Place landmarks", record.number, SetFeatures(changes)))
