"""Passes that decode every image of a dataset, range by range, in parallel and through the cache."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from curator import cache
from curator.arrays import Buffer
from curator.containers import Source
from curator.dataset.dataset import Dataset
from curator.dataset.ranges import Range, index_dataset, ranges_of
from curator.jobs import Progress
from curator.jobs.executors import Executor, Inline, Processes
from curator.layouts import Layout
from curator.layouts.detection.widening import without_names
from curator.messages import Message, Record
from curator.messages.message import decode_or_none

T = TypeVar("T")
_RANGE_BYTES = 8 << 20
_RECORDS_WORTH_CACHING = 32
_RECORDS_WORTH_PROCESSES = 1000
"""Decoding runs Python code for each record, which in this process would hold up the window."""


class ImagePass(ABC, Generic[T]):
    """Something to measure in every image. It must pickle, and its results hold no whole images."""

    key: tuple[object, ...]
    """Its name and version, and any setting that changes its results."""

    @abstractmethod
    def measure(self, layout: Layout, records: Iterable[Record | None], count: int) -> T:
        """Make the result for `count` records. None stands for a damaged one."""

    @abstractmethod
    def to_buffers(self, result: T) -> Sequence[Buffer]:
        """Turn a result into bytes for the cache."""

    @abstractmethod
    def from_buffers(self, buffers: Sequence[memoryview]) -> T:
        """Read what `to_buffers` wrote."""


@dataclass(frozen=True)
class _RangeJob(Generic[T]):
    image_pass: ImagePass[T]
    message: Message
    layout: Layout
    part: Range

    @property
    def key(self) -> object:
        return *self.image_pass.key, self.part.key, self.message.cache_key, self.layout

    def load(self) -> T | None:
        """Return the result, if the cache has it."""
        buffers = cache.load(self.key)
        return None if buffers is None else self.image_pass.from_buffers(buffers)


def run_pass(
    image_pass: ImagePass[T], dataset: Dataset, layout: Layout, progress: Progress, executor: Executor | None
) -> list[T]:
    """Measure the records as they are on disk. Return a result for each range of them, in order."""
    index_dataset(dataset, progress.part(0, 0), executor)
    layout = without_names(layout)
    jobs = [_RangeJob(image_pass, dataset.message, layout, part) for part in ranges_of(dataset, _RANGE_BYTES)]
    cached = [job.load() for job in progress.part(0, 0).over(jobs)]
    due = [job for job, result in zip(jobs, cached, strict=True) if result is None]
    if executor is None:
        is_large = sum(job.part.count for job in due) >= _RECORDS_WORTH_PROCESSES
        executor = Processes() if is_large else Inline()
    measured: Iterator[T] = iter(executor.map(measure_range, due, progress))
    cache.trim()
    return [next(measured) if result is None else result for result in cached]


def measure_range(job: _RangeJob[T], progress: Progress) -> T:
    """Do one job, in any process."""
    cached = job.load()  # A worker on another machine has a cache of its own.
    if cached is not None:
        return cached
    with job.part.open(progress) as source:
        records = _decode_records(source, job.message, progress)
        result = job.image_pass.measure(job.layout, records, job.part.count)
    # An image in another file can change while the source does not.
    if job.part.count >= _RECORDS_WORTH_CACHING and job.layout.image.encoding != "path":
        cache.store(job.key, job.image_pass.to_buffers(result))
    return result


def _decode_records(source: Source, message: Message, progress: Progress) -> Iterator[Record | None]:
    for batch in source.batches():
        for row in range(len(batch)):
            if row % 16 == 0:
                progress.update(batch.first + row, len(source))
            yield decode_or_none(batch.payload(row) if batch.sound[row] else None, message)
