"""Placing an object's landmarks: point by point, from one object to the next, or all at once."""

from __future__ import annotations

from functools import partial

import numpy as np

from curator.arrays import Floats
from curator.document import Edit
from curator.errors import CuratorError
from curator.gui.canvas.tools.between_objects import BetweenObjectsTool
from curator.gui.canvas.tools.keypoints import KeypointTool
from curator.gui.commands import viewing
from curator.gui.commands.annotation_features import add_features_for, ask_to_relabel, is_trained_on
from curator.gui.commands.context import Context
from curator.gui.state.colouring import object_class
from curator.gui.state.landmark_shapes import find_mean_shape
from curator.gui.state.modes import Mode
from curator.gui.state.session import Session
from curator.gui.state.tool_state import Tool
from curator.gui.state.view_state import Page
from curator.layouts import Annotation, Label
from curator.layouts.mean_shapes import fit_shape
from curator.layouts.skeletons import Skeleton, skeleton_of

_NEEDS_BOX = "Landmarks belong to a box. Select or draw one first."


def place(context: Context) -> None:
    """Take up the landmark tool, for the selected object's unlabelled points or else all of them."""
    session = context.session
    spec = session.layout.landmarks
    viewing.show_page(context, Page.EDITOR)
    if spec is None:
        selected = session.object_selection.selected

        def go_on() -> None:
            session.object_selection.select(selected)
            place(context)

        add_features_for(context, "landmarks", then=go_on)
        return
    annotation = _annotation(session)
    index = session.object_selection.only
    if spec.single or len(annotation.boxes) == 1:
        index = 0
    elif not session.layout.boxes and session.object_selection.is_automatic:
        index = None  # The user chose no object, so the points make another.
    if index is None and session.layout.boxes:
        raise CuratorError(_NEEDS_BOX)
    class_ = None if index is None else _box_class(annotation, index)
    _start(context, index, BetweenObjectsTool(session, context.view, partial(_go_on, context, class_)))


def follow_new_box(context: Context, box_tool: Tool) -> None:
    """Ask for the landmarks of the box that was just drawn, and then return to the box tool."""
    index = context.session.object_selection.only
    if index is None or not context.view.modes.is_on(Mode.BOX_THEN_POINTS):
        return
    if _can_place_unasked(context.session) and _lacks_points(_annotation(context.session), index):
        _start(context, index, box_tool)


def fit_mean_shape(context: Context) -> None:
    """Put the usual shape into each selected box, and take up the tool that adjusts it."""
    session = context.session
    record = session.shown
    spec = session.layout.landmarks
    assert record is not None
    assert spec is not None
    annotation = record.frame.annotation
    indices = [0] if spec.single else session.object_selection.movable
    if not indices or not (spec.single or all(annotation.box(index) for index in indices)):
        raise CuratorError(_NEEDS_BOX)
    skeleton = _require_skeleton(session)
    relabel = ask_to_relabel(context, spec, "landmarks")
    if relabel is None:
        return
    context.view.tools.use(None)
    record = record.updated(session.snapshot)

    def store(found: tuple[Floats, str]) -> None:
        shape, origin = found
        with session.reporting_errors():
            editor = record.editor_in(session.snapshot)
            relabel(editor)
            for index in indices:
                fit_shape(editor, index, shape)
            session.apply(Edit.of_editor("Fit mean shape", record.number, editor))
            session.status_message.emit(f"Fitted {origin}. It is a guess: drag its points into place.")

    work = partial(find_mean_shape, session.snapshot, record.number, skeleton)
    session.jobs.start("Finding the mean shape", work, store)


def _start(context: Context, index: int | None, successor: Tool) -> None:
    session = context.session
    spec = session.layout.landmarks
    assert spec is not None
    skeleton = _require_skeleton(session)
    relabel = ask_to_relabel(context, spec, "landmarks")
    if relabel is None:
        return
    if index is not None and index < len(_annotation(session)):
        session.object_selection.select([index])
    tool = KeypointTool(session, context.view, context.parent, skeleton, index, relabel)
    tool.successor = successor
    context.view.tools.use(tool)


def _go_on(context: Context, class_: Label | None, successor: Tool, is_new_record: bool) -> None:
    """Start on the next box of the same class that has no landmarks, or on a new record's lone object."""
    session = context.session
    spec = session.layout.landmarks
    if spec is None or not _can_place_unasked(session):
        return
    if spec.single:
        if is_new_record:
            _start(context, 0, successor)
        return
    if not session.layout.boxes:
        _start(context, None, successor)
        return
    annotation = _annotation(session)
    selection = session.object_selection
    first = 0 if is_new_record else max(selection.selected, default=-1) + 1
    for index in range(first, len(annotation.boxes)):
        is_wanted = _lacks_points(annotation, index) or len(annotation) == 1
        if is_wanted and _box_class(annotation, index) == class_ and index not in selection.out_of_reach:
            _start(context, index, successor)
            return


def _annotation(session: Session) -> Annotation:
    assert session.shown is not None
    return session.shown.frame.annotation


def _box_class(annotation: Annotation, index: int) -> Label | None:
    """Return an object's own class. The label of its record does not count."""
    return object_class(annotation, index) if annotation.caption(index) else None


def _lacks_points(annotation: Annotation, index: int) -> bool:
    keypoints = annotation.keypoints(index)
    return keypoints is None or bool(np.isnan(keypoints.points).all())


def _point_count(session: Session) -> int:
    spec = session.layout.landmarks
    points = _annotation(session).points
    if len(points):
        return int(points.shape[1])
    return (spec.count or 0) if spec else 0


def _can_place_unasked(session: Session) -> bool:
    """Say whether placing can begin on the record on show, with no question and no refusal."""
    spec = session.layout.landmarks
    if spec is None or not session.can_edit or session.shown is None or session.shown.pixels is None:
        return False
    return _point_count(session) > 0 and is_trained_on(spec, _annotation(session).label)


def _require_skeleton(session: Session) -> Skeleton:
    count = _point_count(session)
    if not count:
        raise CuratorError(
            "The layout does not say how many landmarks an object has. Set that in the layout editor."
        )
    return skeleton_of(session.layout.landmarks, count)
