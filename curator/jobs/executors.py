"""Executors run a job on many shards or ranges: inline, in threads or in processes. See also `cluster`."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent import futures
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.synchronize import Event
from typing import Protocol, TypeVar

from curator.errors import CuratorError
from curator.jobs.progress import SILENT, Progress

T = TypeVar("T")
R = TypeVar("R")
_POLL_SECONDS = 0.05
_MOST_WINDOWS_WORKERS = 61  # Windows waits on at most 64 handles at once, and the pool needs three.


class Executor(Protocol):
    """Runs one job on many items."""

    def map(
        self, job: Callable[[T, Progress], R], items: Sequence[T], progress: Progress = SILENT
    ) -> list[R]:
        """Run the job on each item, and return the results in order.

        The first failure, or Cancel, stops the rest.
        To run anywhere, `job` must be a top-level function, and the items and results must pickle.
        Progress is reported in the calling thread.
        """


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Inline:
    """Runs jobs in the calling thread."""

    def map(
        self, job: Callable[[T, Progress], R], items: Sequence[T], progress: Progress = SILENT
    ) -> list[R]:
        return [job(item, part) for item, part in progress.parts(items)]


@dataclass(frozen=True)
class Threads:
    """Runs jobs that spend their time in reads and array operations. More threads would queue for the GIL."""

    workers: int = field(default_factory=lambda: min(cores(), 4))

    def map(
        self, job: Callable[[T, Progress], R], items: Sequence[T], progress: Progress = SILENT
    ) -> list[R]:
        if min(self.workers, len(items)) < 2:
            return Inline().map(job, items, progress)
        stop = threading.Event()
        fractions = [0.0] * len(items)
        pool = futures.ThreadPoolExecutor(self.workers, "curator-job")
        try:
            parts = [Progress(partial(fractions.__setitem__, at), stop.is_set) for at in range(len(items))]
            pending = [pool.submit(job, item, part) for item, part in zip(items, parts, strict=True)]
            return _wait_for_results(pending, fractions, progress)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class Processes:
    """Runs jobs that spend their time in Python. Workers are spawned, as forking Qt is unsafe."""

    workers: int = field(default_factory=cores)

    def map(
        self, job: Callable[[T, Progress], R], items: Sequence[T], progress: Progress = SILENT
    ) -> list[R]:
        context = multiprocessing.get_context("spawn")
        stop = context.Event()
        workers = min(self.workers, _MOST_WINDOWS_WORKERS) if sys.platform == "win32" else self.workers
        pool = futures.ProcessPoolExecutor(workers, context, _start_worker, (stop,))
        try:
            pending = [pool.submit(_run_in_worker, job, item) for item in items]
            return _wait_for_results(pending, [0.0] * len(items), progress)
        except futures.BrokenExecutor as error:
            raise CuratorError("A worker process died. The machine may be short of memory.") from error
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _wait_for_results(
    pending: list[futures.Future[R]], fractions: list[float], progress: Progress
) -> list[R]:
    positions = {future: at for at, future in enumerate(pending)}
    waiting = set(pending)
    while waiting:
        progress.update(sum(fractions), len(fractions))
        done, waiting = futures.wait(waiting, _POLL_SECONDS, futures.FIRST_EXCEPTION)
        for future in done:
            future.result()
            fractions[positions[future]] = 1.0
    progress.update(1.0)
    return [future.result() for future in pending]


_worker_progress = SILENT


def _start_worker(stop: Event) -> None:
    global _worker_progress
    _worker_progress = Progress(cancelled=stop.is_set)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl+C too, and cancels.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_in_worker(job: Callable[[T, Progress], R], item: T) -> R:
    return job(item, _worker_progress)
