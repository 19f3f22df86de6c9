"""The banners that say what is unusual about a dataset."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

from curator.dataset import Imported
from curator.dataset.paths import missing_shards, siblings
from curator.dataset.summary import unread_parts
from curator.gui.commands import documents, exporting, layouts, model_memory
from curator.gui.commands.context import Context
from curator.gui.widgets import message_boxes
from curator.jobs import Progress
from curator.text import counted, size_text


def follow(context: Context) -> None:
    """Post and dismiss banners as the session changes, from now on."""
    session = context.session
    session.indexed.connect(partial(_after_indexing, context))
    session.shown_changed.connect(partial(_offer_to_reopen, context))
    session.downloads.asked.connect(lambda purpose, then: _ask_to_download(context, purpose, then))
    session.downloads.failed.connect(lambda reason: _after_failed_download(context, reason))
    session.edited.connect(lambda _: _report_journal(context))
    session.attached.connect(lambda: context.shell.dismiss_banner("outdated"))
    session.attached.connect(partial(model_memory.withdraw_offer, context))
    session.outdated.connect(lambda text: context.shell.post_banner("outdated", text))
    session.marked.connect(partial(_report_journal, context))


def _offer_to_reopen(context: Context) -> None:
    shown = context.session.shown
    if shown and shown.is_source_changed:
        text = "Another program has changed these files. Opening them again keeps your edits."
        context.shell.post_banner("changed", text, {"Open Again": partial(documents.reopen, context)})


def after_opening(context: Context) -> None:
    """Post the banners for a dataset that has just been opened."""
    document = context.session.document
    paths = document.dataset.named_paths
    if document.read_only:
        context.shell.post_banner(
            "lock",
            f"Read-only. {document.read_only}",
            {"Try Again": partial(documents.open_paths, context, paths)},
        )
    if imported := document.imported:
        _report_import(context, imported)
        tell_more = partial(_report_later_notes, context, imported, imported.notes)
        context.session.indexed.connect(tell_more, Qt.ConnectionType.SingleShotConnection)
    if document.dataset.is_remote:
        _ask_to_download(context, "", context.workspace.query_state.need_columns)
    _report_journal(context)
    model_memory.offer(context)

    if document.layout.image.encoding == "path":
        context.session.when_shown(
            context.session.record_selection.number or 0, partial(_offer_image_folder, context)
        )

    def look(progress: Progress) -> tuple[list[Path], list[str]]:
        return siblings(paths[0]), missing_shards(paths)

    def tell(found: tuple[list[Path], list[str]]) -> None:
        shards, missing = found
        if set(shards) > set(paths):
            text = f"This is part of a set of {len(shards):,} shards."
            context.shell.post_banner(
                "siblings", text, {"Open All": partial(documents.open_paths, context, shards)}
            )
        if missing:
            more = f" and {len(missing) - 2:,} more" if len(missing) > 2 else ""
            context.shell.post_banner(
                "missing", f"The set lacks {counted(len(missing), 'shard')}: {', '.join(missing[:2])}{more}."
            )

    context.session.jobs.start("Looking for shards", look, tell, lambda error: True)


def _report_import(context: Context, imported: Imported) -> None:
    """Say which kind of annotation set is open, and the first thing that was left out of it."""
    from curator.save.in_place import can_save_in_place

    notes = imported.notes
    losses = [note for note in notes if "left out" in note]
    left_out = f" {(losses or notes)[0]}" if notes else ""
    is_patched = can_save_in_place(context.session.document.dataset)
    saving = "Save changes its own files." if is_patched else "Its files stay as they are: export your edits."
    text = f"Opened as {imported.title}. {saving}{left_out}"
    show_all = partial(message_boxes.tell, context.parent, "Notes on the import", "\n\n".join(notes))
    context.shell.dismiss_banner("import")
    context.shell.post_banner("import", text, {"All Notes": show_all} if len(notes) > 1 else {})


def _report_later_notes(context: Context, imported: Imported, told: tuple[str, ...]) -> None:
    """Post the set's banner again, if the headers of its images have given cause for more notes."""
    if context.session.document.imported is imported and imported.notes != told:
        _report_import(context, imported)


def _offer_image_folder(context: Context) -> None:
    shown = context.session.shown
    if shown and shown.pixels is None:
        text = "These records name image files, which are not where Curator looked."
        context.shell.post_banner(
            "images", text, {"Choose Their Folder…": partial(layouts.choose_image_folder, context)}
        )


def _ask_to_download(context: Context, purpose: str, then: Callable[[], object]) -> None:
    downloads = context.session.downloads

    def agree() -> None:
        context.shell.dismiss_banner("download")
        downloads.is_agreed = True
        with context.session.reporting_errors():
            then()
        if context.workspace.query_state.wanted is not None:
            context.workspace.query_state.need_columns()

    size = size_text(downloads.size)
    text = (
        f"{purpose} needs every record: a download of {size}."
        if purpose
        else f"Records are downloaded as you reach them. The whole set is {size}."
    )
    context.shell.dismiss_banner("download")
    context.shell.post_banner("download", text, {"Download All": agree})


def _after_failed_download(context: Context, reason: str) -> None:
    def try_again() -> None:
        context.shell.dismiss_banner("server")
        context.session.read_again()

    context.shell.post_banner("server", f"{reason} Your edits are kept.", {"Try Again": try_again})


def _after_indexing(context: Context) -> None:
    if unread := unread_parts(context.session.document.dataset):
        if context.session.document.dataset.container.saves_unread:
            outcome = "A save keeps that, and an export leaves it out."
        else:
            outcome = "Edits can be exported, but not saved in place."
        context.shell.post_banner("unread", f"Curator does not read {unread[0]}. {outcome}")
    if gaps := context.session.layout.gaps:
        context.shell.post_banner(
            "layout", " ".join(gaps), {"Change Layout…": partial(layouts.edit, context)}
        )
    else:
        context.shell.dismiss_banner("layout")
    if damage := context.session.damage:
        first = f"{damage[0].file.name} is damaged at byte {damage[0].offset:,}: {damage[0].reason}."
        offers = {"List All": partial(exporting.list_damage, context)} if len(damage) > 1 else {}
        more = f" There are {len(damage):,} damaged stretches in all." if len(damage) > 1 else ""
        context.shell.post_banner(
            "damage", first + more, {**offers, "Repaired Copy…": partial(exporting.repair, context)}
        )


def _report_journal(context: Context) -> None:
    """Say what has become of the journal. This also follows tagging and opening."""
    document = context.session.document
    if document.journal_notice:
        context.shell.post_banner("journal", document.journal_notice)
        document.journal_notice = None
    if fault := document.journal_fault:
        context.shell.post_banner(
            "journal fault", f"Your edits would not survive a crash, so save soon. {fault}"
        )
    else:
        context.shell.dismiss_banner("journal fault")
