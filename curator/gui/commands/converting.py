"""Giving the selected objects another kind of shape."""

from curator.geometry import NOUNS
from curator.gui.commands.context import Context
from curator.gui.commands.outlines import with_place_for
from curator.gui.dialogs.convert_objects import ConvertDialog
from curator.layouts import Editor


def convert_objects(context: Context) -> None:
    """Ask from which kind to which, show what is lost, and convert."""
    session = context.session
    assert session.shown is not None
    dialog = ConvertDialog(context.parent, session.shown.frame.annotation, session.object_selection.movable)
    if not dialog.run():
        return
    indices = dialog.indices
    old_kind = dialog.old_kind
    kind = dialog.kind

    def change(editor: Editor) -> None:
        for index in indices:
            editor.convert_shape(index, old_kind, kind)

    def convert() -> None:
        if session.edit_objects(f"Convert {NOUNS[old_kind]} to {NOUNS[kind]}", change):
            session.object_selection.select(indices)

    with_place_for(context, kind, convert)
