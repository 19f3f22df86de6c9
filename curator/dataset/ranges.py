"""A dataset divided among jobs, and the indexing that comes first."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curator import cache
from curator.arrays import Buffer
from curator.containers import Damage, Revision, Source, open_source
from curator.dataset.dataset import Dataset
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.jobs.cluster import Cluster, Unseen, on_cluster
from curator.jobs.executors import Executor, Inline, Threads
from curator.remote import identity

RANGE_BYTES = 64 << 20


@dataclass(frozen=True, eq=False)
class Range:
    """Consecutive records of one source. It pickles, so a job can open it in any process."""

    path: Path
    revisions: tuple[Revision, ...]
    first: int
    """The number of its first record in the dataset."""
    start: int
    """The number of that record in its source."""
    count: int
    index: Sequence[Buffer] | None
    """Where the records are, unless the source must be indexed again."""
    opener: Callable[[], Source] | None = None
    """Opens the records, unless `path` does."""

    @property
    def key(self) -> object:
        """What identifies these records in the cache."""
        return _content_key(self.path, self.revisions), self.start, self.count

    @contextmanager
    def open(self, progress: Progress = SILENT) -> Iterator[Source]:
        """Open a source of these records alone, numbered from 0."""
        opening = closing(self.opener()) if self.opener else _open_again(self.path, self.revisions)
        with opening as source:
            if self.index is not None:
                source.restore_index(self.index)
            source.index(progress.part(0, 0))
            yield source


def ranges_of(dataset: Dataset, size: int = RANGE_BYTES) -> list[Range]:
    """Divide an indexed dataset into ranges of about `size` bytes. A compressed source is one range."""
    ranges = []
    for first, source in zip(dataset.firsts, dataset.sources, strict=True):
        can_divide = source.form.compression == "none" and _can_open_part(source)
        shares = math.ceil(source.size / size) if can_divide else 1
        revisions = source.revisions()
        edges = np.linspace(0, len(source), shares + 1, dtype=int).tolist()
        for start, stop in itertools.pairwise(edges):
            if stop > start:
                index = source.index_buffers(start, stop)
                opener = source.opener(start, stop)
                count = stop - start
                ranges.append(Range(source.path, revisions, first + start, start, count, index, opener))
    return ranges


def key_of_whole(source: Source) -> object:
    """Return the key of a range that is all of an indexed source."""
    return Range(source.path, source.revisions(), 0, 0, len(source), None).key


def _can_open_part(source: Source) -> bool:
    return source.index_buffers(0, 0) is not None or source.opener(0, 0) is not None


def index_dataset(dataset: Dataset, progress: Progress = SILENT, executor: Executor | None = None) -> None:
    """Index a dataset, using and filling the cache.

    It reads every source, so a cluster is worth asking. Otherwise it is done in this process, where the
    dataset's length grows meanwhile.
    """
    if isinstance(executor, Cluster):
        _index_on_cluster(dataset, executor, progress)
        progress = progress.part(1, 1)
    here = Inline() if dataset.form.compression == "none" and not dataset.is_remote else Threads()
    here.map(_index_source, dataset.sources, progress)


def _index_source(source: Source, progress: Progress) -> None:
    if not load_cached_index(source):
        source.index(progress)
        cache_index(source)


def _index_on_cluster(dataset: Dataset, executor: Executor, progress: Progress) -> None:
    due = [
        source
        for source in dataset.sources
        if not (source.indexed or source.index_buffers(0, 0) is None or load_cached_index(source))
    ]
    jobs = [(source.path, source.revisions()) for source in due]
    for source, (index, damage) in zip(due, executor.map(find_records, jobs, progress), strict=True):
        source.restore_index(index)
        source.damage = damage
        cache_index(source)


def find_records(
    job: tuple[Path, tuple[Revision, ...]], progress: Progress
) -> tuple[list[bytes], list[Damage]]:
    """Index one source on a worker. Return the index, and the damage that was met."""
    with _open_again(*job) as source:
        _index_source(source, progress)
        return source.index_buffers(0, len(source)) or [], source.damage


def _content_key(path: Path, revisions: tuple[Revision, ...]) -> object:
    return identity(path, with_signature=True), [revision.key for revision in revisions]


def _index_key(source: Source) -> object:
    return "index", _content_key(source.path, source.revisions())


def load_cached_index(source: Source) -> bool:
    """Give a source the index that the cache has for it. Return whether there is one."""
    if (buffers := cache.load(_index_key(source))) is not None:
        source.restore_index(buffers)
    return buffers is not None


def cache_index(source: Source) -> None:
    """Keep a source's index, unless it is small or damaged."""
    worthwhile = source.size >= cache.WORTHWHILE_BYTES and not source.damage
    index = source.index_buffers(0, len(source)) if worthwhile else None
    if index is not None:
        cache.store(_index_key(source), index)


@contextmanager
def _open_again(path: Path, revisions: tuple[Revision, ...]) -> Iterator[Source]:
    try:
        source = open_source(path)
    except CuratorError as error:
        raise (error if path.exists() else Unseen(error)) from None
    with closing(source):
        if not source.holds(revisions, allow_copy=on_cluster.get()):
            raise Unseen(f"{path} has changed since it was opened. Open it again.")
        yield source
