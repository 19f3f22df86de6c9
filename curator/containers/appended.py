"""Records that are held in memory until a save writes them after the last ones of a source."""

import re
from collections.abc import Sequence
from typing import Self

from curator.containers.keyed import numbered_key
from curator.containers.registry import container_of
from curator.containers.source import BATCH_RECORDS, Batch, Source

_LEADING_NUMBER = re.compile(rb"()(\d+)(_.*)?", re.DOTALL)
_TRAILING_NUMBER = re.compile(rb"(.*?)(\d+)(\D*)", re.DOTALL)
_LONGEST_NAME = 255


class AppendedSource(Source):
    """Payloads that continue another source. It has that one's path and form, and no file."""

    def __init__(self, host: Source, payloads: Sequence[bytes], keys: Sequence[bytes] | None) -> None:
        super().__init__(host.path, host.form, ())
        self.indexed = True
        self._payloads = payloads
        self._keys = keys

    @classmethod
    def after(cls, host: Source, payloads: Sequence[bytes], names: Sequence[str]) -> Self:
        """Continue an indexed source. In a database, the keys go on from its last one."""
        if not container_of(host.form).keyed:
            return cls(host, payloads, None)
        last = host.key(len(host) - 1) if len(host) else None
        return cls(host, payloads, following_keys(last, names))

    def __getstate__(self) -> dict[str, object]:
        """Leave out the lock, which does not pickle, and which an indexed source never takes."""
        return {**vars(self), "_indexing": None}

    @property
    def size(self) -> int:
        return sum(map(len, self._payloads))

    def __len__(self) -> int:
        return len(self._payloads)

    def read(self, number: int) -> bytes:
        return self._payloads[number]

    def key(self, number: int) -> bytes | None:
        return None if self._keys is None else self._keys[number]

    def batch(self, start: int, stop: int) -> Batch:
        end = start
        size = 0
        while end < min(stop, start + BATCH_RECORDS) and size < self.batch_bytes:
            size += len(self._payloads[end])
            end += 1
        keys = None if self._keys is None else self._keys[start:end]
        return Batch.of(start, self._payloads[start:end], keys)

    def close(self) -> None:
        """Nothing is held open."""

    def _index_more(self) -> None:
        """Every record is known from the start."""


def following_keys(last: bytes | None, names: Sequence[str]) -> list[bytes]:
    """Make a key for each name. They sort after `last`, and go on with its counter if it has room.

    Where keys are a number and a file's name, as Caffe's tools write them, the new ones are too.
    """
    suffixes = [b"_" + name.encode(errors="replace")[:_LONGEST_NAME] if name else b"" for name in names]
    if last is None:
        return [numbered_key(at) + suffix for at, suffix in enumerate(suffixes)]
    leading = _LEADING_NUMBER.fullmatch(last)
    parts = leading or _TRAILING_NUMBER.fullmatch(last)
    if parts is None or int(parts[2]) + len(names) >= 10 ** len(parts[2]):
        return [last + b"_" + numbered_key(at) for at in range(len(names))]
    prefix, counter, rest = parts.groups(b"")
    if not (leading and rest):
        suffixes = [rest] * len(names)
    numbered = enumerate(suffixes, int(counter) + 1)
    return [prefix + b"%0*d" % (len(counter), number) + suffix for number, suffix in numbered]
