"""Sources that are databases: records are numbered in key order."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from curator.arrays import GrowingInts, Ints
from curator.containers.files import FileStream
from curator.containers.source import Form, Source


class KeyedSource(Source):
    """A source that keeps the key of each record in memory."""

    def __init__(self, path: Path, form: Form, files: Sequence[Path], streams: Sequence[FileStream]) -> None:
        super().__init__(path, form, files, streams)
        self._keys = bytearray()  # A list of bytes objects would take five times the memory.
        self._key_ends = GrowingInts()

    def __len__(self) -> int:
        return len(self._key_ends.values)

    def key(self, number: int) -> bytes:
        return bytes(self._keys[self._key_start(number) : self._key_ends.values[number]])

    def _key_start(self, number: int) -> int:
        return int(self._key_ends.values[number - 1]) if number else 0

    def _keys_of(self, numbers: range) -> Sequence[bytes]:
        begin = self._key_start(numbers.start)
        joined = bytes(self._keys[begin : self._key_start(numbers.stop)])
        return _Keys(joined, self._key_ends.values[numbers.start : numbers.stop] - begin)

    def take_index(self, earlier: Source) -> None:
        assert isinstance(earlier, KeyedSource)
        self._keys = earlier._keys
        self._key_ends = earlier._key_ends
        super().take_index(earlier)

    def _add_records(self, keys: Sequence[bytes]) -> None:
        self._add_joined_keys(b"".join(keys), np.fromiter(map(len, keys), np.int64, len(keys)))

    def _add_joined_keys(self, keys: bytes, sizes: Ints) -> None:
        ends = sizes.cumsum() + len(self._keys)
        self._keys += keys
        self._key_ends.extend(ends)


class _Keys(Sequence[bytes]):
    """The keys of some records, which are cut apart only when one is asked for. A scan asks for none."""

    def __init__(self, joined: bytes, ends: Ints) -> None:
        self._joined = joined
        self._ends = ends

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, at: Any) -> Any:
        return self._apart[at]

    @cached_property
    def _apart(self) -> list[bytes]:
        return [self._joined[start:end] for start, end in itertools.pairwise([0, *self._ends.tolist()])]


def numbered_key(number: int) -> bytes:
    """Return eight digits, as Caffe's tools write them. Later keys get a prefix that keeps them in order."""
    return b"%08d" % number if number < 10**8 else b"99999999_%012d" % number
