"""RecordIO's framing: a magic number, a word with a flag and a length, and data padded to four bytes.

A payload is cut into parts at each aligned copy of the magic number, which the reader puts back.
"""

import struct

import numpy as np

from curator.arrays import Buffer
from curator.errors import CuratorError
from curator.text import size_text

MAGIC = b"\x0a\x23\xd7\xce"
MAGIC_WORD = int.from_bytes(MAGIC, "little")
HEADER = 8
LENGTH_BITS = 29
MAX_LENGTH = (1 << LENGTH_BITS) - 1
WHOLE, FIRST, MIDDLE, LAST = range(4)

unpack_header = struct.Struct("<II").unpack_from


def padded(length: int) -> int:
    """Round a length up to a multiple of four."""
    return (length + 3) & ~3


def frame(payload: bytes) -> bytes:
    """Return a payload as it is stored."""
    if len(payload) > MAX_LENGTH:
        raise CuratorError(
            f"A record of {size_text(len(payload))} is past RecordIO's limit of {size_text(MAX_LENGTH)}."
        )
    words = np.frombuffer(payload, "<u4", len(payload) // 4)
    cuts = (np.flatnonzero(words == MAGIC_WORD) * 4).tolist()
    starts = [0, *(cut + len(MAGIC) for cut in cuts)]
    ends = [*cuts, len(payload)]
    flags = [FIRST, *[MIDDLE] * (len(cuts) - 1), LAST] if cuts else [WHOLE]
    pieces = []
    for flag, start, end in zip(flags, starts, ends, strict=True):
        pieces.append(struct.pack("<II", MAGIC_WORD, flag << LENGTH_BITS | end - start))
        pieces.append(payload[start:end])
    pieces.append(bytes(-len(payload) % 4))
    return b"".join(pieces)


def unframe(stored: Buffer) -> bytes:
    """Return the payload of one record, given all its parts."""
    parts = []
    at = 0
    while at + HEADER <= len(stored):
        length = unpack_header(stored, at)[1] & MAX_LENGTH
        parts.append(stored[at + HEADER : at + HEADER + length])
        at += HEADER + padded(length)
    return MAGIC.join(parts)
