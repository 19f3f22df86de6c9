"""Reading the rows of one array: straight from the file if they lie there plainly, or else by the library."""

from __future__ import annotations

import threading
from collections import deque
from dataclasses import dataclass

import numpy as np

from curator.arrays import Array, Ragged
from curator.containers.files import FileStream
from curator.containers.hdf5 import library
from curator.containers.hdf5.rows import FILE_BYTES, Column
from curator.containers.source import Damage
from curator.errors import naming

Cells = Array | Ragged
"""The bytes of consecutive rows. It is a matrix, unless their lengths vary."""
_MOST_BAND_BYTES = 64 << 20
_RAGGED_BAND = 64
_RECENT_BYTES = 256 << 20
_RECENT_BLOCKS = 64


@dataclass(frozen=True, eq=False)
class _Block:
    reader: ColumnReader
    rows: range
    cells: Cells
    size: int


class ColumnReader:
    """Reads one array, from any thread."""

    _recent: deque[_Block] = deque(maxlen=_RECENT_BLOCKS)  # noqa: RUF012 - all files share the memory.
    _lock = threading.Lock()

    def __init__(
        self, stream: FileStream, column: Column, count: int, offset: int | None, chunk_rows: int
    ) -> None:
        """`offset` is where the rows lie end to end, if they do. The library unpacks `chunk_rows` at once."""
        self.column = column
        self.faults: dict[range, Damage] = {}
        """The rows that have proved unreadable."""
        self._stream = stream
        self._count = count
        self._offset = offset
        if column.shape is None and column.dtype != FILE_BYTES:
            chunk_rows = _RAGGED_BAND
        self._band = max(min(chunk_rows, _MOST_BAND_BYTES // max(column.row_bytes, 1)), 1)

    @property
    def is_plain(self) -> bool:
        """Whether its rows are stored as they are, so that reading them can reveal no damage."""
        return self._offset is not None

    def read(self, start: int, stop: int) -> Cells:
        """Read rows from `start` on: at least one, but perhaps not all. Unreadable ones are blank."""
        size = self.column.row_bytes
        if self._offset is not None:
            data = self._stream.read_exactly(self._offset + start * size, (stop - start) * size)
            return np.frombuffer(data, np.uint8).reshape(stop - start, size)
        self._stream.require_unchanged()
        block = self._recall(start) or self._fetch(start, stop)
        return block.cells[start - block.rows.start : stop - block.rows.start]

    def forget(self) -> None:
        """Free the rows that are kept for reading again."""
        with self._lock:
            for block in [block for block in self._recent if block.reader is self]:
                self._recent.remove(block)

    def _recall(self, row: int) -> _Block | None:
        with self._lock:
            return next((block for block in self._recent if block.reader is self and row in block.rows), None)

    def _fetch(self, start: int, stop: int) -> _Block:
        """Have the library read whole chunks, and keep them for the rows' neighbours."""
        path = self._stream.path
        rows = range(start - start % self._band, min(stop + -stop % self._band, self._count))
        try:
            with naming(f"Cannot read “{self.column.name}” in {path}"):
                reply = library.read(
                    "reading.read_rows",
                    path=str(path.absolute()),
                    name=self.column.name,
                    start=rows.start,
                    stop=rows.stop,
                )
        finally:
            self._stream.require_at_path()
        for first, last, offset, end in reply["faults"]:
            reason = f"rows {first:,} to {last:,} of “{self.column.name}” cannot be unpacked"
            self.faults[range(first, last + 1)] = Damage(path, offset, end, reason)
        data = reply["data"]
        cells = Ragged(data, reply["edges"]) if self.column.shape is None else data
        return self._keep(_Block(self, rows, cells, data.nbytes))

    def _keep(self, block: _Block) -> _Block:
        with self._lock:
            self._recent.append(block)
            while sum(each.size for each in self._recent) > _RECENT_BYTES:
                self._recent.popleft()
        return block
