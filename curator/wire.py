"""Protobuf's wire format, with byte positions.

Generated classes reorder maps and normalise encodings when they serialise. Changing one field and
nothing else takes the place of each field, which only the wire can give.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from curator.arrays import Buffer
from curator.errors import Malformed

VARINT = 0
FIXED64 = 1
DELIMITED = 2
FIXED32 = 5
FIXED_SIZES = {FIXED64: 8, FIXED32: 4}
MAX_NESTING = 64
MAX_FIELD_NUMBER = (1 << 29) - 1
_MASK64 = (1 << 64) - 1


class Field(NamedTuple):
    """One field. Unpacked fixed-size numbers that follow each other are one field with `count_` above 1."""

    number: int
    wire_type: int
    start: int
    value_start: int
    end: int
    count_: int = 1

    def value(self, data: Buffer) -> bytes:
        """Return the value's bytes. A run of numbers is returned as if it had been packed."""
        if self.count_ == 1:
            return bytes(data[self.value_start : self.end])
        rows = np.frombuffer(data, np.uint8, self.end - self.start, self.start).reshape(self.count_, -1)
        return rows[:, self.value_start - self.start :].tobytes()


Splice = tuple[int, int, bytes]
"""Bytes from start to end, and what replaces them."""


def read_varint(data: Buffer, at: int) -> tuple[int, int]:
    """Return the unsigned number at `at`, and the position after it."""
    value = 0
    for shift in range(0, 70, 7):
        if at >= len(data):
            raise Malformed("a number is cut short")
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value & _MASK64, at
    raise Malformed("a number is longer than ten bytes")


def varint(value: int) -> bytes:
    """Encode a number, a negative one as its two's complement."""
    value &= _MASK64
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    out.append(value)
    return bytes(out)


def tag(number: int, wire_type: int) -> bytes:
    """Encode the key that begins a field."""
    return varint(number << 3 | wire_type)


def delimited(number: int, body: bytes) -> bytes:
    """Encode a whole field of bytes or of a nested message."""
    return tag(number, DELIMITED) + varint(len(body)) + body


def fields(data: Buffer, at: int = 0, end: int | None = None) -> Iterator[Field]:
    """Yield the fields of the message that lies in `data[at:end]`."""
    end = len(data) if end is None else end
    while at < end:
        start = at
        key = data[at]
        count = 1
        if key < 0x80:  # Most keys and sizes are one byte, and a call for each would be slow.
            at += 1
        else:
            key, at = read_varint(data, at)
        number = key >> 3
        wire_type = key & 7
        if wire_type == DELIMITED:
            if at < end and data[at] < 0x80:
                size = data[at]
                at += 1
            else:
                size, at = read_varint(data, at)
            stop = at + size
        elif wire_type == VARINT:
            stop = read_varint(data, at)[1]
        elif wire_type in FIXED_SIZES:
            stop = at + FIXED_SIZES[wire_type]
            if at == start + 1 and stop < end and data[stop] == key:
                count = _run_length(data, start, stop - start, end)
                stop = start + count * (stop - start)
        else:
            raise Malformed(f"byte {start} does not begin a field")
        if stop > end or not 0 < number <= MAX_FIELD_NUMBER:
            raise Malformed(f"the field at byte {start} does not fit its message")
        yield Field(number, wire_type, start, at, stop, count)
        at = stop


def _run_length(data: Buffer, start: int, stride: int, end: int) -> int:
    """Count the fixed-size fields with one tag that follow each other from `start`."""
    available = (end - start) // stride
    window = 64
    while True:
        seen = min(window, available)
        tags = np.frombuffer(data, np.uint8, seen * stride, start)[::stride]
        others = np.flatnonzero(tags != data[start])
        if len(others) or seen == available:
            return int(others[0]) if len(others) else seen
        window *= 16


def is_message(data: Buffer) -> bool:
    """Whether fields tile `data`. Much that is no message passes, so this alone proves little."""
    try:
        return sum(1 for _ in fields(data)) > 0
    except Malformed:
        return False


def apply_splices(data: Buffer, splices: Iterable[Splice]) -> bytes:
    """Return `data` with the splices made. Insertions at one position keep their order."""
    parts: list[Buffer] = []
    view = memoryview(data)
    at = 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        parts += view[at:start], replacement
        at = end
    return b"".join([*parts, view[at:]])


def splice_field(data: Buffer, holder: Field, splices: Iterable[Splice]) -> bytes:
    """Return the whole field `holder`, with splices made inside it and its length corrected."""
    origin = holder.value_start
    shifted = [(start - origin, end - origin, replacement) for start, end, replacement in splices]
    return delimited(holder.number, apply_splices(memoryview(data)[origin : holder.end], shifted))
