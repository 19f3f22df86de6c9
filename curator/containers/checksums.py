"""TFRecord's masked CRC-32C, for one record and for a buffer of them at once."""

import functools
import struct

import numpy as np
from crc32c import crc32c

from curator.arrays import Array, Buffer, Ints, Mask, at_every_byte

HEADER = 12
FOOTER = 4
_MASK_DELTA = 0xA282EAD8
_POLYNOMIAL = 0x82F63B78
_ONES = 0xFFFFFFFF


def masked_crc(data: Buffer) -> bytes:
    """Return the checksum as TFRecord and LevelDB store it."""
    crc = crc32c(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + _MASK_DELTA) & _ONES)


def is_header(data: Buffer) -> bool:
    """Tell whether the data begins with a length and its checksum."""
    return len(data) >= HEADER and masked_crc(data[:8]) == data[8:HEADER]


def sound_headers(buffer: Buffer, offsets: Ints) -> Mask:
    """Tell which of the offsets hold a length under 4 GiB with its checksum."""
    words = at_every_byte(buffer, "<u4")
    lengths = words[offsets]
    low, high = _length_tables()
    crcs = low[lengths & 0xFFFF] ^ high[lengths >> 16]
    sound: Mask = (words[offsets + 4] == 0) & (crcs == _unmask(words[offsets + 8]))
    return sound


def find_header(buffer: Buffer) -> int | None:
    """Return the first offset at which a record could begin."""
    words = at_every_byte(buffer, "<u4")
    candidates = np.flatnonzero((words[4:-4] == 0) & (words[8:] != 0))
    found = candidates[sound_headers(buffer, candidates)]
    return int(found[0]) if len(found) else None


def sound_payloads(frames: memoryview, starts: Ints, sizes: Ints) -> Mask:
    """Check the payloads of whole frames that lie end to end.

    A call per record costs more than the checksum of a small record. So the framing is overwritten for
    a moment: each footer with the word that clears the CRC register after a sound payload, and each
    header with the words that start it afresh. One call over the buffer then checks every record.
    """
    words = at_every_byte(frames, "<u4")
    lengths = at_every_byte(frames, "<u8")
    ends = starts + sizes
    stored_lengths = lengths[starts - HEADER]
    length_crcs = words[starts - 4]
    payload_crcs = words[ends]
    expected = _unmask(payload_crcs)
    lengths[starts - HEADER] = 0
    words[starts - 4] = _restart_word()
    words[ends] = ~expected
    all_sound = crc32c(frames, _ONES) == _ONES
    lengths[starts - HEADER] = stored_lengths
    words[starts - 4] = length_crcs
    words[ends] = payload_crcs
    if all_sound:
        return np.ones(len(starts), bool)
    actual = [crc32c(frames[start:end]) for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    sound: Mask = np.array(actual, np.uint32) == expected
    return sound


def _unmask(stored: Array) -> Array:
    rotated = stored - np.uint32(_MASK_DELTA)
    return rotated << 15 | rotated >> 17


@functools.cache
def _restart_word() -> int:
    """The four bytes that take the CRC register from zero to its initial value: the CRC run backwards."""
    register = _ONES
    for _ in range(32):
        if register >> 31:
            register = (register ^ _POLYNOMIAL) << 1 | 1
        else:
            register <<= 1
        register &= _ONES
    return register


@functools.cache
def _length_tables() -> tuple[Array, Array]:
    """Make the tables for looking up a length's CRC.

    A CRC is linear, so that of a length is the XOR of an entry for each 16-bit half.
    """
    base = crc32c(bytes(8))
    low = np.array([base], np.uint32)
    high = np.zeros(1, np.uint32)
    for bit in range(16):
        low = np.concatenate([low, low ^ np.uint32(crc32c(struct.pack("<Q", 1 << bit)) ^ base)])
        high = np.concatenate([high, high ^ np.uint32(crc32c(struct.pack("<Q", 1 << bit + 16)) ^ base)])
    return low, high
