"""Merging one class, or one label, into another."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from curator.arrays import Ints
from curator.document import Edit, SetFeatures, Snapshot
from curator.document.quoting import quote_value
from curator.errors import CuratorError, naming
from curator.gui.commands.context import Context
from curator.gui.commands.records import labelling
from curator.gui.dialogs.merge_classes import MergeDialog
from curator.gui.state import classes
from curator.jobs import Progress
from curator.layouts import Editor, Frame, Label
from curator.messages import Changes, Feature, changed

if TYPE_CHECKING:
    from curator.dataset.columns import Columns


def merge(context: Context) -> None:
    """The boxes' classes, unless they have none or a label is chosen in the outline."""
    session = context.session
    chosen = context.view.chosen_class
    if (query := context.workspace.query_state.query) is None:
        context.workspace.query_state.need_columns()
        raise CuratorError("Merging needs every record. Try again when the scan has ended.")
    of_boxes = session.layout.has_box_classes and not (chosen and chosen.is_label)
    known = classes.box_classes(session) if of_boxes else classes.labels(session)
    if len(known) < 2:
        raise CuratorError("There are not two classes to merge.")
    title = "Merge Classes" if of_boxes else "Merge Labels"
    dialog = MergeDialog(context.parent, title, known, chosen.class_ if chosen else None)
    if not dialog.run():
        return
    old = dialog.old
    new = dialog.new
    title = f"Merge “{known[old]}” into “{known[new]}”"
    if of_boxes:
        prepare = partial(_merge_classes, title, query.on_disk, old, new, known[new])
    else:
        prepare = partial(_merge_labels, title, query.on_disk, old, labelling(context, new))
    session.apply_when_ready("Merging", prepare)


def _merge_labels(
    title: str, columns: Columns, old: Label, change: SetFeatures, snapshot: Snapshot, progress: Progress
) -> Edit:
    return Edit.on(title, _holding(columns, snapshot, "label", old, progress), change)


def _merge_classes(
    title: str, columns: Columns, old: Label, new: Label, name: str, snapshot: Snapshot, progress: Progress
) -> Edit:
    column = "box.label" if isinstance(old, int) else "box.name"
    changes = {}
    records = _holding(columns, snapshot, column, old, progress.part(0, 0.1))
    for number in progress.part(0.1, 1).over(records.tolist()):
        with naming(f"Record {number}"):
            changes[number] = _with_class_replaced(snapshot, number, old, new, name)
    return Edit.of_changes(title, changes)


def _with_class_replaced(snapshot: Snapshot, number: int, old: Label, new: Label, name: str) -> Changes:
    """In every frame. A sequence's frames share their features, so each builds on the one before."""
    record = snapshot.record(number)
    changes: dict[str, Feature | None] = {}
    for position in range(Frame(snapshot.layout, record).count):
        editor = Editor(Frame(snapshot.layout, changed(record, changes), position))
        held = editor.annotation.classes if isinstance(old, int) else editor.annotation.names
        if indices := [index for index, class_ in enumerate(held) if class_ == old]:
            editor.set_class(indices, new, name)
            changes |= editor.changes
    return changes


def _holding(columns: Columns, snapshot: Snapshot, column: str, value: Label, progress: Progress) -> Ints:
    from curator.document.query import Query

    return Query(columns, snapshot).select(f"{column} = {quote_value(value)}", progress=progress)
