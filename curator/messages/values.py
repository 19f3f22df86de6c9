"""Features to and from what people type and read. Every value is checked against its kind."""

import base64
import binascii
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from curator.errors import CuratorError
from curator.messages.record import Feature, Kind
from curator.text import counted, size_text

_FLOAT_WORDS = ("nan", "inf", "-inf")
_EXAMINED_BYTES = 4096
_LAST_WIDE_CHARACTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]*\Z")


def as_text(value: bytes) -> str | None:
    """Return the value as text, or None if it is binary."""
    try:
        text = value.decode()
    except UnicodeDecodeError:
        return None
    return None if re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", text) else text


def value_text(value: Any, limit: int = 200) -> str:
    """Format one value for display. A float gets the fewest digits that identify it."""
    if not isinstance(value, bytes):
        return str(value)
    start = value[:_EXAMINED_BYTES]
    if len(start) < len(value):
        start = _LAST_WIDE_CHARACTER.sub(b"", start)  # The cut may have split it.
    text = as_text(start)
    if text is None:
        return value.hex(" ") if len(value) <= 8 else f"‹{size_text(len(value))}›"
    return text if len(text) <= limit else text[:limit] + "…"


def summary(feature: Feature | None, most: int = 12) -> str:
    """Format a feature's first values on one line."""
    if feature is None:
        return "(absent)"
    if not len(feature):
        return "(empty)"
    shown = ", ".join(value_text(value).replace("\n", "⏎") for value in feature.values[:most])
    return shown if len(feature) <= most else f"{shown}, … ({counted(len(feature), 'value')})"


def parse_value(kind: Kind, text: str, dtype: Any = np.float32) -> int | float | bytes:
    """Read one value that a person typed."""
    if kind is Kind.BYTES:
        return text.encode()
    try:
        number = int(text) if kind is Kind.INT else float(text)
    except ValueError:
        wanted = "a whole number" if kind is Kind.INT else "a number"
        raise CuratorError(f"“{text}” is not {wanted}.") from None
    return _in_range(kind, number, dtype)


def parse_numbers(kind: Kind, text: str, dtype: Any = np.float32) -> list[Any]:
    """Read numbers that are separated by spaces, commas or semicolons."""
    return [parse_value(kind, word, dtype) for word in re.split(r"[\s,;]+", text.strip("[] \n")) if word]


def parse_hex(text: str) -> bytes:
    """Read bytes that are typed as hexadecimal digits."""
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise CuratorError("Hex takes two digits (0–9, a–f) for each byte.") from None


def _in_range(kind: Kind, number: int | float, dtype: Any) -> int | float:
    if kind is Kind.INT:
        if not -(2**63) <= number < 2**63:
            raise CuratorError(f"{number} does not fit in a 64-bit integer.")
        return number
    with np.errstate(over="ignore"):
        too_large = isinstance(number, int) and abs(number) > 1e308
        if too_large or (math.isfinite(number) and not np.isfinite(np.dtype(dtype).type(number))):
            raise CuratorError(f"{number} does not fit in a {np.dtype(dtype).name}.")
    return number


def to_json(feature: Feature) -> list[Any]:
    """Return values that `from_json` reads back. Bytes that are not text become {"base64": …}."""
    if feature.kind is Kind.FLOAT:
        return [float(str(value)) if np.isfinite(value) else str(value) for value in feature.values]
    if feature.kind is Kind.INT:
        return list(feature.values.tolist())
    texts = map(as_text, feature.values)
    return [
        {"base64": base64.b64encode(value).decode()} if text is None else text
        for value, text in zip(feature.values, texts, strict=True)
    ]


def from_json(values: Sequence[Any], kind: Kind | None = None, dtype: Any = np.float32) -> Feature:
    """Make a feature of `kind`, or of the kind that the values suggest."""
    kind = kind or _suggested_kind(values)
    items = [_from_json(kind, value, dtype) for value in values]
    return Feature.of_floats(items, dtype) if kind is Kind.FLOAT else Feature.of(kind, items)


def _suggested_kind(values: Sequence[Any]) -> Kind:
    if not len(values):
        return Kind.NONE
    if all(isinstance(value, int) for value in values):
        return Kind.INT
    return Kind.BYTES if isinstance(values[0], str | bytes | dict) else Kind.FLOAT


def _from_json(kind: Kind, value: Any, dtype: Any) -> int | float | bytes:
    if kind is Kind.BYTES and isinstance(value, str | bytes):
        return value.encode(errors="replace") if isinstance(value, str) else value
    if kind is Kind.BYTES and isinstance(value, dict) and isinstance(value.get("base64"), str):
        try:
            return base64.b64decode(value["base64"], validate=True)
        except (binascii.Error, ValueError):
            raise CuratorError("the base64 text is corrupt.") from None
    if kind is Kind.FLOAT and (value is None or value in _FLOAT_WORDS):
        return float(value or "nan")
    if kind is Kind.FLOAT and isinstance(value, int | float):
        return _in_range(kind, value, dtype)
    if kind is Kind.INT and (isinstance(value, int) or (isinstance(value, float) and value.is_integer())):
        return _in_range(kind, int(value), dtype)
    raise CuratorError(f"{value!r:.60} is not a value of kind {kind}.")
