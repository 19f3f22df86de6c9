"""Image files that Pillow shows and TensorFlow's `decode_image` refuses."""

import struct
import zlib

from curator.layouts.image import pixels

REFUSALS = (
    "",
    "TensorFlow does not read TIFF.",
    "TensorFlow does not read PPM or PGM.",
    "TensorFlow does not read JPEG 2000.",
    "TensorFlow reads only BMP files of 8, 24 or 32 bits, uncompressed and with nothing after their pixels.",
    "TensorFlow refuses this PNG: it is cut short, or a chunk does not match its checksum.",
    "TensorFlow refuses this GIF: it is cut short.",
    "TensorFlow does not read an animated WebP as three channels.",
    "TensorFlow refuses this JPEG: it is cut short.",
)
"""A signature stores a position in this list."""
_NONE, _TIFF, _PPM, _JP2, _BMP, _PNG, _GIF, _WEBP, _JPEG = range(len(REFUSALS))
_WEBP_ANIMATION = 0x02


def refusal(data: bytes) -> int:
    """The position in REFUSALS of the reason why TensorFlow refuses a file that Pillow opens, or 0."""
    format_ = pixels.format_of(data)
    if format_ == "jpeg":
        return _NONE if _jpeg_ends(data) else _JPEG
    if format_ == "png":
        return _NONE if _png_is_whole(data) else _PNG
    if format_ == "gif":
        return _NONE if _gif_ends(data) else _GIF
    if format_ == "webp":
        return _WEBP if data[12:16] == b"VP8X" and data[20] & _WEBP_ANIMATION else _NONE
    if data.startswith(b"BM"):
        return _NONE if _bmp_is_plain(data) else _BMP
    if data.startswith((b"II", b"MM")):
        return _TIFF
    return _PPM if data.startswith(b"P") else _JP2


def _jpeg_ends(data: bytes) -> bool:
    """Whether an end marker follows the header, in which a thumbnail may have one of its own."""
    at = 2
    while data[at : at + 1] == b"\xff" and data[at + 1 : at + 2] not in (b"\xda", b"\xff", b""):
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    return data.rfind(b"\xff\xd9", at) >= 0


def _png_is_whole(data: bytes) -> bool:
    """Only the chunks whose names begin with a capital must match their checksums."""
    view = memoryview(data)
    at = 8
    while at + 12 <= len(data):
        length, name = struct.unpack_from(">I4s", data, at)
        end = at + 8 + length
        if name[:1].isupper() and zlib.crc32(view[at + 4 : end]).to_bytes(4) != data[end : end + 4]:
            return False
        if name == b"IEND":
            return True
        at = end + 4
    return False


def _gif_ends(data: bytes) -> bool:
    """Whether the first frame is whole, which is all that TensorFlow asks."""
    try:
        at = 13 + _gif_palette_bytes(data[10])
        is_frame = False
        while not is_frame:
            is_frame = data[at] == ord(",")
            at += 11 + _gif_palette_bytes(data[at + 9]) if is_frame else 2
            while data[at]:
                at += data[at] + 1
            at += 1
    except IndexError:
        return False
    return True


def _gif_palette_bytes(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0


def _bmp_is_plain(data: bytes) -> bool:
    if len(data) < 32:
        return False
    start, _, width, height, _, bits = struct.unpack_from("<IIiiHH", data, 10)
    row_bytes = (width * bits + 31) // 32 * 4
    return bits in (8, 24, 32) and bool(len(data) == start + row_bytes * abs(height))
