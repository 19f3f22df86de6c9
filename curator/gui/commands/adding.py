"""Adding photos and records to the open dataset: from files, or by way of the clipboard."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter

from curator.document import Snapshot
from curator.document.confirmation import confirmed
from curator.document.prepared import PreparedEdit, prepare_edit
from curator.errors import CuratorError
from curator.gui.commands.context import Command, Context
from curator.gui.dialogs import file_dialogs
from curator.gui.state.view_state import Page
from curator.gui.widgets import message_boxes
from curator.jobs import Progress
from curator.text import counted

if TYPE_CHECKING:  # The converters are imported when something is first added.
    from curator.adding import Addition

MIME_TYPE = "application/x-curator-records"
EMPTY_TOPIC = "empty"
_MOST_REMARKS = 8


def choose_files(context: Context) -> None:
    """Ask for photos or a dataset's files, and add them."""
    if paths := file_dialogs.existing_files(context.parent, "Add Photos or Records"):
        add_paths(context, paths)


def choose_folder(context: Context) -> None:
    """Ask for a folder of photos, a database or an annotation set, and add what it holds."""
    if folder := file_dialogs.folder(context.parent, "Add a Folder or a Database"):
        add_paths(context, [folder])


def add_paths(context: Context, paths: Sequence[str | Path]) -> None:
    """Add photos, or all the records of another dataset."""

    def convert(snapshot: Snapshot, progress: Progress) -> Addition:
        from curator import filling

        return filling.add_paths(snapshot, paths, progress)

    add_converted(context, convert)


def on_record_pages(command: Command, elsewhere: Command) -> Command:
    """Make a command that runs one way in the grid and the table, where records are selected."""

    def run(context: Context) -> None:
        chosen = command if context.view.page in (Page.GRID, Page.TABLE, Page.MAP) else elsewhere
        chosen(context)

    return run


def copy_records(context: Context) -> None:
    """Put the selected records on the system clipboard."""
    session = context.session
    snapshot = session.snapshot
    numbers = session.record_selection.selection
    may_scan = session.downloads.is_agreed

    def encode(progress: Progress) -> bytes:
        from curator.adding.clipboard import encode_records

        base = confirmed(snapshot, progress.part(0, 0.3)) if may_scan else snapshot
        return encode_records(base, numbers, progress.part(0.3, 1))

    def offer(encoded: bytes) -> None:
        data = QMimeData()
        data.setData(MIME_TYPE, encoded)
        QGuiApplication.clipboard().setMimeData(data)
        session.status_message.emit(f"Copied {counted(len(numbers), 'record')}")

    session.jobs.start("Copying records", encode, offer)


def paste_records(context: Context) -> None:
    """Add what the system clipboard holds: records, files or a picture."""
    from curator.adding import add_incoming
    from curator.adding.clipboard import decode_records
    from curator.adding.incoming import Incoming

    data = QGuiApplication.clipboard().mimeData() or QMimeData()
    if data.hasFormat(MIME_TYPE):
        read = partial(decode_records, bytes(data.data(MIME_TYPE).data()))
        add_converted(context, lambda snapshot, progress: add_incoming(snapshot, read, progress))
    elif files := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
        add_paths(context, files)
    elif data.hasImage():
        image = QGuiApplication.clipboard().image()

        def read_picture(_: Progress) -> list[Incoming]:
            return [Incoming.of_photo("pasted.png", _as_png(image))]

        add_converted(context, lambda snapshot, progress: add_incoming(snapshot, read_picture, progress))
    else:
        raise CuratorError("The clipboard holds no records, photos or files.")


def _as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def add_converted(context: Context, convert: Callable[[Snapshot, Progress], Addition]) -> None:
    """Convert in a job, say what that loses and guesses, and then add the records as one step."""
    session = context.session
    snapshot = session.snapshot

    def work(progress: Progress) -> tuple[Addition, PreparedEdit]:
        addition = convert(snapshot, progress)
        return addition, prepare_edit(snapshot, addition.edit)

    def finish(result: tuple[Addition, PreparedEdit]) -> None:
        addition, prepared = result
        edit = addition.edit
        if not _is_agreed(context, addition):
            return
        with session.reporting_errors():
            is_same_data = session.is_open and session.document.dataset.paths == snapshot.dataset.paths
            if not is_same_data or session.snapshot.history.layout is not snapshot.history.layout:
                raise CuratorError("The dataset or its layout changed meanwhile. Add these again.")
            session.apply(prepared)
            context.shell.dismiss_banner(EMPTY_TOPIC)
            is_listed = session.record_selection.go_to_record(int(edit.records[0]))
            added = f"Added {counted(len(edit.records), 'record')}"
            session.status_message.emit(added if is_listed else f"{added}. The filter may hide them.")

    session.jobs.start("Adding records", work, finish)


def _is_agreed(context: Context, addition: Addition) -> bool:
    """Ask, if anything would be lost or guessed."""
    sections = []
    for heading, remarks in (("Lost:", addition.losses), ("Guessed:", addition.guesses)):
        lines = [f"• {remark}" for remark in remarks[:_MOST_REMARKS]]
        if len(remarks) > _MOST_REMARKS:
            lines.append("• " + "; ".join(remarks[_MOST_REMARKS:]))
        if lines:
            sections.append("\n".join([heading, *lines]))
    if not sections:
        return True
    return (
        message_boxes.ask(context.parent, f"{addition.edit.title}?", "\n\n".join(sections), "Add") is not None
    )
