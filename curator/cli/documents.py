"""Opening a command's dataset, and keeping the command's own output off it."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from curator.cli.output import printable, progress_bar

if TYPE_CHECKING:
    from curator.document import Document, Snapshot
    from curator.jobs.executors import Executor


@contextmanager
def open_for_command(
    paths: Sequence[str],
    layout: str | None,
    label_map: Path | None,
    proto: Path | None,
    message: str | None,
    yolo_lines: str | None = None,
) -> Iterator[Document]:
    """Open a command's dataset, and close it afterwards.

    What an import or a layout leaves out goes to stderr at the end, so that a refusal is one message.
    """
    from curator.opening import open_document

    with progress_bar("Opening") as progress:
        document = open_document(paths, layout, label_map, proto, message, progress, yolo_lines)
    with document:
        yield document
    import_notes = document.imported.notes if document.imported else ()
    for note in (*import_notes, *document.layout.gaps):
        print(printable(note), file=sys.stderr)


def confirm_layout(document: Document, executor: Executor | None = None) -> None:
    """Confirm or widen the document's layout against every record."""
    from curator.document.confirmation import confirmed

    with progress_bar("Scanning") as progress:
        document.adopt_layout(confirmed(document.snapshot, progress, executor).layout)


def require_writable(out: Path, *snapshots: Snapshot) -> None:
    """Refuse a path for a picture or a report that cannot be written, or that is an input.

    Call it before the work, which may take long.
    """
    from curator.export import inputs

    inputs.require_writable(out, *snapshots)
