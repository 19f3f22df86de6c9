"""Taking up the tools that select and that draw boxes."""

from __future__ import annotations

from functools import partial

from curator.arrays import Floats
from curator.gui.canvas.tools.box import BoxTool
from curator.gui.commands import landmarks, objects, viewing
from curator.gui.commands.annotation_features import add_features_for, ask_to_relabel
from curator.gui.commands.context import Context
from curator.gui.state import classes
from curator.gui.state.view_state import Page
from curator.layouts import Editor, Label


def select(context: Context) -> None:
    """Take up the selecting tool."""
    context.view.tools.use(None)


def draw_box(context: Context) -> None:
    """Take up the box tool. It stays on, from box to box and from record to record."""

    def drawn(corners: Floats) -> None:
        with context.session.reporting_errors():
            _add_box(context, tool, corners)
        tool.abandon_drag()

    tool = BoxTool(context.session, context.view, drawn)
    viewing.show_page(context, Page.EDITOR)
    context.view.tools.use(tool)
    context.session.object_selection.select([])  # So that a digit is for the next box.


def choose_new_class(context: Context, noun: str) -> tuple[bool, Label | None]:
    """Return whether to go on, and the class of a new object: the last one used, if there is any."""
    session = context.session
    if not session.layout.has_object_classes:
        return True, None
    known = classes.box_classes(session)
    usual = (
        each for each, name in known.items() if each != 0 or ("background" not in name and "none" not in name)
    )
    last = session.object_selection.last_class
    class_ = last if last in known else next(usual, None)
    if class_ is None:
        class_ = objects.ask_class(context, f"Class of the New {noun.title()}")
    if class_ is not None:
        session.object_selection.last_class = class_
    return class_ is not None, class_


def _add_box(context: Context, tool: BoxTool, corners: Floats) -> None:
    session = context.session
    spec = session.layout.boxes
    if spec is None:
        add_features_for(context, "boxes", then=partial(_add_box, context, tool, corners))
        return
    relabel = ask_to_relabel(context, spec, "a box")
    if relabel is None:
        return
    is_chosen, class_ = choose_new_class(context, "box")
    if not is_chosen:
        return

    def change(editor: Editor) -> list[int]:
        relabel(editor)
        return [editor.put_box(corners, class_)]

    if objects.add(session, "Add box", change):
        landmarks.follow_new_box(context, tool)
