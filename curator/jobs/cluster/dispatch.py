"""One `map` on a cluster: connect, vet the workers, keep them fed, and leave none of them working.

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
from curator.jobs.cluster import worker
from curator.jobs.progress import Progress
from curator.version import VERSION

CONNECT_SECONDS = 4
FIRST_WORKER_SECONDS = 60
"""A cluster that scales from zero starts its first worker only once it has been given tasks."""
SILENCE_SECONDS = 20
"""How long a job that has begun waits for the scheduler to answer, or for a worker to come back."""
_POLL_SECONDS = 0.05
_CENSUS_SECONDS = 0.5
_TASKS_PER_THREAD = 4
"""The scheduler holds each task's argument, and a worker its result, so only a few are out at a time."""
_THREADS_TO_ASK_FOR = 8
"""A cluster without workers is given tasks for this many, which it sizes itself by."""

Job = Callable[[Any, Progress], Any]

# What these would say is either said by our own messages, or is as it has to be.
logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
warnings.filterwarnings("ignore", "Sending large graph")


def dispatch(address: str, job: Job, items: Sequence[Any], progress: Progress) -> list[Any]:
    return asyncio.run(_Dispatch(address, job, items).followed(progress))


class _Dispatch:
    def __init__(self, address: str, job: Job, items: Sequence[Any]) -> None:
        self._address = address
        self._job = job
        self._items = items
        self._prefix = f"{job.__name__}-{uuid.uuid4().hex}"
        self._results: dict[int, Any] = {}
        self._futures: dict[str, Future[bytes]] = {}
        self._fractions: dict[str, float] = {}
        self._client: Any = None

    async def followed(self, progress: Progress) -> list[Any]:
        work = asyncio.create_task(self._work())
        try:
            while not work.done():
                progress.update(len(self._results) + sum(self._fractions.values()), len(self._items))
                await asyncio.wait([work], timeout=_POLL_SECONDS)
            work.result()
        finally:
            await _ended([work])
            await self._disconnect()
        progress.update(1.0)
        return [self._results[at] for at in range(len(self._items))]

    async def _work(self) -> None:
        await self._connect()
        try:
            if threads := await self._count_threads():
                await self._vet_workers()
            await self._feed(threads)
        except (OSError, CancelledError) as error:
            raise self._lost() from error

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
        self._client.subscribe_topic(worker.PROGRESS_TOPIC, self._on_progress)

    async def _count_threads(self) -> int:
        """How many tasks the cluster can run at once."""
        if self._client.status != "running":
            raise self._lost()
        facts = await asyncio.wait_for(self._client.scheduler.identity(n_workers=0), SILENCE_SECONDS)
        return int(facts["total_threads"])

    async def _wait_for_threads(self, is_starting: bool) -> int:
        setting = os.environ.get("CURATOR_WORKER_WAIT", "")
        patience = FIRST_WORKER_SECONDS if is_starting else SILENCE_SECONDS
        if setting.isdecimal():
            patience = int(setting)
        deadline = time.monotonic() + patience
        while not (threads := await self._count_threads()):
            if time.monotonic() > deadline:
                raise CuratorError(
                    f"The scheduler at {self._address} has no workers, and none came in {patience} s. "
                    "CURATOR_WORKER_WAIT sets how many seconds to wait."
                )
            await asyncio.sleep(_POLL_SECONDS)
        return threads

    async def _vet_workers(self) -> None:
        """One that is dying or too busy to answer is passed over. Like a late one, it vets itself."""
        asking = self._client.run(resolve_name, "curator.version:VERSION", on_error="return")
        with suppress(TimeoutError):
            for address, answer in (await asyncio.wait_for(asking, CONNECT_SECONDS)).items():
                if not isinstance(answer, OSError):
                    worker.require_version(f"The worker {address}", answer, VERSION)

    async def _feed(self, threads: int) -> None:
        is_starting = not threads
        threads = threads or _THREADS_TO_ASK_FOR
        pending: set[asyncio.Task[None]] = set()
        submitted = 0
        counted = time.monotonic()
        try:
            while len(self._results) < len(self._items):
                while submitted < len(self._items) and len(pending) < threads * _TASKS_PER_THREAD:
                    pending.add(asyncio.create_task(self._perform(submitted)))
                    submitted += 1
                done, _ = await asyncio.wait(pending, timeout=_CENSUS_SECONDS, return_when="FIRST_COMPLETED")
                for task in done:
                    task.result()
                pending -= done
                if pending and time.monotonic() > counted + _CENSUS_SECONDS:
                    threads = await self._wait_for_threads(is_starting)
                    is_starting = False
                    counted = time.monotonic()
        finally:
            await _ended(list(pending))

    async def _perform(self, at: int) -> None:
        """The key is new each time, so Dask never answers with an earlier run's result."""
        key = f"{self._prefix}-{at}"
        parcel = pickle.dumps((self._job, self._items[at]), pickle.HIGHEST_PROTOCOL)
        perform = Task(None, resolve_name, f"{worker.__name__}:{worker.perform.__name__}")
        self._futures[key] = self._client.submit(operator.call, perform, VERSION, parcel, key=key)
        del parcel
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
        """Running tasks are waited for, so that nothing is written after the caller has tidied up."""
        if (client := self._client) is None:
            return
        with suppress(OSError):
            if self._futures and client.status == "running":
                await client.cancel(list(self._futures.values()))
                stopping = client.run(worker.until_stopped, self._prefix, on_error="ignore")
                await asyncio.wait_for(stopping, SILENCE_SECONDS)
        with suppress(OSError):
            await client.close(timeout=CONNECT_SECONDS)

    def _lost(self) -> CuratorError:
        return CuratorError(f"The connection to the scheduler at {self._address} was lost.")


async def _ended(tasks: Sequence[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
