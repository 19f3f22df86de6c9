"""Many of an LMDB's leaves at once, as arrays. This is the quick twin of `lmdb_pages`' plain reading."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curator.arrays import NO_INTS, Array, Ints, at_every_byte, offsets_of, runs, spread
from curator.containers.streams import FileStream

LEAF = 2
IN_OVERFLOW_PAGES = 1
NODE = struct.Struct("<IHH")
"""The size of an entry's value, its flags, and the size of its key."""


class Leaves(NamedTuple):
    """The entries of leaves that follow one another in key order; or why a page cannot be read."""

    offset: int
    keys: bytes = b""
    """End to end."""
    key_sizes: Ints = NO_INTS
    spans: Ints = NO_INTS.reshape(0, 2)
    """A row for each entry: the offset of its value in the file, and the size."""
    unread: Sequence[str] = ()
    """The entries that are sound but are no records, such as named databases."""
    fault: str | None = None


class Paging(NamedTuple):
    """How one file is divided into pages."""

    pages: int
    size: int
    header: int
    word: str
    """The `struct` code of a page's number."""
    is_old: bool


def read_usual_leaves(stream: FileStream, paging: Paging, numbers: Ints) -> Leaves | None:
    """Read these pages, which lie within the file. Return None unless all are sound leaves of records."""
    _, size, header, word, is_old = paging
    parts = [stream.read_exactly(first * size, (stop - first) * size) for first, stop in runs(numbers)]
    data = parts[0] if len(parts) == 1 else b"".join(parts)
    shorts = at_every_byte(data, "<u2")
    words = at_every_byte(data, f"<{word}")
    origins = np.arange(len(numbers)) * size
    base = 0 if is_old else header
    counts = (shorts[origins + header - 4].astype(np.int64) + base - header).clip(0) // 2
    is_leaf = shorts[origins + header - 6] & 0xFF == LEAF
    is_leaf &= words[origins].astype(np.int64) == numbers
    if not is_leaf.all() or header + 2 * counts.max() > size:
        return None

    pages, positions = spread(counts)
    origins = origins[pages]
    keys = origins + base + shorts[origins + header + 2 * positions] + NODE.size
    if (keys > origins + size).any():
        return None
    sizes = at_every_byte(data, "<u4")[keys - 8].astype(np.int64)
    flags = shorts[keys - 4]
    key_sizes = shorts[keys - 2].astype(np.int64)
    values = keys + key_sizes + (0 if is_old else key_sizes & 1)
    overflows = flags == IN_OVERFLOW_PAGES
    ends_in_page = values + np.where(overflows, words.itemsize, sizes)
    if (flags > IN_OVERFLOW_PAGES).any() or (ends_in_page > origins + size).any():
        return None

    starts = values - origins + numbers[pages] * size
    first_pages = np.minimum(words[values[overflows]], paging.pages).astype(np.int64)
    starts[overflows] = first_pages * size + header
    if (starts + sizes > paging.pages * size).any():
        return None
    joined_keys = _join_keys(np.frombuffer(data, np.uint8), keys, key_sizes)
    return Leaves(int(numbers[0]) * size, joined_keys, key_sizes, np.stack([starts, sizes], axis=1))


def _join_keys(data: Array, starts: Ints, sizes: Ints) -> bytes:
    """Copy keys end to end. Unlike `byte_ranges`, this never needs Arrow, which is slow to import."""
    if len(sizes) and sizes[0] and (sizes == sizes[0]).all():
        return at_every_byte(data.data, f"V{sizes[0]}")[starts].tobytes()
    edges = offsets_of(sizes)
    return data.take(np.repeat(starts - edges[:-1], sizes) + np.arange(edges[-1])).tobytes()
