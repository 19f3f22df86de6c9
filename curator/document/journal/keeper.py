"""Keeping one open document's journal up to date, and its sources locked."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace

from curator.containers import stamp, sum_in_background
from curator.dataset import Dataset
from curator.document.edits import Edit
from curator.document.guesses import Guesses
from curator.document.history import History, Receipt
from curator.document.journal.contents import Contents
from curator.document.journal.journal import Journal
from curator.document.journal.known_sources import KnownSources
from curator.document.journal.recovery import Recovery, find_earlier_work
from curator.document.journal.roster import with_roster
from curator.document.locks import Locked, SourceLock
from curator.document.renumbering import Renumber
from curator.document.snapshot import Snapshot
from curator.document.tags import Marks
from curator.errors import CuratorError
from curator.layouts import Layout


class JournalKeeper:
    """Holds what the journal should say, and writes that through once `start` has opened one.

    A failed write stops no edit. It sets `fault`, and the next write catches up.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.fault: str | None = None
        """Why the latest edits would not survive a crash, if that is so."""
        self.notice: str | None = None
        """What to tell the user about earlier edits and tags. Editing and journalling work as usual."""
        self._contents = Contents(dataset.fingerprint)
        self._offered: Contents | None = None
        """The stored contents, while their edits are neither restored nor discarded."""
        self._journal: Journal | None = None
        self._lock: SourceLock | None = None
        self._described: Dataset | None = None
        """The dataset that `_contents.known` describes."""
        self._summed: Dataset | None = None
        """The dataset whose whole checksums have been asked for."""

    @property
    def marks(self) -> Marks:
        return self._contents.marks

    @property
    def guesses(self) -> Guesses:
        return self._contents.guesses

    @property
    def chosen_layout(self) -> Layout | None:
        """The layout that the user had chosen when the history began."""
        return self._contents.layout

    # Opening and closing

    def lock(self, dataset: Dataset) -> None:
        """Claim the sources. Raises `Locked` if another window has any of them.

        Where no lock can be written, work goes on without: a save still refuses sources that have changed.
        """
        lock = self._lock or SourceLock()
        try:
            lock.cover(dataset.named_paths)
        except Locked:
            raise
        except CuratorError:
            return
        self._lock = lock

    def start(self, dataset: Dataset, given_layout: Layout | None) -> Recovery | None:
        """Open the journal, take up its tags and layout, and return any unsaved edits that it holds."""
        journal = Journal(dataset.named_paths)
        try:
            found = find_earlier_work(dataset, journal, self._lock)
        except CuratorError as error:
            journal.close()
            self.fault = str(error)
            return None
        self._journal = journal
        self._described = dataset
        self.notice = " ".join(found.notices) or None
        journal.notice = None
        stored = found.contents
        layout = given_layout or stored.kept_layout
        self._contents = replace(self._contents, marks=stored.marks, guesses=stored.guesses, layout=layout)
        self._contents = replace(self._contents, known=KnownSources.of(dataset))
        if found.recovery:
            self._offered = replace(stored, layout=given_layout or stored.layout)
        return found.recovery

    def change_sources(self, old: Dataset, new: Dataset, renumber: Renumber | None) -> Journal | None:
        """Move to the journal of a dataset that has other sources. Returns the one that is superseded."""
        superseded = None
        journal = self._journal
        contents = self._contents.with_numbers(renumber) if renumber else self._contents
        if journal and new.paths != old.paths:
            superseded = journal
            journal = Journal(new.paths)
            with closing(journal):
                together = journal.read(new.fingerprint)
            if together.history.is_modified:
                raise CuratorError("Together these sources have unsaved edits. Open them together instead.")
            if together.fingerprint == new.fingerprint:
                contents = contents.combine(together)
        if self._lock:
            self._lock.cover(new.paths)
        self._journal = journal
        self._contents = contents
        return superseded

    def close(self) -> None:
        if self._journal:
            self._journal.close()
        if self._lock:
            self._lock.release()
        self._journal = None
        self._lock = None

    # Following the document

    def record(self, snapshot: Snapshot, encoded: Mapping[Edit, str] | None = None) -> None:
        """Store the snapshot's history, in the place of any edits that were on offer."""
        dataset = snapshot.dataset
        if self._journal and self._described is not dataset:
            self._described = dataset
            self._contents = replace(self._contents, known=KnownSources.of(dataset), roster={})
        if self._journal and self._summed is not dataset and snapshot.history.is_modified:
            self._summed = dataset
            sum_in_background(dataset.sources)  # So that a mere change of attributes cannot strand the edits.
        self._offered = None
        self._contents = replace(self._contents, history=snapshot.history, fingerprint=dataset.fingerprint)
        self._write(encoded)

    def record_marks(self, marks: Marks, guesses: Guesses | None = None) -> None:
        self._contents = replace(
            self._contents, marks=marks, guesses=self.guesses if guesses is None else guesses
        )
        self._write()

    def begin_history_with(self, layout: Layout | None) -> None:
        """Set the chosen layout that the next history to be recorded begins with."""
        self._contents = replace(self._contents, layout=layout)

    # Saving

    def expect(self, receipt: Receipt) -> None:
        """Store what the sources are about to become, in case of a crash during the renames."""
        self._contents = replace(self._contents, receipt=receipt)
        self._write()
        # A journal that is out of date would offer the saved edits again. Without any, nothing is at risk.
        if self.fault and self._journal and os.path.exists(self._journal.path):  # noqa: PTH110
            raise CuratorError(self.fault)

    def accept(self, receipt: Receipt) -> History:
        """Take a save as done, and return the history as it leaves it."""
        self._contents = self._contents.after(receipt)
        return self._contents.history

    def withdraw_receipt(self, dataset: Dataset) -> bool:
        """Forget an expected save. False if some of its files are in place, so that it must be finished."""
        receipt = self._contents.receipt
        if receipt is None:
            return True
        if dataset.imported and not dataset.sources[0].is_unchanged():
            return False
        new_stamps = set(receipt.fingerprint) - set(dataset.fingerprint)
        files = [file for source in dataset.sources for file in source.files if file.exists()]
        if new_stamps.intersection(map(stamp, files)):
            return False
        self._contents = replace(self._contents, receipt=None)
        self._write()
        return True

    def _write(self, encoded: Mapping[Edit, str] | None = None) -> None:
        if self._journal is None or self._described is None:
            return
        self._contents = with_roster(self._contents, self._described)
        contents = self._contents
        if self._offered:  # Until the user decides, tagging a record must not cost the edits.
            roster = {**contents.roster, **self._offered.roster}
            contents = replace(self._offered, marks=contents.marks, guesses=contents.guesses, roster=roster)
        try:
            self._journal.write(contents, encoded=encoded)
        except CuratorError as error:
            self.fault = str(error)
            return
        self.fault = None
        if self._journal.notice:
            self.notice = self._journal.notice
            self._journal.notice = None
