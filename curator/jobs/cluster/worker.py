"""What runs on a Dask worker. Jobs and their outcomes travel as pickles that only we open.

So the scheduler needs no Curator, and versions are compared before anything of ours is loaded.
"""

import asyncio
import pickle
import time
from collections.abc import Callable

from distributed import Reschedule, Worker, get_worker

from curator.errors import Cancelled, CuratorError
from curator.jobs.cluster.context import Unseen, on_cluster
from curator.jobs.progress import Progress
from curator.version import VERSION

PROGRESS_TOPIC = "curator-progress"
_REPORT_SECONDS = 0.5


def perform(version: str, pickled_job: bytes) -> bytes:
    """Run a job, and return its result or refusal, pickled. Every version must keep this signature."""
    task = _Task(get_worker())
    outcome: object
    try:
        require_version(f"The worker {task.worker.address}", VERSION, version)
        job, item = pickle.loads(pickled_job)
        outcome = task.run(job, item)
    except Cancelled:
        raise Reschedule from None  # Dask forgets the task, unless it has been asked for again meanwhile.
    except CuratorError as refusal:
        outcome = refusal
    return pickle.dumps(outcome, pickle.HIGHEST_PROTOCOL)


def require_version(who: str, theirs: object, ours: str) -> None:
    """Refuse a worker that has another version of Curator, or none."""
    if theirs != ours:
        has = f"has Curator {theirs}" if isinstance(theirs, str) else "has no Curator"
        raise CuratorError(f"{who} {has}. Install record-curator[cluster]=={ours} on every worker.")


async def until_stopped(prefix: str, dask_worker: Worker) -> None:
    """Wait until this worker has no task whose key has the prefix.

    Dask cannot interrupt a running task, and does not say when a cancelled one has ended.
    """
    while any(str(key).startswith(prefix) for key in dask_worker.state.tasks):
        await asyncio.sleep(0.02)


class _Task:
    """The Dask task that this thread is running, as a job's `Progress`."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self._key = worker.get_current_task()
        self._reported = time.monotonic()

    def run(self, job: Callable[[object, Progress], object], item: object) -> object:
        token = on_cluster.set(True)
        try:
            return job(item, Progress(self._report, self._is_cancelled))
        except Unseen as error:
            raise Unseen(
                f"The worker {self.worker.address} does not see what this machine sees: {error} "
                "Use a bucket, or a file system that has the same path on every machine."
            ) from error
        finally:
            on_cluster.reset(token)

    def _report(self, fraction: float) -> None:
        if (now := time.monotonic()) > self._reported + _REPORT_SECONDS:
            self._reported = now
            self.worker.log_event(PROGRESS_TOPIC, [self._key, fraction])

    def _is_cancelled(self) -> bool:
        """Whether the task was cancelled. The scheduler also cancels the tasks of a client that has died."""
        task = self.worker.state.tasks.get(self._key)
        return task is None or task.state == "cancelled"
