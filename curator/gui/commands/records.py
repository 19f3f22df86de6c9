"""Moving among records, and what can be done to those that are selected."""

from __future__ import annotations

import numpy as np

from curator.arrays import Ints
from curator.dataset.splits import SPLIT
from curator.document import REVIEWED, Drop, Edit, SetFeatures, Snapshot
from curator.document.bulk_edits import edit_frames
from curator.errors import CuratorError, explaining, naming
from curator.gui.commands.context import Context
from curator.gui.dialogs import file_dialogs
from curator.gui.dialogs.choose_class import ClassDialog
from curator.gui.state import classes
from curator.gui.state.long_edits import apply_to_selection, apply_when_ready
from curator.gui.state.modes import Mode
from curator.gui.state.remedies import explain
from curator.gui.state.view_state import Page
from curator.gui.widgets import message_boxes, prompts
from curator.jobs import Progress
from curator.layouts import Editor, Label
from curator.layouts.class_edits import label_changes
from curator.layouts.image import image_edits, losses
from curator.layouts.shapes.unmodelled import Motion
from curator.layouts.stated_skeletons import mirror_warning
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
    """Ask for a record's number, and go there."""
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


def _title(context: Context, verb: str) -> str:
    """Name an edit, as in "Drop record" or "Drop 12 records"."""
    count = len(context.session.record_selection.selection)
    return f"{verb} {'record' if count == 1 else counted(count, 'record')}"


def toggle_dropped(context: Context) -> None:
    """Drop the selected records; or restore them, if all are dropped."""
    session = context.session
    selection = session.record_selection.selection
    drops = not np.isin(selection, session.snapshot.dropped, kind="table").all()
    apply_to_selection(
        session, Edit.on(_title(context, "Drop" if drops else "Restore"), selection, Drop(drops))
    )
    if drops:
        _advance(context, len(selection), f"Dropped record {selection[0]}.")


def toggle_reviewed(context: Context) -> None:
    """Mark the selected records as reviewed; or unmark them, if all are marked."""
    selection = context.session.record_selection.selection
    if _toggle_tag(context, REVIEWED):
        _advance(context, len(selection), f"Reviewed record {selection[0]}.")
    else:
        context.session.status_message.emit("Removed the reviewed mark.")


def _advance(context: Context, marked_count: int, outcome: str) -> None:
    """Go on from one record that has been dealt with, if the user has asked for that."""
    if not context.view.modes.is_on(Mode.ADVANCE) or marked_count != 1:
        return
    if context.view.page is Page.OBJECTS:
        context.workspace.object_listing.step_past_record()
        context.session.status_message.emit(outcome)
        return
    selection = context.session.record_selection
    is_last = not selection.steps_taken and selection.position == len(selection.view) - 1
    selection.step(1)
    context.session.status_message.emit(f"{outcome} That was the last one." if is_last else outcome)


def choose_tag(context: Context) -> None:
    """Ask for a tag, and put it on the selected records or take it off."""
    known = list(context.session.document.tags)
    note = "A tag that the records have already is removed. Tags are never written to the data."
    if tag := prompts.ask_text(
        context.parent, _title(context, "Tag"), "Tag", next(reversed(known), ""), note, known
    ):
        _toggle_tag(context, tag)


def _toggle_tag(context: Context, tag: str) -> bool:
    """Put a tag on the selected records or take it off, and return whether it is on."""
    session = context.session
    selection = session.record_selection.selection
    tagged = session.document.marks.get(tag, selection[:0])
    is_on = not np.isin(selection, tagged, kind="table").all()
    session.mark(tag, selection, is_on)
    return is_on


def choose_label(context: Context) -> None:
    """Ask for a label, old or new, and give it to the selected records."""
    session = context.session
    is_text = session.features.get(session.layout.label.feature or "") == "bytes"
    dialog = ClassDialog(
        context.parent, _title(context, "Label"), classes.labels(session), needs_id=not is_text
    )
    if dialog.run():
        if dialog.new_name and isinstance(dialog.chosen, int):
            classes.add_label(session, dialog.chosen, dialog.new_name)
        set_label(context, dialog.chosen)


def set_label(context: Context, label: Label) -> None:
    """Give the selected records a label."""
    session = context.session
    kinds = {name: Feature(kind) for name, kind in session.features.items()}
    change = SetFeatures(label_changes(session.layout, kinds, label))
    apply_to_selection(
        session, Edit.on(_title(context, "Relabel"), session.record_selection.selection, change)
    )


def choose_split(context: Context) -> None:
    """Ask for a split, old or new, and move the selected records to it."""
    session = context.session

    def move(name: str) -> None:
        title = f"{_title(context, 'Move')} to {name}"
        change = SetFeatures({SPLIT: Feature.of_bytes([name])})
        apply_to_selection(session, Edit.on(title, session.record_selection.selection, change))

    note = f"Such as train, val or test. Records keep it in “{SPLIT}”."
    prompts.ask_text(context.parent, "Move to Split", "Split", "", note, ("train", "val", "test"), move)


def mirror(context: Context) -> None:
    """Mirror the selected records. If that would lose anything, name it and ask first."""
    session = context.session
    selection = session.record_selection.selection
    frame_number = session.shown.frame.number if session.shown and len(selection) == 1 else 0
    _mirror_frames(context, _title(context, "Mirror"), selection, frame_number, accepted=[])
    if warning := mirror_warning(session.layout.landmarks):
        context.shell.post_banner("mirror-pairs", warning)


def _mirror_frames(
    context: Context, title: str, records: Ints, frame_number: int, accepted: list[str]
) -> None:
    lost: dict[str, None] = {}
    unaccepted: list[str] = []

    def change(editor: Editor, number: int) -> None:
        lost.update(dict.fromkeys(losses.of_moving(editor, Motion.TURN)))
        image_edits.mirror(editor, allow_loss=True)

    def prepare(snapshot: Snapshot, progress: Progress) -> Edit:
        edit = edit_frames(
            title, snapshot, dict.fromkeys(records.tolist(), (frame_number,)), change, progress
        )
        unaccepted.extend(loss for loss in lost if loss not in accepted)
        losses.refuse("Mirroring", unaccepted)
        return edit

    def offer_anyway(error: BaseException) -> bool:
        if not unaccepted or not isinstance(error, CuratorError):
            return False
        is_declined = message_boxes.confirm(
            context.parent, "Mirror, and accept the loss?", explain(error), "Cancel", "Mirror Anyway"
        )
        if not is_declined:
            _mirror_frames(context, title, records, frame_number, list(lost))
        return True

    apply_when_ready(context.session, "Mirroring", prepare, offer_anyway)


def replace_image(context: Context) -> None:
    """Ask for an image file, and put it in the place of the record's image."""
    shown = context.session.shown
    path = file_dialogs.existing_file(
        context.parent, "Replace the Image", "Images (*.jpg *.jpeg *.png *.bmp *.gif *.webp *.tif *.tiff)"
    )
    if path is None or shown is None:
        return

    def prepare(snapshot: Snapshot, progress: Progress) -> Edit:
        editor = Editor(snapshot.frame(shown.number, shown.frame.number))
        with explaining(f"read {path}"), naming(path.name):
            image_edits.replace_image(editor, path.read_bytes())
        return Edit.of_editor("Replace image", shown.number, editor)

    apply_when_ready(context.session, "Replacing the image", prepare)


def save_image(context: Context) -> None:
    """Ask for a path, and write the image on show there."""
    if (shown := context.session.shown) is None:
        return
    data, format_ = image_edits.image_file(shown.frame.image)
    suffix = "jpg" if format_ == "jpeg" else format_
    path = file_dialogs.new_file(context.parent, "Save the Image", f"record-{shown.number}.{suffix}")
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
