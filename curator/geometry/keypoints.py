"""An object's landmarks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Array, Floats
from curator.geometry.affine import Affine
from curator.geometry.box import Box

UNLABELLED = 0
HIDDEN = 1
VISIBLE = 2


@dataclass(frozen=True, eq=False, slots=True)
class Keypoints:
    """A numbered set of points. A mirror keeps the numbers: only a skeleton knows which change sides."""

    points: Floats
    """Shape (points, 2). An unlabelled point is NaN."""
    visibility: Array
    """For each point: UNLABELLED, HIDDEN or VISIBLE."""

    @classmethod
    def of(cls, points: ArrayLike, visibility: ArrayLike = VISIBLE) -> Keypoints:
        """Make a set in which the points that are NaN and those that are unlabelled are the same ones."""
        xy = np.array(points, np.float64).reshape(-1, 2)
        states = np.where(np.isnan(xy).any(axis=1), UNLABELLED, visibility).astype(np.int8)
        xy[states == UNLABELLED] = np.nan
        return cls(xy, states)

    def __len__(self) -> int:
        return len(self.points)

    def bounds(self) -> Box | None:
        placed = self.points[np.isfinite(self.points).all(axis=1)]
        return Box.around(placed) if len(placed) else None

    def area(self) -> float:
        return 0.0

    def transformed(self, by: Affine) -> Keypoints:
        return Keypoints(by.apply(self.points), self.visibility)
