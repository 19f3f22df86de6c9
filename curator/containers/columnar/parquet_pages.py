"""Finding each value of a Parquet column that is stored plainly, without reading the values.

`datasets` stores images so. A page is a Thrift header, levels that tell which rows are null, and then each
value after its length.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from curator.containers.columnar.source import DAMAGED_VALUE, NULL_VALUE, Spans
from curator.containers.revisions import Reader
from curator.containers.source import MAX_RECORD_BYTES
from curator.containers.streams import Stream, read_pieces
from curator.errors import Malformed
from curator.wire import read_varint

# The numbers of the fields of Thrift's PageHeader, and of those of the two kinds of data page.
_STORED_SIZE = 3
_CHECKSUM = 4
_DATA_PAGE = 5
_DATA_PAGE_V2 = 8
_COUNT = 1
_ENCODING = 2
_LEVEL_ENCODING = 3
_V2_ENCODING = 4
_V2_LEVEL_BYTES = 5
_PLAIN = 0
_RUN_LENGTHS = 3

_THRIFT_BOOLEANS = (1, 2)
_THRIFT_INTEGERS = (4, 5, 6)
_THRIFT_BINARY = 8
_THRIFT_STRUCT = 12
_HEADER_READS = (256, 1 << 14, 1 << 22)
"""A header is short, unless its statistics quote whole values."""
_LENGTH_BYTES = 4
_DAMAGED = (0, DAMAGED_VALUE)


class Page(NamedTuple):
    """What a data page's header says."""

    start: int
    """Of what follows the header."""
    end: int
    rows: int
    level_bytes: int | None
    """None in the first version, where the levels begin with their length."""
    has_checksum: bool


def read_page(read: Reader, offset: int) -> Page:
    """Read the header of a page of plain values. Raises `Malformed` for any other."""
    for size in _HEADER_READS:
        try:
            header, length = _read_struct(memoryview(read(offset, size)), 0)
            break
        except (Malformed, IndexError):
            continue
    else:
        raise Malformed("The page has no header.")
    is_first_version = _DATA_PAGE in header
    details = header.get(_DATA_PAGE if is_first_version else _DATA_PAGE_V2)
    if not isinstance(details, dict):
        raise Malformed("The page holds no data.")
    if is_first_version:
        is_plain = details.get(_ENCODING) == _PLAIN and details.get(_LEVEL_ENCODING) == _RUN_LENGTHS
    else:
        is_plain = details.get(_V2_ENCODING) == _PLAIN
    level_bytes = None if is_first_version else _size(details, _V2_LEVEL_BYTES)
    if not is_plain:
        raise Malformed("The page's values are not plain.")
    start = offset + length
    end = start + _size(header, _STORED_SIZE)
    return Page(start, end, _size(details, _COUNT), level_bytes, _CHECKSUM in header)


def _size(fields: dict[int, Any], number: int) -> int:
    value = fields.get(number)
    if not isinstance(value, int) or value < 0:
        raise Malformed("The page's header lacks a size.")
    return value


def _read_struct(data: memoryview, at: int, depth: int = 3) -> tuple[dict[int, Any], int]:
    """Read a struct in Thrift's compact protocol, as far as page headers use that."""
    fields: dict[int, Any] = {}
    number = 0
    while data[at]:
        step, kind = divmod(data[at], 16)
        number += step
        at += 1
        if not step:
            number, at = _read_integer(data, at)
        if kind in _THRIFT_INTEGERS:
            fields[number], at = _read_integer(data, at)
        elif kind == _THRIFT_BINARY:
            size, at = read_varint(data, at)
            at += size
        elif kind == _THRIFT_STRUCT and depth:
            fields[number], at = _read_struct(data, at, depth - 1)
        elif kind not in _THRIFT_BOOLEANS:
            raise Malformed("The page's header has a field of an unknown type.")
    return fields, at + 1


def _read_integer(data: memoryview, at: int) -> tuple[int, int]:
    zigzag, at = read_varint(data, at)
    return (zigzag >> 1) ^ -(zigzag & 1), at


def _read_levels(data: memoryview, count: int, highest: int) -> list[int]:
    """Read levels that are stored as runs, each either repeated or packed into bits."""
    width = highest.bit_length()
    levels: list[int] = []
    at = 0
    while len(levels) < count:
        header, at = read_varint(data, at)
        length, is_packed = divmod(header, 2)
        size = length * width if is_packed else 1
        if not length or at + size > len(data):
            raise Malformed("The page's levels are cut short.")
        if is_packed:
            bits = np.unpackbits(np.frombuffer(data, np.uint8, size, at), bitorder="little")
            levels += (bits.reshape(-1, width) @ (1 << np.arange(width))).tolist()
        else:
            levels += [data[at]] * min(length, count)
        at += size
    return levels[:count]


class PlainColumn:
    """The values of one column in one row group. They are found page by page, as they are asked for."""

    def __init__(self, stream: Stream, start: int, end: int, rows: int, highest_level: int) -> None:
        """A row has a value if its level is the highest."""
        self._stream = stream
        self._next_page = start
        self._end = end
        self._rows = rows
        self._highest_level = highest_level
        self._found: list[tuple[int, int]] = []

    def spans(self, start: int, stop: int) -> Spans:
        """Return where these rows have their values. It is for one thread at a time."""
        while len(self._found) < stop:
            values, self._next_page = read_pieces(self._stream, self._read_next_page)
            self._found += values
        return Spans(*np.array(self._found[start:stop], np.int64).reshape(-1, 2).T)

    def _read_next_page(self, read: Reader) -> tuple[list[tuple[int, int]], int]:
        """Return each row's start and size, and where the page ends. A bad header costs all later rows."""
        remaining = self._rows - len(self._found)
        try:
            page = read_page(read, self._next_page)
        except Malformed:
            return [_DAMAGED] * remaining, self._end
        if page.end > self._end or page.rows > remaining:
            return [_DAMAGED] * remaining, self._end
        try:
            return self._values_in(read, page), page.end
        except Malformed:
            return [_DAMAGED] * page.rows, page.end

    def _values_in(self, read: Reader, page: Page) -> list[tuple[int, int]]:
        """Find a page's values. They must fill it exactly, or none of their lengths can be trusted."""
        at = page.start
        levels = [0] * page.rows
        if self._highest_level:
            size = page.level_bytes
            if size is None:
                size = int.from_bytes(read(at, _LENGTH_BYTES), "little")
                at += _LENGTH_BYTES
            if at + size > page.end:
                raise Malformed("The page's levels are too long.")
            levels = _read_levels(memoryview(read(at, size)), page.rows, self._highest_level)
            at += size
        values = []
        for level in levels:
            if level != self._highest_level:
                values.append((0, NULL_VALUE))
                continue
            size = int.from_bytes(read(at, _LENGTH_BYTES), "little")
            values.append((at + _LENGTH_BYTES, size))
            at += _LENGTH_BYTES + size
            if at > page.end or size > MAX_RECORD_BYTES:
                raise Malformed("A value is too long.")
        if at != page.end:
            raise Malformed("The page's values do not fill it.")
        return values
