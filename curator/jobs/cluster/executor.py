"""The executor whose workers are on other machines."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TypeVar

from curator.errors import CuratorError
from curator.jobs.progress import SILENT, Progress

T = TypeVar("T")
R = TypeVar("R")
_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):(?P<port>[0-9]{1,5})")
_HIGHEST_PORT = 65535


@dataclass(frozen=True)
class Cluster:
    """Runs jobs on a Dask cluster.

    It connects anew for each `map`, so there is nothing to close, and making one costs nothing.

    Dask runs a job again when it loses sight of a worker, which may in fact still be at work. So a job
    that writes must do so under a name of its own choosing, and return that name.
    """

    address: str

    def __post_init__(self) -> None:
        match = _ADDRESS.fullmatch(self.address)
        if not match or not 0 < int(match["port"]) <= _HIGHEST_PORT:
            raise CuratorError(f"“{self.address}” is not a scheduler's address, such as tcp://head:8786.")
        if find_spec("distributed") is None:
            raise CuratorError("A cluster needs the extra “cluster”: pip install 'record-curator[cluster]'.")

    def map(
        self, job: Callable[[T, Progress], R], items: Sequence[T], progress: Progress = SILENT
    ) -> list[R]:
        from curator.jobs.cluster.dispatch import dispatch

        return dispatch(self.address, job, items, progress)


def cluster_at(address: str | None) -> Cluster | None:
    """The cluster at this address. With none, each job chooses how it runs on this machine."""
    return Cluster(address) if address else None
