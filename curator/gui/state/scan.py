"""The scan that reads the whole dataset into columns, again whenever its sources or layout change."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from curator.dataset import Dataset
from curator.dataset.confirming import confirmed_columns
from curator.gui.state.session import Session
from curator.gui.state.settings import Settings
from curator.gui.workers.job_queue import Job
from curator.jobs import Progress
from curator.jobs.cluster import cluster_at
from curator.layouts import Layout
from curator.layouts.class_table import ClassTable

if TYPE_CHECKING:  # Importing this takes longer than showing the first thumbnails.
    from curator.dataset.columns import Columns

_HEAD_START_MS = 500
"""The first thumbnails have the processor to themselves for at most this long."""


class Scan(QObject):
    """Keeps `columns` true to the session's sources and layout."""

    outdated = Signal()
    finished = Signal()
    stopped = Signal()
    """The scan failed, or was cancelled."""

    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__(session)
        self.columns: Columns | None = None
        self._session = session
        self._settings = settings
        self._subject: tuple[Dataset, Layout] | None = None
        self._job: Job | None = None
        self._head_start = QTimer(self, singleShot=True, interval=_HEAD_START_MS)
        self._head_start.timeout.connect(self._start)
        session.opened.connect(self._forget_subject)
        session.replaced.connect(self._on_replaced)

    @property
    def is_waiting(self) -> bool:
        """Whether a scan is due, and is letting the screen fill first."""
        return self._head_start.isActive()

    @property
    def is_under_way(self) -> bool:
        """Whether a scan is waiting or running."""
        is_running = self._job is not None and self._job.is_active and not self._job.cancelled
        return self.is_waiting or is_running

    def stop_waiting(self) -> None:
        """Begin a scan that is due, because the screen is filled."""
        if self.is_waiting:
            self._head_start.stop()
            self._start()

    def request(self) -> None:
        """Scan again if the last scan was cancelled. For a remote dataset, the user is asked first."""
        session = self._session
        is_due = session.is_open and self.columns is None and not self.is_under_way
        if is_due and session.downloads.permit("Filtering, sorting or charting", self.request):
            self._start()

    def _forget_subject(self) -> None:
        self._subject = None

    def _on_replaced(self) -> None:
        session = self._session
        subject = (session.document.dataset, session.layout) if session.is_open else None
        is_same = subject is not None and subject == self._subject
        if is_same and (self.columns is not None or self.is_under_way):
            return
        if self._job:
            self._job.cancel()
        self._subject = subject
        self.columns = None
        self._head_start.stop()
        if session.is_open and session.downloads.is_agreed:
            self._head_start.start()
        self.outdated.emit()

    def _start(self) -> None:
        session = self._session
        if not session.is_open or session.is_paused or not session.downloads.is_agreed:
            return
        dataset = session.document.dataset
        layout = session.layout
        scheduler = self._settings.scheduler

        def work(progress: Progress) -> tuple[Columns, ClassTable, ClassTable]:
            from curator.dataset.columns.classes import box_class_table, label_table

            columns = confirmed_columns(dataset, layout, progress, cluster_at(scheduler))
            labels = label_table(columns)
            labels.under(layout.label.names)  # It keeps the list, which the GUI thread would wait for.
            return columns, labels, box_class_table(columns)

        title = f"Scanning {dataset.name}"
        self._job = session.jobs.start(title, work, self._on_scanned, self._on_stopped)

    def _on_stopped(self, error: BaseException) -> None:
        self.stopped.emit()

    def _on_scanned(self, result: tuple[Columns, ClassTable, ClassTable]) -> None:
        columns, labels, box_classes = result
        self.columns = columns
        if self._subject is not None and columns.layout is not None:
            dataset, sampled = self._subject
            self._subject = dataset, columns.layout
            self._session.adopt_layout(sampled, columns.layout)
        self._session.finish_indexing(list(columns.damage), labels, box_classes)
        self.finished.emit()
