"""The pixels that an object covers."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from curator.arrays import Ints
from curator.geometry.affine import Affine, Size, Window
from curator.geometry.box import Box


@dataclass(frozen=True, eq=False, slots=True)
class Mask:
    """A patch of pixels that are inside or outside. All beyond the patch is outside."""

    inside: NDArray[np.bool_]
    """Height × width."""
    left: int = 0
    top: int = 0
    """Where the patch lies in the image."""

    @classmethod
    def empty(cls) -> Mask:
        return cls(np.zeros((0, 0), bool))

    @property
    def window(self) -> Window:
        """Where the patch lies."""
        height, width = self.inside.shape
        return self.left, self.top, self.left + width, self.top + height

    def bounds(self) -> Box | None:
        columns = np.flatnonzero(self.inside.any(axis=0)) + self.left
        rows = np.flatnonzero(self.inside.any(axis=1)) + self.top
        if not len(rows):
            return None
        return Box.of([columns[0], rows[0], columns[-1] + 1, rows[-1] + 1])

    def area(self) -> float:
        return float(np.count_nonzero(self.inside))

    def transformed(self, by: Affine) -> Mask:
        """Return the pixels whose centres come from inside this mask."""
        bounds = self.bounds()
        if bounds is None:
            return self
        reach = bounds.transformed(by)
        if not reach.area():
            return Mask.empty()
        columns = np.arange(math.floor(reach.left), math.ceil(reach.right))
        rows = np.arange(math.floor(reach.top), math.ceil(reach.bottom))
        if by.xy == 0 and by.yx == 0:
            return self._stretched(by.inverse(), columns, rows)
        centres = np.stack(np.meshgrid(columns, rows), axis=-1) + 0.5
        sources = np.floor(by.inverse().apply(centres)).astype(np.int64) - (self.left, self.top)
        is_in_patch = ((sources >= 0) & (sources < self.inside.shape[::-1])).all(axis=-1)
        source_columns, source_rows = sources[is_in_patch].T
        inside = np.zeros(is_in_patch.shape, bool)
        inside[is_in_patch] = self.inside[source_rows, source_columns]
        return Mask(inside, math.floor(reach.left), math.floor(reach.top))

    def in_image(self, size: Size) -> NDArray[np.bool_]:
        """Lay the patch on an image of this size. What falls outside the image is left out."""
        return self.in_window((0, 0, *size))

    def in_window(self, window: Window) -> NDArray[np.bool_]:
        """Make a new array of the pixels in a window of the image."""
        left, top, right, bottom = window
        pixels = np.zeros((bottom - top, right - left), bool)
        visible = self.inside[max(top - self.top, 0) :, max(left - self.left, 0) :]
        target = pixels[max(self.top - top, 0) :, max(self.left - left, 0) :]
        height, width = np.minimum(visible.shape, target.shape)
        target[:height, :width] = visible[:height, :width]
        return pixels

    def trimmed(self) -> Mask:
        """Return the same pixels in the smallest patch."""
        bounds = self.bounds()
        if bounds is None:
            return Mask.empty()
        left, top, right, bottom = map(int, bounds)
        return Mask(self.in_window((left, top, right, bottom)), left, top)

    def united(self, other: Mask) -> Mask:
        """Return the pixels that are in either mask."""
        if not self.inside.size or not other.inside.size:
            return self if self.inside.size else other
        left, top, right, bottom = map(int, Box.around([self.window, other.window]))
        window = (left, top, right, bottom)
        return Mask(self.in_window(window) | other.in_window(window), left, top)

    def without(self, other: Mask) -> Mask:
        """Return the pixels that are not in the other mask."""
        return Mask(self.inside & ~other.in_window(self.window), self.left, self.top)

    def _stretched(self, back: Affine, columns: Ints, rows: Ints) -> Mask:
        """Sample these columns and rows, where a map that keeps the axes apart says where each came from."""
        padded = np.pad(self.inside, 1)
        source_columns = np.floor((columns + 0.5) * back.xx + back.dx).astype(np.int64) - self.left + 1
        source_rows = np.floor((rows + 0.5) * back.yy + back.dy).astype(np.int64) - self.top + 1
        inside = padded.take(source_rows, axis=0, mode="clip").take(source_columns, axis=1, mode="clip")
        return Mask(inside, int(columns[0]), int(rows[0]))
