"""The payload that stands for one row: its values as JSON, followed by those that are bytes.

The same values always give the same payload, so a row reads back from a saved file as it was written.
Journals store payloads, so the form is versioned by its first bytes.
"""

import json
import struct
from typing import Any

from curator.errors import Malformed

MESSAGE = "row"
Row = dict[str, Any]
"""Columns by name. A value is None, a number, text, bytes, a list of values, or a dict of them."""
LOOSE = "\0loose"
"""The only key of a row that has no table yet. It holds a type and a flat list for each feature."""

_MAGIC = b"ROW1"
_HEADER = struct.Struct("<4sI")
_BYTES = "\0bytes"


def pack(row: Row) -> bytes:
    """Make a row's payload."""
    attached: list[bytes] = []

    def attach(value: bytes) -> dict[str, int]:
        attached.append(value)
        return {_BYTES: len(value)}

    text = json.dumps(row, separators=(",", ":"), sort_keys=True, default=attach).encode()
    return b"".join([_HEADER.pack(_MAGIC, len(text)), text, *attached])


def unpack(payload: bytes) -> Row:
    """Return the row that a payload stands for. Raises `Malformed` if it is something else."""
    if len(payload) < _HEADER.size or not payload.startswith(_MAGIC):
        raise Malformed("The payload is not a row of a table.")
    text_end = _HEADER.size + _HEADER.unpack_from(payload)[1]
    position = text_end

    def detach(members: dict[str, Any]) -> Any:
        nonlocal position
        if _BYTES not in members:
            return members
        start = position
        position += members[_BYTES]
        return payload[start:position]

    try:
        row = json.loads(payload[_HEADER.size : text_end].decode(), object_hook=detach)
    except (ValueError, TypeError, RecursionError) as error:
        raise Malformed("The payload is not a row of a table.") from error
    if not isinstance(row, dict) or position != len(payload):
        raise Malformed("The payload is not a row of a table.")
    return row
