"""Save and Save As, and the questions that keep unsaved work from being lost."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from curator import export as writing
from curator.document import Snapshot
from curator.document.attachments import renumber_attachments
from curator.document.guesses import renumber_guesses
from curator.document.renumbering import numbers_after_dropping, renumber, renumber_one
from curator.errors import CuratorError, Remedy
from curator.export import Plan
from curator.export.plan import Dialect
from curator.gui.commands import exporting, replacing
from curator.gui.commands.context import Context
from curator.gui.dialogs import file_dialogs
from curator.gui.state.remedies import explain
from curator.gui.widgets import message_boxes
from curator.opening import open_document
from curator.text import counted

Then = Callable[[], object]
_EXPORT = "Export…"
_SAVE_AS = "Save As…"
_NOT_IN_PLACE = "This cannot be saved in place"
_MEAN_SUFFIX = ".binaryproto"
_KEEP = "Keep for Later"


def may_leave(context: Context, retry: Then) -> bool:
    """Whether the document may go now, edits and all. If something must end first, `retry` follows it."""
    session = context.session
    if not context.view.tools.current.may_stop():
        return False
    if writing := session.jobs.writing:
        detail = f"{writing[0].title} is still running. Stopping it leaves no partial files."
        answer = message_boxes.ask(
            context.parent, "Wait for the write to end?", detail, "Wait", "Stop It", refusal="Keep Working"
        )
        if answer == "Stop It":
            for job in session.jobs.writing:
                job.cancel()
        if answer:
            session.jobs.after_writing(retry)
        return False
    if not session.is_open or not session.document.history.is_modified or session.document.read_only:
        return True
    count = counted(session.document.history.unsaved_count, "unsaved edit")
    keeping = [] if session.document.journal_fault else [_KEEP]
    question = f"Save {session.document.dataset.name}?"
    answer = message_boxes.ask(context.parent, question, f"It has {count}.", "Save", *keeping, "Discard")
    context.workspace.kept_history = session.document.history if answer == _KEEP else None
    if answer == "Save":
        with session.reporting_errors():
            save(context, then=retry)
    return answer in (_KEEP, "Discard")


def save(context: Context, then: Then = lambda: None) -> None:
    """Save in place if the dataset allows that, or else as a new file. `then` follows success."""
    from curator.save.in_place import can_save_in_place

    dataset = context.session.document.dataset
    if dataset.imported and not can_save_in_place(dataset):
        detail = (
            f"{dataset.name} is {dataset.imported.title}, which Curator only reads. Your edits are kept. "
            "Export writes them in a format that can be saved, such as COCO, YOLO or Pascal VOC."
        )
        _offer_a_copy(context, _NOT_IN_PLACE, detail, then)
        return
    if not can_save_in_place(dataset):
        save_as(context, then)
        return
    if dropped := len(context.session.snapshot.dropped):
        detail = "The records after them get new numbers, and Undo will not reach back past this save."
        question = f"Save, and remove {counted(dropped, 'dropped record')} for good?"
        if dataset.imported:
            question = f"Save, and take {counted(dropped, 'dropped record')} out of the set?"
            detail = f"Their photos are set aside, and not deleted. {detail}"
        if not message_boxes.ask(context.parent, question, detail, "Save"):
            return
    _save_in_place(context, then)


def _save_in_place(context: Context, then: Then, start_format: str | None = None) -> None:
    from curator.gui.state.save_controller import SaveController
    from curator.save.in_place import SaveAsOnly
    from curator.save.staging import RenameRefused

    document = context.session.document

    def saved(warnings: list[str]) -> None:
        if warnings:
            _show_warnings(context, warnings)
        then()

    def should_retry(error: RenameRefused) -> bool:
        return bool(
            message_boxes.ask(context.parent, "The save is not finished", explain(error), "Try Again")
        )

    def failed(error: BaseException) -> None:
        if document.read_only:
            context.shell.post_banner("lock", document.read_only)
        elif isinstance(error, CuratorError) and error.remedy is Remedy.START_FORMAT:
            if chosen := _ask_for_format(context):
                _save_in_place(context, then, chosen)
        elif isinstance(error, CuratorError) and not isinstance(error, RenameRefused):
            is_unsuitable = isinstance(error, SaveAsOnly)
            headline = _NOT_IN_PLACE if is_unsuitable else "Nothing was saved"
            _offer_a_copy(context, headline, explain(error), then)

    SaveController(context.session, saved, failed, should_retry, start_format)


def _offer_a_copy(context: Context, headline: str, detail: str, then: Then) -> None:
    """Offer Save As. That makes records of an annotation set, so for one Export comes first."""
    answers = (_EXPORT, _SAVE_AS) if context.session.document.dataset.imported else (_SAVE_AS,)
    answer = message_boxes.ask(context.parent, headline, detail, *answers)
    if answer == _EXPORT:
        exporting.export(context)
    elif answer == _SAVE_AS:
        save_as(context, then)


def _ask_for_format(context: Context) -> str | None:
    """Ask in which format a folder of bare photos should keep its first annotations."""
    from curator.exchange.patching import STARTERS

    formats = {starter.patcher.title: key for key, starter in STARTERS.items()}
    name = context.session.document.dataset.name
    detail = f"{name} has none yet. They are written into that folder, and later saves keep the format."
    answer = message_boxes.ask(context.parent, "In which format should the annotations be?", detail, *formats)
    return formats.get(answer or "")


def _show_warnings(context: Context, warnings: list[str]) -> None:
    """Tell what a save has outdated. If that is a mean, offer to compute it from the saved records."""
    from curator.save.side_files.stale import StaleMean

    headline = "Saved, but note"
    detail = "\n\n".join(map(explain, warnings))
    means = [warning.path for warning in warnings if isinstance(warning, StaleMean)]
    if not means:
        message_boxes.tell(context.parent, headline, detail)
    elif message_boxes.ask(context.parent, headline, detail, "Compute the Mean…", refusal="Close"):
        blobs = [path for path in means if path.suffix == _MEAN_SUFFIX]
        _compute_mean(context, blobs[0] if blobs else means[0].with_suffix(_MEAN_SUFFIX))


def _compute_mean(context: Context, suggestion: Path) -> None:
    """Ask where the mean should go, since the one beside a dataset may be that of another, and write it."""
    dataset = context.session.document.dataset
    if out := file_dialogs.new_file(context.parent, f"Save the Mean of {dataset.name}", suggestion):
        dialect: Dialect = "tutorial" if dataset.message.dialect == "tutorial" else "bvlc"
        exporting.start(context, out, Plan(format="mean", dialect=dialect, overwrite=True))


def save_as(context: Context, then: Then = lambda: None) -> None:
    """Write one new source, and go on working in it."""
    from curator.batch.jobs import suffix_for

    session = context.session
    snapshot = session.snapshot
    if not session.downloads.permit("Save As", partial(save_as, context, then)):
        return
    own = snapshot.dataset.named_paths[0]
    same_kind = not snapshot.dataset.imported and snapshot.dataset.container.is_writable
    ending = f"-edited{own.suffix}" if same_kind else suffix_for(snapshot, Plan())
    out = file_dialogs.new_file(context.parent, "Save As", own.with_name(own.stem + ending))
    if out is None:
        return
    if same_kind and [out.resolve()] == [path.resolve() for path in snapshot.dataset.named_paths]:
        save(context, then)
        return
    plan = Plan(overwrite=True)
    session.jobs.start(
        f"Saving {out.name}",
        lambda progress: writing.export(snapshot, out, plan, progress),
        lambda report: _go_on_in(context, out, report, snapshot, then),
        writes=True,
    )


def _go_on_in(context: Context, out: Path, report: writing.Report, snapshot: Snapshot, then: Then) -> None:
    """Open the file that Save As wrote, with the same layout, tags and current record."""
    session = context.session
    if session.document.history is not snapshot.history or session.jobs.writing:
        session.status_message.emit(
            f"Saved {out.name}. You have edited since, so this window stays with the original."
        )
        return
    marks = session.document.marks
    new_numbers = partial(numbers_after_dropping, dropped=snapshot.dropped)
    guesses = renumber_guesses(session.snapshot.guesses, new_numbers)
    attachments = renumber_attachments(session.snapshot.attachments, new_numbers)
    number = session.record_selection.number or 0

    def carry_over() -> None:
        if session.can_edit:
            session.set_layout(replace(snapshot.layout, label_map=session.layout.label_map))
            for tag, records in marks.items():
                session.mark(tag, renumber(records, snapshot.dropped), True)
            if guesses:
                session.change_marks(lambda document: document.add_marks({}, guesses))
        if attachments:
            session.attach(attachments)
        session.record_selection.wait_for(renumber_one(number, snapshot.dropped))
        session.status_message.emit(" ".join([f"Saved {out.name}.", *report.notes]))
        then()

    replacing.replace_document(context, partial(open_document, [out]), then=carry_over)
