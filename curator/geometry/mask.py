"""The pixels that an object covers."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from curator.geometry.affine import Affine, Size
from curator.geometry.box import Box


@dataclass(frozen=True, eq=False, slots=True)
class Mask:
    """A patch of pixels that are inside or outside. All beyond the patch is outside."""

    inside: NDArray[np.bool_]
    """Height × width."""
    left: int = 0
    top: int = 0
    """Where the patch lies in the image."""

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
        columns = np.arange(math.floor(reach.left), math.ceil(reach.right))
        rows = np.arange(math.floor(reach.top), math.ceil(reach.bottom))
        centres = np.stack(np.meshgrid(columns, rows), axis=-1) + 0.5
        sources = np.floor(by.inverse().apply(centres)).astype(np.int64) - (self.left, self.top)
        is_in_patch = ((sources >= 0) & (sources < self.inside.shape[::-1])).all(axis=-1)
        source_columns, source_rows = sources[is_in_patch].T
        inside = np.zeros(is_in_patch.shape, bool)
        inside[is_in_patch] = self.inside[source_rows, source_columns]
        return Mask(inside, math.floor(reach.left), math.floor(reach.top))

    def in_image(self, size: Size) -> NDArray[np.bool_]:
        """Lay the patch on an image of this size. What falls outside the image is left out."""
        image = np.zeros(size[::-1], bool)
        visible = self.inside[max(-self.top, 0) :, max(-self.left, 0) :]
        target = image[max(self.top, 0) :, max(self.left, 0) :]
        height, width = np.minimum(visible.shape, target.shape)
        target[:height, :width] = visible[:height, :width]
        return image
