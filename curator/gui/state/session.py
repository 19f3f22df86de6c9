"""What one window has open. Widgets show it and ask it for edits; none of them owns any data."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from curator.arrays import NO_INTS, Ints, holds
from curator.containers import Damage
from curator.document import DISMISSED, Document, Edit, Receipt, Snapshot
from curator.document.attachments import Attachment
from curator.document.history import History
from curator.document.prepared import PreparedEdit
from curator.document.renumbering import renumber_one
from curator.document.tags import MODEL_LABELLED, dismissals
from curator.errors import CuratorError
from curator.gui.state.current_record import LoadedRecord, RecordLoader
from curator.gui.state.downloads import Downloads
from curator.gui.state.object_selection import ObjectSelection
from curator.gui.state.record_order import RecordOrder
from curator.gui.state.record_selection import RecordSelection
from curator.gui.state.remedies import explain
from curator.gui.workers.job_queue import JobQueue
from curator.layouts import Editor, Layout
from curator.layouts.class_table import ClassTable
from curator.layouts.detection.widening import reading_of
from curator.messages import Kind

if TYPE_CHECKING:
    from curator.audit import Findings

_NEIGHBOURS = (1, -1, 2)


@dataclass(frozen=True)
class OpenedWith:
    """The side files that were named when a dataset was opened."""

    label_map: Path | None = None
    schema: Path | None = None


class Session(QObject):
    """The open document, the record on show, and what is selected. Every edit goes through here."""

    opened = Signal()
    """Record numbers start afresh: there is another document or none, or a save has dropped records."""
    replaced = Signal()
    """Another document, or none; or the same one with another layout or other sources."""
    edited = Signal(object)
    """These records changed."""
    recounted = Signal()
    """Records were added at the end, or that was undone. The others keep their numbers."""
    marked = Signal()
    attached = Signal()
    predictions_changed = Signal()
    """Other predictions are on show: there are new ones, another confidence, or a rejection."""
    outdated = Signal(str)
    """Says which records have lost what a model said of them."""
    """A model's data was attached to the records, or detached."""
    findings_changed = Signal()
    shown_changed = Signal()
    state_changed = Signal()
    """Anything that could enable an action or alter the title."""
    indexed = Signal()
    """The scan has ended, so `damage` and the classes are complete."""
    status_message = Signal(str)
    refused = Signal(str)
    """Why something that the user asked for was not done."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._model_labelled: Ints | None = None
        self.jobs = JobQueue(self, explain)
        self.record_selection = RecordSelection(self)
        self.object_selection = ObjectSelection(self)
        self.shown: LoadedRecord | None = None
        self.features: dict[str, Kind] = {}
        """The names that records have been seen to hold."""
        self.seen_labels = ClassTable()
        self.seen_box_classes = ClassTable()
        self.opened_with = OpenedWith()
        self.damage: list[Damage] = []
        self.findings: Findings | None = None
        """Of the checks that have run, less those dismissed."""
        self._all_findings: Findings | None = None
        self.is_paused = False
        """A save is renaming files, so nothing may be read or edited."""
        self._document: Document | None = None
        self._loader = RecordLoader(self)
        self.frame_number = 0
        self._when_shown: list[tuple[int, Callable[[], None]]] = []
        self.downloads = Downloads(self, self.jobs)
        self._loader.loaded.connect(self._on_loaded)
        self.record_selection.moved.connect(self._on_moved)
        self.jobs.changed.connect(self._follow_index)
        for signal in (
            self.replaced,
            self.edited,
            self.marked,
            self.attached,
            self.findings_changed,
            self.shown_changed,
            self.indexed,
        ):
            signal.connect(self.state_changed)
        for signal in (
            self.record_selection.view_changed,
            self.record_selection.selection_changed,
            self.object_selection.changed,
        ):
            signal.connect(self.state_changed)

    @property
    def is_open(self) -> bool:
        return self._document is not None

    @property
    def document(self) -> Document:
        assert self._document is not None
        return self._document

    @property
    def snapshot(self) -> Snapshot:
        return self.document.snapshot

    @property
    def layout(self) -> Layout:
        return self.document.layout

    @property
    def can_edit(self) -> bool:
        return self.is_open and not self.document.read_only and not self.is_paused

    @property
    def is_saving(self) -> bool:
        return self.is_open and self.document.is_saving

    @property
    def dismissed(self) -> dict[str, Ints]:
        """For each check, the records whose findings the user has dismissed."""
        return dismissals(self.document.marks) if self.is_open else {}

    @property
    def is_idle(self) -> bool:
        return self._loader.is_idle and not self.jobs.active

    def set_document(self, document: Document | None, features: dict[str, Kind], record: int = 0) -> None:
        """Show this document. Closing the one before is the caller's business."""
        self.jobs.cancel_reading()
        self._document = document
        self.features = features
        self.shown = None
        self._when_shown = []
        if document is None:
            self.opened_with = OpenedWith()
        self._loader.clear()
        self.object_selection.hidden_classes = frozenset()
        self.object_selection.reset()
        self.seen_labels = ClassTable()
        self.seen_box_classes = ClassTable()
        self.damage = []
        self.downloads.set_dataset(document.dataset if document else None)
        self.record_selection.reset(RecordOrder(len(document.snapshot) if document else 0))
        self.opened.emit()
        self.replaced.emit()
        self.shown_changed.emit()
        if document:
            self.record_selection.wait_for(record)

    def finish_indexing(self, damage: list[Damage], labels: ClassTable, box_classes: ClassTable) -> None:
        """Take what the scan has learned from every record."""
        self.damage = damage
        self.seen_labels = labels
        self.seen_box_classes = box_classes
        if self.shown:
            box_classes.add_boxes(self.shown.frame.annotation)
        self._follow_index()
        self.indexed.emit()

    def stop(self) -> None:
        """Cancel all jobs and loading, and wait for their threads."""
        self.jobs.stop()
        self._loader.stop()

    # Editing

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Show the user any refusal that is raised inside."""
        try:
            yield
        except CuratorError as error:
            self.refused.emit(explain(error))

    def apply(self, change: Edit | PreparedEdit) -> None:
        """Make an edit, and tell the widgets."""
        self._require_unpaused()
        layout = self.layout
        self.document.apply(change)
        edit = change.edit if isinstance(change, PreparedEdit) else change
        self._announce_edit(edit, layout)

    def amend(self, edit: Edit) -> None:
        """Put an edit in the place of the latest one, which changed the same records."""
        self._require_unpaused()
        self.document.amend(edit)
        self._announce(edit.records, self.layout)

    def edit_objects(self, title: str, change: Callable[[Editor], object]) -> bool:
        """Edit the frame on show, as one undo step. Returns whether that went through."""
        with self.reporting_errors():
            if self.shown is None or self.shown.origin is None:
                raise CuratorError("This record cannot be read, so it can only be dropped.")
            editor = Editor(self.shown.frame)
            change(editor)
            if editor.changes:
                self.apply(Edit.of_editor(title, self.shown.number, editor))
            return True
        return False

    def undo(self) -> None:
        """Take back the latest edit, and go to its record."""
        self._step_history("Undid", self.document.undo)

    def redo(self) -> None:
        """Make the edit that was last taken back again."""
        self._step_history("Redid", self.document.redo)

    def mark(self, tag: str, records: Ints, on: bool) -> None:
        """Put a tag on these records, or take it off."""
        self._require_unpaused()
        self.document.mark(tag, records, on)
        if tag.startswith(DISMISSED):
            self.set_findings(self._all_findings)
        self.marked.emit()

    def change_marks(self, change: Callable[[Document], None]) -> None:
        """Let `change` alter any of the document's tags and notes, and tell the widgets."""
        self._require_unpaused()
        change(self.document)
        self.set_findings(self._all_findings)
        self.marked.emit()

    def attach(self, changes: Mapping[str, Attachment | None], made_at: History | None = None) -> None:
        """Attach a model's data by its kind, or with None detach it, and tell the widgets."""
        self._require_unpaused()
        self.document.attach(changes, made_at)
        self._refresh_shown()
        self.attached.emit()
        self._tell_of_outdated()

    def set_findings(self, findings: Findings | None) -> None:
        """Take what the checks have found, or forget it."""
        if findings is None and self.findings is None:
            return
        self._all_findings = findings
        self.findings = None if findings is None else findings.without(self.dismissed)
        self.findings_changed.emit()

    def has_mark(self, tag: str, number: int) -> bool:
        """Whether a record has a tag."""
        return tag in self.document.marks and holds(self.document.marks[tag], number)

    def set_layout(self, layout: Layout) -> None:
        """Read the records with another layout. It can be undone."""
        old = self.layout
        if layout.name == old.name and reading_of(layout) == reading_of(old):
            layout = replace(layout, origin=old.origin, gaps=old.gaps)  # Only class names have changed.
        else:
            layout = replace(layout, origin="given", gaps=())
        self.document.set_layout(layout)
        self._announce(NO_INTS, old)

    def adopt_layout(self, old: Layout, new: Layout) -> None:
        """Take what a full scan made of the layout `old`, unless the user has changed that meanwhile."""
        if new is old or self.layout != old:
            return
        self.document.adopt_layout(new)
        if new != old:
            self.replaced.emit()
            self._refresh_shown()
            self.status_message.emit(f"Later records have widened the layout: {new.title}")

    def _announce_edit(self, edit: Edit, layout_before: Layout) -> None:
        """Tell the widgets of an edit that was made or undone, and list the records that now exist."""
        if edit.additions:
            self._loader.clear()
            self.record_selection.set_count(len(self.snapshot))
            self.set_findings(None)
            self.recounted.emit()
            self._request()
        self._announce(edit.records, layout_before)

    def _announce(self, records: Ints, layout_before: Layout) -> None:
        """Tell the widgets that the document's history has changed."""
        if self.layout is not layout_before:
            self.replaced.emit()
        self._refresh_shown()
        self.edited.emit(records)
        if self.document.marks.get(MODEL_LABELLED) is not self._model_labelled:
            self._model_labelled = self.document.marks.get(MODEL_LABELLED)
            self.marked.emit()
        if self.document.attachment_notice:
            self.attached.emit()
            self._tell_of_outdated()

    def _tell_of_outdated(self) -> None:
        if notice := self.document.attachment_notice:
            self.document.attachment_notice = None
            self.outdated.emit(notice)

    def pause(self, paused: bool) -> None:
        """Stop all reading while a save renames files, or take it up again."""
        self.is_paused = paused
        self._loader.clear()
        if paused:
            self.jobs.cancel_reading()  # Their files are about to be closed.
        else:
            self._request()
        self.state_changed.emit()

    def after_save(self, receipt: Receipt) -> None:
        """Go on with the reopened sources, at the same place in them."""
        if receipt.ends_undo:
            number = renumber_one(self.record_selection.number or 0, receipt.dropped)
            if receipt.order is not None and number < len(receipt.order):
                number = int(receipt.order[number])
            self.shown = None
            self.record_selection.reset(RecordOrder(len(self.snapshot)))
            self.record_selection.go(number)
            self.opened.emit()
        self.replaced.emit()
        self.pause(False)
        self.shown_changed.emit()

    # The record on show

    def show_frame(self, number: int) -> None:
        """Show another frame of the record, unless unfinished work keeps the user on this one."""
        if number != self.frame_number and self.record_selection.may_move():
            self.frame_number = number
            self._request()
        else:
            self.shown_changed.emit()  # A slider that has moved goes back.

    def when_shown(self, number: int, then: Callable[[], None]) -> None:
        """Call `then` once this record is on show. A later call takes the place of this one."""
        if self.shown and self.shown.number == number:
            then()
        else:
            self._when_shown = [(number, then)]

    def read_again(self) -> None:
        """Forget what could not be read, and try anew."""
        self.replaced.emit()
        self._request()

    def _require_unpaused(self) -> None:
        if self.is_paused:
            raise CuratorError("The save is being put in place. Try again in a moment.")

    def _step_history(self, verb: str, step: Callable[[], Edit | None]) -> None:
        self._require_unpaused()
        layout = self.layout
        edit = step()
        if edit is None:
            return
        self._announce_edit(edit, layout)
        if len(edit.records) == 1:  # Show what was undone.
            self.record_selection.follow(int(edit.records[0]))
        self.status_message.emit(f"{verb}: {edit.title}")

    def _on_moved(self) -> None:
        self.frame_number = 0
        self._request()
        self.downloads.reach(self.record_selection.number or 0)

    def _request(self) -> None:
        if self.is_paused or not self.is_open:
            return
        view = self.record_selection.view
        position = self.record_selection.position
        if position is None:
            self._loader.clear()
            self._set_shown(None)
            return
        neighbours = [view[position + step] for step in _NEIGHBOURS if 0 <= position + step < len(view)]
        self._loader.request(self.snapshot, view[position], self.frame_number, neighbours)

    def _on_loaded(self, shown: LoadedRecord) -> None:
        self._set_shown(shown)
        self._refresh_shown()
        waiting = self._when_shown
        self._when_shown = []
        for number, then in waiting:
            if number == shown.number:
                then()
            else:
                self._when_shown.append((number, then))

    def _refresh_shown(self) -> None:
        """Bring the record on show up to date at once. Only new pixels take a thread."""
        old = self.shown
        if old is None:
            return
        if old.number >= len(self.snapshot):  # Its adding was undone.
            self._set_shown(None)
            return
        new = old.updated(self.snapshot)
        if new is not old:
            self._set_shown(new)
            if not new.has_pixels_of(old):
                self._request()

    def _set_shown(self, shown: LoadedRecord | None) -> None:
        old = self.shown
        self.shown = shown
        if old and shown and (old.number, old.frame.number) == (shown.number, shown.frame.number):
            self.object_selection.follow(old.frame.annotation, shown.frame.annotation)
        else:
            self.object_selection.reset(shown.frame.annotation if shown else None)
        if shown:
            self.seen_box_classes.add_boxes(shown.frame.annotation)
            for name, feature in shown.frame.whole.items():
                self.features.setdefault(name, feature.kind)
        self.shown_changed.emit()

    def _follow_index(self) -> None:
        if self.is_open and not self.is_paused and self.record_selection.view.chosen is None:
            self.record_selection.grow(len(self.snapshot), self.document.dataset.indexed)
