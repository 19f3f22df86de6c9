"""A dataset plus its history of edits: the one owner of what the user changes."""

from __future__ import annotations

import os
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from curator.arrays import NO_INTS, Ints, distinct
from curator.containers import stamp, sum_in_background
from curator.dataset import Dataset, Imported
from curator.document.edits import Edit, Rename, SetFeatures
from curator.document.history import History, Marks, Receipt
from curator.document.journal.journal import Journal
from curator.document.journal.known_sources import KnownSources
from curator.document.journal.recovery import Recovery, find_earlier_work
from curator.document.journal.relocation import combined
from curator.document.journal.tables import Contents
from curator.document.locks import Locked, SourceLock
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError
from curator.layouts import Layout
from curator.remote import NotFetched

REVIEWED = "reviewed"
"""The tag that marks a record as looked at."""
DISMISSED = "dismissed: "
"""Begins the tag of the records whose findings of one check the user has dismissed."""
_STEPS_TRIED = 8


class Document:
    """Use it from one thread, and hand `snapshot` to the others."""

    def __init__(self, dataset: Dataset, layout: Layout) -> None:
        self.snapshot = Snapshot(dataset, layout)
        self.read_only: str | None = None
        """Why nothing can be edited, if that is so."""
        self.journal_fault: str | None = None
        """Why the latest edits would not survive a crash, if that is so."""
        self.journal_notice: str | None = None
        """What to tell the user about earlier edits and tags. Editing and journalling work as usual."""
        self._contents = Contents(dataset.fingerprint)
        self._summed: Dataset | None = None
        self._journal: Journal | None = None
        self._described: Dataset | None = None
        """The dataset that `_contents.known` describes."""
        self._lock: SourceLock | None = None
        self._saving: Snapshot | None = None

    @property
    def dataset(self) -> Dataset:
        return self.snapshot.dataset

    @property
    def imported(self) -> Imported | None:
        return self.dataset.imported

    @property
    def layout(self) -> Layout:
        return self.snapshot.layout

    @property
    def history(self) -> History:
        return self.snapshot.history

    @property
    def marks(self) -> Marks:
        return self._contents.marks

    @property
    def tags(self) -> Marks:
        """The marks that the user named."""
        return {
            tag: records
            for tag, records in self.marks.items()
            if tag != REVIEWED and not tag.startswith(DISMISSED)
        }

    def note_inputs(self, *paths: Path | str | None) -> None:
        """Keep exports from writing over these files, which the user brought to the dataset."""
        self.snapshot = self.snapshot.having_read(*paths)

    # The journal

    def lock(self) -> None:
        """Claim the sources. Raises `Locked` if another window has any of them.

        Where no lock can be written, work goes on without: a save still refuses sources that have changed.
        """
        lock = self._lock or SourceLock()
        try:
            lock.cover(self.dataset.paths)
        except Locked:
            raise
        except CuratorError:
            return
        self._lock = lock

    def start_journal(self, keep_layout: bool = False) -> Recovery | None:
        """Lock the sources and journal from now on. If another window has them, become read-only.

        Marks come back at once. Unsaved edits are returned: `restore` them, or the next edit discards them.
        """
        try:
            self.lock()
        except Locked as error:
            self.read_only = str(error)
            return None
        self.read_only = None
        journal = Journal(self.dataset.paths)
        try:
            found = find_earlier_work(self.dataset, journal, self._lock)
        except CuratorError as error:
            journal.close()
            self.journal_fault = str(error)
            return None
        self._journal = journal
        self.journal_notice = " ".join(found.notices) or None
        journal.notice = None
        stored = found.contents
        layout = self.layout if keep_layout else stored.layout
        if layout and not keep_layout:
            self._use_stored_layout(layout)
        self._contents = replace(self._contents, marks=stored.marks, layout=layout)
        if found.recovery:  # Until the user decides, marking a record must not cost the edits.
            self._contents = replace(stored, layout=layout)
        else:
            self._contents = replace(self._contents, known=KnownSources.of(self.dataset))
        return found.recovery

    def _use_stored_layout(self, layout: Layout) -> None:
        """A label map that has moved with the data is the one that was found on opening."""
        found = self.layout.label_map
        if found and layout.label_map and not self.dataset.is_remote and not os.path.exists(layout.label_map):  # noqa: PTH110
            layout = replace(layout, label_map=found)
        evidence = ("You chose this layout for this dataset.",)
        self.snapshot = replace(self.snapshot, layout=replace(layout, evidence=evidence))

    def restore(self, recovery: Recovery) -> None:
        self._require_idle()
        self._become(self.snapshot.with_history(recovery.history))

    def discard_edits(self) -> None:
        self._require_no_save()
        self._become(self.snapshot.with_history(History()))

    def close(self) -> None:
        """Unsaved edits stay in the journal."""
        if self._journal:
            self._journal.close()
        if self._lock:
            self._lock.release()
        self._journal = self._lock = None
        self.dataset.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Editing

    def apply(self, edit: Edit) -> None:
        """Raises `CuratorError`, with nothing changed, if the records cannot take the edit."""
        self._require_editable()
        if not len(edit.records):
            return
        for number in edit.records[[0, -1]].tolist():
            self.dataset.locate(number)
        if self._saving is not None:
            if np.isin(edit.records, self._saving.dropped).any():
                raise CuratorError("The save that is running removes this record.")
            if edit.cancels is not None:
                raise CuratorError("An edit cannot be reverted while a save is running.")
        after = self.snapshot.plus(edit)
        for step in edit.steps[:_STEPS_TRIED]:
            if isinstance(step.operation, SetFeatures | Rename) and len(step.records):
                with suppress(NotFetched):  # The trial is not worth a wait for the network.
                    after.payload(int(step.records[0]))
        self._become(after)

    @property
    def next_undo(self) -> Edit | None:
        floor = 0 if self._saving is None else self._saving.history.cursor
        return self.history.edits[self.history.cursor - 1] if self.history.cursor > floor else None

    @property
    def next_redo(self) -> Edit | None:
        edits = self.history.edits
        cursor = self.history.cursor
        blocked = self._saving is not None and len(self._saving.dropped) > 0
        return edits[cursor] if cursor < len(edits) and not blocked else None

    def undo(self) -> Edit | None:
        self._require_editable()
        if edit := self.next_undo:
            self._become(self.snapshot.at(self.history.cursor - 1))
        return edit

    def redo(self) -> Edit | None:
        self._require_editable()
        if edit := self.next_redo:
            self._become(self.snapshot.at(self.history.cursor + 1))
        return edit

    def mark(self, tag: str, records: Ints, on: bool = True) -> None:
        """Tags live in the journal, never in the data."""
        self._require_editable()
        old = self.marks.get(tag, NO_INTS)
        marks = {**self.marks, tag: distinct(old, records) if on else old[~np.isin(old, records)]}
        self._record(marks={tag: records for tag, records in marks.items() if len(records)})

    def set_layout(self, layout: Layout, remember: bool = True) -> None:
        self.snapshot = replace(self.snapshot, layout=layout)
        self._record(layout=layout if remember else None)

    def extend(self, dataset: Dataset) -> None:
        """Go on with a dataset that begins with this one's sources. Edits keep their record numbers."""
        self._require_idle()
        old = journal = self._journal
        contents = self._contents
        if old and dataset.paths != self.dataset.paths:
            journal = Journal(dataset.paths)
            with closing(journal):
                together = journal.read(dataset.fingerprint)
            if together.history.is_modified:
                raise CuratorError("Together these sources have unsaved edits. Open them together instead.")
            if together.fingerprint == dataset.fingerprint:
                contents = combined(contents, together)
        if self._lock:
            self._lock.cover(dataset.paths)
        self._journal = journal
        self._contents = contents
        self._become(replace(self.snapshot, dataset=dataset))
        if old and old is not journal and not self.journal_fault:
            old.delete()

    # Saving. The writing itself is in `curator.save`.

    def begin_save(self) -> Snapshot:
        """Until the save ends, undo stops at this snapshot."""
        self._require_idle()
        self._become(self.snapshot)
        self._saving = self.snapshot
        return self.snapshot

    def expect(self, receipt: Receipt) -> None:
        """Tell the journal what the sources are about to become, in case of a crash before `mark_saved`."""
        self._record(receipt=receipt)
        # A journal that is out of date would offer the saved edits again. Without any, nothing is at risk.
        if self.journal_fault and self._journal and os.path.exists(self._journal.path):  # noqa: PTH110
            raise CuratorError(self.journal_fault)

    def mark_saved(self, receipt: Receipt, dataset: Dataset) -> None:
        self._saving = None
        self._contents = self._contents.after(receipt)
        self._become(replace(self.snapshot, dataset=dataset).with_history(self._contents.history))

    def abandon_save(self) -> None:
        """If some of the new files are in place, only opening the dataset again can make it whole."""
        self._saving = None
        if receipt := self._contents.receipt:
            files = [file for source in self.dataset.sources for file in source.files if file.exists()]
            if (set(receipt.fingerprint) - set(self.dataset.fingerprint)) & set(map(stamp, files)):
                self.read_only = "A save was begun but not finished. Open the dataset again to finish it."
            else:
                self._record(receipt=None)

    def _require_no_save(self) -> None:
        if self._saving is not None:
            raise CuratorError("Wait for the save that is running to end.")

    def _require_idle(self) -> None:
        self._require_editable()
        self._require_no_save()

    def _require_editable(self) -> None:
        if self.read_only:
            raise CuratorError(f"This dataset is read-only. {self.read_only}")

    def _become(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        if self._journal and self._described is not snapshot.dataset:
            self._described = snapshot.dataset
            self._contents = replace(self._contents, known=KnownSources.of(snapshot.dataset))
        if self._journal and self._summed is not snapshot.dataset and snapshot.history.is_modified:
            self._summed = snapshot.dataset  # So that a mere change of attributes cannot strand the edits.
            sum_in_background(snapshot.dataset.sources)
        self._record(history=snapshot.history, fingerprint=snapshot.dataset.fingerprint)

    def _record(self, **changes: object) -> None:
        self._contents = replace(self._contents, **changes)  # type: ignore[arg-type]
        if self._journal:
            try:
                self._journal.write(self._contents)
                self.journal_fault = None
                if self._journal.notice:
                    self.journal_notice = self._journal.notice
                    self._journal.notice = None
            except CuratorError as error:
                self.journal_fault = str(error)
