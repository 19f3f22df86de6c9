"""The first step: a chunk's records, rewritten if need be, as sorted runs of TFRecord frames in a file."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from curator.arrays import NO_INTS, Buffer, Ints, distinct
from curator.byte_ranges import reorder_ranges
from curator.containers import Batch
from curator.containers.source import BATCH_BYTES
from curator.containers.working_files import FOOTER, HEADER, frame, has_frames
from curator.errors import explaining
from curator.export.ordering.sharding import make_sort_keys
from curator.export.transforms import Rewriter, RewriteSpec, RewriteStats
from curator.export.transforms.features import with_split
from curator.export.writing.attempts import attempt_path
from curator.export.writing.chunks import Chunk
from curator.jobs import Progress

RUN_BYTES = 16 << 20


@dataclass(frozen=True, eq=False)
class SpoolJob:
    """The argument of `spool`."""

    chunk: Chunk
    splits: Ints
    """Of the chunk's records."""
    spec: RewriteSpec
    with_keys: bool
    path: Path


@dataclass(frozen=True, eq=False)
class Spool:
    """A working file of sorted runs. The arrays have an item for each frame in it."""

    path: Path
    numbers: Ints
    sort_keys: Ints
    sizes: Ints
    keys: Sequence[bytes | None]
    """Empty if they were not asked for."""
    stats: RewriteStats


def spool(job: SpoolJob, progress: Progress) -> Spool:
    """Write a chunk's records, edited and rewritten, into a working file."""
    rewriter = Rewriter(job.spec)
    with (
        explaining("write the export"),
        job.chunk.open(progress) as selection,
        attempt_path(job.path).open("wb") as file,
    ):
        runs = _Runs(job, file)
        snapshot = selection.snapshot
        edited = distinct(snapshot.changed, *(origins.numbers for origins in snapshot.history.origins))
        for start, batch, rows in selection.batches(0, progress):
            if not job.spec.rewrites and has_frames(batch):
                is_edited = np.isin(start + rows, edited)
                runs.copy(start, batch, rows[~is_edited])
                rows = rows[is_edited]
            for row in rows.tolist():
                progress.check()
                number = start + row
                key = batch.key(row)
                payload = snapshot.edited(number, snapshot.origin(number, batch.payload(row)))
                if job.spec.replaces_split:
                    position = job.splits[np.searchsorted(job.chunk.numbers, number)]
                    payload = with_split(job.spec.message, payload, list(job.spec.plan.split)[position])
                made = rewriter.rewrite(number, payload, key) if job.spec.rewrites else [(payload, key)]
                runs.add(number, made)
        runs.flush()
    numbers, sort_keys, sizes = (np.concatenate([NO_INTS, *parts]) for parts in runs.written)
    return Spool(Path(file.name), numbers, sort_keys, sizes, runs.keys, rewriter.stats)


class _Runs:
    """Collects frames in a buffer, and writes them out as a sorted run whenever there are enough."""

    def __init__(self, job: SpoolJob, file: BinaryIO) -> None:
        self._job = job
        self._file = file
        self._buffer = bytearray()
        self._used = 0
        self._waiting = array("q")
        """For each frame: its record's number, which copy it is, and its start and size in the buffer."""
        self._waiting_keys: list[bytes | None] = []
        self.written: tuple[list[Ints], ...] = [], [], []
        self.keys: list[bytes | None] = []

    def copy(self, start: int, batch: Batch, rows: Ints) -> None:
        """Add unedited records by copying their frames."""
        starts = batch.starts[rows] + (self._used - HEADER)
        sizes = batch.sizes[rows] + HEADER + FOOTER
        self._waiting.frombytes(np.column_stack([start + rows, 0 * rows, starts, sizes]).tobytes())
        if self._job.with_keys:
            self._waiting_keys += [None] * len(rows)
        self._put(batch.buffer)
        self.flush(at_least=RUN_BYTES - BATCH_BYTES // 2)  # A batch falls a little short of its size.

    def add(self, number: int, made: Sequence[tuple[bytes, bytes | None]]) -> None:
        """Add the payloads that one record became."""
        for copy, (payload, key) in enumerate(made):
            self._waiting.extend((number, copy, self._used, HEADER + len(payload) + FOOTER))
            if self._job.with_keys:
                self._waiting_keys.append(key)
            self._put(frame(payload))
        self.flush(at_least=RUN_BYTES)

    def flush(self, at_least: int = 0) -> None:
        if self._used < at_least:
            return
        numbers, copies, starts, sizes = np.frombuffer(self._waiting, np.int64).reshape(-1, 4).T
        splits = self._job.splits[np.searchsorted(self._job.chunk.numbers, numbers)]
        sort_keys = make_sort_keys(numbers, copies, splits, self._job.spec.plan)
        order = np.argsort(sort_keys, kind="stable")
        self._file.write(reorder_ranges(self._buffer, starts, sizes, order))
        for parts, values in zip(self.written, (numbers, sort_keys, sizes), strict=True):
            parts.append(values[order])
        if self._job.with_keys:
            self.keys += [self._waiting_keys[at] for at in order.tolist()]
        self._used = 0
        self._waiting = array("q")
        self._waiting_keys = []

    def _put(self, data: Buffer) -> None:
        """Append to the buffer. The buffer is used again, since fresh memory costs more than the copy."""
        end = self._used + len(data)
        if end > len(self._buffer):
            del self._buffer[self._used :]
            self._buffer += data
        else:
            memoryview(self._buffer)[self._used : end] = data
        self._used = end
