"""Long work, with progress and Cancel. Writing has one thread of its own, and reading has others."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from curator.errors import Cancelled, CuratorError
from curator.gui.workers.tasks import Tasks
from curator.jobs import Progress

T = TypeVar("T")
_MOST_KEPT = 100


class State(Enum):
    WAITING = "Waiting"
    RUNNING = "Running"
    DONE = "Done"
    CANCELLED = "Cancelled"
    FAILED = "Failed"


@dataclass(eq=False)
class Job:
    """One piece of long work, as the status bar and the Jobs panel show it."""

    title: str
    writes: bool
    can_cancel: bool = True
    state: State = State.WAITING
    fraction: float = 0.0
    outcome: str = ""
    folder: Path | None = None
    """Where its output is."""
    cancelled: bool = False
    started: float = 0.0

    @property
    def is_active(self) -> bool:
        return self.state in (State.WAITING, State.RUNNING)

    @property
    def seconds_left(self) -> float | None:
        elapsed = time.monotonic() - self.started
        known = self.state is State.RUNNING and elapsed > 1 and self.fraction > 0.01
        return elapsed * (1 - self.fraction) / self.fraction if known else None

    @property
    def progress_text(self) -> str:
        """How far it is, such as "Waiting" or "40%, 12 s left"."""
        if self.state is not State.RUNNING:
            return str(self.state.value)
        if self.cancelled:
            return "Stopping…"
        seconds = self.seconds_left
        if seconds is None:
            return f"{self.fraction:.0%}"
        time_left = f"{seconds + 1:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
        return f"{self.fraction:.0%}, {time_left} left"

    def cancel(self) -> None:
        self.cancelled = self.can_cancel

    def run(self, work: Callable[[Progress], T]) -> T:
        progress = Progress(lambda fraction: setattr(self, "fraction", fraction), lambda: self.cancelled)
        progress.check()
        self.started = time.monotonic()
        self.state = State.RUNNING
        return work(progress)


class JobQueue(QObject):
    """Runs jobs, and keeps the list of them."""

    changed = Signal()
    """A job came, went or moved on."""
    refused = Signal(str, object)
    """The title of a job that failed with no handler of its own, and its error."""

    def __init__(self, parent: QObject, explain: Callable[[BaseException], str] = str) -> None:
        """`explain` words a failed job's outcome."""
        super().__init__(parent)
        self._explain = explain
        self.all: list[Job] = []
        self._after_writing: Callable[[], object] | None = None
        self._loop_level = 0
        self._writer = Tasks(self, "writer")
        self._readers = Tasks(self, "reader", threads=4)
        self._ticker = QTimer(self, interval=120)
        self._ticker.timeout.connect(self._tick)

    @property
    def active(self) -> list[Job]:
        return [job for job in self.all if job.is_active]

    @property
    def writing(self) -> list[Job]:
        return [job for job in self.active if job.writes]

    def start(
        self,
        title: str,
        work: Callable[[Progress], T],
        done: Callable[[T], None] = lambda result: None,
        stopped: Callable[[BaseException], bool | None] = lambda error: False,
        *,
        writes: bool = False,
        can_cancel: bool = True,
    ) -> Job:
        """Queue a job. `stopped` gets a failure or `Cancelled`, and returns True if it told the user."""
        job = Job(title, writes, can_cancel)

        def succeed(result: Any) -> None:
            if job.cancelled and not writes:  # What a writer finished has happened, wanted or not.
                fail(Cancelled())
                return
            self._end(job, State.DONE)
            done(result)
            self.changed.emit()

        def fail(error: BaseException) -> None:
            cancelled = isinstance(error, Cancelled) or (job.cancelled and isinstance(error, CuratorError))
            job.outcome = "" if cancelled else self._explain(error)
            self._end(job, State.CANCELLED if cancelled else State.FAILED)
            handled = stopped(Cancelled() if cancelled else error)
            self.changed.emit()
            if not cancelled and not isinstance(error, CuratorError):
                raise error
            if not cancelled and not handled:
                self.refused.emit(title, error)

        self.all.append(job)
        (self._writer if writes else self._readers).submit(lambda: job.run(work), succeed, fail)
        self._ticker.start()
        self.changed.emit()
        return job

    def after_writing(self, then: Callable[[], object]) -> None:
        """Call `then` once nothing is being written and no dialog is open."""
        self._after_writing = then
        self._loop_level = QThread.currentThread().loopLevel()  # A dialog runs an event loop of its own.
        self._ticker.start()

    def forget(self, job: Job) -> None:
        """Take a finished stage of a longer piece of work off the list."""
        self.all = [each for each in self.all if each is not job]

    def cancel_reading(self) -> None:
        """Cancel every job that writes nothing."""
        for job in self.active:
            if not job.writes:
                job.cancel()

    def stop(self) -> None:
        """Cancel everything and wait: leaving with a thread running aborts the process."""
        for job in self.active:
            job.cancel()
        self._writer.stop()
        self._readers.stop()
        self._ticker.stop()

    def _end(self, job: Job, state: State) -> None:
        """Writes and failures stay on the list as a record. Reading that went well leaves no trace."""
        job.state = state
        kept = [each for each in self.all if each.is_active or each.writes or each.state is State.FAILED]
        self.all = [each for at, each in enumerate(kept) if each.is_active or at >= len(kept) - _MOST_KEPT]

    def _tick(self) -> None:
        if not self.active and not self._after_writing:
            self._ticker.stop()
        self.changed.emit()
        if (
            self._after_writing
            and not self.writing
            and QThread.currentThread().loopLevel() <= self._loop_level
        ):
            then = self._after_writing
            self._after_writing = None
            then()
