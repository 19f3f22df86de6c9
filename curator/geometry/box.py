"""Axis-aligned boxes: one as a `Box`, or many as an array with rows of left, top, right and bottom."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Array, Floats
from curator.geometry.affine import Affine


class Box(NamedTuple):
    """A box as it was given: its corners may be out of order, outside the image, or not finite."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of(cls, corners: ArrayLike) -> Box:
        """Make a box from an array of its four coordinates."""
        return cls(*np.asarray(corners, np.float64).ravel().tolist())

    @classmethod
    def from_xywh(cls, x: float, y: float, width: float, height: float) -> Box:
        return cls(x, y, x + width, y + height)

    @classmethod
    def around(cls, points: ArrayLike) -> Box:
        """Make the smallest box that holds these points. There must be at least one."""
        xy = np.asarray(points, np.float64).reshape(-1, 2)
        return cls(*xy.min(axis=0).tolist(), *xy.max(axis=0).tolist())

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def bounds(self) -> Box | None:
        if not all(map(math.isfinite, self)):
            return None
        return Box.around(self)

    def area(self) -> float:
        return abs(self.width * self.height)

    def transformed(self, by: Affine) -> Box:
        return Box.of(transform_boxes(np.array(self), by))


def sort_corners(boxes: Array) -> Floats:
    """Return the same boxes, with the smaller coordinates first."""
    first = boxes[..., :2]
    second = boxes[..., 2:]
    return np.concatenate([np.minimum(first, second), np.maximum(first, second)], axis=-1)


def box_areas(boxes: Array) -> Floats:
    """Measure each box, whatever the order of its corners."""
    with np.errstate(invalid="ignore", over="ignore"):
        sides = boxes[..., 2:] - boxes[..., :2]
        return np.asarray(np.abs(sides.prod(axis=-1)))


def transform_boxes(boxes: Array, by: Affine) -> Floats:
    """Map boxes. Corners that were in order stay so, and a fault in their order is kept too.

    A map that tilts the boxes gives the boxes around them.
    """
    if not by.is_axis_aligned:
        corners = by.apply(boxes[..., [[0, 1], [2, 1], [2, 3], [0, 3]]])
        return np.concatenate([corners.min(axis=-2), corners.max(axis=-2)], axis=-1)
    first = by.apply(boxes[..., :2])
    second = by.apply(boxes[..., 2:])
    is_reversed = (by.xx + by.xy < 0, by.yx + by.yy < 0)
    start = np.where(is_reversed, second, first)
    end = np.where(is_reversed, first, second)
    return np.concatenate([start, end], axis=-1)


def iou(boxes: Array, others: Array) -> Floats:
    """Compute the intersection over union of boxes whose corners are in order.

    The arrays broadcast, so `iou(a[:, None], b[None])` compares every pair. Two empty boxes give 0.
    """
    start = np.maximum(boxes[..., :2], others[..., :2])
    end = np.minimum(boxes[..., 2:], others[..., 2:])
    with np.errstate(invalid="ignore", over="ignore"):
        intersection = (end - start).clip(0).prod(axis=-1)
        union = box_areas(boxes) + box_areas(others) - intersection
        return np.asarray(np.where(union == 0, 0.0, intersection / union))
