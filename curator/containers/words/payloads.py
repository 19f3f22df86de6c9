"""The made-up payloads of a text-recognition database: a mark, and then names and values in turn."""

from collections.abc import Mapping

from curator import wire
from curator.containers.source import Schema
from curator.errors import Malformed

SCHEMA = Schema("image", b"with words")
PICTURE = b"image"
WORD = b"label"
COUNT_KEY = b"num-samples"
ENTRY = b"entry key"
VALUE = b"value"
"""An entry that the writer makes anew has its key and its value under these names."""
_MARK = b"\0word entry\0"


def join(values: Mapping[bytes, bytes]) -> bytes:
    """Make a payload of values, each under the prefix of its key."""
    return b"".join([_MARK, *(wire.varint(len(each)) + each for pair in values.items() for each in pair)])


def is_joined(payload: bytes) -> bool:
    """Tell a made-up payload from the value of an entry that belongs to no picture."""
    return payload.startswith(_MARK)


def split(payload: bytes) -> dict[bytes, bytes]:
    """Return what `join` was given."""
    if not is_joined(payload):
        raise Malformed("the entry belongs to no picture")
    items = []
    at = len(_MARK)
    while at < len(payload):
        size, start = wire.read_varint(payload, at)
        at = start + size
        items.append(payload[start:at])
    if at > len(payload) or len(items) % 2:
        raise Malformed("the entry is cut short")
    return dict(zip(items[::2], items[1::2], strict=True))
