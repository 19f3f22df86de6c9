"""Payloads to columns, by the quickest reader that can read them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from curator.arrays import NO_INTS, Ints
from curator.containers import Batch, DamagedRecord, Source
from curator.containers.framed import FramedSource
from curator.containers.source import BATCH_BYTES
from curator.dataset.columns import arrays, features
from curator.dataset.columns.arrow import Column
from curator.dataset.columns.decoded import RECORDS_AT_ONCE, DecodingReader, decode_columns
from curator.dataset.columns.derived import DerivingReader
from curator.dataset.columns.image_records import ImageRecordReader
from curator.dataset.columns.known import read_known
from curator.dataset.columns.protobuf.reader import ProtobufReader
from curator.dataset.columns.reader import Chunk, ColumnReader
from curator.dataset.columns.tables import Columns
from curator.dataset.columns.tar_samples import TarSampleReader
from curator.dataset.made_up import MadeUpSource
from curator.jobs import SILENT, Progress
from curator.layouts import Layout
from curator.messages import Message

READERS: tuple[ColumnReader, ...] = (
    ProtobufReader(),
    ImageRecordReader(),
    TarSampleReader(),
    DerivingReader(),
    DecodingReader(),
)
"""The first that can read a dataset does so. The last can read any."""
PayloadReader = Callable[[int], bytes | None]
"""Gets the payload of a record by its number. For a damaged one, it raises or returns None."""


@dataclass(frozen=True)
class Scanner:
    """Turns the payloads of one message and one layout into columns. It pickles."""

    message: Message
    layout: Layout

    @property
    def key(self) -> object:
        """What identifies this way of reading in the cache."""
        return self.message.cache_key, self.layout

    def scan_source(self, source: Source, progress: Progress = SILENT) -> Columns:
        """Make the rows of all a source's records, numbered from 0."""
        numbers = np.arange(len(source))
        if arrays.can_read(source, self.message, self.layout):
            return self._complete(
                arrays.read(source, self.message, self.layout), numbers, source.read, progress
            )
        if self.message.has_columns:
            from curator.dataset.columns.table_rows import read_table

            if (chunks := read_table(source, self.message, self.layout)) is not None:
                return self._complete(chunks, numbers, source.read, progress)
        known = source.known_features(0, len(source)) if isinstance(source, MadeUpSource) else None
        chunk = read_known(known, numbers, self.layout) if known else None
        if chunk is None:
            return self.scan(source.batches(), numbers, source.read, progress)
        return self._complete([chunk], numbers, source.read, progress)

    def scan_while_indexing(self, source: FramedSource, progress: Progress) -> Columns:
        """Do as `scan_source` does, in the very pass that finds the records."""
        parts = []
        with closing(source.batches_while_indexing(progress)) as batches:
            for group in _groups_of(batches):
                numbers = np.arange(group[0].first, group[-1].first + len(group[-1]))
                parts.append(self.scan(group, numbers, source.read, Progress(cancelled=progress.cancelled)))
        return Columns.concatenate(parts or [self.decode(NO_INTS, [])])

    def scan(
        self, batches: Iterable[Batch], numbers: Ints, read: PayloadReader, progress: Progress = SILENT
    ) -> Columns:
        """Make the rows of the batches' records, which have these numbers. `read` gets one of them again."""
        readers = [each for each in READERS if each.reads_message(self.message)]
        reader = next(each for each in readers if each.reads_layout(self.layout))
        chunks = reader.read(_cancellable(batches, progress), numbers, self.message, self.layout)
        return self._complete(chunks, numbers, read, progress)

    def _complete(
        self, chunks: Iterable[Chunk], numbers: Ints, read: PayloadReader, progress: Progress
    ) -> Columns:
        """Join the chunks, and decode the records that they left unread."""
        parts = []
        done = 0
        for columns, unread in chunks:
            if len(unread):
                share = progress.part(done / len(numbers), (done + len(columns)) / len(numbers))
                payloads = (_intact_payload(read, number) for number in unread.tolist())
                columns = _without_empty_features(columns.with_rows(self.decode(unread, payloads, share)))
            parts.append(columns)
            done += len(columns)
            progress.update(done, len(numbers))
        return Columns.concatenate(parts)

    def decode(self, numbers: Ints, payloads: Iterable[bytes | None], progress: Progress = SILENT) -> Columns:
        """Make the rows of these records by decoding each."""
        parts = []
        remaining = iter(payloads)
        for start in range(0, max(len(numbers), 1), RECORDS_AT_ONCE):
            progress.update(start, len(numbers))
            own_numbers = numbers[start : start + RECORDS_AT_ONCE]
            own_payloads = itertools.islice(remaining, len(own_numbers))
            parts.append(decode_columns(own_numbers, own_payloads, self.message, self.layout))
        return Columns.concatenate(parts)


def read_features(batch: Batch, message: Message, names: Collection[str]) -> dict[str, Column]:
    """Return the columns of these features, with no value left out."""
    attempts = (each.read_features(batch, message, names) for each in READERS if each.reads_message(message))
    return next(columns for columns in attempts if columns is not None)


def _groups_of(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """Gather batches until there are enough to be worth a scan's fixed cost."""
    group = []
    for batch in batches:
        group.append(batch)
        if sum(len(each.buffer) for each in group) >= BATCH_BYTES:
            yield group
            group = []
    if group:
        yield group


def _cancellable(batches: Iterable[Batch], progress: Progress) -> Iterable[Batch]:
    for batch in batches:
        progress.check()
        yield batch


def _intact_payload(read: PayloadReader, number: int) -> bytes | None:
    try:
        return read(number)
    except DamagedRecord:
        return None


def _without_empty_features(columns: Columns) -> Columns:
    """Drop the features that were seen only in records which then proved malformed."""
    table = columns.records
    empty = [name for name in features.feature_columns(table) if table[name].null_count == len(table)]
    return replace(columns, records=table.drop_columns(empty))
