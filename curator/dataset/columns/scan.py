"""The one pass over a dataset that verifies it and turns it into columns."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from curator import cache
from curator.arrays import NO_INTS
from curator.containers import Batch
from curator.containers.framed import FramedSource
from curator.containers.source import BATCH_BYTES, merge_damage
from curator.dataset.columns import arrow, features
from curator.dataset.columns.scanner import Scanner
from curator.dataset.columns.shapes import SHAPE_KINDS
from curator.dataset.columns.tables import Columns
from curator.dataset.dataset import Dataset
from curator.dataset.made_up import MadeUpSource
from curator.dataset.ranges import (
    RANGE_BYTES,
    Range,
    cache_index,
    index_dataset,
    key_of_whole,
    load_cached_index,
    ranges_of,
)
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor, Inline, Threads
from curator.layouts import Layout
from curator.layouts.detection.widening import without_names

_CACHE_VERSION = 4
_READ_AT_ONCE = 30 << 20
"""Each array operation then covers more records. From 32 MiB, glibc would map every buffer afresh."""
_RECORDS_IN_RANGE = 4000
_FEWEST_RANGES = 6
_MOST_SOURCES_IN_JOB = 64
_FEWEST_JOBS = 16


def scan_columns(
    dataset: Dataset, layout: Layout, progress: Progress = SILENT, executor: Executor | None = None
) -> Columns:
    """Index, verify and scan whatever the cache does not know. `len(dataset)` grows meanwhile."""
    scanner = Scanner(dataset.message, without_names(layout))
    executor = executor or Threads()
    compressed = _unindexed_compressed(dataset) if isinstance(executor, Inline | Threads) else []
    share = sum(source.size for source in compressed) / max(dataset.size, 1)
    in_one_pass = executor.map(
        _scan_compressed, [(scanner, source) for source in compressed], progress.part(0, share)
    )

    rest = progress.part(share, 1)
    index_dataset(dataset, rest.part(0, 0.25), executor)
    first_of = dict(zip(dataset.sources, dataset.firsts, strict=True))
    by_first = {
        first_of[source]: columns.shift_numbers(first_of[source])
        for source, columns in zip(compressed, in_one_pass, strict=True)
        if len(columns)
    }
    jobs = [(scanner, ranges) for ranges in _divide_among_jobs(dataset) if ranges[0].first not in by_first]
    for (_, ranges), columns in zip(jobs, executor.map(scan_ranges, jobs, rest.part(0.25, 1)), strict=True):
        by_first[ranges[0].first] = columns
    parts = [by_first[first] for first in sorted(by_first)]
    cache.trim()
    columns = Columns.concatenate(parts or [scanner.decode(NO_INTS, [])])

    damage = list(dataset.damage)
    for number in np.flatnonzero(~arrow.numbers(columns.records["intact"])).tolist():
        source, number_in_source = dataset.locate(number)
        damage.append(source.payload_damage(number_in_source))
    records = columns.records.append_column("source", _source_names(dataset))
    return replace(columns, records=records, damage=tuple(merge_damage(damage))).with_class_names(layout)


def _unindexed_compressed(dataset: Dataset) -> list[FramedSource]:
    """Find the sources that would be inflated twice if they were indexed first."""
    framed = [source for source in dataset.sources if isinstance(source, FramedSource)]
    compressed = [source for source in framed if source.form.compression != "none"]
    large = [source for source in compressed if source.size >= cache.WORTHWHILE_BYTES]
    return [source for source in large if not source.indexed and not load_cached_index(source)]


def _scan_compressed(job: tuple[Scanner, FramedSource], progress: Progress) -> Columns:
    """Index and scan a source in one pass, and cache the results. Its records are numbered from 0."""
    scanner, source = job
    columns = scanner.scan_while_indexing(source, progress)
    cache_index(source)
    _cache_columns(scanner, key_of_whole(source), columns)
    return columns


def scan_ranges(job: tuple[Scanner, Sequence[Range]], progress: Progress) -> Columns:
    """Do one job: scan one range, or several small sources that follow one another."""
    scanner, ranges = job
    if len(ranges) == 1:
        return _scan_range(scanner, ranges[0], progress).shift_numbers(ranges[0].first)
    parts = []
    first = ranges[0].first
    for payloads in _pooled_payloads(ranges, progress):
        batch = Batch.of(0, [payload or b"" for payload in payloads])
        batch.sound[:] = [payload is not None for payload in payloads]
        columns = scanner.scan([batch], np.arange(len(batch)), payloads.__getitem__, progress.part(1, 1))
        parts.append(columns.shift_numbers(first))
        first += len(batch)
    return Columns.concatenate(parts)


def _divide_among_jobs(dataset: Dataset) -> Iterator[list[Range]]:
    """Yield the ranges of each job.

    Starting on a batch costs as much as reading a thousand records. So sources that are too small to be
    cached share a job and a batch, as long as that leaves enough jobs to run side by side.
    """
    ranges = ranges_of(dataset, _range_bytes(dataset))
    stored = (source for source in dataset.sources if not isinstance(source, MadeUpSource))
    small = {source.path for source in stored if source.size < cache.WORTHWHILE_BYTES}
    if dataset.message.has_columns:  # Pooling makes payloads, which a table's own columns spare.
        small = set()
    sources_in_job = min(max(len(ranges) // _FEWEST_JOBS, 1), _MOST_SOURCES_IN_JOB)
    for are_small, group in itertools.groupby(ranges, lambda part: part.path in small):
        neighbours = list(group)
        step = sources_in_job if are_small else 1
        for start in range(0, len(neighbours), step):
            yield neighbours[start : start + step]


def _range_bytes(dataset: Dataset) -> int:
    """Choose the size of a range. It has a fixed cost, so one of large records is longer."""
    total = dataset.size
    for_enough_records = _RECORDS_IN_RANGE * total // max(len(dataset), 1)
    for_enough_ranges = total // _FEWEST_RANGES + 1
    wanted = min(for_enough_records, for_enough_ranges)
    return min(max(wanted, RANGE_BYTES), 4 * RANGE_BYTES)


def _scan_range(scanner: Scanner, part: Range, progress: Progress) -> Columns:
    """Scan a range, or load it from the cache. Its records are numbered from 0."""
    if (buffers := cache.load(_columns_key(scanner, part.key))) is not None:
        return Columns.from_tables([pa.ipc.open_stream(buffer).read_all() for buffer in buffers])
    with part.open(progress) as source:
        source.batch_bytes = _READ_AT_ONCE
        columns = scanner.scan_source(source, progress)
        if source.size >= cache.WORTHWHILE_BYTES:
            _cache_columns(scanner, part.key, columns)
    return columns


def _columns_key(scanner: Scanner, range_key: object) -> object:
    return "columns", _CACHE_VERSION, list(SHAPE_KINDS), range_key, scanner.key


def _cache_columns(scanner: Scanner, range_key: object, columns: Columns) -> None:
    # Sizes that come from other files can change while the source does not.
    if scanner.layout.image.encoding != "path":
        cache.store(_columns_key(scanner, range_key), [_table_writer(table) for table in columns.tables])


def _pooled_payloads(ranges: Sequence[Range], progress: Progress) -> Iterator[list[bytes | None]]:
    """Yield the payloads of several ranges, a batch's worth at a time. None stands for a damaged one."""
    payloads: list[bytes | None] = []
    size = 0
    for part, share in progress.parts(ranges):
        with part.open(share) as source:
            for batch in source.batches():
                payloads += [batch.payload(row) if batch.sound[row] else None for row in range(len(batch))]
                size += int(batch.sizes.sum())
                if size > BATCH_BYTES:
                    yield payloads
                    payloads = []
                    size = 0
    if payloads:
        yield payloads


def _source_names(dataset: Dataset) -> arrow.Column:
    """Make the column that names each record's source."""
    names = pa.array([features.shown_name(path.name) for path in dataset.paths])
    counts = [len(source) for source in dataset.sources]
    return names.dictionary_encode().take(np.repeat(np.arange(len(counts), dtype=np.int32), counts))


def _table_writer(table: arrow.Table) -> cache.Writing:
    def write(sink: cache.Sink) -> None:
        with pa.ipc.new_stream(pa.PythonFile(sink, "w"), table.schema) as writer:
            writer.write_table(table)

    return write
