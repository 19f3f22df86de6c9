"""Boxes as they are stored, to and from corners in pixels. Drawing, editing and checking all use these."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from curator.arrays import Array, Floats
from curator.geometry import Size
from curator.layouts.specs import BoxSpec, Convention, Units


class BoxConvention(NamedTuple):
    """The meaning of a box's four stored values."""

    title: str
    to_corners: Callable[[Floats, Floats], Floats]
    from_corners: Callable[[Floats, Floats], Floats]
    """Each takes rows of four values, and the image's width and height in the same units."""
    edge_order: Sequence[int] = (0, 1, 2, 3)
    """Which stored value goes with the left, top, right and bottom edge."""


def _join(first: Array, second: Array) -> Floats:
    return np.concatenate([first, second], axis=-1)


def _permutation(title: str, order: list[int]) -> BoxConvention:
    return BoxConvention(title, lambda v, _: v[..., order], lambda v, _: v[..., order], order)


CONVENTIONS: dict[Convention, BoxConvention] = {
    "xyxy": _permutation("xmin, ymin, xmax, ymax", [0, 1, 2, 3]),
    "yxyx": _permutation("ymin, xmin, ymax, xmax", [1, 0, 3, 2]),
    "xxyy": _permutation("xmin, xmax, ymin, ymax", [0, 2, 1, 3]),
    "xywh": BoxConvention(
        "x, y, width, height",
        lambda v, _: _join(v[..., :2], v[..., :2] + v[..., 2:]),
        lambda v, _: _join(v[..., :2], v[..., 2:] - v[..., :2]),
    ),
    "cxcywh": BoxConvention(
        "centre x, centre y, width, height",
        lambda v, _: _join(v[..., :2] - v[..., 2:] / 2, v[..., :2] + v[..., 2:] / 2),
        lambda v, _: _join((v[..., :2] + v[..., 2:]) / 2, v[..., 2:] - v[..., :2]),
    ),
    "offsets": BoxConvention(
        "offsets from the image's corners",
        lambda v, whole: _join(v[..., :2], v[..., 2:] + whole),
        lambda v, whole: _join(v[..., :2], v[..., 2:] - whole),
    ),
}


def unit(units: Units, size: Size | Array) -> Floats:
    """Measure the pixels in one stored unit, along x and y. `size` may have a row for each box or point."""
    extent = np.asarray(size, np.float64)
    return extent if units == "fractions" else np.ones_like(extent)


def to_corners(spec: BoxSpec, stored: Array, size: Size | Array) -> Floats:
    """Convert stored boxes to left, top, right and bottom in pixels."""
    scale = unit(spec.units, size)
    with np.errstate(invalid="ignore"):
        return CONVENTIONS[spec.convention].to_corners(stored, np.divide(size, scale)) * _join(scale, scale)


def from_corners(spec: BoxSpec, corners: Array, size: Size | Array) -> Floats:
    """Convert corners in pixels to the values that are stored."""
    scale = unit(spec.units, size)
    with np.errstate(invalid="ignore"):
        return CONVENTIONS[spec.convention].from_corners(
            corners / _join(scale, scale), np.divide(size, scale)
        )
