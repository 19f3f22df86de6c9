"""Moving among records, and what can be done to those that are selected."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from curator.document import REVIEWED, Drop, Edit, SetFeatures, Snapshot
from curator.errors import CuratorError, explaining, naming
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

if TYPE_CHECKING:
    from curator.gui.app.window import Window


def step(window: Window, by: int) -> None:
    """To the next record; or in the object grid, to the next tile."""
    record_selection = (
        window.pages.crops.place if window.pages.current == "objects" else window.session.record_selection
    )
    record_selection.step(by)


def step_frame(window: Window, by: int) -> None:
    slider = window.pages.editor.frames.slider
    slider.setValue(slider.value() + by)


def go_to(window: Window) -> None:
    session = window.session

    def go(number: int) -> None:
        if not session.record_selection.go_to_record(number):
            raise CuratorError(f"The filter hides record {number}.")

    prompts.ask_number(
        window,
        "Go to Record",
        "Record",
        session.record_selection.number or 0,
        len(session.snapshot) - 1,
        use=go,
    )


def titled(window: Window, verb: str) -> str:
    """For example "Drop record" or "Drop 12 records"."""
    count = len(window.session.record_selection.selection)
    return f"{verb} {'record' if count == 1 else counted(count, 'record')}"


def toggle_dropped(window: Window) -> None:
    session = window.session
    selection = window.session.record_selection.selection
    drops = not np.isin(selection, session.snapshot.dropped, kind="table").all()
    session.apply(Edit.on(titled(window, "Drop" if drops else "Restore"), selection, Drop(drops)))


def toggle_reviewed(window: Window) -> None:
    _toggle_tag(window, REVIEWED)


def choose_tag(window: Window) -> None:
    known = list(window.session.document.tags)
    note = "A tag that the records have already is removed. Tags are never written to the data."
    if tag := prompts.ask_text(window, titled(window, "Tag"), "Tag", next(reversed(known), ""), note, known):
        _toggle_tag(window, tag)


def _toggle_tag(window: Window, tag: str) -> None:
    session = window.session
    selection = window.session.record_selection.selection
    tagged = session.document.marks.get(tag, selection[:0])
    session.mark(tag, selection, on=not np.isin(selection, tagged, kind="table").all())


def choose_label(window: Window) -> None:
    session = window.session
    is_text = session.features.get(session.layout.label.feature or "") == "bytes"
    dialog = ClassDialog(window, titled(window, "Label"), classes.labels(session), needs_id=not is_text)
    if dialog.run():
        if dialog.new_name and isinstance(dialog.chosen, int):
            classes.add_label(session, dialog.chosen, dialog.new_name)
        set_label(window, dialog.chosen)


def set_label(window: Window, label: Label) -> None:
    session = window.session
    session.apply(
        Edit.on(titled(window, "Relabel"), session.record_selection.selection, labelling(window, label))
    )


def labelling(window: Window, label: Label) -> SetFeatures:
    kinds = {name: Feature(kind) for name, kind in window.session.features.items()}
    return SetFeatures(label_changes(window.session.layout, kinds, label))


def mirror(window: Window) -> None:
    session = window.session
    selection = window.session.record_selection.selection
    title = titled(window, "Mirror")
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


def replace_image(window: Window) -> None:
    shown = window.session.shown
    path = choosers.existing_file(
        window, "Replace the Image", "Images (*.jpg *.jpeg *.png *.bmp *.gif *.webp *.tif *.tiff)"
    )
    if path is None or shown is None:
        return

    def prepare(snapshot: Snapshot, progress: Progress) -> Edit:
        editor = Editor(snapshot.frame(shown.number, shown.frame.number))
        with explaining(f"read {path}"), naming(path.name):
            image_edits.replace_image(editor, path.read_bytes())
        return Edit.of_changes("Replace image", {shown.number: editor.changes})

    window.session.apply_when_ready("Replacing the image", prepare)


def save_image(window: Window) -> None:
    if (shown := window.session.shown) is None:
        return
    data, format_ = image_edits.image_file(shown.frame.image)
    suffix = "jpg" if format_ == "jpeg" else format_
    path = choosers.new_file(window, "Save the Image", f"record-{shown.number}.{suffix}")
    if path is None:
        return
    session = window.session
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
