"""Saving a document's edits into its own sources: the one sequence that every front end follows."""

from __future__ import annotations

from enum import Enum, auto

from curator.dataset import Dataset
from curator.document import Document, Receipt
from curator.jobs import SILENT, Progress
from curator.save.staged_save import SaveAsOnly, StagedSave, can_save_in_place, require_saveable, stage_save

__all__ = ["Save", "SaveAsOnly", "StagedSave", "can_save_in_place", "require_saveable", "save", "stage_save"]


class _State(Enum):
    BEGUN = auto()
    STAGED = auto()
    JOURNALLED = auto()
    COMMITTED = auto()
    ENDED = auto()


class Save:
    """One save, as a state machine: `stage`, `journal`, `commit`, `finish`; or `abandon` at any point.

    `stage` and `commit` do the slow work, on any thread. The rest belongs to the document's thread.
    Editing may go on until `commit`, which closes the sources.
    """

    def __init__(self, document: Document, start_format: str | None = None) -> None:
        """`start_format` is the annotation format to begin in a folder of bare photos."""
        self._start_format = start_format
        document.lock()
        self._document = document
        self._snapshot = document.begin_save()
        self._state = _State.BEGUN
        self._staged: StagedSave | None = None
        self._saved: Dataset | None = None

    @property
    def receipt(self) -> Receipt:
        """What the save puts on disk. It is known once the files are staged."""
        assert self._staged is not None
        return self._staged.receipt

    @property
    def warnings(self) -> list[str]:
        """What could not be kept up to date. It is known once the files are staged."""
        return self._staged.warnings if self._staged else []

    def stage(self, progress: Progress = SILENT) -> None:
        """Write and verify the new files, beside the old ones."""
        self._require(_State.BEGUN)
        if self._snapshot.dataset.imported:
            from curator.save.sets import stage_set_save  # The readers are slow to load.

            self._staged = stage_set_save(self._snapshot, self._start_format, progress)
        else:
            self._staged = stage_save(self._snapshot, progress)
        self._state = _State.STAGED

    def journal(self) -> None:
        """Tell the journal what is about to happen. Doing so again, before a retry, is harmless."""
        self._require(_State.STAGED, _State.JOURNALLED)
        assert self._staged is not None
        self._document.expect(self._staged.receipt)
        self._state = _State.JOURNALLED

    def commit(self) -> None:
        """Put the new files in place, and open them. After `RenameRefused` it may be called again."""
        self._require(_State.JOURNALLED)
        assert self._staged is not None
        self._saved = self._staged.commit()
        self._state = _State.COMMITTED

    def finish(self) -> None:
        """Move the document to the new files."""
        self._require(_State.COMMITTED)
        assert self._staged is not None and self._saved is not None
        self._state = _State.ENDED
        self._document.mark_saved(self._staged.receipt, self._saved)

    def abandon(self) -> None:
        """Give up, unless the save has ended. If some files are in place, the next open finishes it."""
        if self._state is _State.ENDED:
            return
        self._state = _State.ENDED
        try:
            if self._staged:
                self._staged.discard()
        finally:
            self._document.abandon_save()

    def _require(self, *allowed: _State) -> None:
        if self._state not in allowed:
            raise RuntimeError(f"This step cannot follow the state {self._state.name} of a save.")


def save(document: Document, progress: Progress = SILENT, start_format: str | None = None) -> list[str]:
    """Save in the calling thread. Returns warnings about what could not be kept up to date."""
    running = Save(document, start_format)
    try:
        running.stage(progress)
        running.journal()
        running.commit()
        running.finish()
    finally:
        running.abandon()
    return running.warnings
