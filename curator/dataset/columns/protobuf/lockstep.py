"""Protobuf's wire format, read in lockstep: the first field of thousands of messages, then the second…

Each step is a few array operations, however many messages there are.
"""

from typing import NamedTuple

import numpy as np

from curator.arrays import NO_INTS, Array, Ints, Mask, offsets_of
from curator.wire import DELIMITED, FIXED32, VARINT

MAX_VARINT_BYTES = 10
_MAX_FIELDS = 1024
_MAX_LENGTH_BYTES = 5
_BEYOND_ANY_MESSAGE = 1 << 40
"""The size given to a field that cannot be read here, so that it overruns its message."""
_WIRE_TYPE_AND_CONTINUATION = 0x87
"""The bits of a tag's first byte that equal its wire type only if the tag is one byte long."""
_SMALLEST_TAG = 8


class Fields(NamedTuple):
    """The fields of many messages, message after message."""

    owners: Ints
    """The message that each field is in."""
    tags: Array
    starts: Ints
    ends: Ints
    """With `starts`, where each value lies."""

    def at(self, which: Array | slice) -> "Fields":
        """Select some of the fields."""
        return Fields(*(part[which] for part in self))


NO_FIELDS = Fields(NO_INTS, np.empty(0, np.uint8), NO_INTS, NO_INTS)


def read_delimited(data: Array, at: Ints) -> tuple[Array, Ints, Ints]:
    """Read a length-delimited field at each position: its one-byte tag, and its value's start and end."""
    tags = data.take(at, mode="clip")
    starts = at + 1
    byte = data.take(starts, mode="clip")
    starts += 1
    sizes = (byte & 0x7F).astype(np.int64)
    unfinished = np.flatnonzero(byte > 0x7F)
    for shift in range(7, 7 * _MAX_LENGTH_BYTES, 7):
        if not len(unfinished):
            break
        positions = starts[unfinished]
        byte = data.take(positions, mode="clip")
        starts[unfinished] = positions + 1
        sizes[unfinished] |= (byte & 0x7F).astype(np.int64) << shift
        unfinished = unfinished[byte > 0x7F]
    sizes[unfinished] = _BEYOND_ANY_MESSAGE
    ends = np.add(sizes, starts, out=sizes)
    return tags, starts, ends


def _read_any_field(data: Array, at: Ints) -> tuple[Array, Ints, Ints]:
    """Do as `read_delimited` does, where a field may also be a varint or four bytes."""
    tags, starts, ends = read_delimited(data, at)
    others = np.flatnonzero((tags & _WIRE_TYPE_AND_CONTINUATION != DELIMITED) | (tags < _SMALLEST_TAG))
    if not len(others):
        return tags, starts, ends
    wire_types = np.where(tags[others] < _SMALLEST_TAG, 0xFF, tags[others] & _WIRE_TYPE_AND_CONTINUATION)
    value_starts = at[others] + 1
    sizes = np.where(wire_types == FIXED32, 4, _BEYOND_ANY_MESSAGE)
    unfinished = np.flatnonzero(wire_types == VARINT)
    for size in range(1, MAX_VARINT_BYTES + 1):
        if not len(unfinished):
            break
        continues = data.take(value_starts[unfinished] + size - 1, mode="clip") > 0x7F
        sizes[unfinished[~continues]] = size
        unfinished = unfinished[continues]
    starts[others] = value_starts
    ends[others] = value_starts + sizes
    return tags, starts, ends


def read_fields(data: Array, starts: Ints, ends: Ints, has_numbers: bool = False) -> tuple[Fields, Mask]:
    """Split the messages that lie between `starts` and `ends`. Return too which could not be read whole.

    Without `has_numbers` every field is taken to be delimited, and the caller must check the tags.
    """
    read_field = _read_any_field if has_numbers else read_delimited
    is_unread = np.zeros(len(starts), bool)
    counts = np.zeros(len(starts), np.int64)
    steps: list[Fields] = []
    owners = np.flatnonzero(starts < ends)
    at = starts[owners]
    ends = ends[owners]
    while len(owners) and len(steps) < _MAX_FIELDS:
        step = Fields(owners, *read_field(data, at))
        at = step.ends
        continues = at < ends
        if not continues.all():
            counts[owners] = len(steps) + 1
            overruns = at > ends
            if overruns.any():
                is_unread[owners[overruns]] = True
                counts[owners[overruns]] -= 1
                step = step.at(~overruns)
            owners = owners[continues]
            at = at[continues]
            ends = ends[continues]
        steps.append(step)
    is_unread[owners] = True
    counts[owners] = len(steps)
    return _order_by_message(steps, counts), is_unread


def _order_by_message(steps: list[Fields], counts: Ints) -> Fields:
    """Turn "every first field, every second field…" into "message after message"."""
    if len(steps) == 1:
        return steps[0]
    if steps and len(steps[-1].owners) == len(steps[0].owners):
        return Fields(*(np.stack(parts, axis=1).ravel() for parts in zip(*steps, strict=True)))
    firsts = offsets_of(counts)
    result = Fields(*(np.empty(firsts[-1], dtype) for dtype in (np.int64, np.uint8, np.int64, np.int64)))
    for number, step in enumerate(steps):
        positions = firsts[step.owners] + number
        for into, part in zip(result, step, strict=True):
            into[positions] = part
    return result


def read_varints(data: Array) -> tuple[Ints, Ints]:
    """Read the varints that lie end to end in `data`. Return their values, and where each one ends."""
    ends = np.flatnonzero(data < 0x80) + 1
    if len(ends) == len(data):
        return data.astype(np.int64), ends
    values = data[ends - 1].astype(np.int64)
    sizes = np.diff(ends, prepend=0)
    longer = np.flatnonzero(sizes > 1)
    long_values = values[longer]
    long_ends = ends[longer]
    long_sizes = sizes[longer]
    for size in range(2, min(long_sizes.max(initial=0), MAX_VARINT_BYTES) + 1):
        lower_bits = data.take(long_ends - size, mode="clip") & 0x7F
        long_values = np.where(long_sizes >= size, (long_values << 7) | lower_bits, long_values)
    values[longer] = long_values
    return values, ends
