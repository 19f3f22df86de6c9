"""The job that measures polygons, masks and rotated boxes, once a filter, sort or chart needs that."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from curator.gui.state.session import Session
from curator.gui.state.settings import Settings
from curator.gui.workers.job_queue import Job
from curator.jobs.cluster import cluster_at

if TYPE_CHECKING:
    from curator.document.query import Query


class ShapeMeasuring(QObject):
    """Runs one such job at a time. What it measures stays with the scan's columns."""

    awaited = Signal()
    """A question has to wait for the job."""
    finished = Signal()
    stopped = Signal()
    """The job failed, or was cancelled."""

    def __init__(self, session: Session, settings: Settings) -> None:
        super().__init__(session)
        self.is_given_up = False
        """The last job stopped early, and no other starts until `allow` is called."""
        self._session = session
        self._settings = settings
        self._job: Job | None = None

    @property
    def is_under_way(self) -> bool:
        return self._job is not None

    def allow(self) -> None:
        self.is_given_up = False

    def request(self, query: Query) -> None:
        if self.is_given_up:
            return
        self.awaited.emit()
        if self.is_under_way:
            return
        scheduler = self._settings.scheduler

        def end(error: BaseException | None) -> None:
            if job is self._job:
                self._job = None
                self.is_given_up = error is not None
                (self.stopped if self.is_given_up else self.finished).emit()

        job = self._job = self._session.jobs.start(
            "Measuring shapes",
            lambda progress: query.shape_figures(progress, cluster_at(scheduler)),
            lambda figures: end(None),
            end,
        )

    def forget(self) -> None:
        """Cancel the job, since the columns that it works for are outdated."""
        if self._job:
            self._job.cancel()
        self._job = None
        self.allow()
