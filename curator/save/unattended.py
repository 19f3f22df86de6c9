"""Saving edits that were made outside the window, without harm to what the window keeps for the data."""

from curator.document import Document
from curator.errors import CuratorError
from curator.jobs import Progress
from curator.save.in_place import require_saveable, save


def save_edits(document: Document, progress: Progress, start_format: str | None = None) -> list[str]:
    """Save a document that has no journal yet. Returns warnings about what could not be kept up to date.

    Tags from the window follow their records, and the document's own join them. Unsaved edits from the
    window refuse the save, which could leave them on other records.
    """
    snapshot = document.snapshot
    marks = document.marks
    snapshot.dataset.index(progress.part(0, 0.1))
    require_saveable(snapshot.dataset)
    document.lock()
    if document.start_journal():
        raise CuratorError(
            f"{snapshot.dataset.name} has unsaved edits waiting. "
            "Open it in the window, and save or discard them first."
        )
    document.adopt_layout(snapshot.layout)
    if marks:
        document.add_marks(marks, snapshot.guesses)
    try:
        return save(document, progress.part(0.1, 1), start_format)
    except BaseException:
        if not document.read_only:  # Otherwise the next open finishes the save, and needs the journal.
            document.discard_edits()
        raise
