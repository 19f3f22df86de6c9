"""What logs and tables have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from curator import wire
from curator.arrays import Buffer
from curator.containers.source import Damage
from curator.containers.streams import FileStream
from curator.errors import Malformed

DELETION = 0
VALUE = 1


class ValueLocation(NamedTuple):
    """A value's file, its block there if that is a table, and its span in the block or log."""

    file: int
    block_start: int
    block_size: int
    start: int
    size: int


class KeyVersion(NamedTuple):
    """One write or deletion of a key. These sort by key, with the newest first."""

    key: bytes
    age: int
    """Minus the sequence number."""
    is_value: bool
    location: ValueLocation


class EntryFile(ABC):
    """One of a database's files. What it cannot read goes to `damage`, and reading goes on."""

    def __init__(self, path: Path, number: int, damage: list[Damage]) -> None:
        self.stream = FileStream(path)
        self.number = number
        self._damage = damage

    @abstractmethod
    def entries(self) -> Iterator[KeyVersion]:
        """Yield every version of every key in the file, sorted."""

    @abstractmethod
    def value(self, location: ValueLocation) -> bytes:
        """Read one value."""

    def _note_damage(self, offset: int, end: int, reason: object) -> None:
        self._damage.append(Damage(self.stream.path, offset, end, str(reason)))


def read_span(data: Buffer, at: int) -> tuple[int, int]:
    """Read the length at `at`. Return the start and end of the bytes that it counts."""
    size, start = wire.read_varint(data, at)
    if start + size > len(data):
        raise Malformed("an entry is cut short")
    return start, start + size
