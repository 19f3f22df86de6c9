"""What can be done to the selected objects of the record on show."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from curator.errors import CuratorError
from curator.gui.commands import records
from curator.gui.commands.context import Context
from curator.gui.dialogs.choose_class import ClassDialog
from curator.gui.render.drag import Drag
from curator.gui.render.keypoints import MoveKeypoints
from curator.gui.render.objects import MoveObjects, store_drag
from curator.gui.state import classes
from curator.gui.state.keypoint_draft import needs_every_point
from curator.gui.state.session import Session
from curator.layouts import HIDDEN, UNLABELLED, VISIBLE, Annotation, Editor, Label, clipboard
from curator.text import counted

_DUPLICATE_SHIFT = 12
"""In screen pixels, so that the copy can be seen and grabbed."""


def _annotation(session: Session) -> Annotation:
    assert session.shown is not None
    return session.shown.frame.annotation


def _title(verb: str, count: int) -> str:
    return f"{verb} {'object' if count == 1 else counted(count, 'object')}"


def delete(context: Context) -> None:
    """Take back the tool's step, or unlabel the selected landmark, or delete the selected objects."""
    session = context.session
    object_selection = session.object_selection
    tool = context.view.tools.current
    if tool.has_steps:
        tool.back()
        return
    indices = object_selection.movable
    point = object_selection.point
    annotation = _annotation(session)
    if (
        point is not None
        and annotation.visibility[indices[0], point] != UNLABELLED
        and not needs_every_point(session.layout)
    ):
        number = indices[0] * annotation.points.shape[1] + point
        session.edit_objects("Unlabel landmark", lambda editor: editor.move_landmark(number, [np.nan] * 2))
        return
    spec = session.layout.landmarks
    if point is not None and spec and spec.single:
        session.edit_objects("Delete landmarks", lambda editor: editor.clear(spec))
    else:
        session.edit_objects(_title("Delete", len(indices)), lambda editor: editor.delete(indices))
    object_selection.select([])


def add(session: Session, title: str, change: Callable[[Editor], list[int]]) -> None:
    """Make an edit that returns the indices of new objects, and select those."""
    added: list[int] = []
    if session.edit_objects(title, lambda editor: added.extend(change(editor))):
        session.object_selection.select(added)


def nudge(context: Context, x: float, y: float) -> None:
    """Move the selected objects, or the selected landmark, by so many pixels."""
    session = context.session
    object_selection = session.object_selection
    drag: Drag
    if object_selection.point is None:
        drag = MoveObjects(_annotation(session), session.layout, object_selection.movable)
    else:
        drag = MoveKeypoints(_annotation(session), object_selection.movable, object_selection.point)
    after = drag.preview(np.array([x, y], float), context.view.points_follow)
    session.edit_objects(drag.title, lambda editor: store_drag(editor, drag, after))


def duplicate(context: Context) -> None:
    """Add a copy of each selected object, a little way from it."""
    session = context.session
    indices = session.object_selection.movable
    shift = np.full(2, _DUPLICATE_SHIFT / context.shell.zoom_scale())

    def change(editor: Editor) -> list[int]:
        added = editor.duplicate(indices)
        drag = MoveObjects(editor.annotation, session.layout, added)
        store_drag(editor, drag, drag.preview(shift, points_follow=True))
        return added

    add(session, _title("Duplicate", len(indices)), change)


def copy(context: Context) -> None:
    """Put the selected objects on the clipboard."""
    session = context.session
    assert session.shown is not None
    context.view.clipboard = [
        clipboard.copy_object(session.shown.frame, index) for index in session.object_selection.selected
    ]
    session.status_message.emit(f"Copied {counted(len(context.view.clipboard), 'object')}")


def paste(context: Context) -> None:
    """Add the clipboard's objects to the frame on show."""
    title = _title("Paste", len(context.view.clipboard))
    add(
        context.session,
        title,
        lambda editor: [clipboard.paste_object(editor, each) for each in context.view.clipboard],
    )


def _boxes_to_classify(context: Context) -> list[int]:
    session = context.session
    if session.shown is None or not session.layout.has_box_classes:
        return []
    return [index for index in session.object_selection.movable if _annotation(session).box(index)]


def ask_class(context: Context, title: str) -> Label | None:
    """Ask for a box class, old or new. Returns None if the user cancels."""
    session = context.session
    spec = session.layout.boxes
    needs_id = spec is not None and (
        session.layout.class_features.label is not None or bool(session.layout.objects.names)
    )
    dialog = ClassDialog(context.parent, title, classes.box_classes(session), needs_id)
    if not dialog.run():
        return None
    if dialog.new_name and isinstance(dialog.chosen, int):
        classes.add_box_class(session, dialog.chosen, dialog.new_name)
    return dialog.chosen


def choose_class(context: Context) -> None:
    """Ask for the class of the selected boxes; or, with none, for the record's label."""
    indices = _boxes_to_classify(context)
    if not indices:
        records.choose_label(context)
        return
    class_ = ask_class(context, "Set Class")
    if class_ is not None:
        _set_class(context.session, indices, class_)


def press_digit(context: Context, digit: int) -> None:
    """Set the selected boxes' class, or the next box's, or else the records' label."""
    session = context.session
    indices = _boxes_to_classify(context)
    for_boxes = bool(indices) or (session.layout.has_box_classes and context.view.tools.current.takes_class)
    if not for_boxes and session.layout.label.feature is None:
        session.status_message.emit("Select a box first: the digits set its class.")
        return
    known = classes.box_classes(session) if for_boxes else classes.labels(session)
    class_ = classes.digit_keys(known).get(digit)
    if class_ is None:
        session.status_message.emit(f"No class has the key {digit}. Press C to find or add one.")
    elif not for_boxes:
        records.set_label(context, class_)
    elif context.view.tools.current.takes_class:
        session.object_selection.last_class = class_
        session.status_message.emit(f"The next box is “{known.get(class_, class_)}”")
    else:
        _set_class(session, indices, class_)


def _set_class(session: Session, indices: list[int], class_: Label) -> None:
    session.object_selection.last_class = class_
    session.edit_objects("Set class", lambda editor: editor.set_class(indices, class_))


def toggle_visibility(context: Context) -> None:
    """Mark the selected landmark as hidden, or as visible."""
    index = context.session.object_selection.movable[0]
    point = context.session.object_selection.point

    def change(editor: Editor) -> None:
        if not editor.stores_visibility:
            raise CuratorError("This layout does not store whether a landmark is visible.")
        states = editor.annotation.visibility[index].copy()
        states[point] = VISIBLE if states[point] == HIDDEN else HIDDEN
        editor.set_points(index, editor.annotation.points[index], states)

    context.session.edit_objects("Set visibility", change)


def swap_sides(context: Context) -> None:
    """Swap the left and right landmarks of the selected objects."""

    def change(editor: Editor) -> None:
        for index in context.session.object_selection.movable:
            if editor.annotation.keypoints(index) is not None:
                editor.swap_sides(index)

    context.session.edit_objects("Swap left and right", change)


def step(context: Context, by: int) -> None:
    """Select the next or the previous object, and go round after the last."""
    object_selection = context.session.object_selection
    count = len(_annotation(context.session))
    if object_selection.selected:
        next_index = (object_selection.selected[-1] + by) % count
    else:
        next_index = 0 if by > 0 else count - 1
    object_selection.select([next_index])


def next_landmark(context: Context) -> None:
    """Select the next landmark; or after the last, the object as a whole."""
    object_selection = context.session.object_selection
    points = _annotation(context.session).points
    index = object_selection.selected[0] if object_selection.selected else 0
    following = 0 if object_selection.point is None else object_selection.point + 1
    object_selection.select(
        [index], following if index < len(points) and following < points.shape[1] else None
    )


def toggle_hidden(context: Context) -> None:
    """Hide or show the selected objects."""
    context.session.object_selection.toggle_hidden(context.session.object_selection.selected)


def toggle_locked(context: Context) -> None:
    """Lock or unlock the selected objects."""
    context.session.object_selection.toggle_locked(context.session.object_selection.selected)


def toggle_all(context: Context) -> None:
    """Hide or show every object."""
    context.view.set_shows_objects(not context.view.shows_objects)


def toggle_following(context: Context) -> None:
    """Switch whether landmarks move with their box."""
    context.view.set_points_follow(not context.view.points_follow)
