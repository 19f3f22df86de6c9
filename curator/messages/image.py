"""Image files, known by their first bytes, and payloads that are one with no message around it."""

import re

from curator.messages.message import Message
from curator.messages.opaque import Opaque
from curator.messages.word_image import WordImage

IMAGE_SUFFIX = re.compile(r"\.(jpe?g|jfif|mpo|png|gif|bmp|webp|tiff?|p[pg]m|jp2)$", re.IGNORECASE)
SIGNATURES = {
    b"\xff\xd8\xff": "jpeg",
    b"\x89PNG": "png",
    b"GIF8": "gif",
    b"II*\0": "tiff",
    b"MM\0*": "tiff",
    b"\0\0\0\x0cjP  ": "jp2",
    b"P5\n": "ppm",
    b"P6\n": "ppm",
}


def format_of(data: bytes) -> str | None:
    """Return the image format that the first bytes announce."""
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return "webp"
    if data[:2] == b"BM" and data[6:10] == bytes(4) and data[15:18] == bytes(3):
        return "bmp"
    return next((name for signature, name in SIGNATURES.items() if data.startswith(signature)), None)


def is_image_file(data: bytes) -> bool:
    """Tell whether the bytes begin like an image file."""
    return format_of(data) is not None


class BareImage(Opaque):
    """A payload that is an image file, with no message around it."""

    name = "image"
    title = "Image file"
    is_understood = True
    has_mixed_records = True

    def with_definition(self, definition: bytes) -> Message:
        return WordImage() if definition else self

    def fits(self, payload: bytes) -> bool:
        return is_image_file(payload)
