"""The formats and sizes of many encoded images, from their first bytes."""

from __future__ import annotations

import zlib
from typing import NamedTuple

import numpy as np

from curator.arrays import Array, Ints, Mask
from curator.layouts.image.pixels import MAX_PIXELS
from curator.messages.image import SIGNATURES, format_of

_JPEG_FIRST_FRAME = 0xC0
_JPEG_LAST_FRAME = 0xC2
"""The markers SOF0 to SOF2: baseline, extended and progressive."""
_JPEG_QUANTISATION = 0xDB
_JPEG_SCAN = 0xDA
_JPEG_IS_SKIPPED = np.isin(np.arange(256), [0xC4, 0xDD, 0xFE, *range(0xE0, 0xF0)])
"""By marker: Huffman tables, restart intervals, comments and application data."""
_MAX_SEGMENTS = 64
_PNG_START = np.frombuffer(b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR", np.uint8)
_PNG_CHANNELS = np.array([1, 0, 3, 3, 2, 0, 4, 0])
"""By colour type."""
_FIRST_TWO_BYTES = [int.from_bytes(signature[:2]) for signature in (*SIGNATURES, b"RIFF", b"BM")]
_MAY_BE_FILE = np.isin(np.arange(1 << 16), _FIRST_TWO_BYTES)


class ImageBytes(NamedTuple):
    """Where the stored images of some records lie in a buffer."""

    records: Ints
    starts: Ints
    ends: Ints
    """Of as much as the buffer holds."""
    sizes: Ints
    """Of each whole value."""


class Headers(NamedTuple):
    """What is known of each record's image without its other features."""

    sizes: Ints
    """In bytes."""
    formats: Array
    """For each record, 0 if its bytes announce no format, or else a position in `names`, from 1."""
    names: list[str]
    shapes: Ints
    """Height, width and channels in three rows, or zeros where the header was not read."""


def read_headers(data: Array, images: ImageBytes, record_count: int) -> Headers:
    """Recognise the format of each image, and read the shapes of the usual JPEGs and PNGs."""
    sizes = np.zeros(record_count, np.int64)
    sizes[images.records] = images.sizes
    formats = np.zeros(record_count, np.int8)
    names = ["jpeg", "png"]
    shapes = np.zeros((3, record_count), int)

    likely = np.flatnonzero(_MAY_BE_FILE[_read_big_endian(data, images.starts, 2)])
    records = images.records[likely]
    starts = images.starts[likely]
    ends = images.ends[likely]
    is_jpeg = (_read_big_endian(data, starts, 3) == 0xFFD8FF) & (ends - starts >= 3)
    is_png = (_read_big_endian(data, starts, 4) == 0x89504E47) & (ends - starts >= 4)
    for name, which, read_shapes in (("jpeg", is_jpeg, _read_jpeg_shapes), ("png", is_png, _read_png_shapes)):
        if which.any():
            found = read_shapes(data, starts[which], ends[which])
            is_usable = found.all(axis=0) & (found[0] * found[1].astype(float) <= MAX_PIXELS)
            formats[records[which]] = names.index(name) + 1
            shapes[:, records[which]] = found * is_usable
    for at in np.flatnonzero(~is_jpeg & ~is_png).tolist():
        head = data[starts[at] : min(ends[at], starts[at] + 32)].tobytes()
        if other := format_of(head):
            if other not in names:
                names.append(other)
            formats[records[at]] = names.index(other) + 1
    return Headers(sizes, formats, names, shapes)


def _read_big_endian(data: Array, at: Ints, size: int) -> Ints:
    value = data.take(at, mode="clip").astype(np.int64)
    for step in range(1, size):
        value = (value << 8) | data.take(at + step, mode="clip")
    return value


def _read_jpeg_shapes(data: Array, starts: Ints, ends: Ints) -> Ints:
    """Follow the segments as far as the first scan, as Pillow does. An unusual file gets zeros."""
    shapes = np.zeros((3, len(starts)), np.int64)
    has_scan = np.zeros(len(starts), bool)
    rows = np.arange(len(starts))
    at = starts + 2
    for _ in range(_MAX_SEGMENTS):
        head = _read_big_endian(data, at, 4)  # 0xFF, a marker, and two bytes of size.
        marker = (head >> 16) & 0xFF
        size = head & 0xFFFF
        is_whole = (head >> 24 == 0xFF) & (size >= 2) & (at + 2 + size <= ends[rows])
        has_scan[rows[is_whole & (marker == _JPEG_SCAN)]] = True
        are_8_bit_tables = (marker == _JPEG_QUANTISATION) & (size % 65 == 2)
        continues = is_whole & (_JPEG_IS_SKIPPED[marker] | are_8_bit_tables)
        is_frame = is_whole & (marker >= _JPEG_FIRST_FRAME) & (marker <= _JPEG_LAST_FRAME)
        if is_frame.any():
            frames = at[is_frame]
            bits = _read_big_endian(data, frames + 4, 1)
            sides = _read_big_endian(data, frames + 5, 4)
            channels = _read_big_endian(data, frames + 9, 1)
            shapes[:, rows[is_frame]] = sides >> 16, sides & 0xFFFF, channels
            has_usual_size = size[is_frame] == 8 + 3 * channels
            continues[is_frame] = (bits == 8) & np.isin(channels, (1, 3, 4)) & has_usual_size
        if not continues.any():
            break
        rows = rows[continues]
        at = (at + 2 + size)[continues]
    return shapes * has_scan


def _read_png_shapes(data: Array, starts: Ints, ends: Ints) -> Ints:
    """Read the IHDR chunks. An unusual file gets zeros.

    The pixels must follow at once, because Pillow refuses a file for a bad chunk in between.
    """
    head = data.take(starts[:, None] + np.arange(41), mode="clip")
    bits = head[:, 24]
    colour_type = head[:, 25]
    filter_method = head[:, 27]
    is_usual: Mask = (ends - starts > 41) & (head[:, :16] == _PNG_START).all(axis=1)
    is_usual &= (bits == 8) & (colour_type < 8) & (filter_method == 0)
    is_usual &= _crc32_of_rows(head[:, 12:29]) == _read_big_endian(data, starts + 29, 4)
    is_usual &= _read_big_endian(data, starts + 37, 4) == int.from_bytes(b"IDAT")
    width = _read_big_endian(data, starts + 16, 4)
    height = _read_big_endian(data, starts + 20, 4)
    return np.array([height, width, _PNG_CHANNELS[colour_type & 7]]) * is_usual


def _crc32_of_rows(rows: Array) -> Ints:
    """Compute each row's checksum. Headers repeat, so each distinct one is summed once."""
    distinct, inverse = np.unique(np.ascontiguousarray(rows).view(f"V{rows.shape[1]}"), return_inverse=True)
    return np.array([zlib.crc32(row) for row in distinct.tolist()], np.int64)[inverse.ravel()]
