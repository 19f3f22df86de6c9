"""The header that MXNet's `pack` puts before an image: a count of labels, one label and two ids."""

import struct
from typing import NamedTuple

import numpy as np

from curator.arrays import Array, Buffer

STRUCT = struct.Struct("<Ifqq")
ID_OFFSET = 8
RANGE_BYTES = STRUCT.size + 8
"""The size of an insightface record that holds a range of keys, as two labels, and no image."""


class ImageHeader(NamedTuple):
    """What precedes the image in a payload."""

    flag: int
    """How many labels follow the ids. With none, the only label lies before them."""
    labels: Array
    id: int
    id2: int

    @property
    def size(self) -> int:
        return STRUCT.size + 4 * self.flag


def read_header(payload: Buffer) -> ImageHeader | None:
    """Read the header of a payload, or return None if it has no room for the one that it declares."""
    if len(payload) < STRUCT.size:
        return None
    count, _, id_, id2 = STRUCT.unpack_from(payload)
    if STRUCT.size + 4 * count > len(payload):
        return None
    labels = np.frombuffer(payload, "<f4", count or 1, STRUCT.size if count else 4)
    return ImageHeader(count, labels, id_, id2)


def read_range(payload: Buffer) -> tuple[int, int] | None:
    """Return the first key and the one after the last, if the payload is a range of keys."""
    header = read_header(payload) if len(payload) == RANGE_BYTES else None
    if header is None or header.flag != 2:
        return None
    first, stop = header.labels.tolist()
    if not (first.is_integer() and stop.is_integer() and 0 <= first < 2**32 and 0 <= stop < 2**32):
        return None
    return int(first), int(stop)


def pack_range(first: int, stop: int, id_: int) -> bytes:
    """Make the payload of a range of keys."""
    return STRUCT.pack(2, 0, id_, 0) + struct.pack("<ff", first, stop)
