"""Whether a file still holds the bytes that it held when it was opened.

A program can rewrite a file and put its modification time back, but not its change time (ctime).
A rename, `chmod` or link moves the change time too, so when only that has moved, a checksum decides.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from zlib_ng import zlib_ng

from curator.arrays import Buffer

Stamp = tuple[int, int, int]
"""A file's size, modification time and inode. Renaming keeps all three."""
Reader = Callable[[int, int], Buffer]
"""Gives the bytes at an offset, up to a size."""

_SAMPLE_BYTES = 16 << 10
_MOST_SAMPLES = 64
_READ_BYTES = 1 << 20


class Checksum(NamedTuple):
    """The CRC-32 of a file's first `size` bytes, or of evenly spaced samples of them."""

    size: int
    samples: int
    """Zero if every byte was read."""
    value: int

    @classmethod
    def of(cls, read: Reader, size: int, budget: int) -> Checksum:
        """Read the whole file if it fits the budget of bytes, and otherwise its ends and samples between."""
        samples = min(max(budget // _SAMPLE_BYTES, 2), _MOST_SAMPLES)
        if size <= max(budget, samples * _SAMPLE_BYTES):
            samples = 0
        return cls(size, samples, _crc(read, size, samples))

    def matches(self, read: Reader) -> bool:
        """Tell whether the bytes that `read` gives have this checksum."""
        return _crc(read, self.size, self.samples) == self.value


@dataclass(frozen=True)
class Revision:
    """What is known of a file at one moment. It pickles, so that a worker can compare what it finds."""

    stamp: Stamp
    change_time: int = 0
    attributes: tuple[int, ...] = ()
    """The mode, owner, group and number of links."""
    is_at_path: bool = True
    """False once the open file has been renamed, removed or replaced."""
    checksum: Checksum | None = None

    @property
    def key(self) -> object:
        """What identifies the content in a cache."""
        return self.stamp, self.change_time

    def continues_as(self, later: Revision, read: Reader) -> bool:
        """Whether `later`, whose bytes `read` gives, holds what this revision held.

        Where samples are all there is to compare, something else must account for a new change time.
        """
        if later.key == self.key:
            return True
        if self.checksum and not self.checksum.samples:
            return self.checksum.matches(read)
        is_accounted_for = later.attributes != self.attributes or later.is_at_path != self.is_at_path
        return later.stamp == self.stamp and is_accounted_for and self.fits(read)

    def has_copy(self, other: Revision, read: Reader) -> bool:
        """Whether `other` is this file as another machine sees it, under an inode number of its own."""
        is_alike = other.stamp[:2] == self.stamp[:2] and other.stamp[2] != self.stamp[2]
        return self.is_at_path and is_alike and self.fits(read)

    def fits(self, read: Reader) -> bool:
        """Whether these bytes match the checksum, if one was taken."""
        return self.checksum is None or self.checksum.matches(read)


def stamp_in(status: os.stat_result) -> Stamp:
    """Take the stamp from a file's status."""
    return status.st_size, status.st_mtime_ns, status.st_ino


def revision_of(descriptor: int, path: Path) -> Revision:
    """Return the present revision of an open file, which was opened at `path`."""
    status = os.fstat(descriptor)
    try:
        is_at_path = path.stat().st_ino == status.st_ino
    except OSError:
        is_at_path = False
    return revision_in(status, descriptor, is_at_path)


def revision_in(status: os.stat_result, file: int | Path, is_at_path: bool = True) -> Revision:
    """Take the revision from a file's status. `file` is its path or its descriptor."""
    attributes = status.st_mode, status.st_uid, status.st_gid, status.st_nlink
    return Revision(stamp_in(status), change_time(file, status), attributes, is_at_path)


def change_time(file: int | str | Path, status: os.stat_result) -> int:
    """Return when a file's content or attributes last changed. `file` is a path or a descriptor."""
    if sys.platform == "win32":
        from curator.containers import windows_times

        return windows_times.change_time(file)
    return status.st_ctime_ns


def _crc(read: Reader, size: int, samples: int) -> int:
    if samples:
        last = size - _SAMPLE_BYTES
        spans = [(last * step // (samples - 1), _SAMPLE_BYTES) for step in range(samples)]
    else:
        spans = [(offset, min(_READ_BYTES, size - offset)) for offset in range(0, size, _READ_BYTES)]
    value = 0
    for offset, length in spans:
        value = zlib_ng.crc32(read(offset, length), value)
    return value
