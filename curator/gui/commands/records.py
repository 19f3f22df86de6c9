"""Moving among records, and what can be done to those that are selected."""

from __future__ import annotations

import numpy as np

from curator.document import REVIEWED, Drop, Edit, SetFeatures, Snapshot
from curator.errors import CuratorError, explaining, naming
from curator.gui.commands.context import Context
from curator.gui.dialogs.choose_class import ClassDialog
from curator.gui.state import classes
from curator.gui.widgets import file_dialogs as choosers
from curator.gui.widgets import prompts
from curator.jobs import Progress
from curator.layouts import Editor, Label
from curator.layouts.editor import label_changes
from curator.layouts.image import image_edits
from curator.messages import Feature
from curator.text import counted


def step(context: Context, by: int) -> None:
    """To the next record; or in the object grid, to the next tile."""
    context.workspace.page_selection.step(by)


def step_frame(context: Context, by: int) -> None:
    """Show the next or the previous frame of the record."""
    session = context.session
    assert session.shown is not None
    number = session.frame_number + by
    if 0 <= number < session.shown.frame.count:
        session.show_frame(number)


def go_to(context: Context) -> None:
    session = context.session

    def go(number: int) -> None:
        if not session.record_selection.go_to_record(number):
            raise CuratorError(f"The filter hides record {number}.")

    prompts.ask_number(
        context.parent,
        "Go to Record",
        "Record",
        session.record_selection.number or 0,
        len(session.snapshot) - 1,
        use=go,
    )


def titled(context: Context, verb: str) -> str:
    """For example "Drop record" or "Drop 12 records"."""
    count = len(context.session.record_selection.selection)
    return f"{verb} {'record' if count == 1 else counted(count, 'record')}"


def toggle_dropped(context: Context) -> None:
    session = context.session
    selection = context.session.record_selection.selection
    drops = not np.isin(selection, session.snapshot.dropped, kind="table").all()
    session.apply(Edit.on(titled(context, "Drop" if drops else "Restore"), selection, Drop(drops)))


def toggle_reviewed(context: Context) -> None:
    _toggle_tag(context, REVIEWED)


def choose_tag(context: Context) -> None:
    known = list(context.session.document.tags)
    note = "A tag that the records have already is removed. Tags are never written to the data."
    if tag := prompts.ask_text(
        context.parent, titled(context, "Tag"), "Tag", next(reversed(known), ""), note, known
    ):
        _toggle_tag(context, tag)


def _toggle_tag(context: Context, tag: str) -> None:
    session = context.session
    selection = context.session.record_selection.selection
    tagged = session.document.marks.get(tag, selection[:0])
    session.mark(tag, selection, on=not np.isin(selection, tagged, kind="table").all())


def choose_label(context: Context) -> None:
    session = context.session
    is_text = session.features.get(session.layout.label.feature or "") == "bytes"
    dialog = ClassDialog(
        context.parent, titled(context, "Label"), classes.labels(session), needs_id=not is_text
    )
    if dialog.run():
        if dialog.new_name and isinstance(dialog.chosen, int):
            classes.add_label(session, dialog.chosen, dialog.new_name)
        set_label(context, dialog.chosen)


def set_label(context: Context, label: Label) -> None:
    session = context.session
    session.apply(
        Edit.on(titled(context, "Relabel"), session.record_selection.selection, labelling(context, label))
    )


def labelling(context: Context, label: Label) -> SetFeatures:
    kinds = {name: Feature(kind) for name, kind in context.session.features.items()}
    return SetFeatures(label_changes(context.session.layout, kinds, label))


def mirror(context: Context) -> None:
    session = context.session
    selection = context.session.record_selection.selection
    title = titled(context, "Mirror")
    shown = session.shown
    frame_number = shown.frame.number if shown and len(selection) == 1 else 0

    def prepare(snapshot: Snapshot, progress: Progress) -> Edit:
        changes = {}
        for number in progress.over(selection.tolist()):
            with naming(f"Record {number}"):
                editor = Editor(snapshot.frame(number, frame_number))
                image_edits.mirror(editor)
                changes[number] = editor.changes
        return Edit.of_changes(title, changes)

    session.apply_when_ready("Mirroring", prepare)


def replace_image(context: Context) -> None:
    shown = context.session.shown
    path = choosers.existing_file(
        context.parent, "Replace the Image", "Images (*.jpg *.jpeg *.png *.bmp *.gif *.webp *.tif *.tiff)"
    )
    if path is None or shown is None:
        return

    def prepare(snapshot: Snapshot, progress: Progress) -> Edit:
        editor = Editor(snapshot.frame(shown.number, shown.frame.number))
        with explaining(f"read {path}"), naming(path.name):
            image_edits.replace_image(editor, path.read_bytes())
        return Edit.of_changes("Replace image", {shown.number: editor.changes})

    context.session.apply_when_ready("Replacing the image", prepare)


def save_image(context: Context) -> None:
    if (shown := context.session.shown) is None:
        return
    data, format_ = image_edits.image_file(shown.frame.image)
    suffix = "jpg" if format_ == "jpeg" else format_
    path = choosers.new_file(context.parent, "Save the Image", f"record-{shown.number}.{suffix}")
    if path is None:
        return
    session = context.session
    snapshot = session.snapshot

    def write(progress: Progress) -> None:
        from curator.export.inputs import require_not_input

        require_not_input(path, snapshot)
        with explaining(f"write {path}"):
            path.write_bytes(data)

    session.jobs.start(
        f"Writing {path.name}",
        write,
        lambda _: session.status_message.emit(f"Saved {path.name}"),
        writes=True,
    )
