"""What logs and tables have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from curator import wire
from curator.arrays import Buffer
from curator.containers.source import Damage
from curator.containers.streams import FileStream
from curator.wire import Malformed

DELETION = 0
VALUE = 1


class Place(NamedTuple):
    """A value's file, its block there if that is a table, and its span in the block or log."""

    file: int
    block_start: int
    block_size: int
    start: int
    size: int


class Entry(NamedTuple):
    """Entries sort by key, and the newest of a key comes first."""

    key: bytes
    age: int
    """Minus the sequence number."""
    is_value: bool
    place: Place


class EntryFile(ABC):
    """One of a database's files. What it cannot read goes to `damage`, and reading goes on."""

    def __init__(self, path: Path, number: int, damage: list[Damage]) -> None:
        self.stream = FileStream(path)
        self.number = number
        self._damage = damage

    @abstractmethod
    def entries(self) -> Iterator[Entry]:
        """In order."""

    @abstractmethod
    def value(self, place: Place) -> bytes: ...

    def _damaged(self, offset: int, end: int, reason: object) -> None:
        self._damage.append(Damage(self.stream.path, offset, end, str(reason)))


def sized(data: Buffer, at: int) -> tuple[int, int]:
    """The start and end of the bytes that follow their length."""
    size, start = wire.read_varint(data, at)
    if start + size > len(data):
        raise Malformed("an entry is cut short")
    return start, start + size
