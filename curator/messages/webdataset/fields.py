"""What a member's field says of its content, and the fields that hold features of any name."""

import re
import string
from collections.abc import Collection
from functools import lru_cache
from urllib.parse import unquote

from curator.messages.image import format_of

KEY = "__key__"
IMAGE = "image"
"""The feature of a sample's picture, whatever its extension: one set often has several."""
MAIN_JSON = "json"
UNPARSED = " (not JSON)"
"""Ends the feature name of a JSON member that does not parse."""

_IMAGE_FIELDS = ("jpg", "jpeg", "webp", "png", "bmp", "gif", "tif", "tiff", "jp2", "ppm", "pgm")
"""Those of photos come first, since a PNG beside a JPEG is usually its mask."""
_INTEGER_ENDINGS = ("cls", "cls2", "index", "inx", "id")
_USUAL_ENDINGS = (*_IMAGE_FIELDS, "txt", "npy", "npz")
_PLAIN_FIELD = re.compile(r"[a-z0-9_][a-z0-9_.-]*")
_LIST_ITEM = re.compile(r"(?P<name>[^#]*)#(?P<index>\d{1,9})\.\w+")
_UNQUOTED = frozenset((string.ascii_lowercase + string.digits + "_-").encode())


def image_field(fields: Collection[str]) -> str | None:
    """Pick the field that is shown as `IMAGE`."""
    return None if IMAGE in fields else next((field for field in _IMAGE_FIELDS if field in fields), None)


def extension_for(data: bytes) -> str | None:
    """Return the usual extension of an image file, or None if the bytes are something else."""
    name = format_of(data)
    return "jpg" if name == "jpeg" else name


@lru_cache(maxsize=256)
def holds_json(field: str) -> bool:
    return _ending(field) in ("json", "jsn")


@lru_cache(maxsize=256)
def holds_integer(field: str) -> bool:
    return _ending(field) in _INTEGER_ENDINGS


def is_usual_field(name: str) -> bool:
    """Tell whether readers would expect a member, and not JSON, for one bytes value of this name."""
    return _PLAIN_FIELD.fullmatch(name) is not None and _ending(name) in _USUAL_ENDINGS


def item_field(name: str, index: int, data: bytes) -> str:
    """Make the field for one binary value of a feature, such as `objects%2fmask#0.png`."""
    raw = name.encode(errors="surrogateescape")
    quoted = "".join(chr(byte) if byte in _UNQUOTED else f"%{byte:02x}" for byte in raw)
    return f"{quoted}#{index}.{extension_for(data) or 'bin'}"


def listed_name(field: str) -> str | None:
    """Return the feature's name from what `item_field` made. None for any other field."""
    item = _LIST_ITEM.fullmatch(field) if "#" in field else None
    return unquote(item["name"], errors="surrogateescape") if item else None


def _ending(field: str) -> str:
    return field.rpartition(".")[2]
