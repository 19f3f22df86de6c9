"""The other version of the dataset, and its comparison with the open one, kept true as records are edited."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from curator.arrays import NO_INTS, Ints, distinct
from curator.document import Document, Snapshot
from curator.errors import CuratorError
from curator.gui.state.query_state import QueryState
from curator.gui.state.record_order import RecordOrder
from curator.gui.state.record_selection import RecordSelection
from curator.gui.state.session import Session
from curator.gui.state.view_state import Page, ViewState
from curator.gui.workers.job_queue import Job
from curator.jobs import Progress
from curator.layouts import Layout
from curator.opening import open_document

if TYPE_CHECKING:  # Comparing is imported when it is first used.
    from curator.compare.comparison import Comparison

PREFIX = "diff"
"""What precedes the dot in the names of the comparison's columns."""


def status_condition(status: str) -> str:
    """Return the filter for the records that have a status."""
    return f"{PREFIX}.status = '{status}'"


class ComparisonState(QObject):
    """Owns the other version. It gives the query its columns, and the canvas its layer."""

    changed = Signal()

    def __init__(self, session: Session, query_state: QueryState, view: ViewState) -> None:
        super().__init__(session)
        self.comparison: Comparison | None = None
        """None while there is no other version, or all is being compared again."""
        self.other: Document | None = None
        self.annotations_only = False
        self.baseline: Snapshot | None = None
        """Our version when it was first compared, or last saved."""
        self.added = RecordSelection(self)
        """Among the records that only the other version has, by its numbers."""
        self._session = session
        self._query_state = query_state
        self._view = view
        self._layers = view.layers
        self._document: Document | None = None
        self._job: Job | None = None
        self._subject: object = None
        self._edited: Ints = NO_INTS
        session.replaced.connect(self._on_replaced)
        session.edited.connect(self._on_edited)
        session.state_changed.connect(self._resume)
        self.added.selection_changed.connect(self.changed)

    @property
    def lists_added(self) -> bool:
        """Whether the filter asks for the records that only the other version has."""
        return self.other is not None and self._query_state.filter.where == status_condition("added")

    @property
    def is_current(self) -> bool:
        """Whether the comparison covers every edit."""
        return self.comparison is not None and self._job is None

    def open(self, paths: Sequence[Path], then: Callable[[], object]) -> None:
        """Open another version and compare with it. `then` is called when that is done."""
        session = self._session
        document = session.document
        snapshot = session.snapshot

        def work(progress: Progress) -> tuple[Document, Comparison]:
            from curator.compare.comparison import are_stored_alike, compare

            other = _open_other(paths, snapshot.layout, progress.part(0, 0.1))
            try:
                is_set = snapshot.dataset.imported or other.imported
                annotations_only = bool(is_set) or not are_stored_alike(snapshot, other.snapshot)
                return other, compare(snapshot, other.snapshot, annotations_only, progress.part(0.1, 1))
            except BaseException:
                other.close()
                raise

        def begin(result: tuple[Document, Comparison]) -> None:
            self._forget()
            self.other, comparison = result
            self._document = document
            self.annotations_only = comparison.annotations_only
            self.baseline = snapshot
            self._subject = (snapshot.dataset, snapshot.layout)
            self._adopt(comparison)
            if session.snapshot is not snapshot:
                self._compare_again()
            then()

        session.jobs.start("Comparing", work, begin)

    def set_annotations_only(self, annotations_only: bool) -> None:
        """Compare only pixels, classes and shapes; or every feature."""
        self.annotations_only = annotations_only
        self._compare_again()

    def close(self) -> None:
        """End the comparison, with its page, its layer and any filter or order that names its columns."""
        self._forget()
        self._layers.set_layer(None)
        if self._session.is_open:
            filter_ = self._query_state.wanted or self._query_state.filter
            if f"{PREFIX}." in f"{filter_.where} {filter_.order_by}".lower():
                self._query_state.refine(where="", order_by=None)
            if self._view.page is Page.COMPARISON:
                self._view.show_page(Page.GRID)
        self._query_state.set_side_table(PREFIX, None)
        self.changed.emit()

    def _forget(self) -> None:
        self._cancel()
        if self.other:
            self.other.close()
        self.other = None
        self.comparison = None
        self.baseline = None
        self._document = None
        self.added.reset(RecordOrder())

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = None
        self._edited = NO_INTS

    def _on_replaced(self) -> None:
        session = self._session
        if self.other is None:
            return
        if not session.is_open or session.document is not self._document:
            self.close()
        elif self._subject != (session.document.dataset, session.layout):
            self._compare_again()

    def _resume(self) -> None:
        """Compare again if a save interrupted the work, and then failed."""
        session = self._session
        is_interrupted = self._job is not None and not self._job.is_active
        if is_interrupted and session.is_open and not (session.is_saving or session.is_paused):
            self._compare_again()

    def _compare_again(self) -> None:
        from curator.compare.comparison import compare

        assert self.other is not None
        ours = self._session.snapshot
        theirs = self.other.snapshot
        annotations_only = self.annotations_only
        self._cancel()
        self.comparison = None
        self._subject = (ours.dataset, ours.layout)
        if self.baseline is None or self.baseline.dataset is not ours.dataset:
            self.baseline = ours
        self._layers.set_layer(None)
        self._query_state.set_side_table(PREFIX, self._query_state.side_tables[PREFIX].emptied())
        self._start(lambda progress: compare(ours, theirs, annotations_only, progress))

    def _on_edited(self, records: Ints) -> None:
        if self.other is not None:
            self._edited = distinct(self._edited, records)
            self._follow_edits()

    def _follow_edits(self) -> None:
        comparison = self.comparison
        if comparison is not None and self._job is None and len(self._edited):
            ours = self._session.snapshot
            edited = self._edited
            self._edited = NO_INTS
            self._start(lambda progress: comparison.updated(ours, edited, progress))

    def _start(self, work: Callable[[Progress], Comparison]) -> None:
        def done(comparison: Comparison) -> None:
            self._job = None
            self._adopt(comparison)

        def stopped(error: BaseException) -> None:
            # A comparison that cannot be kept true would mislead. After a save, it is made again.
            if self._job is job and not self._session.is_saving:
                self.close()

        job = self._session.jobs.start("Comparing", work, done, stopped)
        self._job = job
        self.changed.emit()

    def _adopt(self, comparison: Comparison) -> None:
        from curator.compare.columns import side_table
        from curator.compare.comparison import Status

        self.comparison = comparison
        self.added.show(RecordOrder.of(comparison.records[Status.ADDED]))
        self._layers.set_layer(comparison)
        self._query_state.set_side_table(PREFIX, side_table(comparison))
        self.changed.emit()
        self._follow_edits()


def _open_other(paths: Sequence[Path], ours: Layout, progress: Progress) -> Document:
    """Open the other version. A layout that the user chose for ours is used if it fits."""
    if ours.origin == "given":
        with suppress(CuratorError):
            return open_document(paths, ours, progress=progress)  # type: ignore[arg-type]
    return open_document(paths, progress=progress)
