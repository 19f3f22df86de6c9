"""Copying many ranges of a buffer at once, with Arrow."""

from typing import Any

import numpy as np

from curator.arrays import Array, Buffer, Ints, at_every_byte


def gather(data: Array | Buffer, starts: Ints, ends: Ints) -> Any:
    """Copy these ranges, which must lie within `data`, into one Arrow array of binary values.

    Arrow is shown the buffer as alternate gaps and ranges, and never looks at the gaps. So the ranges may
    come in any order.
    """
    import pyarrow as pa

    edges = np.empty(2 * len(starts) + 2, np.int64)
    edges[0] = 0
    edges[1:-1:2] = starts
    edges[2:-1:2] = ends
    edges[-1] = len(data)
    buffers = [None, pa.py_buffer(edges), pa.py_buffer(data)]
    pieces = pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, buffers)
    positions = pa.py_buffer(np.arange(1, len(edges) - 1, 2, dtype=np.int64))
    return pieces.take(pa.Array.from_buffers(pa.int64(), len(starts), [None, positions]))


def bytes_of(gathered: Any) -> Array:
    """Return the values of what `gather` returned, end to end."""
    _, offsets, values = gathered.buffers()
    size = np.frombuffer(offsets, np.int64)[len(gathered)]
    return np.frombuffer(values or b"", np.uint8, size)


def concatenate_ranges(data: Array, starts: Ints, sizes: Ints) -> Array:
    """Copy these ranges of an array of bytes, end to end."""
    if not sizes.any():
        return np.empty(0, np.uint8)  # An empty view would keep all of `data` in memory.
    if (sizes == sizes[0]).all():
        return at_every_byte(data.data, f"V{sizes[0]}")[starts].view(np.uint8)
    return bytes_of(gather(data, starts, starts + sizes))


def reorder_ranges(buffer: Buffer, starts: Ints, sizes: Ints, order: Ints) -> Buffer:
    """Copy these ranges of a buffer, end to end in another order."""
    if not len(order):
        return b""
    return bytes_of(gather(buffer, starts[order], (starts + sizes)[order])).data
