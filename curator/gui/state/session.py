"""What one window has open. Widgets show it and ask it for edits; none of them owns any data."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from curator.arrays import Ints, holds
from curator.containers import Damage
from curator.dataset.confirming import is_in_doubt
from curator.document import Document, Edit, SetFeatures, Snapshot
from curator.document.confirmation import confirmed, with_layout
from curator.errors import CuratorError
from curator.gui.state.current_record import LoadedRecord, RecordLoader
from curator.gui.state.downloads import Downloads
from curator.gui.state.object_selection import ObjectSelection
from curator.gui.state.record_order import RecordOrder
from curator.gui.state.record_selection import RecordSelection
from curator.gui.workers.job_queue import JobQueue
from curator.jobs import Progress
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
    opened = Signal()
    """Record numbers start afresh: there is another document or none, or a save has dropped records."""
    replaced = Signal()
    """Another document, or none; or the same one with another layout or other sources."""
    edited = Signal(object)
    """These records changed."""
    marked = Signal()
    findings_changed = Signal()
    """`findings` has changed."""
    shown_changed = Signal()
    state_changed = Signal()
    """Anything that could enable an action or alter the title."""
    indexed = Signal()
    status_message = Signal(str)
    refused = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = JobQueue(self)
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
        self.is_saving = False
        self.is_paused = False
        """A save is renaming files, so nothing may be read or edited."""
        self._document: Document | None = None
        self._loader = RecordLoader(self)
        self.frame_number = 0
        self._when_shown: list[tuple[int, Callable[[], None]]] = []
        self.downloads = Downloads(self)
        self._loader.loaded.connect(self._on_loaded)
        self.record_selection.moved.connect(self._on_moved)
        self.jobs.changed.connect(self._follow_index)
        for signal in (
            self.replaced,
            self.edited,
            self.marked,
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
        self.object_selection.reset()
        self.seen_labels = ClassTable()
        self.seen_box_classes = ClassTable()
        self.damage = []
        self.record_selection.reset(RecordOrder(len(document.dataset) if document else 0))
        self.opened.emit()
        self.replaced.emit()
        self.shown_changed.emit()
        if document:
            self.record_selection.wait_for(record)

    def finish_indexing(self, damage: list[Damage], labels: ClassTable, box_classes: ClassTable) -> None:
        self.damage = damage
        self.seen_labels = labels
        self.seen_box_classes = box_classes
        if self.shown:
            box_classes.add_boxes(self.shown.frame.annotation)
        self._follow_index()
        self.indexed.emit()

    def stop(self) -> None:
        self.jobs.stop()
        self._loader.stop()

    # Editing

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """A refusal inside reaches the user as a message."""
        try:
            yield
        except CuratorError as error:
            self.refused.emit(str(error))

    def apply(self, edit: Edit) -> None:
        self._require_unpaused()
        self.document.apply(edit)
        self.announce(edit.records)

    def apply_when_ready(self, title: str, prepare: Callable[[Snapshot, Progress], Edit]) -> None:
        """For an edit that takes long to work out. It is void if its records change meanwhile.

        It waits for the layout to be confirmed, unless that needs a download which the user has not allowed.
        """
        snapshot = self.snapshot
        may_scan = self.downloads.is_agreed

        def work(progress: Progress) -> tuple[Edit, Layout]:
            if may_scan:
                sure = confirmed(snapshot, progress.part(0, 0.3))
                return prepare(sure, progress.part(0.3, 1)), sure.layout
            edit = prepare(snapshot, progress)
            if any(is_in_doubt(snapshot.dataset, snapshot.layout, n) for n in edit.records.tolist()):
                raise CuratorError(
                    "These records hold more than the layout covers. Choose Download All first."
                )
            return edit, snapshot.layout

        def finish(result: tuple[Edit, Layout]) -> None:
            edit, layout = result
            with self.reporting_errors():
                now = self.snapshot
                others = set(now.history.done) ^ set(snapshot.history.done)
                if now.dataset is not snapshot.dataset or any(
                    np.isin(e.records, edit.records).any() for e in others
                ):
                    raise CuratorError(
                        f"{title}: the records changed meanwhile, so nothing was done. Try again."
                    )
                self.adopt_layout(snapshot.layout, layout)
                self.apply(edit)
                self.status_message.emit(edit.title if len(edit.records) else "Nothing needed changing.")

        self.jobs.start(title, work, finish)

    def edit_objects(self, title: str, change: Callable[[Editor], object]) -> bool:
        """Edit the frame on show, as one undo step. Returns whether that went through."""
        with self.reporting_errors():
            if self.shown is None or self.shown.origin is None:
                raise CuratorError("This record cannot be read, so it can only be dropped.")
            editor = Editor(self.shown.frame)
            change(editor)
            if changes := editor.changes:
                self.apply(Edit.on(title, self.shown.number, SetFeatures(changes)))
            return True
        return False

    def undo(self) -> None:
        self._step_history("Undid", self.document.undo)

    def redo(self) -> None:
        self._step_history("Redid", self.document.redo)

    def mark(self, tag: str, records: Ints, on: bool) -> None:
        self._require_unpaused()
        self.document.mark(tag, records, on)
        self.marked.emit()

    def set_findings(self, findings: Findings | None) -> None:
        self.findings = findings
        self.findings_changed.emit()

    def has_mark(self, tag: str, number: int) -> bool:
        return tag in self.document.marks and holds(self.document.marks[tag], number)

    def set_layout(self, layout: Layout, remember: bool = True) -> None:
        old = self.layout
        if layout.name == old.name and reading_of(layout) == reading_of(old):
            layout = replace(layout, origin=old.origin, gaps=old.gaps)  # Only class names have changed.
        else:
            layout = replace(layout, origin="given", gaps=())
        self.document.set_layout(layout, remember)
        self.replaced.emit()
        self._refresh_shown()

    def adopt_layout(self, old: Layout, new: Layout) -> None:
        """Take what a full scan made of the layout `old`, unless the user has changed that meanwhile."""
        if new is old or self.layout != old:
            return
        self.document.snapshot = with_layout(self.snapshot, new)
        if new != old:
            self.replaced.emit()
            self._refresh_shown()
            self.status_message.emit(f"Later records have widened the layout: {new.title}")

    def announce(self, records: Ints) -> None:
        """Tell the widgets that the document's history has changed."""
        self._refresh_shown()
        self.edited.emit(records)

    def pause(self, paused: bool) -> None:
        self.is_paused = paused
        self._loader.clear()
        if paused:
            self.jobs.cancel_reading()  # Their files are about to be closed.
        else:
            self._request()
        self.state_changed.emit()

    def after_save(self, dropped: Ints) -> None:
        """Go on with the reopened sources, at the same place in them."""
        if len(dropped):
            number = self.record_selection.number or 0
            self.shown = None
            self.record_selection.reset(RecordOrder(len(self.document.dataset)))
            self.record_selection.go(number - int(np.searchsorted(dropped, number)))
            self.opened.emit()
        self.replaced.emit()
        self.pause(False)
        self.shown_changed.emit()

    # The record on show

    def show_frame(self, number: int) -> None:
        self.frame_number = number
        self._request()

    def when_shown(self, number: int, then: Callable[[], None]) -> None:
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
        if (edit := step()) is None:
            return
        self.announce(edit.records)
        if len(edit.records) == 1:  # Show what was undone.
            self.record_selection.follow(int(edit.records[0]))
        self.status_message.emit(f"{verb}: {edit.title}")

    def _on_moved(self) -> None:
        self.frame_number = 0
        self._request()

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
        """At once, so that the next gesture builds on this one. Only new pixels take a thread."""
        old = self.shown
        if old is not None and (new := old.updated(self.snapshot)) is not old:
            self._set_shown(new)
            if not new.has_pixels_of(old):
                self._request()

    def _set_shown(self, shown: LoadedRecord | None) -> None:
        old = self.shown
        self.shown = shown
        if old and shown and (old.number, old.frame.number) == (shown.number, shown.frame.number):
            self.object_selection.follow(old.frame.annotation, shown.frame.annotation)
        else:
            self.object_selection.reset()
        if shown:
            self.seen_box_classes.add_boxes(shown.frame.annotation)
            self.features |= {
                name: f.kind for name, f in shown.frame.whole.items() if name not in self.features
            }
        self.shown_changed.emit()

    def _follow_index(self) -> None:
        if self.is_open and not self.is_paused and self.record_selection.view.chosen is None:
            self.record_selection.grow(len(self.document.dataset), self.document.dataset.indexed)
