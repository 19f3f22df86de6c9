"""Boxes as they are stored, to and from corners in pixels. Drawing, editing and checking all use these."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from curator.arrays import Array, Floats
from curator.layouts.layout import BoxSpec, Convention, Units

Size = tuple[int, int]
"""Width and height."""


class _Pair(NamedTuple):
    title: str
    to_corners: Callable[[Floats, Floats], Floats]
    from_corners: Callable[[Floats, Floats], Floats]
    """Each takes rows of four values, and the image's width and height in the same units."""


def _joined(first: Array, second: Array) -> Floats:
    return np.concatenate([first, second], axis=-1)


def _exchanged(title: str, order: list[int]) -> _Pair:
    return _Pair(title, lambda v, _: v[..., order], lambda v, _: v[..., order])


CONVENTIONS: dict[Convention, _Pair] = {
    "xyxy": _exchanged("xmin, ymin, xmax, ymax", [0, 1, 2, 3]),
    "yxyx": _exchanged("ymin, xmin, ymax, xmax", [1, 0, 3, 2]),
    "xxyy": _exchanged("xmin, xmax, ymin, ymax", [0, 2, 1, 3]),
    "xywh": _Pair(
        "x, y, width, height",
        lambda v, _: _joined(v[..., :2], v[..., :2] + v[..., 2:]),
        lambda v, _: _joined(v[..., :2], v[..., 2:] - v[..., :2]),
    ),
    "cxcywh": _Pair(
        "centre x, centre y, width, height",
        lambda v, _: _joined(v[..., :2] - v[..., 2:] / 2, v[..., :2] + v[..., 2:] / 2),
        lambda v, _: _joined((v[..., :2] + v[..., 2:]) / 2, v[..., 2:] - v[..., :2]),
    ),
    "offsets": _Pair(
        "offsets from the image's corners",
        lambda v, whole: _joined(v[..., :2], v[..., 2:] + whole),
        lambda v, whole: _joined(v[..., :2], v[..., 2:] - whole),
    ),
}


def unit(units: Units, size: Size | Array) -> Floats:
    """Pixels to a stored unit, along x and y. `size` may have a row for each box or point."""
    extent = np.asarray(size, np.float64)
    return extent if units == "fractions" else np.ones_like(extent)


def to_corners(spec: BoxSpec, stored: Array, size: Size | Array) -> Floats:
    scale = unit(spec.units, size)
    with np.errstate(invalid="ignore"):
        return CONVENTIONS[spec.convention].to_corners(stored, np.divide(size, scale)) * np.tile(scale, 2)


def from_corners(spec: BoxSpec, corners: Array, size: Size | Array) -> Floats:
    scale = unit(spec.units, size)
    with np.errstate(invalid="ignore"):
        return CONVENTIONS[spec.convention].from_corners(corners / np.tile(scale, 2), np.divide(size, scale))


def ordered(corners: Array) -> Floats:
    """The same boxes, with the smaller coordinates first."""
    first = corners[..., :2]
    second = corners[..., 2:]
    return _joined(np.minimum(first, second), np.maximum(first, second))
