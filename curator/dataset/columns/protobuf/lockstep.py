"""Protobuf's wire format, read in thousands of messages at once with array operations.

Nothing here raises. A message that is unusual in any way is marked odd, and left to `Message.decode`.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from curator.arrays import Array, Ints, Mask, at_every_byte, offsets_of
from curator.dataset.columns.arrow import Column
from curator.wire import DELIMITED, FIXED32, VARINT

_MAX_FIELDS = 1024
_MAX_LENGTH_BYTES = 5
MAX_VARINT_BYTES = 10


class Fields(NamedTuple):
    """The fields of many messages, message after message."""

    owners: Ints
    tags: Array
    starts: Ints
    ends: Ints
    """With `starts`, where each value lies."""

    def at(self, which: Array) -> "Fields":
        return Fields(*(part[which] for part in self))


def delimited(data: Array, at: Ints) -> tuple[Array, Ints, Ints]:
    """The one-byte tag at each position, and the start and end of the value that its length delimits."""
    tags = data.take(at, mode="clip")
    starts = at + 1
    byte = data.take(starts, mode="clip")
    starts += 1
    sizes = (byte & 0x7F).astype(np.int64)
    longer = np.flatnonzero(byte > 0x7F)
    for shift in range(7, 7 * _MAX_LENGTH_BYTES, 7):
        if not len(longer):
            break
        places = starts[longer]
        byte = data.take(places, mode="clip")
        starts[longer] = places + 1
        sizes[longer] |= (byte & 0x7F).astype(np.int64) << shift
        longer = longer[byte > 0x7F]
    sizes[longer] = 1 << 40
    sizes += starts
    return tags, starts, sizes


def _any_field(data: Array, at: Ints) -> tuple[Array, Ints, Ints]:
    """A field that this cannot read ends beyond any message."""
    tags, starts, ends = delimited(data, at)
    if not len(others := np.flatnonzero((tags & 0x87 != DELIMITED) | (tags < 8))):
        return tags, starts, ends
    wire_types = np.where(tags[others] < 8, 0xFF, tags[others] & 0x87)
    first = at[others] + 1
    sizes = np.where(wire_types == FIXED32, 4, 1 << 40)
    unended = np.flatnonzero(wire_types == VARINT)
    for size in range(1, MAX_VARINT_BYTES + 1):
        if not len(unended):
            break
        goes_on = data.take(first[unended] + size - 1, mode="clip") > 0x7F
        sizes[unended[~goes_on]] = size
        unended = unended[goes_on]
    starts[others] = first
    ends[others] = first + sizes
    return tags, starts, ends


def fields(data: Array, starts: Ints, ends: Ints, has_numbers: bool = False) -> tuple[Fields, Mask]:
    """The fields of the messages that lie between `starts` and `ends`, and which messages are odd.

    Without `has_numbers` every field is taken to be delimited, and the caller must check the tags.
    """
    read = _any_field if has_numbers else delimited
    odd = np.zeros(len(starts), bool)
    counts = np.zeros(len(starts), np.int64)
    steps: list[Fields] = []
    owners = np.flatnonzero(starts < ends)
    at = starts[owners]
    ends = ends[owners]
    while len(owners) and len(steps) < _MAX_FIELDS:
        step = Fields(owners, *read(data, at))
        at = step.ends
        if not (goes_on := at < ends).all():
            counts[owners] = len(steps) + 1
            if (overruns := at > ends).any():
                odd[owners[overruns]] = True
                counts[owners[overruns]] -= 1
                step = step.at(~overruns)
            owners = owners[goes_on]
            at = at[goes_on]
            ends = ends[goes_on]
        steps.append(step)
    odd[owners] = True
    counts[owners] = len(steps)
    return _by_message(steps, counts), odd


def _by_message(steps: list[Fields], counts: Ints) -> Fields:
    if len(steps) == 1:
        return steps[0]
    if steps and len(steps[-1].owners) == len(steps[0].owners):
        return Fields(*(np.stack(parts, axis=1).ravel() for parts in zip(*steps, strict=True)))
    firsts = offsets_of(counts)
    result = Fields(*(np.empty(firsts[-1], kind) for kind in (np.int64, np.uint8, np.int64, np.int64)))
    for number, step in enumerate(steps):
        places = firsts[step.owners] + number
        for into, part in zip(result, step, strict=True):
            into[places] = part
    return result


def gathered(data: Array, starts: Ints, ends: Ints) -> Column:
    """A copy of these stretches, which must lie within `data`, as one binary array.

    Arrow sees the buffer as alternate gaps and stretches, and never looks at the gaps.
    """
    edges = np.empty(2 * len(starts) + 2, np.int64)
    edges[0] = 0
    edges[1:-1:2] = starts
    edges[2:-1:2] = ends
    edges[-1] = len(data)
    buffers = [None, pa.py_buffer(edges), pa.py_buffer(data)]
    pieces = pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, buffers)
    return pieces.take(np.arange(1, len(edges) - 1, 2))


def packed(data: Array, starts: Ints, sizes: Ints) -> Array:
    """These stretches end to end."""
    if not sizes.any():
        return np.empty(0, np.uint8)  # An empty view would keep all of `data` in memory.
    if (sizes == sizes[0]).all():
        return at_every_byte(data.data, f"V{sizes[0]}")[starts].view(np.uint8)
    return bytes_of(gathered(data, starts, starts + sizes))


def bytes_of(binary: Column) -> Array:
    """The values of what `gathered` returned, end to end."""
    _, offsets, values = binary.buffers()
    return np.frombuffer(values or b"", np.uint8, np.frombuffer(offsets, np.int64)[len(binary)])


def varints(data: Array) -> tuple[Ints, Ints]:
    """The numbers that lie end to end in `data`, and where each one ends."""
    ends = np.flatnonzero(data < 0x80) + 1
    if len(ends) == len(data):
        return data.astype(np.int64), ends
    values = data[ends - 1].astype(np.int64)
    sizes = np.diff(ends, prepend=0)
    longer = np.flatnonzero(sizes > 1)
    so_far = values[longer]
    long_ends = ends[longer]
    sizes = sizes[longer]
    for size in range(2, min(sizes.max(initial=0), MAX_VARINT_BYTES) + 1):
        earlier_bits = data.take(long_ends - size, mode="clip") & 0x7F
        so_far = np.where(sizes >= size, so_far << 7 | earlier_bits, so_far)
    values[longer] = so_far
    return values, ends
