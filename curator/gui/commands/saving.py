"""Save and Save As, and the questions that keep unsaved work from being lost."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from curator import export as writing
from curator.batch.jobs import suffix_for
from curator.containers import WRITERS
from curator.dataset import Dataset
from curator.document import Snapshot
from curator.document.history import renumbered
from curator.errors import Cancelled, CuratorError
from curator.export import Plan
from curator.gui.commands import replacing
from curator.gui.commands.context import Context
from curator.gui.widgets import file_dialogs as choosers
from curator.gui.widgets import message_boxes
from curator.opening import open_document
from curator.save.in_place import SaveAsOnly, StagedSave, stage_save
from curator.save.staging import RenameRefused
from curator.text import counted

Then = Callable[[], object]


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
        for job in session.jobs.writing if answer == "Stop It" else []:
            job.cancel()
        if answer:
            session.jobs.after_writing(retry)
        return False
    if not session.is_open or not session.document.history.is_modified or session.document.read_only:
        return True
    count = counted(session.document.history.unsaved_count, "unsaved edit")
    answer = message_boxes.ask(
        context.parent, f"Save {session.document.dataset.name}?", f"It has {count}.", "Save", "Discard"
    )
    if answer == "Save":
        with session.reporting_errors():
            save(context, then=retry)
    return answer == "Discard"


def save(context: Context, then: Then = lambda: None) -> None:
    dataset = context.session.document.dataset
    if dataset.imported or dataset.is_remote or dataset.form.container not in WRITERS:
        save_as(context, then)
        return
    if dropped := len(context.session.snapshot.dropped):
        detail = "The records after them get new numbers, and Undo will not reach back past this save."
        if not message_boxes.ask(
            context.parent, f"Save, and remove {counted(dropped, 'dropped record')} for good?", detail, "Save"
        ):
            return
    _Save(context, then).start()


class _Save:
    """Stages on the writer thread while editing goes on, then pauses editing for the renames alone."""

    def __init__(self, context: Context, then: Then) -> None:
        self._context = context
        self._session = context.session
        self._then = then
        self._document = context.session.document
        self._title = f"Saving {self._document.dataset.name}"
        self._staged: StagedSave | None = None

    def start(self) -> None:
        work = partial(stage_save, self._document.begin_save())
        self._session.is_saving = True
        self._job = self._session.jobs.start(self._title, work, self._commit, self._on_stopped, writes=True)
        self._session.state_changed.emit()

    def _commit(self, staged: StagedSave) -> None:
        self._staged = staged
        self._session.jobs.forget(self._job)
        try:
            if self._job.cancelled:
                raise Cancelled
            self._document.expect(staged.receipt)
        except (CuratorError, Cancelled) as error:
            self._on_stopped(error)
            return
        self._session.pause(True)
        self._job = self._session.jobs.start(
            self._title,
            lambda _: staged.commit(),
            self._finish,
            self._on_stopped,
            writes=True,
            can_cancel=False,
        )

    def _finish(self, dataset: Dataset) -> None:
        assert self._staged is not None
        self._document.mark_saved(self._staged.receipt, dataset)
        self._session.is_saving = False
        self._session.after_save(self._staged.receipt.dropped)
        self._job.outcome = " ".join(self._staged.warnings)
        self._session.status_message.emit(f"Saved {dataset.name}")
        if self._staged.warnings:
            message_boxes.tell(self._context.parent, "Saved, but note", "\n\n".join(self._staged.warnings))
        self._then()

    def _on_stopped(self, error: BaseException) -> bool:
        context = self._context
        staged = self._staged
        if (
            isinstance(error, RenameRefused)
            and staged
            and message_boxes.ask(context.parent, "The save is not finished", str(error), "Try Again")
        ):
            self._commit(staged)
            return True
        if staged:
            staged.discard()
        self._document.abandon_save()
        self._session.is_saving = False
        self._session.pause(False)
        self._session.replaced.emit()
        if self._document.read_only:
            context.shell.post_banner("lock", self._document.read_only)
        elif isinstance(error, CuratorError) and not isinstance(error, RenameRefused):
            headline = (
                "This cannot be saved in place" if isinstance(error, SaveAsOnly) else "Nothing was saved"
            )
            if message_boxes.ask(context.parent, headline, str(error), "Save As…"):
                save_as(context, self._then)
        return True


def save_as(context: Context, then: Then = lambda: None) -> None:
    """Write one new source, and go on working in it."""
    session = context.session
    snapshot = context.session.snapshot
    if not session.downloads.permit("Save As", partial(save_as, context, then)):
        return
    own = snapshot.dataset.named_paths[0]
    same_kind = not snapshot.dataset.imported and snapshot.dataset.form.container in WRITERS
    ending = f"-edited{own.suffix}" if same_kind else suffix_for(snapshot, Plan())
    out = choosers.new_file(context.parent, "Save As", own.with_name(own.stem + ending))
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
    session = context.session
    if session.document.history is not snapshot.history or session.jobs.writing:
        session.status_message.emit(
            f"Saved {out.name}. You have edited since, so this window stays with the original."
        )
        return
    marks = session.document.marks
    number = session.record_selection.number or 0

    def carry_over() -> None:
        if session.can_edit:
            session.set_layout(replace(snapshot.layout, label_map=session.layout.label_map))
            for tag, records in marks.items():
                session.mark(tag, renumbered(records, snapshot.dropped), True)
        session.record_selection.wait_for(number - int(snapshot.dropped.searchsorted(number)))
        session.status_message.emit(" ".join([f"Saved {out.name}.", *report.notes]))
        then()

    replacing.replace_document(context, partial(open_document, [out]), then=carry_over)
