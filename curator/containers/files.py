"""A local file as a stream, which never gives bytes that were written after it was opened.

Nothing is mapped: a file cut short by another program would kill the process.
"""

import io
import os
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from curator.arrays import Buffer
from curator.containers.revisions import Checksum, Reader, change_time, revision_of, stamp_in
from curator.containers.windows_sharing import open_shared
from curator.errors import CuratorError, explaining

T = TypeVar("T")
_HAS_PREAD = hasattr(os, "pread")


class SourceChanged(CuratorError):
    """Another program has written to a file that is being read. It says nothing about the records."""


class FileStream:
    """A local file. It is held open where possible, so that it stays readable if it is replaced."""

    fault = None
    _handles = threading.Semaphore(128)  # Sets of thousands of shards must not exhaust the process's limit.

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: io.FileIO | None = None
        self._closed = False
        self._lock = threading.Lock()
        self._whole: Checksum | None = None
        """The checksum of every byte, if the revision has only samples. Comparing it is slow."""
        self._refused: object = None
        """The key of the last revision that was found to differ, so that it is compared only once."""
        with explaining(f"read {path}"):
            file = io.FileIO(path, opener=open_shared)
            self.revision = revision_of(file.fileno(), path)
            """The latest that is known to hold the bytes that were opened."""
        self.stamp = self.revision.stamp
        self.size = self.stamp[0]
        if self._handles.acquire(blocking=False):
            self._file = file
        else:
            file.close()

    def read_at(self, offset: int, size: int) -> memoryview:
        """Read up to `size` bytes. Raises `SourceChanged` if another program has written to the file."""
        return self._using_file(self._read_checked, offset, max(min(size, self.size - offset), 0))

    def read_exactly(self, offset: int, size: int) -> memoryview:
        """Read bytes that were there when the file was opened, and raise if they are gone."""
        data = self.read_at(offset, size)
        if len(data) < size:
            raise CuratorError(f"{self.path} has been cut short since it was opened.")
        return data

    def read_pieces(self, walk: Callable[[Reader], T]) -> T:
        """Let a function read many short pieces. The file is checked for changes once, afterwards."""

        def checked_walk(file: io.FileIO) -> T:
            descriptor = file.fileno()

            def read(offset: int, size: int) -> Buffer:
                size = min(size, self.size - offset)
                if size <= 0:
                    return b""
                return os.pread(descriptor, size, offset) if _HAS_PREAD else self._read(file, offset, size)

            result = walk(read)
            self._check(file)
            return result

        return self._using_file(checked_walk)

    def take_checksum(self, budget: int) -> None:
        """Read up to `budget` bytes, by which to tell later whether the content has changed."""
        checksum = Checksum.of(self.read_at, self.size, budget)
        self.revision = replace(self.revision, checksum=checksum)

    def sum_whole(self) -> None:
        """Read every byte, so that from now on the content alone decides whether the file has changed."""
        checksum = self.revision.checksum
        if self._whole is None and (checksum is None or checksum.samples):
            self._whole = Checksum.of(self.read_at, self.size, self.size)

    def require_unchanged(self) -> None:
        """Raise `SourceChanged` unless reading still gives the bytes that were opened."""
        self._using_file(self._check)

    def require_at_path(self) -> None:
        """Raise `SourceChanged` unless a library that opens the path gets the bytes that were opened."""
        self.require_unchanged()
        with explaining(f"read {self.path}"):
            _, _, inode = stamp_in(self.path.stat())
        if inode != self.stamp[2]:
            raise SourceChanged(f"{self.path} has been replaced since it was opened. Open it again.")

    def is_still_at_path(self) -> bool:
        """Whether the path leads to the file that was opened, with its content. The stream may be closed."""
        try:
            with io.FileIO(self.path) as file:
                if stamp_in(os.fstat(file.fileno())) != self.stamp:
                    return False
                self._check(file)
                # Writes through a memory map, or within one tick of a coarse clock, move no time.
                return self.revision.fits(self._reader(file))
        except (OSError, SourceChanged):
            return False

    def fraction_at(self, offset: int) -> float:
        return offset / max(self.size, 1)

    def close(self) -> None:
        self._closed = True
        file = self._file
        self._file = None
        if file is not None:
            file.close()
            self._handles.release()

    __del__ = close

    def _using_file(self, action: Callable[..., T], *arguments: int) -> T:
        try:
            if self._closed:
                raise ValueError("it has been closed")
            if (held := self._file) is not None:  # Another thread may close it at any moment.
                return action(held, *arguments)
            with io.FileIO(self.path) as file:
                return action(file, *arguments)
        except (OSError, ValueError) as error:
            raise CuratorError(f"Cannot read {self.path}: {getattr(error, 'strerror', error)}.") from error

    def _read_checked(self, file: io.FileIO, offset: int, size: int) -> memoryview:
        data = self._read(file, offset, size)
        self._check(file)  # Afterwards, because a write moves the times before it changes the bytes.
        return data

    def _check(self, file: io.FileIO) -> None:
        descriptor = file.fileno()
        status = os.fstat(descriptor)
        known = self.revision
        if stamp_in(status) == known.stamp and change_time(descriptor, status) == known.change_time:
            return
        now = revision_of(descriptor, self.path)
        best_known = replace(known, checksum=self._whole or known.checksum)
        if now.key == self._refused or not best_known.continues_as(now, self._reader(file)):
            self._refused = now.key
            what = "been cut short" if status.st_size < self.size else "changed"
            raise SourceChanged(f"{self.path} has {what} since it was opened. Open it again.")
        self.revision = replace(now, checksum=known.checksum)

    def _reader(self, file: io.FileIO) -> Reader:
        return partial(self._read, file)

    def _read(self, file: io.FileIO, offset: int, size: int) -> memoryview:
        buffer = np.empty(size, np.uint8).data  # Not zeroed, unlike a bytearray.
        if not buffer:
            return buffer
        if hasattr(os, "preadv"):
            return buffer[: os.preadv(file.fileno(), [buffer], offset)]
        with self._lock:
            file.seek(offset)
            return buffer[: file.readinto(buffer)]
