"""Writing samples end to end, so that readers still tell them apart."""

from pathlib import Path

import numpy as np

from curator.arrays import Buffer, Ints, runs
from curator.containers.source import Batch, Form
from curator.containers.webdataset.keys import key_of, with_key
from curator.containers.webdataset.members import BLOCK, END_BYTES
from curator.containers.webdataset.source import ShardSource
from curator.containers.writer import FileWriter
from curator.errors import CuratorError

PADDED_TO = 20 * BLOCK
"""GNU tar and Python make a file's length a multiple of this."""
_COPIED_AT_ONCE = 8 << 20


class ShardWriter(FileWriter):
    """Writes a new shard. A sample with the key of the one before gets a number, or the two would merge."""

    def __init__(self, path: Path, form: Form) -> None:
        super().__init__(path, form)
        self._length = 0
        self._given_key: str | None = None
        self._written_key: str | None = None
        self._repeats = 0

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        given = key_of(payload)
        written = given
        if given in (self._given_key, self._written_key):
            written = self._other_key(given)
            payload = with_key(payload, written)
        else:
            self._repeats = 0
        self._given_key = given
        self._written_key = written
        self._append(payload)
        self.count += 1

    def copy(self, batch: Batch, rows: Ints) -> None:
        if not self._holds_samples(batch):
            super().copy(batch, rows)
            return
        for first, stop in runs(rows):
            self._copy_run(batch, first, stop)

    def _holds_samples(self, batch: Batch) -> bool:
        return batch.framing is not None and batch.framing.container == self.form.container

    def _copy_run(self, batch: Batch, first: int, stop: int) -> None:
        """Copy adjacent samples. Only those at the start can clash with a key that is written."""
        self.write(batch.payload(first))
        first += 1
        while first < stop and self._written_key != self._given_key:
            self.write(batch.payload(first))
            first += 1
        if first < stop:
            last = stop - 1
            self._append(
                memoryview(batch.buffer)[batch.starts[first] : batch.starts[last] + batch.sizes[last]]
            )
            self._given_key = self._written_key = key_of(batch.payload(last))
            self.count += stop - first

    def _other_key(self, key: str) -> str:
        self._repeats += 1
        return f"{key}_{self._repeats}"

    def _append(self, data: Buffer) -> None:
        self._length += len(data)
        super()._append(data)

    def _end_bytes(self) -> int:
        return END_BYTES + -(self._length + END_BYTES) % PADDED_TO

    def _finish(self) -> None:
        self._append(bytes(self._end_bytes()))
        super()._finish()


class ShardReplacer(ShardWriter):
    """Writes a shard again, with the folders, links and files that lie between its samples."""

    def __init__(self, source: ShardSource, path: Path) -> None:
        super().__init__(path, source.form)
        self._source = source
        starts, sizes = source.spans
        gap_starts = np.append(0, starts + sizes)
        gap_ends = np.append(starts, source.members_end)
        numbers = np.flatnonzero(gap_ends > gap_starts)[::-1].tolist()
        self._gaps = [(number, int(gap_starts[number]), int(gap_ends[number])) for number in numbers]
        """The last first. Each has the number of the sample that follows it."""
        self._next_number = 0

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        self._copy_gaps(self._next_number)
        self._next_number += 1
        super().write(payload)

    def _copy_run(self, batch: Batch, first: int, stop: int) -> None:
        self._next_number = batch.first + first
        super()._copy_run(batch, first, stop)
        self._next_number = batch.first + stop

    def _copy_gaps(self, until: int) -> None:
        while self._gaps and self._gaps[-1][0] <= until:
            _, start, end = self._gaps.pop()
            for at in range(start, end, _COPIED_AT_ONCE):
                self._append(self._source.read_between(at, min(at + _COPIED_AT_ONCE, end)))

    def _other_key(self, key: str) -> str:
        raise CuratorError(
            f"Two samples with the key “{key}” would be neighbours in {self._source.path.name}, "
            "and readers would take them for one. Give one of them another key."
        )

    def _end_bytes(self) -> int:
        """Keep to the shard's own ending: some writers do not pad."""
        source = self._source
        is_padded = source.is_padded() or not (source.members_end + END_BYTES) % PADDED_TO
        return super()._end_bytes() if is_padded or not self._length else END_BYTES

    def _finish(self) -> None:
        self._copy_gaps(len(self._source))
        super()._finish()
