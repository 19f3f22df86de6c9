"""A dataset plus its history of edits: the one owner of what the user changes."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from curator.arrays import Ints
from curator.dataset import Dataset, Imported
from curator.dataset.confirming import confirm_layout, forget_scan
from curator.dataset.empty import with_message_for
from curator.document.attachments import Attachment, renumber_attachments
from curator.document.confirmation import with_layout
from curator.document.edits import Edit
from curator.document.guesses import Guesses, model_objects
from curator.document.history import History, Receipt
from curator.document.journal.keeper import JournalKeeper
from curator.document.journal.recovery import Recovery
from curator.document.locks import Locked
from curator.document.model_edits import GuessTags, changed_images, follow_guesses, forgetting
from curator.document.prepared import PreparedEdit, try_edit
from curator.document.resizing import Resizing
from curator.document.snapshot import Snapshot
from curator.document.tags import Marks, notes_of, renumber_marks, unite_marks, user_tags, with_note, with_tag
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor
from curator.layouts import Frame, Layout
from curator.text import counted


class Document:
    """Moves from one snapshot to the next, and has each journalled.

    Use it from one thread, and hand `snapshot` to the others.
    """

    def __init__(self, dataset: Dataset, layout: Layout) -> None:
        self.read_only: str | None = None
        """Why nothing can be edited, if that is so."""
        self.attachment_notice: str | None = None
        """What to tell the user about records that lost a model's data. Set it to None once it is told."""
        self._guess_tags = GuessTags()
        self._snapshot = Snapshot(with_message_for(dataset, layout), layout)
        self._keeper = JournalKeeper(dataset)
        self._opening_layout = layout
        self._keeps_opening_layout = False
        self._notes: tuple[Marks, dict[int, str]] = ({}, {})
        self._saving: Snapshot | None = None
        """The snapshot that a running save is writing."""

    @property
    def snapshot(self) -> Snapshot:
        return self._snapshot

    @property
    def dataset(self) -> Dataset:
        return self._snapshot.dataset

    @property
    def imported(self) -> Imported | None:
        return self.dataset.imported

    @property
    def layout(self) -> Layout:
        return self._snapshot.layout

    @property
    def history(self) -> History:
        return self._snapshot.history

    @property
    def marks(self) -> Marks:
        """All tags, Curator's own among them."""
        return self._keeper.marks

    @property
    def tags(self) -> Marks:
        """The tags that the user named."""
        return user_tags(self.marks)

    @property
    def notes(self) -> Mapping[int, str]:
        """The note of each record that has one."""
        if self._notes[0] is not self.marks:  # Each thumbnail asks, so they are worked out once.
            self._notes = (self.marks, notes_of(self.marks))
        return self._notes[1]

    def model_objects(self, number: int, frame: Frame) -> list[int]:
        """List the objects in a frame of this record that were taken from a model."""
        return model_objects(self._keeper.guesses, self.marks, number, frame)

    def note_inputs(self, *paths: Path | str | None) -> None:
        """Keep exports from writing over these files, which the user brought to the dataset."""
        self._snapshot = self._snapshot.with_inputs(*paths)

    def attach(self, changes: Mapping[str, Attachment | None], made_at: History | None = None) -> None:
        """Attach a model's data by its kind, or with None detach it. This is no edit.

        Records whose images have changed since `made_at` are left out of it.
        """
        if made_at is not None and len(outdated := changed_images(self._snapshot, made_at)):
            given = {kind: each for kind, each in changes.items() if each is not None}
            changes = {**changes, **renumber_attachments(given, forgetting(outdated))}
            self._note_outdated(outdated)
        self._snapshot = self._snapshot.with_attached(changes)

    def adopt_layout(self, layout: Layout) -> None:
        """Take what a scan of all the records has made of the layout. This is no edit."""
        self._snapshot = _with_fitting_message(with_layout(self._snapshot, layout))

    def confirm_layout(self, progress: Progress = SILENT, executor: Executor | None = None) -> Layout:
        """Confirm or widen the layout against every record, in the calling thread, and return it."""
        self.adopt_layout(confirm_layout(self.dataset, self.layout, progress, executor))
        return self.layout

    def close(self) -> None:
        """Close the sources and the journal. Unsaved edits stay in it."""
        self._keeper.close()
        self.dataset.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The journal

    @property
    def journal_fault(self) -> str | None:
        """Why the latest edits would not survive a crash, if that is so."""
        return self._keeper.fault

    @property
    def journal_notice(self) -> str | None:
        """What to tell the user about earlier edits and tags. Set it to None once it is told."""
        return self._keeper.notice

    @journal_notice.setter
    def journal_notice(self, notice: str | None) -> None:
        self._keeper.notice = notice

    def lock(self) -> None:
        """Claim the sources. Raises `Locked` if another window has any of them."""
        self._keeper.lock(self.dataset)

    def start_journal(self, keep_layout: bool = False) -> Recovery | None:
        """Lock the sources and journal from now on. If another window has them, become read-only.

        Tags come back at once. Unsaved edits are returned: `restore` them, or the next edit discards them.
        """
        try:
            self.lock()
        except Locked as error:
            self.read_only = str(error)
            return None
        self.read_only = None
        self._opening_layout = self.layout
        self._keeps_opening_layout = keep_layout
        recovery = self._keeper.start(self.dataset, self.layout if keep_layout else None)
        self._refresh_shared_marks()
        if self._keeper.chosen_layout and not keep_layout:
            self._adopt_stored_layout(self._keeper.chosen_layout)
        return recovery

    def remember_layout(self) -> None:
        """Journal the layout that was named on opening now, and not with the first edit."""
        self._keeper.record(self._snapshot)

    def restore(self, recovery: Recovery) -> None:
        """Take up the edits of an earlier run. A layout that was named on opening still prevails."""
        self._require_idle()
        if not self._keeps_opening_layout:
            self._keeper.begin_history_with(recovery.base_layout)
            self.adopt_layout(self._opening_layout)
            if recovery.base_layout:
                self._adopt_stored_layout(recovery.base_layout)
        history = recovery.history
        if recovery.sources_changed and history.first_unsaved_addition is not None:
            self.dataset.index()
            history = history.with_numbers(Resizing.at_end(history.first_unsaved_addition, len(self.dataset)))
        self._move_to(self._snapshot.with_history(history))
        if recovery.history.layout and self._keeps_opening_layout:
            self.set_layout(self._opening_layout)
        elif recovery.history.layout:
            self._adopt_stored_layout(recovery.history.layout)

    def discard_edits(self) -> None:
        """Go back to what is on disk, and forget the history."""
        self._require_no_save()
        self._keeper.begin_history_with(self.history.kept_layout or self._keeper.chosen_layout)
        attachments = self._following_edits(self._snapshot.at(self.history.saved)).attachments
        self._move_to(replace(self._snapshot.without_edits(), attachments=attachments))

    def _adopt_stored_layout(self, layout: Layout) -> None:
        """Take a layout from the journal. If its label map has moved, use the one found on opening."""
        found = self._opening_layout.label_map
        if found and layout.label_map and not self.dataset.is_remote and not os.path.exists(layout.label_map):  # noqa: PTH110
            layout = replace(layout, label_map=found)
        if layout.origin == "given":
            layout = replace(layout, evidence=("You chose this layout for this dataset.",))
        self.adopt_layout(layout)

    # Editing

    def apply(self, change: Edit | PreparedEdit) -> None:
        """Make an edit. Raises `CuratorError`, with nothing changed, if the records cannot take it."""
        self._require_editable()
        edit = change.edit if isinstance(change, PreparedEdit) else change
        if edit.is_empty:
            return
        self._require_applicable(edit)
        if isinstance(change, PreparedEdit):
            after = change.added_to(self._snapshot)
            encoded = {edit: change.text}
        else:
            after = self._snapshot.plus(edit)
            encoded = {}
        try_edit(after, edit)
        if edit.additions:  # Records whose adding was undone may have left tags under these numbers.
            undone = Resizing(len(self._snapshot), sys.maxsize)
            self._keeper.record_marks(renumber_marks(self.marks, undone))
            after = after.with_attachments_moved(undone.new_numbers)
        self._move_to(self._following_edits(after), encoded)

    def can_amend(self, edit: Edit) -> bool:
        """Say whether an edit is the latest, and neither saved nor being saved."""
        return self.next_undo is edit and self.history.saved < self.history.cursor

    def amend(self, edit: Edit) -> None:
        """Put an edit in the place of the latest one, in the journal too. Ask `can_amend` first."""
        self._require_editable()
        self._require_applicable(edit)
        after = self._snapshot.at(self.history.cursor - 1).plus(edit)
        try_edit(after, edit)
        self._move_to(self._following_edits(after))

    def set_layout(self, layout: Layout) -> None:
        """Choose how the records are read. It can be undone, and is remembered without a save.

        A read-only document takes the layout too, for as long as it is open.
        """
        if self.read_only:
            self.adopt_layout(layout)
        else:
            self.apply(Edit("Change layout", layout=layout, needs_saving=False))

    @property
    def next_undo(self) -> Edit | None:
        """The edit that `undo` would take back. A running save stops it at what is being written."""
        floor = 0 if self._saving is None else self._saving.history.cursor
        cursor = self.history.cursor
        return self.history.edits[cursor - 1] if cursor > floor else None

    @property
    def next_redo(self) -> Edit | None:
        """The edit that `redo` would make again. There is none while a save is renumbering records."""
        if self._saving is not None and (len(self._saving.dropped) or self.imported):
            return None
        history = self.history
        return history.edits[history.cursor] if history.cursor < len(history.edits) else None

    def undo(self) -> Edit | None:
        self._require_editable()
        edit = self.next_undo
        if edit:
            self._move_to(self._following_edits(self._snapshot.at(self.history.cursor - 1)))
        return edit

    def redo(self) -> Edit | None:
        self._require_editable()
        edit = self.next_redo
        if edit:
            self._move_to(self._following_edits(self._snapshot.at(self.history.cursor + 1)))
        return edit

    def mark(self, tag: str, records: Ints, on: bool = True) -> None:
        """Put a tag on these records, or take it off."""
        self._set_marks(with_tag(self.marks, tag, records, on))

    def set_note(self, records: Ints, text: str) -> None:
        """Give these records a note, in the place of any that they have. An empty text removes it."""
        self._set_marks(with_note(self.marks, records, text))

    def add_marks(self, marks: Marks, guesses: Guesses | None = None) -> None:
        """Add another person's tags and notes, and the objects that they took from a model."""
        self._set_marks(unite_marks(self.marks, marks), {**self._keeper.guesses, **(guesses or {})})

    def share_marks(self) -> None:
        """Put the marks into every snapshot from now on, so that any filter of one may ask for them."""
        self._snapshot = replace(self._snapshot, marks=self.marks)

    def _set_marks(self, marks: Marks, guesses: Guesses | None = None) -> None:
        self._require_editable()
        self._keeper.record_marks(marks, guesses)
        self._refresh_shared_marks()

    def _refresh_shared_marks(self) -> None:
        guesses = self._keeper.guesses
        if (guesses or self._snapshot.guesses) and guesses is not self._snapshot.guesses:
            self._snapshot = replace(self._snapshot, guesses=guesses)
        if self._snapshot.marks is not None and self._snapshot.marks is not self.marks:
            self.share_marks()

    def extend(self, dataset: Dataset) -> None:
        """Go on with a dataset that begins with this one's sources. Edits keep their record numbers.

        Records that were added and are not saved move behind the new sources, which are indexed for that.
        """
        self._require_idle()
        resizing = None
        if self.history.first_unsaved_addition is not None:
            dataset.index()
            resizing = Resizing.at_end(len(self.dataset), len(dataset))
        self._change_sources(dataset, resizing)

    def remove_source(self, position: int) -> Resizing:
        """Go on without one source, and without its edits and tags. Its files are left as they are.

        Returns how the other records are renumbered. This cannot be undone.
        """
        self._require_idle()
        old = self.dataset
        if len(old.sources) == 1:
            raise CuratorError(f"{old.name} is the only source. Close the dataset instead.")
        old.index()
        removed = old.sources[position]
        resizing = Resizing(old.firsts[position], old.firsts[position] + len(removed))
        rest = Dataset([source for source in old.sources if source is not removed], old.message)
        rest.later_records = list(old.later_records)
        self._change_sources(rest, resizing)
        removed.close()
        return resizing

    def _change_sources(self, dataset: Dataset, resizing: Resizing | None) -> None:
        superseded = self._keeper.change_sources(self.dataset, dataset, resizing)
        if resizing:
            self._guess_tags.renumber(resizing)
            resized = self._snapshot.with_sources(dataset, resizing)
            self._move_to(resized.with_attachments_moved(resizing.new_numbers))
        else:
            self._move_to(replace(self._snapshot, dataset=dataset))
        if superseded and not self.journal_fault:
            superseded.delete()

    # What `curator.save.in_place.Save` tells the document

    @property
    def is_saving(self) -> bool:
        return self._saving is not None

    def begin_save(self) -> Snapshot:
        """Return the snapshot to write. Until the save ends, undo stops there."""
        self._require_idle()
        self._keeper.record(self._snapshot)
        self._saving = self._snapshot
        return self._snapshot

    def expect(self, receipt: Receipt) -> None:
        """Tell the journal what the sources are about to become, in case of a crash before `mark_saved`."""
        self._keeper.expect(receipt)

    def mark_saved(self, receipt: Receipt, dataset: Dataset) -> None:
        """Go on with the sources that the save has put in place."""
        self._saving = None
        history = self._keeper.accept(receipt)
        self._guess_tags.renumber(receipt.renumber)
        forget_scan(self.dataset)
        self._move_to(self._snapshot.after_save(receipt, dataset, history))

    def abandon_save(self) -> None:
        """End a save that failed. If it has replaced some files, stay read-only until opened again."""
        self._saving = None
        if not self._keeper.withdraw_receipt(self.dataset):
            self.read_only = "A save was begun but not finished. Open the dataset again to finish it."

    def _require_applicable(self, edit: Edit) -> None:
        if edit.additions:
            self._require_no_save()
            if not self.dataset.indexed or edit.added_records[0] != len(self._snapshot):
                raise CuratorError("The number of records has changed meanwhile. Add these again.")
        elif len(edit.records):
            self._snapshot.locate(int(edit.records[0]))
            self._snapshot.locate(int(edit.records[-1]))
        if self._saving is None:
            return
        if np.isin(edit.records, self._saving.dropped).any():
            raise CuratorError("The save that is running removes this record.")
        if edit.cancels is not None:
            raise CuratorError("An edit cannot be reverted while a save is running.")

    def _require_no_save(self) -> None:
        if self.is_saving:
            raise CuratorError("Wait for the save that is running to end.")

    def _require_editable(self) -> None:
        if self.read_only:
            raise CuratorError(f"This dataset is read-only. {self.read_only}")

    def _require_idle(self) -> None:
        self._require_editable()
        self._require_no_save()

    def _following_edits(self, after: Snapshot) -> Snapshot:
        """Bring the marks of accepted guesses up to date, and forget what was said of images that change."""
        marks = self._guess_tags.follow(self.marks, self.history, after.history)
        guesses = follow_guesses(self._keeper.guesses, self.history, after.history)
        if marks is not self.marks or guesses is not self._keeper.guesses:
            self._keeper.record_marks(marks, guesses)
        if after.attachments and len(outdated := changed_images(after, self.history)):
            self._note_outdated(outdated)
            return after.with_attachments_moved(forgetting(outdated))
        return after

    def _note_outdated(self, records: Ints) -> None:
        self.attachment_notice = (
            f"What the model said of {counted(len(records), 'changed image')} is no longer used. "
            "Run it again to judge every record."
        )

    def _move_to(self, snapshot: Snapshot, encoded: Mapping[Edit, str] | None = None) -> None:
        self._snapshot = _with_fitting_message(snapshot)
        self._refresh_shared_marks()
        self._keeper.record(self._snapshot, encoded)


def _with_fitting_message(snapshot: Snapshot) -> Snapshot:
    dataset = with_message_for(snapshot.dataset, snapshot.layout)
    return snapshot if dataset is snapshot.dataset else replace(snapshot, dataset=dataset)
