"""How much of a remote dataset is fetched: what the user looks at, and the rest only when they agree."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from curator.errors import CuratorError
from curator.remote import is_remote

if TYPE_CHECKING:
    from curator.gui.state.session import Session
    from curator.gui.workers.job_queue import Job

_AHEAD = 8
"""Records are indexed this far past the last that the user has seen."""


class Downloads(QObject):
    asked = Signal(str, object)
    """What needs every record, and what to call once the user agrees."""
    failed = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.is_agreed = True
        self._session = session
        self._wanted = 0
        self._job: Job | None = None
        session.opened.connect(self._reset)
        session.shown_changed.connect(self.report_failure)
        session.record_selection.moved.connect(lambda: self.reach(session.record_selection.number or 0))

    @property
    def size(self) -> int:
        return sum(s.size for s in self._session.document.dataset.sources if is_remote(s.path))

    def permit(self, purpose: str, retry: Callable[[], object]) -> bool:
        """Whether every record may be read now. If not, the user is asked, and `retry` follows a yes."""
        if not self.is_agreed:
            self.asked.emit(purpose, retry)
        return self.is_agreed

    def reach(self, number: int) -> None:
        """The user has got as far as this record."""
        if self._is_remote:
            self._wanted = max(self._wanted, number + 1 + _AHEAD)
            self._index()

    def report_failure(self) -> None:
        """Views show a record that cannot be fetched as blank, and leave the telling to this."""
        paths = self._session.document.dataset.paths if self._is_remote else []
        for path in filter(is_remote, paths):
            if path.failure:
                failure = path.failure
                path.failure = None
                self.failed.emit(failure)

    @property
    def _is_remote(self) -> bool:
        return self._session.is_open and self._session.document.dataset.is_remote

    def _reset(self) -> None:
        self.is_agreed = not self._is_remote
        self._wanted = 0
        self._job = None

    def _index(self) -> None:
        if not self._is_remote or (self._job and self._job.is_active):
            return
        dataset = self._session.document.dataset
        if not dataset.indexed and len(dataset) < self._wanted:
            work = partial(dataset.index, until=self._wanted)
            self._job = self._session.jobs.start(
                "Fetching more records", work, lambda _: self._index(), self._on_stopped
            )

    def _on_stopped(self, error: BaseException) -> bool:
        self._wanted = 0
        if isinstance(error, CuratorError):
            self.report_failure()
            self.failed.emit(str(error))
        return True
