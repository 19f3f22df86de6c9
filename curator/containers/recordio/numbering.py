"""How a RecordIO file keys its records, judged from its two ends and the files beside it."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from curator.containers.recordio.framing import HEADER, MAGIC, frame, unpack_header
from curator.containers.recordio.image_header import RANGE_BYTES, STRUCT, read_range
from curator.containers.recordio.index_file import index_path, property_path
from curator.containers.source import Form
from curator.containers.streams import Stream
from curator.errors import CuratorError
from curator.remote import is_remote

_RANGE_START = frame(bytes(RANGE_BYTES))[:HEADER]
_RANGE_FRAME = HEADER + RANGE_BYTES
_TAIL_BYTES = 4096
_SIDE_FILE_BYTES = 128
_PROBED_KEYS = 3
_INDEX_LINE = re.compile(rb"(\d{1,18})\s+(\d{1,18})\r?\n")
PROPERTY_LINE = re.compile(rb"(\d{1,18}) *, *(\d+) *, *(\d+)")


class Keys(Enum):
    """What readers expect of the keys."""

    FREE = auto()
    """They take the keys from the index."""
    FROM_ZERO = auto()
    """A newer insightface set: the keys count from 0."""
    COUNTED = auto()
    """The faces count from 1, and key 0 says where they end."""
    RANGES = auto()
    """As `COUNTED`, and each later key gives the range of one identity."""


@dataclass(frozen=True)
class Numbering:
    """What a writer must keep true. It is the `options` of a RecordIO's form."""

    keys: Keys = Keys.FREE
    ids_are_keys: bool = False
    """Whether the id in each record repeats its key."""
    starts_with_key_0: bool = False
    """Whether the record that says where the faces end lies before them."""
    face_size: tuple[int, int] | None = None
    """The height and width that `property` states."""


def is_face_set(form: Form) -> bool:
    """Tell whether readers of this source count through its keys, so that there can be no gaps."""
    return isinstance(form.options, Numbering) and form.options.keys is not Keys.FREE


def find_numbering(path: Path, stream: Stream, size: int) -> Numbering:
    """Judge a file without indexing it."""
    starts_with_key_0 = bool(_ranges_in(bytes(stream.read_at(0, _RANGE_FRAME))))
    first_id = _image_id(stream, _RANGE_FRAME if starts_with_key_0 else 0)
    if first_id is None:
        return Numbering()
    tail_start = max(size - _TAIL_BYTES, _RANGE_FRAME)
    ranges = _ranges_in(bytes(stream.read_at(tail_start, _TAIL_BYTES))) + starts_with_key_0
    stated = PROPERTY_LINE.search(_first_bytes(property_path(path)))
    if ranges:
        keys = Keys.RANGES if ranges > 1 else Keys.COUNTED
    else:
        keys = Keys.FROM_ZERO if stated else Keys.FREE
    entries = _INDEX_LINE.findall(_first_bytes(index_path(path)))[:_PROBED_KEYS]
    if entries:
        ids_are_keys = all(_stored_id(stream, int(offset)) == int(key) for key, offset in entries)
    else:
        ids_are_keys = ranges > 0 and first_id == 1
    face_size = (int(stated[2]), int(stated[3])) if stated else None
    return Numbering(keys, ids_are_keys, starts_with_key_0, face_size)


def _ranges_in(data: bytes) -> int:
    """Count the whole records in these bytes that are ranges of keys."""
    starts = [match.end() for match in re.finditer(re.escape(_RANGE_START), data)]
    return sum(read_range(data[start : start + RANGE_BYTES]) is not None for start in starts)


def _stored_id(stream: Stream, offset: int) -> int | None:
    """Return the id of the record at this offset, if one with room for a header begins there."""
    head = stream.read_at(offset, HEADER + STRUCT.size)
    if len(head) < HEADER + STRUCT.size or head[: len(MAGIC)] != MAGIC:
        return None
    return int(STRUCT.unpack_from(head, HEADER)[2])


def _image_id(stream: Stream, offset: int) -> int | None:
    """Return the id of the record at this offset, if something follows its header and its labels."""
    id_ = _stored_id(stream, offset)
    if id_ is None:
        return None
    length, flag = unpack_header(stream.read_at(offset + len(MAGIC), HEADER))
    return id_ if flag < 1 << 20 and STRUCT.size + 4 * flag < length else None


def _first_bytes(path: Path) -> bytes:
    """Read the start of a side file. One that is missing or cannot be read says nothing."""
    try:
        if is_remote(path):
            return path.read_range(0, _SIDE_FILE_BYTES) if path.is_file() else b""
        with path.open("rb") as file:
            return file.read(_SIDE_FILE_BYTES)
    except (OSError, CuratorError):
        return b""
