"""A box that need not be upright."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Floats
from curator.geometry.affine import Affine
from curator.geometry.box import Box

_UNIT_CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


@dataclass(frozen=True, eq=False, slots=True)
class RotatedBox:
    """Four corners, as they were given: they need not make an exact rectangle.

    The width runs from the first corner to the second. Angles are in degrees, clockwise on the screen.
    """

    corners: Floats
    """Shape (4, 2). They are NaN for an object that has no rotated box."""

    @classmethod
    def of(cls, corners: ArrayLike) -> RotatedBox:
        return cls(np.array(corners, np.float64).reshape(4, 2))

    @classmethod
    def from_centre(cls, centre: ArrayLike, width: float, height: float, angle: float = 0.0) -> RotatedBox:
        """Make a rectangle. At an angle of 0, its corners run clockwise from the top left."""
        upright = cls(_UNIT_CORNERS * (width, height) + np.asarray(centre, np.float64))
        return upright.turned(angle)

    @property
    def centre(self) -> Floats:
        return np.asarray(self.corners.mean(axis=0))

    @property
    def width(self) -> float:
        return math.dist(self.corners[0], self.corners[1])

    @property
    def height(self) -> float:
        return math.dist(self.corners[1], self.corners[2])

    @property
    def angle(self) -> float:
        """The direction of the first side, from -180 to 180."""
        along_x, along_y = self.corners[1] - self.corners[0]
        return math.degrees(math.atan2(along_y, along_x))

    def turned(self, degrees: float) -> RotatedBox:
        """Return the box turned about its centre."""
        cosine = math.cos(math.radians(degrees))
        sine = math.sin(math.radians(degrees))
        turn = Affine(xx=cosine, xy=-sine, yx=sine, yy=cosine)
        return RotatedBox(turn.apply(self.corners - self.centre) + self.centre)

    def with_angle(self, degrees: float) -> RotatedBox:
        return self.turned(degrees - self.angle)

    def bounds(self) -> Box | None:
        return Box.around(self.corners) if np.isfinite(self.corners).all() else None

    def area(self) -> float:
        if self.bounds() is None:
            return 0.0
        one, other = self.corners[2:] - self.corners[:2]
        return float(abs(one[0] * other[1] - one[1] * other[0]) / 2)

    def transformed(self, by: Affine) -> RotatedBox:
        """Map the corners. A mirror also reverses their order, so that clockwise ones stay clockwise."""
        corners = by.apply(self.corners)
        return RotatedBox(corners[[1, 0, 3, 2]] if by.is_mirroring else corners)
