"""What every container's writer offers, and the file that the stream containers write to."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Self

from zlib_ng import zlib_ng

from curator.arrays import Buffer, Ints
from curator.containers.source import Batch, Form
from curator.containers.streams import WINDOW_BITS
from curator.syncing import sync_file

LEFT_OUT = -1
_WRITE_BEHIND_BYTES = 16 << 20


class Writer(ABC):
    """Writes one new source. Leaving its `with` block without an error makes that complete and durable."""

    def __init__(self, path: Path, form: Form) -> None:
        self.path = path
        self.form = form
        self.count = 0
        self.places: Ints | None = None
        """Set on finishing by one that keeps books: where each record that it was given is, or `LEFT_OUT`."""

    @abstractmethod
    def write(self, payload: bytes, key: bytes | None = None) -> None:
        """Add a record. Only databases use the key; they number records that have none."""

    def copy(self, batch: Batch, rows: Ints) -> None:
        """Add these rows of a batch unchanged."""
        for row in rows.tolist():
            self.write(batch.payload(row), batch.key(row))

    def end_batch(self, batch: Batch) -> None:  # noqa: B027 - most writers have nothing to do.
        """Take note that all that is wanted of a source's batch has been added, edited or not."""

    @abstractmethod
    def _finish(self) -> None:
        """Write what is held back, and wait until it is on the drive."""

    @abstractmethod
    def _close(self) -> None:
        """Release the files, whether or not they are complete."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None:
                self._finish()
        finally:
            self._close()


class FileWriter(Writer):
    """A writer that appends to one file, which it compresses as its form asks."""

    def __init__(self, path: Path, form: Form) -> None:
        super().__init__(path, form)
        self._file = path.open("wb", buffering=1 << 18)
        bits = WINDOW_BITS.get(form.compression)
        self._deflater = zlib_ng.compressobj(wbits=bits) if bits else None
        self._unflushed_bytes = 0

    def _append(self, data: Buffer) -> None:
        self._unflushed_bytes += self._file.write(self._deflater.compress(data) if self._deflater else data)
        if self._unflushed_bytes > _WRITE_BEHIND_BYTES:
            self._write_behind()

    def _write_behind(self) -> None:
        """Have the disk start on what is written, so that it works while we do, and the fsync is short."""
        self._file.flush()
        if hasattr(os, "posix_fadvise"):
            start = self._file.tell() - self._unflushed_bytes
            with suppress(OSError):  # On Linux this starts the write, and evicts no page that is still dirty.
                os.posix_fadvise(self._file.fileno(), start, 0, os.POSIX_FADV_DONTNEED)
        self._unflushed_bytes = 0

    def _finish(self) -> None:
        if self._deflater:
            self._file.write(self._deflater.flush())
        self._file.flush()
        sync_file(self._file.fileno())

    def _close(self) -> None:
        self._file.close()
