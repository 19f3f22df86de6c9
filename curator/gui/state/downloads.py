"""How much of a remote dataset is fetched: what the user looks at, and the rest only when they agree."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from curator.dataset import Dataset
from curator.errors import CuratorError
from curator.gui.state.remedies import explain
from curator.gui.workers.job_queue import Job, JobQueue
from curator.remote import is_remote
from curator.remote.paths import read_failure_listeners

_AHEAD = 8
"""Records are indexed this far past the last that the user has seen."""


class Downloads(QObject):
    """Indexes a remote dataset as far as the user goes, and reports the reads that fail."""

    asked = Signal(str, object)
    """What needs every record, and what to call once the user agrees."""
    failed = Signal(str)
    """Why a read failed. Views show such a record as blank, and leave the telling to this."""
    _read_failed = Signal(object, str)

    def __init__(self, parent: QObject, jobs: JobQueue) -> None:
        super().__init__(parent)
        self.is_agreed = True
        self._jobs = jobs
        self._remote: Dataset | None = None
        self._wanted = 0
        self._job: Job | None = None
        self._read_failed.connect(self._report_if_ours, Qt.ConnectionType.QueuedConnection)

    @property
    def size(self) -> int:
        """The size in bytes of all the remote sources."""
        sources = self._remote.sources if self._remote is not None else ()
        return sum(source.size for source in sources if is_remote(source.path))

    def set_dataset(self, dataset: Dataset | None) -> None:
        """Begin afresh with another dataset, or none."""
        if self._remote is not None:
            read_failure_listeners.remove(self._on_read_failure)
        self._remote = None
        if dataset is not None and dataset.is_remote:
            self._remote = dataset
            read_failure_listeners.append(self._on_read_failure)
        self.is_agreed = self._remote is None
        self._wanted = 0
        self._job = None

    def permit(self, purpose: str, retry: Callable[[], object]) -> bool:
        """Say whether every record may be read now. If not, ask the user, and call `retry` after a yes."""
        if not self.is_agreed:
            self.asked.emit(purpose, retry)
        return self.is_agreed

    def reach(self, number: int) -> None:
        """Index a little past this record, which the user has reached."""
        self._wanted = max(self._wanted, number + 1 + _AHEAD)
        self._index()

    def _index(self) -> None:
        dataset = self._remote
        if dataset is None or (self._job and self._job.is_active):
            return
        if not dataset.indexed and len(dataset) < self._wanted:
            work = partial(dataset.index, until=self._wanted)
            self._job = self._jobs.start(
                "Fetching more records", work, lambda _: self._index(), self._on_stopped
            )

    def _on_stopped(self, error: BaseException) -> bool:
        self._wanted = 0
        if isinstance(error, CuratorError):
            self.failed.emit(explain(error))
        return True

    def _on_read_failure(self, path: Path, reason: str) -> None:
        """Pass a failure from the thread that met it to the GUI thread."""
        self._read_failed.emit(path, reason)

    def _report_if_ours(self, path: Path, reason: str) -> None:
        if self._remote is not None and any(path is own for own in self._remote.paths):
            self.failed.emit(reason)
