"""The one pass over a dataset that verifies it and turns it into columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from curator import cache
from curator.arrays import NO_INTS, Ints
from curator.containers import Batch, DamagedRecord
from curator.containers.source import BATCH_BYTES, merge_damage
from curator.dataset.columns import arrow, features, rare
from curator.dataset.columns.annotations import annotated, can_annotate, features_read
from curator.dataset.columns.decoded import decoded_columns
from curator.dataset.columns.headers import read_headers
from curator.dataset.columns.protobuf import locating, uniform
from curator.dataset.columns.protobuf.locating import Located
from curator.dataset.columns.tables import Columns, without_names
from curator.dataset.dataset import Dataset
from curator.dataset.ranges import RANGE_BYTES, Range, index_dataset, ranges_of
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor, Threads
from curator.layouts import Layout
from curator.messages import Kind, Message
from curator.messages.example import Example

_CACHE_VERSION = 2
_LARGE_RECORD = 16 << 10
_DECODED_AT_ONCE = 512
_READ_AT_ONCE = 30 << 20
"""Each array operation then covers more records. From 32 MiB, glibc would map every buffer afresh."""
_RECORDS_IN_RANGE = 4000
_FEWEST_RANGES = 6


def scan_columns(
    dataset: Dataset, layout: Layout, progress: Progress = SILENT, executor: Executor | None = None
) -> Columns:
    """Index, verify and scan whatever the cache does not know. `len(dataset)` grows meanwhile."""
    index_dataset(dataset, progress.part(0, 0.25), executor)
    scanner = Scanner(dataset.message, without_names(layout))
    jobs = [(scanner, part) for part in ranges_of(dataset, _range_bytes(dataset))]
    parts = (executor or Threads()).map(scan_range, jobs, progress.part(0.25, 1))
    cache.trim()
    columns = Columns.joined(parts or [scanner.decoded(NO_INTS, [])])
    counts = [len(source) for source in dataset.sources]
    names = pa.array([features.shown_name(path.name) for path in dataset.paths])
    sources = names.dictionary_encode().take(np.repeat(np.arange(len(counts), dtype=np.int32), counts))
    broken = map(dataset.locate, np.flatnonzero(~arrow.numbers(columns.records["intact"])).tolist())
    damage = merge_damage([*dataset.damage, *(source.payload_damage(number) for source, number in broken)])
    records = columns.records.append_column("source", sources)
    return replace(columns, records=records, damage=tuple(damage)).named(layout)


def _range_bytes(dataset: Dataset) -> int:
    """A range has a fixed cost, so one of large records is longer, if that leaves enough to share out."""
    total = dataset.size
    wanted = min(_RECORDS_IN_RANGE * total // max(len(dataset), 1), total // _FEWEST_RANGES + 1)
    return min(max(wanted, RANGE_BYTES), 4 * RANGE_BYTES)


def scan_range(job: tuple[Scanner, Range], progress: Progress) -> Columns:
    scanner, part = job
    key = ("columns", _CACHE_VERSION, part.key, scanner.key)
    if (buffers := cache.load(key)) is not None:
        return Columns(*(pa.ipc.open_stream(buffer).read_all() for buffer in buffers)).shifted(part.first)
    with part.opened(progress) as source:
        source.batch_bytes = _READ_AT_ONCE
        columns = scanner.scan(source.batches(), np.arange(part.count), source.read, progress)
        # Sizes that come from other files can change while the source does not.
        if source.size >= cache.WORTHWHILE_BYTES and scanner.layout.image.encoding != "path":
            cache.store(key, [_writing(table) for table in columns.tables])
    return columns.shifted(part.first)


@dataclass(frozen=True)
class Scanner:
    """Payloads to columns: in lockstep, and one by one for those that this leaves."""

    message: Message
    layout: Layout

    @property
    def key(self) -> object:
        file = getattr(getattr(self.message, "descriptor", None), "file", None)
        return self.message.name, self.message.title, file and file.serialized_pb, self.layout

    def scan(
        self,
        batches: Iterable[Batch],
        numbers: Ints,
        read: Callable[[int], bytes],
        progress: Progress = SILENT,
    ) -> Columns:
        """The batches hold the records with these numbers. `read` gets one of them again."""
        parts = []
        done = 0
        for group in self._groups(batches, progress):
            own = numbers[done : done + len(group.odd if isinstance(group, Located) else group)]
            rest = progress.part(done / len(numbers), (done + len(own)) / len(numbers))
            if isinstance(group, Batch):
                payloads = (group.payload(row) if group.sound[row] else None for row in range(len(own)))
                parts.append(self.decoded(own, payloads, rest))
            else:
                columns = self._in_lockstep(group, own)
                if len(odd := own[group.odd]):
                    slow = self.decoded(odd, (_intact(read, number) for number in odd.tolist()), rest)
                    columns = _without_ghosts(columns.replaced(slow))
                parts.append(columns)
            done += len(own)
            progress.update(done, len(numbers))
        return Columns.joined(parts)

    def decoded(
        self, numbers: Ints, payloads: Iterable[bytes | None], progress: Progress = SILENT
    ) -> Columns:
        """A few at a time, so that no single call holds the GIL for long."""
        parts = []
        waiting = iter(payloads)
        for start in range(0, max(len(numbers), 1), _DECODED_AT_ONCE):
            progress.update(start, len(numbers))
            own = numbers[start : start + _DECODED_AT_ONCE]
            parts.append(decoded_columns(own, (next(waiting) for _ in own), self.message, self.layout))
        return Columns.joined(parts)

    def _groups(self, batches: Iterable[Batch], progress: Progress) -> Iterator[Located | Batch]:
        if not locating.can_read(self.message) or not can_annotate(self.layout):
            yield from batches
            return
        slim: list[locating.Outline] = []
        for batch in batches:
            progress.check()
            is_large = batch.sizes.mean() > _LARGE_RECORD
            if is_large:
                slim.append(locating.slimmed(batch, self.message))
            if slim and (not is_large or sum(len(each.data) for each in slim) > BATCH_BYTES):
                yield locating.locate(locating.combined(slim), self.message)
                slim = []
            if not is_large:
                located = uniform.locate(batch) if isinstance(self.message, Example) else None
                yield located or locating.locate(locating.outline(batch, self.message), self.message)
        if slim:
            yield locating.locate(locating.combined(slim), self.message)

    def _in_lockstep(self, records: Located, numbers: Ints) -> Columns:
        wanted = self.layout.image.feature, Kind.BYTES
        image = next((found for found in records.features if (found.name, found.kind) == wanted), None)
        headers = read_headers(records.data, image, len(numbers))
        holders = Counter[str]()
        for found in records.features:
            holders[found.name] += len(found.holders)
        wide = rare.wide_names(holders, len(numbers)) | features_read(self.layout)
        common = records._replace(features=[found for found in records.features if found.name in wide])
        listed = features.from_wire(common, self.layout)
        rows = [
            rare.from_wire(numbers, records, f, self.layout) for f in records.features if f.name not in wide
        ]
        columns = annotated(numbers, listed, headers, records.odd, self.layout)
        return replace(columns, rare=rare.joined(rows))


def _intact(read: Callable[[int], bytes], number: int) -> bytes | None:
    try:
        return read(number)
    except DamagedRecord:
        return None


def _without_ghosts(columns: Columns) -> Columns:
    """Drop the features that were seen only in records which then proved malformed."""
    table = columns.records
    ghosts = [name for name in features.feature_columns(table) if table[name].null_count == len(table)]
    return replace(columns, records=table.drop_columns(ghosts))


def _writing(table: arrow.Table) -> cache.Writing:
    def write(sink: cache.Sink) -> None:
        with pa.ipc.new_stream(pa.PythonFile(sink, "w"), table.schema) as writer:
            writer.write_table(table)

    return write
