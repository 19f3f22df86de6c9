"""Questions about the whole dataset: its columns, the query over them, and the filter that makes the view."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from curator.arrays import NO_INTS, Ints, distinct
from curator.dataset import Dataset
from curator.dataset.confirming import confirmed_columns
from curator.document import REVIEWED, Snapshot
from curator.errors import Cancelled, CuratorError
from curator.gui.state.record_order import RecordOrder
from curator.gui.state.session import Session
from curator.gui.state.settings import Settings
from curator.gui.workers.job_queue import Job
from curator.gui.workers.tasks import Tasks
from curator.jobs import Progress
from curator.jobs.cluster import cluster_at
from curator.layouts import Layout
from curator.layouts.class_table import ClassTable

if TYPE_CHECKING:  # Importing these takes longer than showing the first thumbnails.
    from curator.dataset.columns import Columns
    from curator.document.query import Query

T = TypeVar("T")
_HEAD_START = 0.5
"""The first thumbnails have the processor to themselves, for at most this many seconds."""


@dataclass(frozen=True, eq=False)
class Subset:
    """Records that no condition describes, in an order of their own: a check's findings, or look-alikes."""

    title: str
    records: Ints


@dataclass(frozen=True)
class Filter:
    where: str = ""
    order_by: str | None = None
    descending: bool = False
    subset: Subset | None = None

    @property
    def narrows(self) -> bool:
        return bool(self.where) or self.subset is not None

    def select(self, query: Query, progress: Progress) -> Ints:
        records = query.select(self.where, self.order_by, self.descending, progress)
        if self.subset is None:
            return records
        ordered, others = (records, self.subset.records) if self.order_by else (self.subset.records, records)
        return ordered[np.isin(ordered, others, kind="table")]


class QueryState(QObject):
    updated = Signal()
    """`query` is new, or gone."""
    filtered = Signal()
    """`filter` or `problem` has changed."""

    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__(session)
        self.query: Query | None = None
        self.query_snapshot: Snapshot | None = None
        self.filter = Filter()
        """The one in force."""
        self.wanted: Filter | None = None
        """One that is waiting for its answer."""
        self.matches: Ints | None = None
        """What the filter in force selects, or None if there is none. The view may hold one record more."""
        self.problem = ""
        self.keeps_current: Callable[[], bool] = lambda: False
        """Whether the current record stays on show although an edit has made the filter pass it over."""
        self.is_screen_filled: Callable[[], bool] = lambda: True
        self._session = session
        self._settings = settings
        self._scan_due = 0.0
        self._columns: Columns | None = None
        self._scanned: tuple[Dataset, Layout] | None = None
        self._sets: Mapping[str, Ints] = {}
        self._edited: Ints = NO_INTS
        """The records that may have moved in the sort since the view was made."""
        self._reviewed: Ints = NO_INTS
        self._job: Job | None = None
        self._superseded = threading.Event()
        self._tasks = Tasks(self, "query")
        self._scan_timer, self._query_timer = (
            QTimer(self, singleShot=True),
            QTimer(self, singleShot=True, interval=40),
        )
        self._scan_timer.timeout.connect(self._scan_when_due)
        self._query_timer.timeout.connect(self._rebuild)
        session.opened.connect(self._reset)
        session.replaced.connect(self._on_replaced)
        session.edited.connect(self._on_edited)
        session.marked.connect(self._rebuild_soon)

    @property
    def is_idle(self) -> bool:
        return not (len(self._tasks) or self._scan_timer.isActive() or self._query_timer.isActive())

    @property
    def is_scanning(self) -> bool:
        return self._scan_timer.isActive() or (
            self._job is not None and self._job.is_active and not self._job.cancelled
        )

    def ask(self, question: Callable[[Query], T], answered: Callable[[T], None]) -> None:
        """The answer is dropped if the query is outdated by then: `updated` says when to ask again."""
        if (query := self.query) is not None:
            self._tasks.submit(
                lambda: question(query), lambda a: answered(a) if query is self.query else None, _ignore
            )

    def refine(self, **changes: Any) -> None:
        """Change parts of the filter. It takes effect when the scan has ended and the query has run."""
        self.wanted = replace(self.wanted or self.filter, **changes)
        self.problem = ""
        self.need_columns()
        self._select(from_top=True)
        self.filtered.emit()

    def need_columns(self) -> None:
        """Scan again if the user cancelled the scan. A remote dataset is not scanned until they agree."""
        session = self._session
        is_due = session.is_open and self._columns is None and not self.is_scanning
        if is_due and session.downloads.permit("Filtering, sorting or charting", self.need_columns):
            self._scan()

    def set_record_sets(self, sets: Mapping[str, Ints]) -> None:
        self._sets = sets
        self._rebuild_soon()

    def stop(self) -> None:
        self._superseded.set()
        self._tasks.stop()

    def _reset(self) -> None:
        self.filter = Filter()
        self.wanted = None
        self.problem = ""
        self._sets = {}
        self._scanned = None
        self.matches = None
        self.filtered.emit()

    def _on_replaced(self) -> None:
        session = self._session
        subject = (session.document.dataset, session.layout) if session.is_open else None
        if (
            subject is not None
            and subject == self._scanned
            and (self._columns is not None or self.is_scanning)
        ):
            return
        if self._job:
            self._job.cancel()
        self._superseded.set()
        self._tasks.forget()
        self._scanned = subject
        self._columns = None
        self.query = None
        self._scan_due = time.monotonic() + _HEAD_START
        if session.downloads.is_agreed:
            self._scan_timer.start(25)
        self.updated.emit()

    def _scan_when_due(self) -> None:
        if self.is_screen_filled() or time.monotonic() > self._scan_due:
            self._scan()
        else:
            self._scan_timer.start()

    def _scan(self) -> None:
        session = self._session
        if not session.is_open or session.is_paused or not session.downloads.is_agreed:
            return
        dataset = session.document.dataset
        layout = session.layout
        scheduler = self._settings.scheduler

        def work(progress: Progress) -> tuple[Columns, ClassTable, ClassTable]:
            from curator.dataset.columns.classes import box_class_table, label_table

            columns = confirmed_columns(dataset, layout, progress, cluster_at(scheduler))
            return columns, label_table(columns), box_class_table(columns)

        self._job = session.jobs.start(f"Scanning {dataset.name}", work, self._on_scanned, self._on_no_scan)

    def _on_no_scan(self, error: BaseException) -> None:
        self.updated.emit()

    def _on_scanned(self, result: tuple[Columns, ClassTable, ClassTable]) -> None:
        self._columns, labels, box_classes = result
        if self._scanned is not None and (layout := self._columns.layout) is not None:
            dataset, sampled = self._scanned
            self._scanned = dataset, layout
            self._session.adopt_layout(sampled, layout)
        self._session.finish_indexing(list(self._columns.damage), labels, box_classes)
        self._rebuild()

    def _on_edited(self, records: Ints) -> None:
        if self.matches is not None:
            self._edited = distinct(self._edited, records)
        self._rebuild_soon()

    def _rebuild_soon(self) -> None:
        self._query_timer.start()

    def _rebuild(self) -> None:
        if (columns := self._columns) is None or not self._session.is_open or self._session.is_paused:
            return
        snapshot = self._session.snapshot
        marks = self._session.document.marks
        sets = self._sets

        def work() -> Query:
            from curator.document.query import Query

            return Query(columns, snapshot, marks, sets)

        def adopt(query: Query) -> None:
            self.query = query
            self.query_snapshot = snapshot
            if self.wanted is not None or self.filter != Filter():
                self._select(from_top=False)
            self.updated.emit()

        self._tasks.submit(work, adopt, self._on_failure)

    def _select(self, from_top: bool) -> None:
        self._superseded.set()
        wanted = self.wanted or self.filter
        query = self.query
        if wanted == Filter():
            self._show(wanted, False, None, None)
        elif query is not None:
            self._superseded = threading.Event()
            progress = Progress(cancelled=self._superseded.is_set)
            superseded = self._superseded
            self._tasks.submit(
                lambda: wanted.select(query, progress),
                lambda records: None if superseded.is_set() else self._show(wanted, from_top, records, query),
                self._on_failure,
            )

    def _show(self, filter_: Filter, from_top: bool, records: Ints | None, query: Query | None) -> None:
        session = self._session
        record_selection = session.record_selection
        is_new = self.wanted is not None
        self.filter = filter_
        self.wanted = None
        self.matches = records
        reviewed = query.marks.get(REVIEWED, NO_INTS) if query else NO_INTS
        edited = self._edited
        if filter_.order_by == REVIEWED:
            edited = distinct(edited, np.setxor1d(reviewed, self._reviewed))
        self._reviewed = reviewed
        if query is None or query.snapshot is session.snapshot:
            self._edited = NO_INTS
        if records is None:
            record_selection.show(RecordOrder(len(session.snapshot)))
        elif is_new:
            record_selection.show(RecordOrder.of(records), from_top)
        else:
            record_selection.refresh(
                records, np.isin(record_selection.view.numbers(), edited), self.keeps_current()
            )
        self.filtered.emit()

    def _on_failure(self, error: BaseException) -> None:
        if isinstance(error, CuratorError):
            self.problem = str(error)
            self.wanted = None
            self.filtered.emit()
        elif not isinstance(error, Cancelled):
            raise error


def _ignore(error: BaseException) -> None:
    """A filter that fails has its own message, and need not have one from every chart."""
    if not isinstance(error, CuratorError | Cancelled):
        raise error
