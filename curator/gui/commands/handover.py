"""Passing work on: notes on records, and reading and writing edits files and reviews."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from curator.document import Edit, Snapshot
from curator.document.edits_file import read_edits
from curator.document.review import SUFFIX, Review, is_review, read_review
from curator.errors import CuratorError, Remedy
from curator.gui.commands.context import Context
from curator.gui.dialogs import file_dialogs
from curator.gui.dialogs.note import NoteDialog
from curator.gui.state.long_edits import apply_when_ready
from curator.gui.widgets import message_boxes
from curator.jobs import Progress
from curator.text import counted

_EDITS_FILES = "Edits files (*.jsonl)"
_REVIEWS = f"Reviews (*{SUFFIX})"
_MOST_REMARKS_SHOWN = 8


def edit_note(context: Context) -> None:
    """Ask for the note of the selected records."""
    session = context.session
    selection = session.record_selection.selection
    old = session.document.notes.get(session.record_selection.number or 0, "")
    dialog = NoteDialog(context.parent, len(selection), old)
    if dialog.run():
        session.change_marks(lambda document: document.set_note(selection, dialog.text))


def choose_edits(context: Context) -> None:
    """Ask for an edits file, and apply it."""
    if path := file_dialogs.existing_file(context.parent, "Apply an Edits File", _EDITS_FILES):
        take_file(context, path)


def choose_review(context: Context) -> None:
    """Ask for a review, and import it."""
    if path := file_dialogs.existing_file(context.parent, "Import a Review", _REVIEWS):
        import_review(context, path)


def take_file(context: Context, path: Path) -> None:
    """Take in an edits file or a review, whichever it is."""
    if is_review(path):
        import_review(context, path)
    else:
        apply_edits(context, path)


def apply_edits(context: Context, path: Path, skip_unmatched: bool = False) -> None:
    """Apply an edits file as one undo step."""
    remarks: list[str] = []

    def read(snapshot: Snapshot, progress: Progress) -> Edit:
        return read_edits(path, snapshot, progress, skip_unmatched=skip_unmatched, notify=remarks.append)

    context.session.document.note_inputs(path)
    stopped = partial(_offer_the_rest, context, partial(apply_edits, context, path, True))
    report = partial(_show_remarks, context, f"Applied {path.name}", remarks)
    apply_when_ready(context.session, f"Reading {path.name}", read, stopped, report)


def import_review(context: Context, path: Path, skip_unmatched: bool = False) -> None:
    """Apply a review's edits as one undo step, take its layout, and add its marks to the user's own."""
    session = context.session
    if not session.downloads.permit("Importing a review", partial(import_review, context, path)):
        return
    reviews: list[Review] = []

    def read(snapshot: Snapshot, progress: Progress) -> Edit:
        review = read_review(path, snapshot, progress, skip_unmatched)
        reviews.append(review)
        return replace(review.edit, layout=review.layout, needs_saving=not review.edit.is_empty)

    def add_marks() -> None:
        (review,) = reviews
        session.change_marks(lambda document: document.add_marks(review.marks, review.guesses))
        session.status_message.emit(f"Imported {path.name}: {review.describe()}")
        _show_remarks(context, f"Imported {path.name}", review.remarks)

    session.document.note_inputs(path)
    stopped = partial(_offer_the_rest, context, partial(import_review, context, path, True))
    apply_when_ready(session, f"Reading {path.name}", read, stopped, add_marks)


def _offer_the_rest(context: Context, apply_the_rest: Callable[[], None], error: BaseException) -> bool:
    """Ask whether to go on without the edits that do not fit. Returns whether the error was that."""
    if not isinstance(error, CuratorError) or error.remedy is not Remedy.SKIP_UNMATCHED:
        return False
    question = "Some edits do not fit this dataset"
    if not message_boxes.confirm(context.parent, question, str(error), "Cancel", "Apply the Others"):
        apply_the_rest()
    return True


def _show_remarks(context: Context, headline: str, remarks: Sequence[str]) -> None:
    if not remarks:
        return
    shown = list(remarks[:_MOST_REMARKS_SHOWN])
    everything = ""
    if len(remarks) > len(shown):
        shown.append(f"Show Details lists {len(remarks) - len(shown):,} more.")
        everything = "\n".join(remarks)
    message_boxes.tell(context.parent, f"{headline}, but note", "\n".join(shown), everything)


def export_edits(context: Context) -> None:
    """Ask for a path, and write the unsaved edits there."""
    from curator.export import handover

    session = context.session
    snapshot = session.snapshot
    is_within_reach = bool((snapshot.history.touched < len(snapshot)).all())
    if not is_within_reach and not session.downloads.permit(
        "Listing these edits", context.workspace.query_state.need_columns
    ):
        return
    path = file_dialogs.new_file(context.parent, "Export an Edits File", "edits.jsonl", _EDITS_FILES)
    if path is None:
        return

    def write(progress: Progress) -> str:
        count = handover.export_edits(path, snapshot, progress)
        return f"Wrote {counted(count, 'edit')} to {path.name}"

    session.jobs.start(f"Writing {path.name}", write, session.status_message.emit, writes=True)


def export_review(context: Context) -> None:
    """Ask for a path, and write the unsaved edits, the marks and the layout there."""
    from curator.export import handover

    session = context.session
    name = session.document.dataset.named_paths[0].stem + SUFFIX
    path = file_dialogs.new_file(context.parent, "Export a Review", name, _REVIEWS)
    if path is None:
        return
    snapshot = session.snapshot
    marks = session.document.marks

    def write(progress: Progress) -> str:
        handover.export_review(path, snapshot, marks, progress)
        return f"Wrote the review to {path.name}"

    session.jobs.start(f"Writing {path.name}", write, session.status_message.emit, writes=True)
