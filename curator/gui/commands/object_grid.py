"""What can be done to the boxes that are selected in the object grid, across records."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from curator.document import Edit, Snapshot
from curator.errors import CuratorError, naming
from curator.gui.commands import objects, records, viewing
from curator.gui.state import classes
from curator.jobs import Progress
from curator.layouts import Editor, Label
from curator.text import counted

if TYPE_CHECKING:
    from curator.gui.app.window import Window


def choose_class(window: Window) -> None:
    if not window.session.layout.has_box_classes:
        records.choose_label(window)
    elif (class_ := objects.ask_class(window, f"Class of {_count(window)}")) is not None:
        _set_class(window, class_)


def press_digit(window: Window, digit: int) -> None:
    keys = classes.digit_keys(classes.box_classes(window.session))
    if window.session.layout.has_box_classes and (class_ := keys.get(digit)) is not None:
        _set_class(window, class_)


def delete(window: Window) -> None:
    _edit(window, f"Delete {_count(window)}", Editor.delete)


def open_current(window: Window) -> None:
    session = window.session
    if (current := window.pages.crops.current) is None:
        return
    viewing.show_page(window, "editor")
    session.when_shown(current[0], lambda: session.object_selection.select(current[1:]))


def _count(window: Window) -> str:
    return counted(len(window.pages.crops.place.selection), "box")


def _set_class(window: Window, class_: Label) -> None:
    _edit(
        window,
        f"Set the class of {_count(window)}",
        lambda editor, indices: editor.set_class(indices, class_),
    )


def _edit(window: Window, title: str, change: Callable[[Editor, list[int]], object]) -> None:
    grid = window.pages.crops
    if grid.listed_from is None or grid.listed_from.history is not window.session.snapshot.history:
        raise CuratorError("The grid is still catching up with your last edit. Try again in a moment.")
    selected = grid.selected

    def prepare(snapshot: Snapshot, progress: Progress) -> Edit:
        changes = {}
        for number in progress.over(list(selected)):
            with naming(f"Record {number}"):
                change(editor := Editor(snapshot.frame(number)), selected[number])
            changes[number] = editor.changes
        return Edit.of_changes(title, changes)

    window.session.apply_when_ready(title, prepare)
