"""Sources that are databases: records are numbered in key order."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from curator.arrays import GrowingInts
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

    def _keys_of(self, numbers: range) -> list[bytes]:
        ends = self._key_ends.values
        begin = self._key_start(numbers.start)
        edges = [0, *(ends[numbers.start : numbers.stop] - begin).tolist()]
        keys = bytes(self._keys[begin : begin + edges[-1]])
        return [keys[start:end] for start, end in itertools.pairwise(edges)]

    def take_index(self, earlier: Source) -> None:
        assert isinstance(earlier, KeyedSource)
        self._keys = earlier._keys
        self._key_ends = earlier._key_ends
        super().take_index(earlier)

    def _add_records(self, keys: Sequence[bytes]) -> None:
        ends = np.fromiter(map(len, keys), np.int64, len(keys)).cumsum() + len(self._keys)
        self._keys += b"".join(keys)
        self._key_ends.extend(ends)


def numbered_key(number: int) -> bytes:
    """Return eight digits, as Caffe's tools write them. Later keys get a prefix that keeps them in order."""
    return b"%08d" % number if number < 10**8 else b"99999999_%012d" % number
