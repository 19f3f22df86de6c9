"""Writing a RecordIO file with its index."""

from array import array
from pathlib import Path

import numpy as np

from curator.arrays import Ints, at_every_byte, runs
from curator.containers.recordio.framing import HEADER, MAGIC, frame
from curator.containers.recordio.image_header import ID_OFFSET, STRUCT, read_header
from curator.containers.recordio.index_file import index_content, index_path
from curator.containers.recordio.numbering import Numbering
from curator.containers.source import Batch, Form
from curator.containers.writer import FileWriter
from curator.syncing import sync_file

_NO_ID = -1
_NEW_FILE = Numbering(ids_are_keys=True)


class RecordIOWriter(FileWriter):
    """Writes frames. The keys in the index are the records' ids if those all differ, or else positions."""

    def __init__(self, path: Path, form: Form) -> None:
        super().__init__(path, form)
        self._numbering = form.options if isinstance(form.options, Numbering) else _NEW_FILE
        self._size = 0
        self._offsets = array("q")
        self._ids = array("q")

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        header = read_header(payload)
        has_id = header is not None and MAGIC not in payload[: STRUCT.size]  # Or else it is split there.
        self._ids.append(header.id if header and has_id else _NO_ID)
        self._write_frame(payload)

    def _write_frame(self, payload: bytes) -> None:
        stored = frame(payload)
        self._offsets.append(self._size)
        self._append(stored)
        self._size += len(stored)
        self.count += 1

    def copy(self, batch: Batch, rows: Ints) -> None:
        if self._has_frames(batch, rows):
            self._copy_frames(batch, rows)
        else:
            super().copy(batch, rows)

    def _has_frames(self, batch: Batch, rows: Ints) -> bool:
        """Tell whether these rows can be copied as they lie in the batch, with room for a header in each."""
        is_framed = batch.framing is not None and batch.framing.container == self.form.container
        return is_framed and bool((batch.sizes[rows] >= STRUCT.size).all())

    def _copy_frames(self, batch: Batch, rows: Ints) -> None:
        starts = batch.starts[rows]
        flags = at_every_byte(batch.buffer, "<u4")[starts].astype(np.int64)
        ids = at_every_byte(batch.buffer, "<i8")[starts + ID_OFFSET]
        has_header = STRUCT.size + 4 * flags <= batch.sizes[rows]
        self._ids.frombytes(np.where(has_header, ids, _NO_ID).tobytes())
        ends = batch.starts + ((batch.sizes + 3) & ~3)
        for first, stop in runs(rows):
            begin = int(batch.starts[first]) - HEADER
            end = int(ends[stop - 1])
            self._offsets.frombytes((batch.starts[first:stop] - HEADER - begin + self._size).tobytes())
            self._append(memoryview(batch.buffer)[begin:end])
            self._size += end - begin
        self.count += len(rows)

    def _finish(self) -> None:
        keys = self._settle_keys()
        super()._finish()
        write_durably(index_path(self.path), index_content(keys, np.array(self._offsets, np.int64)))

    def _settle_keys(self) -> Ints:
        """Return each record's key. Where ids are keys, one that repeats another is replaced."""
        ids = np.array(self._ids, np.int64)
        is_repeated = np.ones(len(ids), bool)
        is_repeated[np.unique(ids, return_index=True)[1]] = False
        if (ids < 0).any() or (is_repeated.any() and not self._numbering.ids_are_keys):
            return np.arange(len(ids))
        ids[is_repeated] = ids.max(initial=0) + 1 + np.arange(is_repeated.sum())
        self._set_ids(ids)
        return ids

    def _set_ids(self, ids: Ints) -> None:
        """Give the records that are written these ids, where they have others."""
        old = np.array(self._ids, np.int64)
        for number in np.flatnonzero((ids != old) & (old != _NO_ID)).tolist():
            new = int(ids[number]).to_bytes(8, "little", signed=True)
            self._overwrite(self._offsets[number] + HEADER + ID_OFFSET, new)
        self._file.seek(self._size)

    def _overwrite(self, offset: int, data: bytes) -> None:
        self._file.seek(offset)
        self._file.write(data)


def write_durably(path: Path, content: bytes) -> None:
    """Write a side file, and wait until it is on the drive."""
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        sync_file(file.fileno())
