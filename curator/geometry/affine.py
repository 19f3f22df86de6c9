"""Affine maps of the image plane: mirroring, turning, cropping and resizing are each one of these."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Floats

Size = tuple[int, int]
"""Width and height."""
Window = tuple[int, int, int, int]
"""Left, top, right and bottom, in whole pixels."""

_EXIF_REVERSES_X = (2, 3, 7, 8)
_EXIF_REVERSES_Y = (3, 4, 6, 7)
_EXIF_EXCHANGES_AXES = (5, 6, 7, 8)


@dataclass(frozen=True, slots=True)
class Affine:
    """Maps (x, y) to (xx·x + xy·y + dx, yx·x + yy·y + dy). The default changes nothing."""

    xx: float = 1.0
    xy: float = 0.0
    dx: float = 0.0
    yx: float = 0.0
    yy: float = 1.0
    dy: float = 0.0

    @classmethod
    def translation(cls, dx: float, dy: float) -> Affine:
        return cls(dx=dx, dy=dy)

    @classmethod
    def scaling(cls, along_x: float, along_y: float) -> Affine:
        return cls(xx=along_x, yy=along_y)

    @classmethod
    def mirror(cls, width: float) -> Affine:
        """Exchange left and right in an image of this width."""
        return cls(xx=-1.0, dx=width)

    @classmethod
    def crop(cls, window: Window, size: Size) -> Affine:
        """Make a window the whole of an image of this size."""
        left, top, right, bottom = window
        resize = cls.scaling(size[0] / (right - left), size[1] / (bottom - top))
        return cls.translation(-left, -top).then(resize)

    @classmethod
    def exif(cls, orientation: int, size: Size) -> Affine:
        """Turn a stored image of this size upright, by its EXIF orientation from 1 to 8."""
        turn = cls()
        if orientation in _EXIF_REVERSES_X:
            turn = turn.then(cls(xx=-1.0, dx=size[0]))
        if orientation in _EXIF_REVERSES_Y:
            turn = turn.then(cls(yy=-1.0, dy=size[1]))
        if orientation in _EXIF_EXCHANGES_AXES:
            turn = turn.then(cls(xx=0.0, xy=1.0, yx=1.0, yy=0.0))
        return turn

    @property
    def determinant(self) -> float:
        """The factor by which areas grow. It is negative for a mirror image."""
        return self.xx * self.yy - self.xy * self.yx

    @property
    def is_mirroring(self) -> bool:
        return self.determinant < 0

    @property
    def exchanges_axes(self) -> bool:
        return self.xx == 0 and self.yy == 0

    @property
    def is_axis_aligned(self) -> bool:
        """Whether the sides of a box stay parallel to the axes."""
        return self.exchanges_axes or (self.xy == 0 and self.yx == 0)

    def then(self, after: Affine) -> Affine:
        """Compose: first this map, and then the other."""
        return Affine(
            xx=after.xx * self.xx + after.xy * self.yx,
            xy=after.xx * self.xy + after.xy * self.yy,
            dx=after.xx * self.dx + after.xy * self.dy + after.dx,
            yx=after.yx * self.xx + after.yy * self.yx,
            yy=after.yx * self.xy + after.yy * self.yy,
            dy=after.yx * self.dx + after.yy * self.dy + after.dy,
        )

    def inverse(self) -> Affine:
        """Return the map that undoes this one."""
        determinant = self.determinant
        linear = Affine(
            xx=self.yy / determinant,
            xy=-self.xy / determinant,
            yx=-self.yx / determinant,
            yy=self.xx / determinant,
        )
        return Affine.translation(-self.dx, -self.dy).then(linear)

    def apply(self, points: ArrayLike) -> Floats:
        """Map points of shape (…, 2). Where the map is axis-aligned, a NaN stays in its own coordinate."""
        xy = np.asarray(points, np.float64)
        offset = (self.dx, self.dy)
        if self.exchanges_axes:
            return xy[..., ::-1] * (self.xy, self.yx) + offset
        if self.is_axis_aligned:
            return xy * (self.xx, self.yy) + offset
        return np.asarray(xy @ np.array([[self.xx, self.yx], [self.xy, self.yy]]) + offset)

    def size_after(self, size: Size) -> Size:
        """Measure the extent that an image of this size has once it is mapped."""
        width, height = size
        new_width = abs(self.xx) * width + abs(self.xy) * height
        new_height = abs(self.yx) * width + abs(self.yy) * height
        return round(new_width), round(new_height)
