"""Putting one document in the place of another, once nothing is left to ask about the old one."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from curator.document import Document, Recovery
from curator.document.journal.relocation import index_for_journal
from curator.errors import Ambiguous, CuratorError
from curator.gui.commands.context import Context
from curator.gui.state.remedies import explain
from curator.gui.state.view_state import Page
from curator.gui.widgets import message_boxes
from curator.jobs import Progress
from curator.messages import Kind
from curator.text import collecting_guesses, counted


def replace_document(
    context: Context,
    load: Callable[..., Document],
    keep_layout: bool = False,
    then: Callable[[], None] = lambda: None,
    keep_edits: bool = False,
) -> None:
    """Load a document in a job, and show it in place of the open one. `load` takes a `progress`.

    If it opens, the unsaved edits of this moment are discarded; with `keep_edits` they stay in the journal.
    """
    session = context.session
    given_up = session.document.history if session.is_open else None
    guesses: list[str] = []

    def work(progress: Progress) -> tuple[Document, dict[str, Kind]]:
        with collecting_guesses() as collected:
            document = load(progress=progress)
        guesses.extend(collected)
        try:
            index_for_journal(document.dataset, progress)
        except BaseException:
            document.close()
            raise
        return document, dict(document.dataset.sample().kinds)

    def show(result: tuple[Document, dict[str, Kind]]) -> None:
        document, features = result
        if session.jobs.writing:
            document.close()
            raise CuratorError("A write began meanwhile. Open the dataset again when it has ended.")
        is_given_up = session.is_open and session.document.history is given_up
        close_without_asking(context, discard=is_given_up and not keep_edits)
        if recovery := document.start_journal(keep_layout):
            _offer_recovery(context, document, recovery)
        place = context.workspace.settings.place_of(document.dataset.named_paths)
        record = place.get("record", 0)
        is_unfetched = document.dataset.is_remote and record >= len(document.dataset)
        session.set_document(document, features, 0 if is_unfetched else record)
        remembered = next((page for page in Page if page.value == place.get("page")), None)
        context.shell.show_dataset(remembered, guesses)
        context.workspace.restore_filter(place)
        context.workspace.remember_place()
        then()

    def report_failure(error: BaseException) -> bool:
        if isinstance(error, Ambiguous):
            if kind := _ask_what_lines_are(context, error):
                replace_document(context, partial(load, yolo_lines=kind), keep_layout, then, keep_edits)
        elif isinstance(error, CuratorError):
            message_boxes.tell(context.parent, "This cannot be opened", explain(error))
        return True

    session.jobs.start("Opening", work, show, report_failure)


def _ask_what_lines_are(context: Context, doubt: Ambiguous) -> str | None:
    kinds = {description: kind for kind, description in doubt.choices.items()}
    answer = message_boxes.ask(context.parent, "What does each line hold?", str(doubt), *kinds)
    return kinds.get(answer or "")


def _offer_recovery(context: Context, document: Document, recovery: Recovery) -> None:
    """Ask whether to restore unsaved edits. Escape restores too, so that no slip loses them."""
    count = counted(recovery.history.unsaved_count, "unsaved edit")
    detail = f"{document.dataset.name} has {count} from last time."
    if recovery.made_on:
        detail += f"\n\nYou were editing {recovery.made_on}. The edits follow its records here."
    if recovery.sources_changed:
        detail += (
            "\n\nAnother program has changed the files since. The edits go by record number, "
            "so look through them under Changes before you save."
        )
    if message_boxes.confirm(
        context.parent, "Restore your unsaved edits?", detail, safe="Restore", other="Discard Them"
    ):
        document.restore(recovery)
    else:
        document.discard_edits()


def close_without_asking(context: Context, discard: bool) -> None:
    """Close the document. Its unsaved edits stay in the journal, unless they are to be discarded.

    Those that the user chose to keep for later always stay.
    """
    session = context.session
    if not session.is_open:
        return
    context.workspace.remember_place()
    document = session.document
    is_kept = document.history is context.workspace.kept_history
    context.workspace.kept_history = None
    if discard and not is_kept and not document.read_only:
        document.abandon_save()
        document.discard_edits()
    context.view.tools.use(None)
    context.shell.clear_banners()
    session.set_document(None, {})
    document.close()
