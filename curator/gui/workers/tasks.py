"""Short work on other threads, with its result handed back on the GUI thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from curator.errors import CuratorError
from curator.jobs import Progress

T = TypeVar("T")


def reraise(error: BaseException) -> None:
    raise error


class Tasks(QObject):
    """A pool of threads. Its work takes and returns plain values, and must not touch a widget."""

    _finished = Signal(object)

    def __init__(self, parent: QObject, name: str, threads: int = 1) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=f"curator-{name}")
        self._waiting: dict[Future[Any], tuple[Callable[[Any], None], Callable[[BaseException], None]]] = {}
        self._stopped = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def __len__(self) -> int:
        return len(self._waiting)

    def submit(
        self,
        work: Callable[[], T],
        done: Callable[[T], None],
        failed: Callable[[BaseException], None] = reraise,
    ) -> None:
        """Run `work` on the pool, and then `done` or `failed` on the GUI thread."""
        if not self._stopped:
            future = self._pool.submit(work)
            self._waiting[future] = done, failed
            future.add_done_callback(self._finished.emit)

    def forget(self) -> None:
        """Drop the answers to everything asked so far: a held key outruns the decoder."""
        waiting = self._waiting
        self._waiting = {}
        for future in waiting:
            future.cancel()

    def finish(self) -> None:
        """Wait for all that was asked, hand over its answers, and take no more."""
        self._stopped = True
        self._pool.shutdown()
        for future in list(self._waiting):
            self._deliver(future)

    def drain(self) -> None:
        """Wait for all that was asked, drop its answers, and take no more."""
        self._stopped = True
        self._pool.shutdown()
        self._waiting = {}

    def stop(self) -> None:
        """Drop all answers, and wait for the threads to end."""
        self._stopped = True
        self.forget()
        self._pool.shutdown()

    def _deliver(self, future: Future[Any]) -> None:
        if (callbacks := self._waiting.pop(future, None)) is None:
            return
        done, failed = callbacks
        if (error := future.exception()) is None:
            done(future.result())
        else:
            failed(error)


class LatestTask(Tasks):
    """Runs one piece of work at a time: starting one cancels the one before."""

    def __init__(self, parent: QObject, name: str) -> None:
        super().__init__(parent, name)
        self._outdated = threading.Event()

    def start(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        refused: Callable[[CuratorError], None],
    ) -> None:
        """Cancel the work before, and run this."""

        def failed(error: BaseException) -> None:
            if not isinstance(error, CuratorError):
                raise error
            refused(error)

        self.forget()
        self._outdated = threading.Event()
        self.submit(partial(work, Progress(cancelled=self._outdated.is_set)), done, failed)

    def forget(self) -> None:
        self._outdated.set()
        super().forget()
