"""Opening a command's dataset, and keeping the command's own output off it."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from curator.cli.output import printable, progress_bar
from curator.errors import CuratorError, explaining
from curator.remote import is_remote, locate

if TYPE_CHECKING:
    from curator.document import Document, Snapshot
    from curator.jobs.executors import Executor


@contextmanager
def opened(
    paths: Sequence[str], layout: str | None, label_map: Path | None, proto: Path | None, message: str | None
) -> Iterator[Document]:
    """What an import or a layout leaves out goes to stderr afterwards, so that a refusal is one message."""
    from curator.opening import open_document

    with progress_bar("Opening") as progress:
        document = open_document(paths, layout, label_map, proto, message, progress)
    with document:
        yield document
    import_notes = document.imported.notes if document.imported else ()
    for note in (*import_notes, *document.layout.gaps):
        print(printable(note), file=sys.stderr)


def confirm(document: Document, executor: Executor | None = None) -> None:
    """Confirm or widen the document's layout against every record."""
    from curator.document.confirmation import confirmed

    with progress_bar("Scanning") as progress:
        document.snapshot = confirmed(document.snapshot, progress, executor)


def require_writable(out: Path, *snapshots: Snapshot) -> None:
    """For a picture or a report. Ask before the work, which may take long."""
    with explaining(f"write {out}"):
        if out.is_dir():
            raise CuratorError(f"Cannot write {out}: it is a folder.")
        if not out.parent.is_dir():
            raise CuratorError(f"Cannot write {out}: there is no such folder.")
        inputs = (path for each in snapshots for path in _inputs(each) if not is_remote(path))
        if out.exists() and any(map(out.samefile, inputs)):
            raise CuratorError(f"Cannot write {out}: it is part of the dataset.")


def _inputs(snapshot: Snapshot) -> Iterator[Path]:
    yield from snapshot.dataset.named_paths
    for source in snapshot.dataset.sources:
        yield from source.files
    if snapshot.layout.label_map:
        yield locate(snapshot.layout.label_map)
