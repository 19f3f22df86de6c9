"""What can be done to the boxes that are selected in the object grid, across records."""

from __future__ import annotations

from collections.abc import Callable

from curator.document import Edit, Snapshot
from curator.document.bulk_edits import edit_frames
from curator.errors import CuratorError
from curator.gui.commands import objects, records, viewing
from curator.gui.commands.context import Command, Context
from curator.gui.state import classes
from curator.gui.state.long_edits import apply_when_ready
from curator.gui.state.view_state import Page
from curator.jobs import Progress
from curator.layouts import Editor, Label
from curator.text import counted


def by_page(in_grid: Command, elsewhere: Command) -> Command:
    """Make a command that runs one way in the object grid, whose selection spans records."""

    def run(context: Context) -> None:
        command = in_grid if context.view.page is Page.OBJECTS else elsewhere
        command(context)

    return run


def choose_class(context: Context) -> None:
    """Ask for the class of the selected boxes; or, if boxes have none, for the records' label."""
    if not context.session.layout.has_object_classes:
        records.choose_label(context)
        return
    class_ = objects.ask_class(context, f"Class of {_count(context)}")
    if class_ is not None:
        _set_class(context, class_)


def press_digit(context: Context, digit: int) -> None:
    """Give the selected boxes the class that has this key."""
    keys = classes.digit_keys(classes.box_classes(context.session))
    class_ = keys.get(digit)
    if context.session.layout.has_object_classes and class_ is not None:
        _set_class(context, class_)


def delete(context: Context) -> None:
    """Delete the selected boxes."""
    _edit(context, f"Delete {_count(context)}", Editor.delete)


def open_current(context: Context) -> None:
    """Open the current tile's record in the editor, with its box selected."""
    session = context.session
    current = context.workspace.object_listing.current
    if current is None:
        return
    viewing.show_page(context, Page.EDITOR)
    session.when_shown(current.record, lambda: session.object_selection.select([current.object]))


def _count(context: Context) -> str:
    noun = "box" if context.session.layout.boxes else "object"
    return counted(len(context.workspace.object_listing.selected), noun)


def _set_class(context: Context, class_: Label) -> None:
    _edit(
        context,
        f"Set the class of {_count(context)}",
        lambda editor, indices: editor.set_class(indices, class_),
    )


def _edit(context: Context, title: str, change: Callable[[Editor, list[int]], object]) -> None:
    listing = context.workspace.object_listing
    if not listing.is_up_to_date:
        raise CuratorError("The grid is still catching up with your last edit. Try again in a moment.")
    indices = listing.selected.by_frame()
    frames: dict[int, list[int]] = {}
    for number, frame in indices:
        frames.setdefault(number, []).append(frame)

    def change_frame(editor: Editor, number: int) -> None:
        change(editor, indices[number, editor.frame.number])

    def prepare(snapshot: Snapshot, progress: Progress) -> Edit:
        return edit_frames(title, snapshot, frames, change_frame, progress)

    apply_when_ready(context.session, title, prepare)
