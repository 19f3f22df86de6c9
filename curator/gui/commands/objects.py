"""What can be done to the selected objects of the record on show."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from curator.errors import CuratorError
from curator.geometry import Polygon
from curator.geometry.reshaping import delete_vertices
from curator.gui.commands import records
from curator.gui.commands.context import Context
from curator.gui.dialogs.choose_class import ClassDialog
from curator.gui.render.drag import Drag
from curator.gui.render.keypoints import MoveKeypoints
from curator.gui.render.objects import MoveObjects, store_drag
from curator.gui.render.polygons import MoveVertices
from curator.gui.state import classes
from curator.gui.state.colouring import object_class
from curator.gui.state.keypoint_draft import needs_every_point
from curator.gui.state.modes import Mode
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
    """Take back the tool's step, or remove the selected vertices or landmarks, or else objects."""
    session = context.session
    object_selection = session.object_selection
    tool = context.view.tools.current
    if tool.has_steps:
        tool.back()
        return
    indices = object_selection.movable
    points = list(object_selection.points)
    annotation = _annotation(session)
    if object_selection.vertices and (polygon := annotation.shape(indices[0], Polygon)):
        rest = delete_vertices(polygon, object_selection.vertices)
        title = "Delete vertex" if len(object_selection.vertices) == 1 else "Delete vertices"
        session.edit_objects(title, lambda editor: editor.set_shape(indices[0], rest))
        return
    is_labelled = bool(points) and (annotation.visibility[indices[0], points] != UNLABELLED).any()
    if is_labelled and not needs_every_point(session.layout):
        remaining = annotation.points[indices[0]].copy()
        remaining[points] = np.nan
        title = "Unlabel landmark" if len(points) == 1 else "Unlabel landmarks"
        session.edit_objects(title, lambda editor: editor.set_points(indices[0], remaining))
        return
    spec = session.layout.landmarks
    if points and spec and spec.single:
        session.edit_objects("Delete landmarks", lambda editor: editor.clear(spec))
    else:
        session.edit_objects(_title("Delete", len(indices)), lambda editor: editor.delete(indices))
    object_selection.select([])


def add(session: Session, title: str, change: Callable[[Editor], list[int]]) -> bool:
    """Make an edit that returns the indices of new objects, and select those. Returns whether it was made."""
    added: list[int] = []
    if not session.edit_objects(title, lambda editor: added.extend(change(editor))):
        return False
    session.object_selection.reveal(added)
    session.object_selection.select(added)
    return True


def nudge(context: Context, x: float, y: float) -> None:
    """Move the selected objects, or the selected landmarks or vertices, by so many pixels."""
    session = context.session
    object_selection = session.object_selection
    drag: Drag
    if object_selection.points:
        drag = MoveKeypoints(_annotation(session), object_selection.movable, object_selection.points)
    elif object_selection.vertices:
        index = object_selection.movable[0]
        drag = MoveVertices(_annotation(session), session.layout, index, object_selection.vertices)
    else:
        drag = MoveObjects(_annotation(session), session.layout, object_selection.movable)
    after = drag.preview(np.array([x, y], float), context.view.modes.is_on(Mode.POINTS_FOLLOW))
    context.view.nudges.extend(drag.title, lambda editor: store_drag(editor, drag, after))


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
    if session.shown is None or not session.layout.has_object_classes:
        return []
    return [index for index in session.object_selection.movable if index < len(_annotation(session).classes)]


def ask_class(context: Context, title: str) -> Label | None:
    """Ask for a box class, old or new. Returns None if the user cancels."""
    session = context.session
    needs_id = session.layout.class_features.label is not None or bool(session.layout.objects.names)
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
    if context.view.tools.current.paints_masks and context.view.brush.class_value is not None:
        context.view.brush.choose_class_value(digit)
        return
    indices = _boxes_to_classify(context)
    for_boxes = bool(indices) or (
        session.layout.has_object_classes and context.view.tools.current.takes_class
    )
    if not for_boxes and session.layout.label.feature is None:
        session.status_message.emit("Select a box first: the digits set its class.")
        return
    known = classes.box_classes(session) if for_boxes else classes.labels(session)
    class_ = classes.digit_keys(known).get(digit)
    if class_ is None:
        session.status_message.emit(f"No class has the key {digit}. Press C to find or add one.")
    elif not for_boxes:
        records.set_label(context, class_)
    elif not indices:
        session.object_selection.last_class = class_
        session.status_message.emit(f"The next box is “{known.get(class_, class_)}”")
    else:
        _set_class(session, indices, class_)


def _set_class(session: Session, indices: list[int], class_: Label) -> None:
    session.object_selection.last_class = class_
    session.edit_objects("Set class", lambda editor: editor.set_class(indices, class_))


def toggle_visibility(context: Context) -> None:
    """Mark the selected landmarks as hidden, or as visible."""
    index = context.session.object_selection.movable[0]
    points = list(context.session.object_selection.points)

    def change(editor: Editor) -> None:
        if not editor.stores_visibility:
            raise CuratorError("This layout does not store whether a landmark is visible.")
        states = editor.annotation.visibility[index].copy()
        states[points] = VISIBLE if (states[points] == HIDDEN).any() else HIDDEN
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
    context.session.object_selection.step(by)


def next_landmark(context: Context) -> None:
    """Select the next landmark; or after the last, the object as a whole."""
    object_selection = context.session.object_selection
    points = _annotation(context.session).points
    index = object_selection.selected[0] if object_selection.selected else 0
    following = max(object_selection.points, default=-1) + 1
    has_more = index < len(points) and following < points.shape[1]
    object_selection.select([index], [following] if has_more else [])


def toggle_hidden(context: Context) -> None:
    """Hide or show the selected objects."""
    context.session.object_selection.toggle_hidden(context.session.object_selection.selected)


def toggle_locked(context: Context) -> None:
    """Lock or unlock the selected objects."""
    context.session.object_selection.toggle_locked(context.session.object_selection.selected)


def toggle_all(context: Context) -> None:
    """Hide or show every object."""
    context.view.set_shows_objects(not context.view.shows_objects)


def hide_class(context: Context) -> None:
    """Hide every object of the selected objects' classes, in this record and the next ones."""
    object_selection = context.session.object_selection
    annotation = _annotation(context.session)
    object_selection.toggle_classes_hidden(
        object_class(annotation, index) for index in object_selection.selected
    )


def show_classes(context: Context) -> None:
    """Show every hidden class again."""
    object_selection = context.session.object_selection
    object_selection.toggle_classes_hidden(object_selection.hidden_classes)
