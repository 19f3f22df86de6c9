"""Placing an object's landmarks: point by point, from one object to the next, or all at once."""

from __future__ import annotations

from collections.abc import Callable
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
from curator.layouts.skeletons import Skeleton, unpadded_skeleton

Fit = Callable[[Floats], None]
"""Puts a mean shape in its place."""

_NO_BOX_TO_FIT = "The mean shape is fitted into a box. Select or draw one first."


def place(context: Context) -> None:
    """Take up the landmark tool, for the selected object's unlabelled points or else all of them."""
    session = context.session
    spec = session.layout.landmarks
    viewing.show_page(context, Page.EDITOR)
    if spec is None:
        selected = session.object_selection.selected

        def try_again() -> None:
            session.object_selection.select(selected)
            place(context)

        add_features_for(context, "landmarks", then=try_again)
        return
    annotation = _annotation(session)
    index = session.object_selection.only
    if spec.single or len(annotation.boxes) == 1:
        index = 0
    if index is None and session.layout.boxes:
        raise CuratorError("Landmarks belong to a box. Select or draw one first.")
    if index is None:
        go_on = partial(_go_on_adding, context)
    else:
        go_on = partial(_go_on_placing, context, _box_class(annotation, index))
    _start(context, index, BetweenObjectsTool(session, context.view, go_on))


def follow_new_box(context: Context, box_tool: Tool) -> None:
    """Ask for the landmarks of the box that was just drawn, and then return to the box tool."""
    index = context.session.object_selection.only
    if index is None or not context.view.modes.is_on(Mode.BOX_THEN_POINTS):
        return
    if _can_place_unasked(context.session) and _lacks_points(_annotation(context.session), index):
        _start(context, index, box_tool)


def fit_mean_shape(context: Context) -> None:
    """Put the usual shape into each selected box; or, while placing, use it for the remaining points."""
    session = context.session
    tool = context.view.tools.current
    assert session.shown is not None
    skeleton, *others = {
        require_skeleton(session, index) for index in session.object_selection.selected or [None]
    }
    if others:
        raise CuratorError("These classes have different landmarks. Select objects of one class.")
    fit = _prepare_to_fit_rest(context, tool) if isinstance(tool, KeypointTool) else _prepare_to_fit(context)
    if fit is None:
        return

    def use(found: tuple[Floats, str]) -> None:
        shape, origin = found
        with session.reporting_errors():
            fit(shape)
            session.status_message.emit(f"Fitted {origin}. It is a guess: drag its points into place.")

    work = partial(find_mean_shape, session.snapshot, session.shown.number, skeleton)
    session.jobs.start("Finding the mean shape", work, use)


def _prepare_to_fit_rest(context: Context, tool: KeypointTool) -> Fit:
    if not tool.can_fit:
        raise CuratorError(_NO_BOX_TO_FIT)

    def fit(shape: Floats) -> None:
        if context.view.tools.current is not tool:
            raise CuratorError("The placing ended before the mean shape was found, so it was not fitted.")
        tool.fit_rest(shape)

    return fit


def _prepare_to_fit(context: Context) -> Fit | None:
    """Return what fits a shape into the selected boxes, or None if the user declines a new label."""
    session = context.session
    record = session.shown
    spec = session.layout.landmarks
    assert record is not None
    assert spec is not None
    indices = [0] if spec.single else session.object_selection.movable
    if not indices or not (spec.single or all(map(record.frame.annotation.box, indices))):
        raise CuratorError(_NO_BOX_TO_FIT)
    relabel = ask_to_relabel(context, spec, "landmarks")
    if relabel is None:
        return None
    context.view.tools.use(None)

    def fit(shape: Floats) -> None:
        editor = record.editor_in(session.snapshot)
        relabel(editor)
        for index in indices:
            fit_shape(editor, index, shape)
        session.apply(Edit.of_editor("Fit mean shape", record.number, editor))

    return fit


def _start(context: Context, index: int | None, successor: Tool) -> None:
    session = context.session
    spec = session.layout.landmarks
    assert spec is not None
    skeleton = require_skeleton(session, index)
    relabel = ask_to_relabel(context, spec, "landmarks")
    if relabel is None:
        return
    if index is not None and index < len(_annotation(session)):
        session.object_selection.select([index])
    tool = KeypointTool(session, context.view, context.parent, skeleton, index, relabel)
    tool.successor = successor
    context.view.tools.use(tool)


def _go_on_adding(context: Context, successor: Tool, is_new_record: bool) -> None:
    """Start on another object that is only landmarks."""
    if _can_place_unasked(context.session) and not context.session.layout.boxes:
        _start(context, None, successor)


def _go_on_placing(context: Context, class_: Label | None, successor: Tool, is_new_record: bool) -> None:
    """Start on the next object of the same class that has no landmarks, or on a new record's lone object."""
    session = context.session
    spec = session.layout.landmarks
    if spec is None or not _can_place_unasked(session):
        return
    if spec.single:
        if is_new_record:
            _start(context, 0, successor)
        return
    annotation = _annotation(session)
    selection = session.object_selection
    first = 0 if is_new_record else max(selection.selected, default=-1) + 1
    for index in range(first, len(annotation)):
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


def require_skeleton(session: Session, index: int | None) -> Skeleton:
    """Return the skeleton of an object's class."""
    count = _point_count(session)
    if not count:
        raise CuratorError(
            "The layout does not say how many landmarks an object has. Set that in the layout editor."
        )
    return unpadded_skeleton(session.layout.landmarks, count, _annotation(session).class_id(index))
