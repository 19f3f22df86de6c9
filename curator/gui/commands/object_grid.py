"""What can be done to the boxes that are selected in the object grid, across records."""

from __future__ import annotations

from collections.abc import Callable

from curator.document import Edit, Snapshot
from curator.errors import CuratorError, naming
from curator.gui.commands import objects, records, viewing
from curator.gui.commands.context import Context
from curator.gui.state import classes
from curator.gui.state.view_state import Page
from curator.jobs import Progress
from curator.layouts import Editor, Label
from curator.text import counted


def choose_class(context: Context) -> None:
    if not context.session.layout.has_box_classes:
        records.choose_label(context)
    elif (class_ := objects.ask_class(context, f"Class of {_count(context)}")) is not None:
        _set_class(context, class_)


def press_digit(context: Context, digit: int) -> None:
    keys = classes.digit_keys(classes.box_classes(context.session))
    if context.session.layout.has_box_classes and (class_ := keys.get(digit)) is not None:
        _set_class(context, class_)


def delete(context: Context) -> None:
    _edit(context, f"Delete {_count(context)}", Editor.delete)


def open_current(context: Context) -> None:
    session = context.session
    if (current := context.shell.object_grid.current) is None:
        return
    viewing.show_page(context, Page.EDITOR)
    session.when_shown(current[0], lambda: session.object_selection.select(current[1:]))


def _count(context: Context) -> str:
    return counted(len(context.shell.object_grid.place.selection), "box")


def _set_class(context: Context, class_: Label) -> None:
    _edit(
        context,
        f"Set the class of {_count(context)}",
        lambda editor, indices: editor.set_class(indices, class_),
    )


def _edit(context: Context, title: str, change: Callable[[Editor, list[int]], object]) -> None:
    grid = context.shell.object_grid
    if grid.listed_from is None or grid.listed_from.history is not context.session.snapshot.history:
        raise CuratorError("The grid is still catching up with your last edit. Try again in a moment.")
    selected = grid.selected

    def prepare(snapshot: Snapshot, progress: Progress) -> Edit:
        changes = {}
        for number in progress.over(list(selected)):
            with naming(f"Record {number}"):
                change(editor := Editor(snapshot.frame(number)), selected[number])
            changes[number] = editor.changes
        return Edit.of_changes(title, changes)

    context.session.apply_when_ready(title, prepare)
