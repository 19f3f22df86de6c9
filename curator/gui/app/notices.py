"""The banners that say what is unusual about a dataset."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from curator.dataset.paths import missing_shards, siblings
from curator.dataset.summary import unread_parts
from curator.gui.commands import documents, exporting, layouts
from curator.gui.widgets import message_boxes
from curator.jobs import Progress
from curator.text import counted, size_text

if TYPE_CHECKING:
    from curator.gui.app.window import Window


def after_opening(window: Window) -> None:
    document = window.session.document
    banners = window.banners
    paths = document.dataset.named_paths
    if document.read_only:
        banners.post(
            "lock",
            f"Read-only. {document.read_only}",
            {"Try Again": partial(documents.open_paths, window, paths)},
        )
    if imported := document.imported:
        left_out = f" {imported.notes[0]}" if imported.notes else ""
        offers = {
            "All Notes": partial(
                message_boxes.tell, window, "Notes on the import", "\n\n".join(imported.notes)
            )
        }
        text = (
            f"Imported from {imported.title}. Its files stay as they are; Save writes a TFRecord.{left_out}"
        )
        banners.post("import", text, offers if len(imported.notes) > 1 else {})
    if document.dataset.is_remote:
        ask_to_download(window, "", window.query_state.need_columns)
    after_edit(window)

    if document.layout.image.encoding == "path":
        window.session.when_shown(
            window.session.record_selection.number or 0, partial(_offer_image_folder, window)
        )

    def look(progress: Progress) -> tuple[list[Path], list[str]]:
        return siblings(paths[0]), missing_shards(paths)

    def tell(found: tuple[list[Path], list[str]]) -> None:
        shards, missing = found
        if set(shards) > set(paths):
            text = f"This is part of a set of {len(shards):,} shards."
            banners.post("siblings", text, {"Open All": partial(documents.open_paths, window, shards)})
        if missing:
            more = f" and {len(missing) - 2:,} more" if len(missing) > 2 else ""
            banners.post(
                "missing", f"The set lacks {counted(len(missing), 'shard')}: {', '.join(missing[:2])}{more}."
            )

    window.session.jobs.start("Looking for shards", look, tell, lambda error: True)


def _offer_image_folder(window: Window) -> None:
    if (shown := window.session.shown) and shown.pixels is None:
        text = "These records name image files, which are not where Curator looked."
        window.banners.post(
            "images", text, {"Choose Their Folder…": partial(layouts.choose_image_folder, window)}
        )


def ask_to_download(window: Window, purpose: str, then: Callable[[], object]) -> None:
    downloads = window.session.downloads

    def agree() -> None:
        window.banners.dismiss("download")
        downloads.is_agreed = True
        with window.session.reporting_errors():
            then()
        if window.query_state.wanted is not None:
            window.query_state.need_columns()

    size = size_text(downloads.size)
    text = (
        f"{purpose} needs every record: a download of {size}."
        if purpose
        else f"Records are downloaded as you reach them. The whole set is {size}."
    )
    window.banners.dismiss("download")
    window.banners.post("download", text, {"Download All": agree})


def after_failed_download(window: Window, reason: str) -> None:
    def try_again() -> None:
        window.banners.dismiss("server")
        window.session.read_again()

    window.banners.post("server", f"{reason} Your edits are kept.", {"Try Again": try_again})


def after_indexing(window: Window) -> None:
    if unread := unread_parts(window.session.document.dataset):
        window.banners.post(
            "unread", f"Curator does not read {unread[0]}. Edits can be exported, but not saved in place."
        )
    if gaps := window.session.layout.gaps:
        window.banners.post("layout", " ".join(gaps), {"Change Layout…": partial(layouts.edit, window)})
    else:
        window.banners.dismiss("layout")
    if damage := window.session.damage:
        first = f"{damage[0].file.name} is damaged at byte {damage[0].offset:,}: {damage[0].reason}."
        offers = {"List All": partial(exporting.list_damage, window)} if len(damage) > 1 else {}
        more = f" There are {len(damage):,} damaged stretches in all." if len(damage) > 1 else ""
        window.banners.post(
            "damage", first + more, {**offers, "Repaired Copy…": partial(exporting.repair, window)}
        )


def after_edit(window: Window) -> None:
    """Say what has become of the journal. This also follows tagging and opening."""
    document = window.session.document
    if document.journal_notice:
        window.banners.post("journal", document.journal_notice)
        document.journal_notice = None
    if fault := document.journal_fault:
        window.banners.post("journal fault", f"Your edits would not survive a crash, so save soon. {fault}")
    else:
        window.banners.dismiss("journal fault")
