"""Where a model runs: in this machine's worker, or in one beside each worker of a cluster."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.jobs.cluster import Unseen
from curator.jobs.executors import Executor
from curator.jobs.protocol import Values
from curator.models.catalogue import Download, Model, download_model, find_model
from curator.models.pictures import Picture
from curator.models.worker import Worker

_BATCH_REGIONS = 32
_BATCHES_FOR_A_CLUSTER = 256


@dataclass(frozen=True)
class Task:
    """A function that takes `pictures`, and gives each its `results`, one to a region, or a `problem`."""

    name: str
    version: int
    """It changes whenever the results would, which outdates those in the cache."""
    settings: Values


@dataclass(frozen=True)
class Runner:
    """A model, and the place to run it."""

    worker: Worker
    model: Model
    cluster: Executor | None = None

    @property
    def appetite(self) -> int:
        """How many regions to hand over at once. An interruption loses no more than these."""
        return _BATCH_REGIONS * (_BATCHES_FOR_A_CLUSTER if self.cluster else 1)

    @functools.cached_property
    def fingerprint(self) -> str:
        return self.model.fingerprint()

    def run(self, task: Task, pictures: Sequence[Picture], progress: Progress) -> list[Values]:
        """Return the task's answer for each picture."""
        if self.cluster is None:
            return _call(self.worker, self.model, task, pictures, progress)
        starts = range(0, len(pictures), _BATCH_REGIONS)
        jobs = [_Job(self.model, self.fingerprint, task, pictures[at : at + _BATCH_REGIONS]) for at in starts]
        return [answer for answers in self.cluster.map(run_job, jobs, progress) for answer in answers]


@dataclass(frozen=True)
class Caller:
    """What a command or a script brings to a run."""

    ask: Callable[[str], None]
    """Is told of each download beforehand, and raises to forbid it."""
    cluster: Executor | None = None
    bar: Callable[[str], AbstractContextManager[Progress]] = lambda title: nullcontext(SILENT)
    """Shows progress under a title, while its block runs."""


def get_model(worker: Worker, name: str, caller: Caller) -> Model:
    """Find a model, and download it if it is not here and the caller agrees."""
    found = find_model(worker, name)
    if not isinstance(found, Download):
        return found
    caller.ask(f"This will download {found}.")
    with caller.bar("Downloading") as progress:
        return download_model(worker, found, progress)


@contextmanager
def running(name: str, caller: Caller) -> Iterator[Runner]:
    """Get a model ready, and end its process afterwards."""
    with Worker() as worker:
        model = get_model(worker, name, caller)
        if caller.cluster and model.cluster_terms:
            caller.ask(model.cluster_terms)
        yield Runner(worker, model, caller.cluster)


@dataclass(frozen=True)
class _Job:
    model: Model
    fingerprint: str
    task: Task
    pictures: Sequence[Picture]


_shared_worker = Worker()
"""On a cluster, the jobs of one process share this. It keeps the model loaded until that process ends."""


def run_job(job: _Job, progress: Progress) -> list[Values]:
    """Do one batch on a cluster's worker."""
    model = _same_model_here(job.model, job.fingerprint)
    return _call(_shared_worker, model, job.task, job.pictures, progress)


@functools.lru_cache(4)
def _same_model_here(model: Model, fingerprint: str) -> Model:
    is_here = Path(model.folder).is_dir()
    if not is_here and not model.is_from_hub:
        raise Unseen(f"{model.folder} does not exist.")
    found = find_model(_shared_worker, model.folder if is_here else model.name)
    here = download_model(_shared_worker, found) if isinstance(found, Download) else found
    if here.fingerprint() != fingerprint:
        raise CuratorError(f"A worker of the cluster has another version of {model.name}, in {here.folder}.")
    return here


def _call(
    worker: Worker, model: Model, task: Task, pictures: Sequence[Picture], progress: Progress
) -> list[Values]:
    sent = [picture.as_values() for picture in pictures]
    reply = worker.call(task.name, progress, folder=model.folder, pictures=sent, **task.settings)
    return list(reply["answers"])
