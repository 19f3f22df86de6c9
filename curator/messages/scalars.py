"""Protobuf's scalar fields to and from features."""

from typing import Any

import numpy as np
from google.protobuf.descriptor import FieldDescriptor as F

from curator import wire
from curator.errors import CuratorError, Malformed
from curator.messages.record import Feature, Kind
from curator.wire import DELIMITED, FIXED32, FIXED64, VARINT, Field

_FIXED = {
    F.TYPE_FLOAT: "<f4",
    F.TYPE_DOUBLE: "<f8",
    F.TYPE_FIXED32: "<u4",
    F.TYPE_SFIXED32: "<i4",
    F.TYPE_FIXED64: "<i8",
    F.TYPE_SFIXED64: "<i8",
}
_DELIMITED = (F.TYPE_BYTES, F.TYPE_STRING, F.TYPE_MESSAGE)
_ZIGZAG = (F.TYPE_SINT32, F.TYPE_SINT64)
_RANGES = {
    **dict.fromkeys((F.TYPE_INT32, F.TYPE_SINT32, F.TYPE_SFIXED32, F.TYPE_ENUM), (-(2**31), 2**31 - 1)),
    **dict.fromkeys((F.TYPE_UINT32, F.TYPE_FIXED32), (0, 2**32 - 1)),
    F.TYPE_BOOL: (0, 1),
}


def is_repeated(known: Any) -> bool:
    """Tell whether a field is repeated.

    Protobuf 7 has only `is_repeated`, and those before 6.32 only `label`.
    """
    return bool(known.is_repeated if hasattr(known, "is_repeated") else known.label == F.LABEL_REPEATED)


def is_packed(known: Any) -> bool:
    """Tell whether protobuf would write a field's numbers packed."""
    return bool(known.is_packed)


def kind_of(known: F) -> Kind:
    """Return the kind of feature that a field becomes."""
    if known.type in _DELIMITED:
        return Kind.BYTES
    return Kind.FLOAT if known.type in (F.TYPE_FLOAT, F.TYPE_DOUBLE) else Kind.INT


def _wire_type(known: F) -> int:
    if known.type in _FIXED:
        return FIXED32 if _FIXED[known.type].endswith("4") else FIXED64
    return DELIMITED if known.type in _DELIMITED else VARINT


def accepts(known: F, wire_type: int) -> bool:
    """Tell whether protobuf would read this wire type as the declared field."""
    if known.type == F.TYPE_GROUP:
        return False
    return wire_type == _wire_type(known) or (wire_type == DELIMITED and is_repeated(known))


def decode(known: F, payload: bytes, group: list[Field]) -> Feature:
    """Read every occurrence of a field as one feature. If it is not repeated, the last one wins."""
    chunks = [field.value(payload) for field in group]
    keep = slice(None) if is_repeated(known) else slice(-1, None)
    if known.type in _DELIMITED:
        return Feature.of_bytes(chunks[keep])
    data = b"".join(chunks)
    if known.type in _FIXED:
        if any(len(chunk) % int(_FIXED[known.type][-1]) for chunk in chunks):
            raise Malformed(f"{known.name} is cut short")
        values = np.frombuffer(data, _FIXED[known.type])[keep]
        return Feature(Kind.FLOAT, values) if kind_of(known) is Kind.FLOAT else Feature.of_ints(values)
    numbers = []
    at = 0
    while at < len(data):
        number, at = wire.read_varint(data, at)
        numbers.append(number)
    unsigned = np.array(numbers[keep], np.uint64)
    if known.type in _ZIGZAG:
        return Feature.of_ints((unsigned >> 1).astype(np.int64) ^ -(unsigned & 1).astype(np.int64))
    if known.type == F.TYPE_UINT32:
        return Feature.of_ints(unsigned.astype(np.uint32))
    if known.type in (F.TYPE_INT32, F.TYPE_ENUM):
        return Feature.of_ints(unsigned.astype(np.int32))
    return Feature.of_ints(unsigned.astype(np.int64))


def encode(known: F, feature: Feature, packed: bool) -> bytes:
    """Write a feature as whole fields, tags included."""
    _check(known, feature)
    if known.type in _DELIMITED:
        return b"".join(wire.delimited(known.number, value) for value in feature.values)
    tag = wire.tag(known.number, _wire_type(known))
    if known.type in _FIXED:
        with np.errstate(over="ignore"):
            data = feature.values.astype(_FIXED[known.type]).tobytes()
        if not packed and data:
            rows = np.frombuffer(data, np.uint8).reshape(len(feature), -1)
            return np.hstack([np.tile(np.frombuffer(tag, np.uint8), (len(rows), 1)), rows]).tobytes()
    else:
        numbers = feature.values.tolist()
        if known.type in _ZIGZAG:
            numbers = [(number << 1) ^ (number >> 63) for number in numbers]
        items = [wire.varint(number) for number in numbers]
        if not packed:
            return b"".join(tag + item for item in items)
        data = b"".join(items)
    return wire.delimited(known.number, data) if data else b""


def _check(known: F, feature: Feature) -> None:
    if len(feature) and feature.kind is not kind_of(known):
        raise CuratorError(f"it holds {kind_of(known)} values, not {feature.kind}.")
    if len(feature) > 1 and not is_repeated(known):
        raise CuratorError(f"it holds one value, not {len(feature)}.")
    if len(feature) and known.type in _RANGES:
        low, high = _RANGES[known.type]
        if feature.values.min() < low or feature.values.max() > high:
            raise CuratorError(f"it holds values from {low:,} to {high:,}.")
    if known.type == F.TYPE_STRING:
        for value in feature.values:
            if value.decode(errors="replace").encode() != value:
                raise CuratorError("it holds UTF-8 text.")
