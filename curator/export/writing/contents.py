"""The records of one shard, in order: straight from the sources, or gathered from spools."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from curator.arrays import NO_INTS, Ints
from curator.byte_ranges import reorder_ranges
from curator.containers import Batch, Form, Writer, create, numbered_key
from curator.containers.working_files import FOOTER, FRAMING, HEADER
from curator.errors import CuratorError, explaining
from curator.export.conversion.converter import CAFFE_KEY
from curator.export.writing.attempts import attempt_path
from curator.export.writing.chunks import Chunk
from curator.export.writing.spooling import RUN_BYTES, Spool
from curator.jobs import Progress
from curator.save.copying import copy_source


class Content(Protocol):
    """The records of one shard, in order."""

    def write(self, writer: Writer, progress: Progress) -> None: ...

    def records(self, progress: Progress) -> Iterator[tuple[int, bytes, bytes | None]]:
        """Each record's number in the dataset, payload and key."""


@dataclass(frozen=True, eq=False)
class ShardJob:
    """The argument of `write_shard`."""

    content: Content
    form: Form
    path: Path
    """In the staging folder."""
    name: Path
    """Where it will end up."""


def write_shard(job: ShardJob, progress: Progress) -> tuple[Path, int]:
    """Write one shard. Returns its file, which the caller renames to `job.path`, and its record count."""
    with explaining(f"write {job.name}"), create(attempt_path(job.path), job.form) as writer:
        job.content.write(writer, progress)
    return writer.path, writer.count


@dataclass(frozen=True, eq=False)
class SourceContent:
    """Records that are copied straight from the sources."""

    chunks: Sequence[Chunk]
    keeps_keys: bool

    def write(self, writer: Writer, progress: Progress) -> None:
        for chunk, part in progress.parts(self.chunks):
            with chunk.open(part) as selection:
                copy_source(selection, 0, writer, part, keep_keys=self.keeps_keys)

    def records(self, progress: Progress) -> Iterator[tuple[int, bytes, bytes | None]]:
        for chunk, part in progress.parts(self.chunks):
            with chunk.open(part) as selection:
                yield from selection.records(part)


@dataclass(frozen=True, eq=False)
class SpooledContent:
    """Records that are gathered from spools. The arrays have an item for each record."""

    paths: Sequence[Path]
    files: Ints
    offsets: Ints
    sizes: Ints
    numbers: Ints
    keys: Sequence[bytes | None]
    keeps_keys: bool

    @classmethod
    def of(cls, spools: Sequence[Spool], keeps_keys: bool) -> SpooledContent:
        """All that is in these spools, as it lies there."""
        return cls(
            [each.path for each in spools],
            np.repeat(np.arange(len(spools)), [len(each.sizes) for each in spools]),
            np.concatenate([NO_INTS, *(each.sizes.cumsum() - each.sizes for each in spools)]),
            np.concatenate([NO_INTS, *(each.sizes for each in spools)]),
            np.concatenate([NO_INTS, *(each.numbers for each in spools)]),
            [key for each in spools for key in each.keys],
            keeps_keys,
        )

    def take(self, rows: Ints) -> SpooledContent:
        """The records at these rows, in this order."""
        keys = [self.keys[row] for row in rows.tolist()] if self.keys else []
        return replace(
            self,
            files=self.files[rows],
            offsets=self.offsets[rows],
            sizes=self.sizes[rows],
            numbers=self.numbers[rows],
            keys=keys,
        )

    def write(self, writer: Writer, progress: Progress) -> None:
        for batch in self._batches(progress):
            writer.copy(batch, np.arange(len(batch)))

    def records(self, progress: Progress) -> Iterator[tuple[int, bytes, bytes | None]]:
        for batch in self._batches(progress):
            for row in range(len(batch)):
                at = batch.first + row
                progress.update(at, len(self.sizes))
                yield int(self.numbers[at]), batch.payload(row), self.keys[at] if self.keys else None

    def _batches(self, progress: Progress) -> Iterator[Batch]:
        windows = (self.sizes.cumsum() - self.sizes) // RUN_BYTES
        edges = np.flatnonzero(np.diff(windows, prepend=-1, append=-1)).tolist()
        for start, stop in itertools.pairwise(edges):
            progress.update(start, len(self.sizes))
            yield self._batch(start, stop)

    def _batch(self, start: int, stop: int) -> Batch:
        """Read a stretch of the records.

        Runs are sorted as the shard is, so these records lie together in each, and few reads get them.
        """
        files = self.files[start:stop]
        offsets = self.offsets[start:stop]
        sizes = self.sizes[start:stop]
        on_disk = np.argsort(files << 44 | offsets)
        files = files[on_disk]
        offsets = offsets[on_disk]
        lengths = sizes[on_disk]
        starts = np.r_[0, lengths.cumsum()]
        is_apart = (files[1:] != files[:-1]) | (offsets[1:] != offsets[:-1] + lengths[:-1])
        buffer = np.empty(starts[-1], np.uint8).data
        for first, last in itertools.pairwise([0, *(np.flatnonzero(is_apart) + 1).tolist(), len(sizes)]):
            with self.paths[files[first]].open("rb") as file:
                file.seek(int(offsets[first]))
                if file.readinto(buffer[starts[first] : starts[last]]) < starts[last] - starts[first]:
                    raise CuratorError(f"The export's working file {file.name} has been cut short.")
        order = np.empty_like(on_disk)
        order[on_disk] = np.arange(len(on_disk))
        return Batch(
            start,
            reorder_ranges(buffer, starts[:-1], lengths, order),
            sizes.cumsum() - sizes + HEADER,
            sizes - HEADER - FOOTER,
            np.ones(len(sizes), bool),
            [self._key(row) for row in range(start, stop)] if self.keys else None,
            FRAMING,
        )

    def _key(self, row: int) -> bytes:
        """Give a record its database key.

        A renumbered key keeps the file name that Caffe's tools put in it.
        """
        old = self.keys[row]
        if old is not None and self.keeps_keys:
            return old
        listed = CAFFE_KEY.fullmatch(old or b"")
        return numbered_key(row) + (b"_" + listed[1] if listed else b"")
