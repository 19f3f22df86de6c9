"""Edits that are worked out record by record: any change that an `Editor` can make, and merging classes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from curator.arrays import Ints
from curator.document.edits import Edit, Step
from curator.document.operations import SetFeatures
from curator.document.quoting import quote_value
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError, naming
from curator.jobs import SILENT, Progress
from curator.layouts import Editor, Frame, Label
from curator.layouts.class_edits import label_changes
from curator.layouts.class_table import ClassTable
from curator.messages import changed, differences, first

FrameChange = Callable[[Editor, int], object]
"""Changes one frame through its editor. It is also given the record's number."""


def edit_frames(
    title: str,
    snapshot: Snapshot,
    frames: Mapping[int, Iterable[int] | None],
    change: FrameChange,
    progress: Progress = SILENT,
    *,
    skip_refusals: bool = False,
) -> Edit:
    """Make one edit of a change to many frames. `frames` gives each record's, or None for all of them.

    A record that refuses the change refuses the edit. With `skip_refusals`, that happens only if no
    other record changes.
    """
    steps = []
    first_refusal = None
    for number in progress.over(list(frames)):
        try:
            with naming(f"Record {number}"):
                steps += edit_record(snapshot, number, frames[number], change)
        except CuratorError as refusal:
            if not skip_refusals:
                raise
            first_refusal = first_refusal or refusal
    if first_refusal and not steps:
        raise first_refusal
    return Edit(title, tuple(steps))


def edit_record(
    snapshot: Snapshot, number: int, frame_numbers: Iterable[int] | None, change: FrameChange
) -> list[Step]:
    """Change a record's frames in turn. They share their features, so each builds on the one before."""
    before = snapshot.record(number)
    frame = Frame(snapshot.layout, before)
    record = before
    for frame_number in range(frame.count) if frame_numbers is None else frame_numbers:
        if frame.whole is not record:
            frame = Frame(snapshot.layout, record)
        editor = Editor(frame.at(frame_number))
        change(editor, number)
        if changes := editor.changes:
            record = changed(record, changes)
    all_changes = differences(before, record)
    return [Step.changing(number, before, all_changes)] if all_changes else []


def merge_classes(
    title: str,
    snapshot: Snapshot,
    old: Label,
    new: Label,
    progress: Progress = SILENT,
    *,
    within: Ints | None = None,
) -> Edit:
    """Give every box of the class `old` the class `new`, in all records or some. Each is an id or a name."""
    records = _select(snapshot, _box_column(old), old, progress.part(0, 0.1), within)
    target, name = _identify_class(snapshot, new, progress.part(0.1, 0.15))

    def replace_class(editor: Editor, number: int) -> None:
        indices = boxes_of_class(editor.frame, old)
        if indices:
            editor.set_class(indices, target, name)

    return edit_frames(
        title, snapshot, dict.fromkeys(records.tolist()), replace_class, progress.part(0.15, 1)
    )


def merge_labels(
    title: str,
    snapshot: Snapshot,
    old: Label,
    new: Label,
    progress: Progress = SILENT,
    *,
    within: Ints | None = None,
) -> Edit:
    """Give every record with the label `old` the label `new`, among all records or some."""
    records = _select(snapshot, "label", _stored_label(snapshot, old), progress, within)
    if not len(records):
        return Edit(title)
    changes = label_changes(snapshot.layout, snapshot.record(int(records[0])), new)
    return Edit.on(title, records, SetFeatures(changes))


def _stored_label(snapshot: Snapshot, label: Label) -> Label:
    """Turn a label's name into its id, unless the records hold their labels as text."""
    spec = snapshot.layout.label
    if any(isinstance(first(record, spec.feature), bytes) for record in snapshot.dataset.sample().records):
        return str(label)
    known = ClassTable(spec.names).find(label)
    return label if known is None or known.id is None else known.id


def _identify_class(snapshot: Snapshot, class_: Label, progress: Progress) -> tuple[Label, str | None]:
    """Find a class's id and name: in the layout, or else in the first box that has it."""
    known = ClassTable(snapshot.layout.objects.names).find(class_)
    if known is not None and known.id is not None:
        return known.id, known.name
    for number in _select(snapshot, _box_column(class_), class_, progress)[:1].tolist():
        for frame in snapshot.frame(number).every():
            for index in boxes_of_class(frame, class_):
                stored_id = frame.annotation.classes[index]
                return class_ if stored_id is None else stored_id, frame.annotation.names[index] or None
    return class_, str(class_)


def boxes_of_class(frame: Frame, class_: Label) -> list[int]:
    """List the objects that have a class, which is an id or a name."""
    held = frame.annotation.classes if isinstance(class_, int) else frame.annotation.names
    return [index for index, each in enumerate(held) if each == class_]


def _box_column(class_: Label) -> str:
    return "box.label" if isinstance(class_, int) else "box.name"


def _select(
    snapshot: Snapshot, column: str, value: Label, progress: Progress, within: Ints | None = None
) -> Ints:
    """Find the records in which a column has this value."""
    from curator.document.query import query_for  # DuckDB is slow to load.

    query = query_for(snapshot, progress.part(0, 0.5))
    found = query.select(f"{column} = {quote_value(value)}", progress=progress.part(0.5, 1))
    return found if within is None else found[np.isin(found, within)]
