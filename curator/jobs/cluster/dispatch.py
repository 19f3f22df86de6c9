"""One `map` on a cluster: connect, check the workers' versions, submit the tasks, and clean up.

It is asynchronous so that Cancel is heard during every wait, and no other thread is needed.
"""

import asyncio
import logging
import operator
import os
import pickle
import time
import uuid
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

from dask.task_spec import Task
from distributed import Client, Future, KilledWorker

from curator.errors import CuratorError
from curator.jobs.cluster.worker import PROGRESS_TOPIC, perform, require_version, until_stopped
from curator.jobs.progress import Progress
from curator.version import VERSION

CONNECT_SECONDS = 4
FIRST_WORKER_SECONDS = 60
"""A cluster that scales from zero starts its first worker only once it has been given tasks."""
SILENCE_SECONDS = 20
"""How long a job that has begun waits for the scheduler to answer, or for a worker to come back."""
_POLL_SECONDS = 0.05
_RECOUNT_SECONDS = 0.5
_TASKS_PER_THREAD = 4
"""The scheduler holds each task's argument, and a worker its result, so only a few are out at a time."""
_THREADS_TO_ASK_FOR = 8
"""A cluster without workers is given tasks for this many, which it sizes itself by."""

Job = Callable[[Any, Progress], Any]

# Our own messages cover the client's errors, and a large argument to a task cannot be avoided.
logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
warnings.filterwarnings("ignore", "Sending large graph")


def dispatch(address: str, job: Job, items: Sequence[Any], progress: Progress) -> list[Any]:
    """Run the job on every item on the cluster at `address`, and return the results in order."""
    return asyncio.run(_Dispatch(address, job, items).run(progress))


class _Dispatch:
    """The connection, pending tasks and results of one `map`."""

    def __init__(self, address: str, job: Job, items: Sequence[Any]) -> None:
        self._address = address
        self._job = job
        self._items = items
        self._prefix = f"{job.__name__}-{uuid.uuid4().hex}"
        self._results: dict[int, Any] = {}
        self._futures: dict[str, Future[bytes]] = {}
        self._fractions: dict[str, float] = {}
        self._client: Any = None

    async def run(self, progress: Progress) -> list[Any]:
        work = asyncio.create_task(self._work())
        try:
            while not work.done():
                progress.update(len(self._results) + sum(self._fractions.values()), len(self._items))
                await asyncio.wait([work], timeout=_POLL_SECONDS)
            work.result()
        finally:
            await _cancel_and_wait([work])
            await self._disconnect()
        progress.update(1.0)
        return [self._results[at] for at in range(len(self._items))]

    async def _work(self) -> None:
        await self._connect()
        try:
            if threads := await self._count_threads():
                await self._check_versions()
            await self._submit_all(threads)
        except (OSError, CancelledError) as error:
            raise self._connection_lost() from error

    async def _connect(self) -> None:
        try:
            self._client = Client(
                self._address, asynchronous=True, set_as_default=False, timeout=CONNECT_SECONDS
            )
            await asyncio.wait_for(self._client, CONNECT_SECONDS + 1)
        except Exception as error:  # Whatever else listens there can provoke any error at all.
            cause = error.__cause__ or error
            reason = "nothing answers" if isinstance(cause, OSError) else str(cause).rstrip(".")
            reason = reason or "what listens there is something else"
            raise CuratorError(f"Cannot reach a Dask scheduler at {self._address}: {reason}.") from error
        self._client.subscribe_topic(PROGRESS_TOPIC, self._on_progress)

    async def _count_threads(self) -> int:
        """How many tasks the cluster can run at once."""
        if self._client.status != "running":
            raise self._connection_lost()
        facts = await asyncio.wait_for(self._client.scheduler.identity(n_workers=0), SILENCE_SECONDS)
        return int(facts["total_threads"])

    async def _wait_for_threads(self, is_starting: bool) -> int:
        setting = os.environ.get("CURATOR_WORKER_WAIT", "")
        wait_seconds = FIRST_WORKER_SECONDS if is_starting else SILENCE_SECONDS
        if setting.isdecimal():
            wait_seconds = int(setting)
        deadline = time.monotonic() + wait_seconds
        while not (threads := await self._count_threads()):
            if time.monotonic() > deadline:
                raise CuratorError(
                    f"The scheduler at {self._address} has no workers, and none came in {wait_seconds} s. "
                    "CURATOR_WORKER_WAIT sets how many seconds to wait."
                )
            await asyncio.sleep(_POLL_SECONDS)
        return threads

    async def _check_versions(self) -> None:
        """Refuse workers of another version. One that cannot answer now checks itself on its first task."""
        asking = self._client.run(resolve_name, "curator.version:VERSION", on_error="return")
        with suppress(TimeoutError):
            for address, answer in (await asyncio.wait_for(asking, CONNECT_SECONDS)).items():
                if not isinstance(answer, OSError):
                    require_version(f"The worker {address}", answer, VERSION)

    async def _submit_all(self, threads: int) -> None:
        is_starting = not threads
        threads = threads or _THREADS_TO_ASK_FOR
        pending: set[asyncio.Task[None]] = set()
        submitted = 0
        counted = time.monotonic()
        try:
            while len(self._results) < len(self._items):
                while submitted < len(self._items) and len(pending) < threads * _TASKS_PER_THREAD:
                    pending.add(asyncio.create_task(self._run_item(submitted)))
                    submitted += 1
                done, _ = await asyncio.wait(pending, timeout=_RECOUNT_SECONDS, return_when="FIRST_COMPLETED")
                for task in done:
                    task.result()
                pending -= done
                if pending and time.monotonic() > counted + _RECOUNT_SECONDS:
                    threads = await self._wait_for_threads(is_starting)
                    is_starting = False
                    counted = time.monotonic()
        finally:
            await _cancel_and_wait(list(pending))

    async def _run_item(self, at: int) -> None:
        """Run the job on one item. Its key is new each time, so Dask never returns an earlier result."""
        key = f"{self._prefix}-{at}"
        pickled_job = pickle.dumps((self._job, self._items[at]), pickle.HIGHEST_PROTOCOL)
        entry_point = Task(None, resolve_name, f"{perform.__module__}:{perform.__name__}")
        self._futures[key] = self._client.submit(operator.call, entry_point, VERSION, pickled_job, key=key)
        del pickled_job
        try:
            outcome = pickle.loads(await self._futures[key])
        except KilledWorker as error:
            raise CuratorError(
                f"One part of the job lost {error.allowed_failures + 1} workers in a row, the last at "
                f"{error.last_worker.address}. They may be short of memory."
            ) from error
        except ImportError as error:
            raise CuratorError(
                f"A worker lacks Curator {VERSION}, or something that it needs: {error}."
            ) from error
        if isinstance(outcome, CuratorError):
            raise outcome
        self._futures.pop(key).release()
        self._fractions.pop(key, None)
        self._results[at] = outcome

    def _on_progress(self, event: tuple[float, tuple[str, float]]) -> None:
        _, (key, fraction) = event
        if key in self._futures:
            self._fractions[key] = max(fraction, self._fractions.get(key, 0.0))

    async def _disconnect(self) -> None:
        """Cancel our tasks and wait for them, so that nothing is written after the caller has tidied up."""
        if (client := self._client) is None:
            return
        with suppress(OSError):
            if self._futures and client.status == "running":
                await client.cancel(list(self._futures.values()))
                stopping = client.run(until_stopped, self._prefix, on_error="ignore")
                await asyncio.wait_for(stopping, SILENCE_SECONDS)
        with suppress(OSError):
            await client.close(timeout=CONNECT_SECONDS)

    def _connection_lost(self) -> CuratorError:
        return CuratorError(f"The connection to the scheduler at {self._address} was lost.")


async def _cancel_and_wait(tasks: Sequence[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
