"""The headers of the messages in an Arrow file, read without their bodies.

A message is a marker, the length of its header, the header as a FlatBuffer, and a body of buffers.
"""

from __future__ import annotations

import struct
from enum import IntEnum
from typing import NamedTuple

from curator.containers.streams import Stream
from curator.errors import Malformed

MARKER = b"\xff\xff\xff\xff"
END = MARKER + bytes(4)
FILE_MAGIC = b"ARROW1"
_MAX_HEADER_BYTES = 64 << 20
_CODECS = ("lz4", "zstd")

# The places of the fields in Arrow's tables Message, RecordBatch and Footer.
_KIND, _CONTENT, _BODY_BYTES, _CUSTOM_METADATA = 1, 2, 3, 4
_ROWS, _BUFFERS, _COMPRESSION = 0, 2, 3
_DICTIONARY_BLOCKS, _BATCH_BLOCKS = 2, 3


class Kind(IntEnum):
    """What a message holds."""

    SCHEMA = 1
    DICTIONARY = 2
    BATCH = 3


class Header(NamedTuple):
    """Where a message lies in its file, and what it says of its body."""

    kind: Kind
    start: int
    body_start: int
    end: int
    rows: int = 0
    codec: str | None = None
    has_metadata: bool = False


class _Table:
    """One table of a FlatBuffer. A bad offset raises `struct.error`."""

    def __init__(self, data: memoryview, pointer: int = 0) -> None:
        self._data = data
        self._start = pointer + self._unpack("<I", pointer)
        self._places = self._start - self._unpack("<i", self._start)

    def number(self, field: int, code: str) -> int:
        place = self._place(field)
        return self._unpack(code, place) if place else 0

    def table(self, field: int) -> _Table | None:
        place = self._place(field)
        return _Table(self._data, place) if place else None

    def vector(self, field: int, code: str) -> list[tuple[int, ...]]:
        place = self._place(field)
        if not place:
            return []
        start = place + self._unpack("<I", place) + 4
        size = self._unpack("<I", start - 4) * struct.calcsize(code)
        return list(struct.iter_unpack(code, self._data[start : start + size]))

    def _place(self, field: int) -> int:
        entry = 4 + 2 * field
        offset = self._unpack("<H", self._places + entry) if entry < self._unpack("<H", self._places) else 0
        return offset and self._start + offset

    def _unpack(self, code: str, at: int) -> int:
        if at < 0:
            raise struct.error("The offset is negative.")
        return int(struct.unpack_from(code, self._data, at)[0])


def read_header(stream: Stream, start: int) -> Header:
    """Read the header of the message at an offset. Raises `Malformed` if there is none."""
    try:
        message, body_start = _read_message(stream, start)
        kind = Kind(message.number(_KIND, "<B"))
        end = body_start + message.number(_BODY_BYTES, "<Q")
        batch = message.table(_CONTENT) if kind is Kind.BATCH else None
        if batch is None:
            return Header(kind, start, body_start, end)
        compression = batch.table(_COMPRESSION)
        codec = _CODECS[compression.number(0, "<B")] if compression else None
        has_metadata = bool(message.vector(_CUSTOM_METADATA, "<I"))
        return Header(kind, start, body_start, end, batch.number(_ROWS, "<Q"), codec, has_metadata)
    except (struct.error, ValueError, IndexError) as error:
        raise Malformed("The message's header is corrupt.") from error


def read_buffers(stream: Stream, header: Header) -> list[tuple[int, ...]]:
    """Return the offset and the size of each buffer in a batch's body. A corrupt one has none."""
    try:
        batch = _read_message(stream, header.start)[0].table(_CONTENT)
        return batch.vector(_BUFFERS, "<QQ") if batch else []
    except struct.error:
        return []


def _read_message(stream: Stream, start: int) -> tuple[_Table, int]:
    marker, size = struct.unpack("<4sI", stream.read_at(start, 8))
    if marker != MARKER or size > _MAX_HEADER_BYTES:
        raise struct.error("No message begins here.")
    return _Table(stream.read_at(start + 8, size)), start + 8 + size


def listed_messages(stream: Stream, file_size: int) -> list[int]:
    """Return where the dictionaries and then the batches begin, as the footer of the file form lists them."""
    try:
        size, magic = struct.unpack("<I6s", stream.read_at(max(file_size - 10, 0), 10))
        if magic != FILE_MAGIC or size > min(file_size - 10, _MAX_HEADER_BYTES):
            raise struct.error("The file has no footer.")
        footer = _Table(stream.read_at(file_size - 10 - size, size))
        blocks = [*footer.vector(_DICTIONARY_BLOCKS, "<QQQ"), *footer.vector(_BATCH_BLOCKS, "<QQQ")]
    except struct.error as error:
        raise Malformed("The file's footer is corrupt.") from error
    return [min(block[0], file_size) for block in blocks]
