"""A message of unknown type as a tree of its fields, one level at a time."""

import itertools
import struct
from dataclasses import dataclass

import numpy as np

from curator import wire
from curator.messages.record import Feature
from curator.messages.values import as_text, summary, value_text
from curator.text import size_text
from curator.wire import DELIMITED, FIXED32, VARINT, Field

MAX_CHILDREN = 10_000


@dataclass(frozen=True)
class Node:
    """One field, as a row of the tree."""

    title: str
    type: str
    text: str
    data: bytes | None = None
    """What to pass to `children`, if the node can be expanded."""


def children(data: bytes) -> list[Node]:
    """Return the fields of a message. Bytes that are no message are one node."""
    if not wire.is_message(data):
        return [_leaf("value", data)] if data else []
    fields = wire.fields(data)
    nodes = [_node(field, data) for field in itertools.islice(fields, MAX_CHILDREN)]
    if rest := next(fields, None):
        nodes.append(Node("more fields", "message", size_text(len(data) - rest.start), data[rest.start :]))
    return nodes


def _node(field: Field, data: bytes) -> Node:
    title = f"field {field.number}"
    value = field.value(data)
    if field.wire_type == VARINT:
        (signed,) = struct.unpack("<q", struct.pack("<Q", wire.read_varint(value, 0)[0]))
        return Node(title, "varint", str(signed))
    if field.wire_type != DELIMITED:
        return _fixed(title, value, 4 if field.wire_type == FIXED32 else 8)
    if not wire.is_message(value):
        return _leaf(title, value)
    # Short words often parse as a message too, so both readings are offered.
    text = as_text(value)
    if text is not None and text.isprintable():
        return Node(title, "text", value_text(value), value)
    return Node(title, "message", size_text(len(value)), value)


def _leaf(title: str, value: bytes) -> Node:
    return Node(title, "bytes" if as_text(value) is None else "text", value_text(value))


def _fixed(title: str, value: bytes, size: int) -> Node:
    """Show fixed-size numbers as both floats and integers, since the wire does not say which they are."""
    floats = Feature.of_floats(np.frombuffer(value, f"<f{size}"), f"<f{size}")
    integers = Feature.of_ints(np.frombuffer(value, f"<i{size}"))
    return Node(title, f"fixed{size * 8}", f"{summary(floats)} (or {summary(integers, 3)})")
