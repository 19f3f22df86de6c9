"""The executor whose workers are on other machines."""

import re
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TypeVar

from curator.errors import CuratorError
from curator.jobs.progress import SILENT, Progress

T = TypeVar("T")
R = TypeVar("R")
_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})")
on_cluster = ContextVar("on_cluster", default=False)
"""True within a job that a cluster's worker runs, which may be on another machine."""


class Unseen(CuratorError):
    """A job cannot find a file or folder that was there when the job was planned."""


@dataclass(frozen=True)
class Cluster:
    """It connects anew for each `map`, so there is nothing to close, and making one costs nothing.

    Dask runs a job again when it loses sight of a worker, which may in fact still be at work. So a job
    that writes must do so under a name of its own choosing, and return that name.
    """

    address: str

    def __post_init__(self) -> None:
        if not (parts := _ADDRESS.fullmatch(self.address)) or not 0 < int(parts[1]) < 1 << 16:
            raise CuratorError(f"“{self.address}” is not a scheduler's address, such as tcp://head:8786.")
        if find_spec("distributed") is None:
            raise CuratorError("A cluster needs the extra “cluster”: pip install 'record-curator[cluster]'.")

    def map(
        self, job: Callable[[T, Progress], R], items: Sequence[T], progress: Progress = SILENT
    ) -> list[R]:
        from curator.jobs.cluster.dispatch import dispatch

        return dispatch(self.address, job, items, progress)


def cluster_at(address: str | None) -> Cluster | None:
    """None, for no address, leaves each job to choose how it runs on this machine."""
    return Cluster(address) if address else None
