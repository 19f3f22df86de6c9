"""The payload that stands for one row of an HDF5 file's arrays.

It is a header that lists the arrays, and then each array's row with the bytes that the file has.
"""

from __future__ import annotations

import functools
import json
import math
import re
import struct
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from curator.arrays import Buffer
from curator.errors import Malformed

MESSAGE = "array_row"
_MAGIC = b"\x07ROW\x01"
"""Its last byte is the version, as the journal stores the payloads of added records."""
_LENGTH = struct.Struct("<I")
_HEADER_START = len(_MAGIC) + _LENGTH.size
_DTYPE = re.compile(r"\|[iu]1|[<>][iu][248]|[<>]f[248]|\|[SV]\d{1,9}")
_MOST_AXES = 31
TEXT = "|S0"
"""The type of text of any length."""
FILE_BYTES = "|u1"
"""The type in which rows of any length hold files."""


@dataclass(frozen=True)
class Column:
    """An array that has a row for each record."""

    name: str
    dtype: str
    """In NumPy's notation. A type that Curator does not understand is so many opaque bytes."""
    shape: tuple[int, ...] | None
    """Of one row. None if each row has a length of its own."""

    @cached_property
    def row_bytes(self) -> int:
        """The size of a row, or 0 if that varies."""
        return 0 if self.shape is None else math.prod(self.shape) * np.dtype(self.dtype).itemsize

    def __str__(self) -> str:
        shape = "any length" if self.shape is None else "×".join(map(str, self.shape or (1,)))
        return f"“{self.name}” ({shape}, {np.dtype(self.dtype).name})"


@dataclass(frozen=True)
class RowFormat:
    """The columns of a payload, in order."""

    columns: tuple[Column, ...]

    @staticmethod
    def of(payload: bytes) -> RowFormat:
        """Read a payload's header. Raises `Malformed` if it has none."""
        if not payload.startswith(_MAGIC) or len(payload) < _HEADER_START:
            raise Malformed("it is not a row of arrays")
        (length,) = _LENGTH.unpack_from(payload, len(_MAGIC))
        return _parse_header(payload[: _HEADER_START + length])

    @cached_property
    def header(self) -> bytes:
        text = json.dumps([astuple(column) for column in self.columns], separators=(",", ":")).encode()
        return _MAGIC + _LENGTH.pack(len(text)) + text

    @cached_property
    def is_fixed(self) -> bool:
        """Whether all its payloads have one size."""
        return all(column.shape is not None for column in self.columns)

    def pack(self, cells: Sequence[Buffer]) -> bytes:
        """Make a payload from the bytes of each column's row."""
        parts: list[Buffer] = [self.header]
        for column, cell in zip(self.columns, cells, strict=True):
            if column.shape is None:
                parts.append(_LENGTH.pack(len(cell)))
            parts.append(cell)
        return b"".join(parts)

    def unpack(self, payload: bytes) -> list[Buffer]:
        """Return the bytes of each column's row. Raises `Malformed` if they do not fill the payload."""
        view = memoryview(payload)
        at = len(self.header)
        cells: list[Buffer] = []
        for column in self.columns:
            size = column.row_bytes
            if column.shape is None:
                size = int.from_bytes(view[at : at + _LENGTH.size], "little")
                at += _LENGTH.size
                if size % max(np.dtype(column.dtype).itemsize, 1):
                    raise Malformed(f"“{column.name}” ends inside a value")
            cells.append(view[at : at + size])
            at += size
        if at != len(payload):
            raise Malformed("its values do not fill its arrays")
        return cells


@functools.lru_cache(64)
def _parse_header(header: bytes) -> RowFormat:
    try:
        entries = json.loads(header[_HEADER_START:])
        row_format = RowFormat(tuple(parse_column(*entry) for entry in entries))
    except (ValueError, TypeError, RecursionError) as error:
        raise Malformed("its list of arrays is corrupt") from error
    names = {column.name for column in row_format.columns}
    if row_format.header != header or len(names) < len(row_format.columns):
        raise Malformed("its list of arrays is corrupt")
    return row_format


def parse_column(name: str, dtype: str, shape: Sequence[int] | None) -> Column:
    """Make a column from values that came as JSON. Raises `ValueError` if they describe none."""
    sides = shape or ()
    has_shape = len(sides) <= _MOST_AXES and all(
        isinstance(side, int) and 0 <= side < 2**31 for side in sides
    )
    has_type = _DTYPE.fullmatch(dtype) and (np.dtype(dtype).itemsize or shape is None)
    if not (isinstance(name, str) and has_type and has_shape):
        raise ValueError("not a column")
    return Column(name, dtype, None if shape is None else tuple(shape))
