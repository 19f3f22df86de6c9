"""Image files with more in them than 8-bit colour."""

import io
import struct
import zlib

import numpy as np
from PIL import Image

from tests.support.datasets import picture

SIZE = (320, 240)


def saved(image, format_="png", **options):
    out = io.BytesIO()
    image.save(out, format_, **options)
    return out.getvalue()


def _deep_samples(channels):
    return np.random.default_rng(0).integers(0, 1024, (*SIZE[::-1], channels)).astype(">u2")


def deep_png(channels=3):
    """16 bits to a sample, which Pillow cannot write in colour."""
    colour_type = {2: 4, 3: 2, 4: 6}[channels]
    rows = b"".join(b"\0" + row.tobytes() for row in _deep_samples(channels))
    chunks = [
        b"IHDR" + struct.pack(">2I5B", *SIZE, 16, colour_type, 0, 0, 0),
        b"IDAT" + zlib.compress(rows, 1),
        b"IEND",
    ]
    framed = (
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def deep_ppm():
    return b"P6\n# a comment\n%d %d\n1023\n" % SIZE + _deep_samples(3).tobytes()


def animation(format_="gif", **options):
    first, second = (Image.fromarray(picture(*SIZE, seed)) for seed in range(2))
    return saved(first, format_, save_all=True, append_images=[second], **options)


def transparent_png(mode):
    """Its left half is transparent: by an alpha channel, or by one palette entry or colour."""
    left = np.zeros(SIZE[::-1], np.uint8)
    left[:, SIZE[0] // 2 :] = 255
    image = Image.fromarray(left).convert(mode)
    if mode.endswith("A"):
        image.putalpha(Image.fromarray(left))
        return saved(image)
    return saved(image, transparency=(0, 0, 0) if mode == "RGB" else 0)
