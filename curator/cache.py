"""What is slow to work out about a source, or to fetch, kept in the user's cache folder.

An entry is a few buffers under a key. One that is missing, damaged or cannot be written is only a miss.
"""

import hashlib
import itertools
import os
import secrets
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from crc32c import crc32c

from curator import folders, version
from curator.arrays import Buffer

VERSION = 1
MAX_BYTES = 4 << 30
WORTHWHILE_BYTES = 1 << 20
"""A smaller source is read as quickly as its entry."""
_SCANS = "scans"
"""The default shelf. A shelf is a subfolder with a size limit of its own."""
_BUFFER_BYTES = 1 << 20
_TAIL = struct.Struct("<II")
"""The number of buffers, whose ends come before it; and the checksum of the whole."""
_STORES_BETWEEN_TRIMS = 1000
"""A cluster's worker never learns that a scan has ended, so it has to trim as it goes."""
_stores = itertools.count(1)


class Sink:
    """A file that keeps a checksum of what is written to it."""

    closed = False
    """Arrow asks before it writes."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.checksum = 0

    def write(self, data: Buffer) -> None:
        self.checksum = crc32c(data, self.checksum)
        self._file.write(data)


Writing = Callable[[Sink], None]
"""Writes a buffer piece by piece, so that it is never whole in memory."""


def load(key: object, shelf: str = _SCANS) -> list[memoryview] | None:
    """The buffers stored under a key, or None if they are missing or damaged."""
    path = _path(key, shelf)
    try:
        data = np.fromfile(path, np.uint8).data
    except OSError:
        return None
    if len(data) < _TAIL.size:
        return None
    count, checksum = _TAIL.unpack(data[-_TAIL.size :])
    if crc32c(data[:-4]) != checksum:
        return None
    with suppress(OSError):
        os.utime(path)
    ends = struct.unpack_from(f"<{count}Q", data, len(data) - _TAIL.size - 8 * count)
    return [data[start:end] for start, end in itertools.pairwise((0, *ends))]


def store(key: object, buffers: Sequence[Buffer | Writing], shelf: str = _SCANS) -> None:
    """Store buffers under a key, whole or not at all."""
    path = _path(key, shelf)
    staged = path.with_suffix(f".{secrets.token_hex(4)}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with staged.open("wb", _BUFFER_BYTES) as file:
            sink = Sink(file)
            ends = []
            for buffer in buffers:
                if callable(buffer):
                    buffer(sink)
                else:
                    sink.write(buffer)
                ends.append(file.tell())
            sink.write(struct.pack(f"<{len(ends)}QI", *ends, len(ends)))
            file.write(struct.pack("<I", sink.checksum))
        staged.replace(path)
        if next(_stores) % _STORES_BETWEEN_TRIMS == 0:
            trim()
    except OSError:
        with suppress(OSError):
            staged.unlink()


def trim(limit: int = MAX_BYTES, shelf: str = _SCANS) -> None:
    """Delete the entries that were used longest ago, until the rest fit."""
    with suppress(OSError):
        entries = [(path.stat(), path) for path in folders.cache(shelf).iterdir()]
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
            limit -= status.st_size
            if limit < 0:
                path.unlink(missing_ok=True)


def _path(key: object, shelf: str) -> Path:
    return folders.cache(shelf, hashlib.sha256(ascii((VERSION, version.VERSION, key)).encode()).hexdigest())
