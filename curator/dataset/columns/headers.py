"""The formats and sizes of many encoded images, from their first bytes."""

from __future__ import annotations

import zlib
from typing import NamedTuple

import numpy as np

from curator.arrays import Array, Ints, Mask
from curator.dataset.columns.protobuf.locating import READABLE_BYTES, Found
from curator.layouts.image.pixels import MAX_PIXELS
from curator.messages.image import SIGNATURES, format_of

_JPEG_FRAMES = [0xC0, 0xC1, 0xC2]
_JPEG_TABLES = 0xDB
_JPEG_SCAN = 0xDA
_JPEG_SKIPPED = np.isin(np.arange(256), [0xC4, 0xDD, 0xFE, *range(0xE0, 0xF0)])
_MAX_SEGMENTS = 64
_PNG_START = np.frombuffer(b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR", np.uint8)
_PNG_CHANNELS = np.array([1, 0, 3, 3, 2, 0, 4, 0])
"""By colour type."""
_STARTS = [signature[:2] for signature in (*SIGNATURES, b"RIFF", b"BM")]
_MAY_START = np.isin(np.arange(1 << 16), [int.from_bytes(start) for start in _STARTS])


class Headers(NamedTuple):
    """What is known of each record's image without its other features."""

    sizes: Ints
    """Of the first bytes value."""
    formats: Array
    """For each record, 0 if its bytes announce no format, or else a position in `names`, from 1."""
    names: list[str]
    shapes: Ints
    """Height, width and channels in three rows, or zeros where the header was not read."""


def read_headers(data: Array, image: Found | None, count: int) -> Headers:
    headers = Headers(
        np.zeros(count, np.int64), np.zeros(count, np.int8), ["jpeg", "png"], np.zeros((3, count), int)
    )
    if image is None:
        return headers
    rows, _, starts, ends = image.stretches
    headers.sizes[rows] = ends - starts
    likely = np.flatnonzero(_MAY_START[_big_endian(data, starts, 2)])
    rows = rows[likely]
    starts = starts[likely]
    ends = np.where(image.cut[likely], starts + READABLE_BYTES, ends[likely])
    is_jpeg = (_big_endian(data, starts, 3) == 0xFFD8FF) & (ends - starts >= 3)
    is_png = (_big_endian(data, starts, 4) == 0x89504E47) & (ends - starts >= 4)
    for code, (which, read) in enumerate([(is_jpeg, _jpeg_shapes), (is_png, _png_shapes)], 1):
        if which.any():
            shapes = read(data, starts[which], ends[which])
            usable = shapes.all(axis=0) & (shapes[0] * shapes[1].astype(float) <= MAX_PIXELS)
            headers.formats[rows[which]] = code
            headers.shapes[:, rows[which]] = shapes * usable
    for at in np.flatnonzero(~is_jpeg & ~is_png).tolist():
        if name := format_of(data[starts[at] : min(ends[at], starts[at] + 32)].tobytes()):
            if name not in headers.names:
                headers.names.append(name)
            headers.formats[rows[at]] = headers.names.index(name) + 1
    return headers


def _big_endian(data: Array, at: Ints, size: int) -> Ints:
    value = data.take(at, mode="clip").astype(np.int64)
    for step in range(1, size):
        value = value << 8 | data.take(at + step, mode="clip")
    return value


def _jpeg_shapes(data: Array, starts: Ints, ends: Ints) -> Ints:
    """Follow the segments as far as the first scan, as Pillow does."""
    shapes = np.zeros((3, len(starts)), np.int64)
    reached = np.zeros(len(starts), bool)
    rows = np.arange(len(starts))
    at = starts + 2
    for _ in range(_MAX_SEGMENTS):
        word = _big_endian(data, at, 4)
        marker = word >> 16 & 0xFF
        size = word & 0xFFFF
        fits = (word >> 24 == 0xFF) & (size >= 2) & (at + 2 + size <= ends[rows])
        reached[rows[fits & (marker == _JPEG_SCAN)]] = True
        is_frame = fits & (marker >= _JPEG_FRAMES[0]) & (marker <= _JPEG_FRAMES[-1])
        if is_frame.any():
            frame = at[is_frame]
            bits = _big_endian(data, frame + 4, 1)
            channels = _big_endian(data, frame + 9, 1)
            usual = (bits == 8) & np.isin(channels, (1, 3, 4)) & (size[is_frame] == 8 + 3 * channels)
            sides = _big_endian(data, frame + 5, 4)
            shapes[:, rows[is_frame]] = sides >> 16, sides & 0xFFFF, channels
            is_frame[is_frame] = usual
        goes_on = is_frame | fits & (_JPEG_SKIPPED[marker] | (marker == _JPEG_TABLES) & (size % 65 == 2))
        if not goes_on.any():
            break
        rows = rows[goes_on]
        at = (at + 2 + size)[goes_on]
    return shapes * reached


def _png_shapes(data: Array, starts: Ints, ends: Ints) -> Ints:
    """Only where the pixels follow the header at once: Pillow refuses a file for a bad chunk between them."""
    head = data.take(starts[:, None] + np.arange(41), mode="clip")
    usual: Mask = (ends - starts > 41) & (head[:, :16] == _PNG_START).all(axis=1) & (head[:, 25] < 8)
    usual &= (head[:, 24] == 8) & (head[:, 27] == 0)  # Eight bits, and the one filter method there is.
    usual &= _big_endian(data, starts + 37, 4) == int.from_bytes(b"IDAT")
    usual &= _crc32(head[:, 12:29]) == _big_endian(data, starts + 29, 4)
    sides = [_big_endian(data, starts + at, 4) for at in (20, 16)]
    return np.array([*sides, _PNG_CHANNELS[head[:, 25] & 7]]) * usual


def _crc32(rows: Array) -> Ints:
    """Headers repeat, so each distinct one is summed once."""
    distinct, places = np.unique(np.ascontiguousarray(rows).view(f"V{rows.shape[1]}"), return_inverse=True)
    return np.array([zlib.crc32(row) for row in distinct.tolist()], np.int64)[places.ravel()]
