"""Questions about the whole dataset: the query over its columns, and the filter that makes the view."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from curator.arrays import NO_INTS, Ints, distinct
from curator.document import REVIEWED, Snapshot
from curator.errors import Cancelled, CuratorError, ShapesNotMeasured
from curator.gui.state.record_order import RecordOrder
from curator.gui.state.remedies import explain
from curator.gui.state.scan import Scan
from curator.gui.state.session import Session
from curator.gui.state.settings import Settings
from curator.gui.state.shape_measuring import ShapeMeasuring
from curator.gui.state.view_state import Page, ViewState
from curator.gui.workers.tasks import LatestTask, Tasks
from curator.jobs import Progress

if TYPE_CHECKING:  # Importing these takes longer than showing the first thumbnails.
    from curator.document.query import Query
    from curator.document.query.scopes import SideTable

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Subset:
    """Records that no condition describes, in an order of their own: a check's findings, or look-alikes."""

    title: str
    records: Ints
    order: str | None = None
    """What their order is called, unless it is that of the dataset."""


@dataclass(frozen=True)
class Filter:
    """Which records are on show, and in what order."""

    where: str = ""
    order_by: str | None = None
    descending: bool = False
    subset: Subset | None = None

    @property
    def narrows(self) -> bool:
        """Whether it can leave records out."""
        return bool(self.where) or self.subset is not None

    def select(self, query: Query, progress: Progress) -> Ints:
        """Return the numbers of the records that pass, in order."""
        order_by = self.order_by or ("record" if self.descending else None)
        records = query.select(self.where, order_by, self.descending, progress)
        if self.subset is None:
            return records
        if self.order_by:
            return records[np.isin(records, self.subset.records, kind="table")]
        passing = self.subset.records[np.isin(self.subset.records, records, kind="table")]
        return passing[::-1] if self.descending else passing


class QueryState(QObject):
    """Keeps the query true to the edits, and the listed records true to the filter."""

    updated = Signal()
    """`query` is new, or gone."""
    filtered = Signal()
    """`filter` or `problem` has changed."""

    def __init__(self, session: Session, settings: Settings, view: ViewState) -> None:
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
        self.side_tables: dict[str, SideTable] = {}
        """Derived columns, by what precedes their dot."""
        self.scan = Scan(session, settings)
        self.measuring = ShapeMeasuring(session, settings)
        self._session = session
        self._view = view
        self._edited: Ints = NO_INTS
        """The records that may have moved in the sort since the view was made."""
        self._reviewed: Ints = NO_INTS
        self._tasks = Tasks(self, "query")
        self._filtering = LatestTask(self, "filter")
        self._query_timer = QTimer(self, singleShot=True, interval=40)
        self._query_timer.timeout.connect(self._rebuild)
        session.opened.connect(self._reset)
        session.findings_changed.connect(self.rebuild_soon)
        self.scan.outdated.connect(self._forget_query)
        self.scan.finished.connect(self._rebuild)
        self.scan.stopped.connect(self.updated)
        self.scan.outdated.connect(self.measuring.forget)
        self.measuring.finished.connect(self._rebuild)
        self.measuring.stopped.connect(self._give_up_filter)
        session.recounted.connect(self._on_recounted)
        session.edited.connect(self._on_edited)
        session.marked.connect(self.rebuild_soon)
        session.attached.connect(self._forget_query)  # A filter that is asked for now needs the new columns.
        session.attached.connect(self._rebuild)

    @property
    def is_idle(self) -> bool:
        is_working = len(self._tasks) or len(self._filtering) or self.measuring.is_under_way
        return not (is_working or self.scan.is_waiting or self._query_timer.isActive())

    @property
    def is_scanning(self) -> bool:
        return self.scan.is_under_way

    def ask(self, question: Callable[[Query], T], answered: Callable[[T], None]) -> None:
        """Put a question to the query, on another thread.

        The answer is dropped if the query is outdated by then: `updated` says when to ask again.
        """
        query = self.query
        if query is None:
            return

        def deliver(answer: T) -> None:
            if query is self.query:
                answered(answer)

        def refused(error: BaseException) -> None:
            """Drop a refusal: a filter that fails has its own message, and needs none from each chart."""
            if isinstance(error, ShapesNotMeasured):
                self._measure_shapes()
            elif not isinstance(error, CuratorError | Cancelled):
                raise error

        self._tasks.submit(lambda: question(query.without_measuring()), deliver, refused)

    def refine(self, **changes: Any) -> None:
        """Change parts of the filter. It takes effect when the scan has ended and the query has run."""
        if not self._session.record_selection.may_move():
            self.filtered.emit()  # The controls go back to the filter in force.
            return
        self.wanted = replace(self.wanted or self.filter, **changes)
        self.problem = ""
        self.measuring.allow()
        self.need_columns()
        self._select(from_top=True)
        self.filtered.emit()

    def set_side_table(self, prefix: str, table: SideTable | None) -> None:
        """Let filters, sorts and charts name these columns, or take them away."""
        if table is None:
            self.side_tables.pop(prefix, None)
        else:
            self.side_tables[prefix] = table
        if self.query is not None and self.query.side_tables.keys() != self.side_tables.keys():
            self._forget_query()  # A filter that is asked for now must wait for the new columns.
        self._rebuild()

    def need_columns(self) -> None:
        """Scan the dataset, if that is neither done nor under way."""
        self.scan.request()

    def stop(self) -> None:
        self._query_timer.stop()
        self._filtering.stop()
        self._tasks.stop()

    def _reset(self) -> None:
        self.filter = Filter()
        self.wanted = None
        self.problem = ""
        self.matches = None
        self.filtered.emit()

    def _forget_query(self) -> None:
        self._filtering.forget()
        self._tasks.forget()
        self.query = None
        self.updated.emit()

    def _on_recounted(self) -> None:
        if self.matches is not None:
            self.matches = self.matches[self.matches < len(self._session.snapshot)]
        self._forget_query()

    def _on_edited(self, records: Ints) -> None:
        if self.matches is not None:
            self._edited = distinct(self._edited, records)
        self.rebuild_soon()

    def rebuild_soon(self) -> None:
        self._query_timer.start()

    def _rebuild(self) -> None:
        columns = self.scan.columns
        if columns is None or not self._session.is_open or self._session.is_paused:
            return
        snapshot = self._session.snapshot
        marks = self._session.document.marks
        findings = self._session.findings
        side_tables = dict(self.side_tables)

        def work() -> Query:
            from curator.document.query import Query

            sets = {name: findings.records(name) for name in findings.listings} if findings else {}
            return Query(columns, snapshot, marks, sets, side_tables)

        def adopt(query: Query) -> None:
            self.query = query
            self.query_snapshot = snapshot
            if self.wanted is not None or self.filter != Filter():
                self._select(from_top=False)
            self.updated.emit()

        self._tasks.submit(work, adopt, self._on_failure)

    def _select(self, from_top: bool) -> None:
        """Run the filter, in place of any run that has not ended."""
        self._filtering.forget()
        wanted = self.wanted or self.filter
        query = self.query
        if wanted == Filter():
            self._show(wanted, False, None, None)
        elif query is not None:
            self._filtering.start(
                lambda progress: wanted.select(query.without_measuring(), progress),
                lambda records: self._show(wanted, from_top, records, query),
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
        elif is_new and not self._view.tools.current.has_unstored_work:
            record_selection.show(RecordOrder.of(records), from_top)
        else:
            is_edited = np.isin(record_selection.view.numbers(), edited)
            record_selection.refresh(records, is_edited, keeps_current=self._view.page is Page.EDITOR)
        self.filtered.emit()

    def _measure_shapes(self) -> None:
        if self.query is not None:
            self.measuring.request(self.query)

    def _give_up_filter(self) -> None:
        if self.wanted is not None:
            self._on_failure(CuratorError("This filter or sort needs the shapes to be measured."))

    def _on_failure(self, error: BaseException) -> None:
        if isinstance(error, ShapesNotMeasured) and not self.measuring.is_given_up:
            self._measure_shapes()
        elif isinstance(error, CuratorError):
            self.problem = explain(error)
            self.wanted = None
            self.filtered.emit()
        elif not isinstance(error, Cancelled):
            raise error
