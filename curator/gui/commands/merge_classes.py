"""Merging one class, or one label, into another."""

from __future__ import annotations

from curator.document.bulk_edits import merge_classes, merge_labels
from curator.errors import CuratorError
from curator.gui.commands.context import Context
from curator.gui.dialogs.merge_classes import MergeDialog
from curator.gui.state import classes
from curator.gui.state.long_edits import apply_when_ready


def merge(context: Context) -> None:
    """Ask for two box classes and merge them; or two labels, if the outline has one chosen."""
    session = context.session
    chosen = context.view.chosen_class
    if context.workspace.query_state.query is None:
        context.workspace.query_state.need_columns()
        raise CuratorError("Merging needs every record. Try again when the scan has ended.")
    of_boxes = session.layout.has_box_classes and not (chosen and chosen.is_label)
    known = classes.box_classes(session) if of_boxes else classes.labels(session)
    if len(known) < 2:
        raise CuratorError("There are not two classes to merge.")
    title = "Merge Classes" if of_boxes else "Merge Labels"
    has_class_masks = of_boxes and session.layout.mask_has_object_classes
    dialog = MergeDialog(context.parent, title, known, chosen.class_ if chosen else None, has_class_masks)
    if not dialog.run():
        return
    edit_title = f"Merge “{known[dialog.old]}” into “{known[dialog.new]}”"
    old = dialog.old
    new = dialog.new
    merge_all = merge_classes if of_boxes else merge_labels
    apply_when_ready(
        session, "Merging", lambda snapshot, progress: merge_all(edit_title, snapshot, old, new, progress)
    )
