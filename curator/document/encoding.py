"""Record numbers, features and layouts as the journal stores them. Numbers are kept bit for bit."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from curator import schema
from curator.arrays import Ints
from curator.geometry import Mask
from curator.layouts import Layout
from curator.layouts.painting import Stroke
from curator.messages import Changes, Feature, Kind

_FEWEST_PACKED = 16


def pack_numbers(numbers: Ints) -> bytes:
    """Compress ascending numbers. Their differences take almost no room for a range of records."""
    differences = np.diff(numbers, prepend=0).astype("<i8")
    return zlib.compress(differences.tobytes(), 1)


def unpack_numbers(data: bytes) -> Ints:
    return np.frombuffer(zlib.decompress(data), "<i8").cumsum()


def encode_records(numbers: Ints) -> list[int] | str:
    """Give a few record numbers as a list, and many as packed text."""
    if len(numbers) < _FEWEST_PACKED:
        return list(numbers.tolist())
    return _to_base64(pack_numbers(numbers))


def decode_records(stored: list[int] | str) -> Ints:
    if isinstance(stored, str):
        return unpack_numbers(base64.b64decode(stored))
    return np.array(stored, np.int64)


def encode_feature(feature: Feature) -> dict[str, Any]:
    values = (
        _to_base64(feature.values.tobytes()) if feature.is_numeric else [*map(_to_base64, feature.values)]
    )
    return {
        "kind": feature.kind.value,
        "dtype": feature.values.dtype.str,
        "values": values,
        "steps": feature.steps,
    }


def decode_feature(stored: Mapping[str, Any]) -> Feature:
    if isinstance(stored["values"], str):
        values = np.frombuffer(base64.b64decode(stored["values"]), stored["dtype"])
    else:
        values = Feature.of_bytes(map(base64.b64decode, stored["values"])).values
    steps = None if stored["steps"] is None else tuple(stored["steps"])
    return Feature(Kind(stored["kind"]), values, steps)


def encode_changes(changes: Changes) -> dict[str, Any]:
    return {name: None if feature is None else encode_feature(feature) for name, feature in changes.items()}


def decode_changes(stored: Mapping[str, Any]) -> Changes:
    return {name: None if feature is None else decode_feature(feature) for name, feature in stored.items()}


def encode_stroke(stroke: Stroke) -> dict[str, Any]:
    """Give a stroke with its pixels as compressed bits, row by row within their window."""
    return {
        "feature": stroke.feature,
        "item": stroke.item,
        "size": stroke.size,
        "window": stroke.pixels.window,
        "pixels": _to_base64(zlib.compress(np.packbits(stroke.pixels.inside).tobytes())),
        "samples": stroke.samples,
    }


def decode_stroke(stored: Mapping[str, Any]) -> Stroke:
    left, top, right, bottom = stored["window"]
    width, height = stored["size"]
    bits = np.frombuffer(zlib.decompress(base64.b64decode(stored["pixels"])), np.uint8)
    inside = np.unpackbits(bits, count=(bottom - top) * (right - left)).astype(bool)
    pixels = Mask(inside.reshape(bottom - top, right - left), left, top)
    return Stroke(stored["feature"], stored["item"], (width, height), pixels, tuple(stored["samples"]))


def encode_layout(layout: Layout) -> dict[str, Any]:
    """Give a layout's settings, and where it came from, which a layout file leaves out."""
    return {
        "settings": schema.to_plain(layout),
        "label_map": layout.label_map,
        "origin": layout.origin,
        "evidence": layout.evidence,
    }


def decode_layout(stored: Mapping[str, Any]) -> Layout:
    layout = schema.from_plain(Layout, stored["settings"])
    evidence = tuple(stored["evidence"])
    return replace(layout, label_map=stored["label_map"], origin=stored["origin"], evidence=evidence)


def _to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
