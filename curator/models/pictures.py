"""A record's image on its way to a model: still encoded, so that the worker does the decoding."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import numpy as np
from PIL import Image

from curator.arrays import Array, Floats, Pixels
from curator.jobs.protocol import Values
from curator.layouts.image import pixels
from curator.layouts.image.stored import StoredImage

Region = tuple[int, int, int, int]
"""Left, top, right and bottom, in whole pixels."""


@dataclass(frozen=True, eq=False)
class Picture:
    """An image, and the regions of it that a model should look at. None stands for the whole."""

    data: Array
    """The bytes of an image file, in one dimension, or else the pixels as displayed."""
    levels: tuple[float, ...]
    regions: tuple[Region | None, ...] = (None,)

    @classmethod
    def of(cls, image: StoredImage) -> Picture:
        if isinstance(image.content, bytes):
            return cls(np.frombuffer(image.content, np.uint8), image.spec.levels)
        return cls(image.pixels(), ())

    def digests(self) -> list[bytes]:
        """A key for each region. The same image has the same keys in any record or dataset."""
        whole = hashlib.sha256(self.data.data).hexdigest()
        described = f"{whole} {self.data.shape} {list(self.levels)}"
        return [hashlib.sha256(f"{described} {region}".encode()).digest()[:16] for region in self.regions]

    def as_values(self) -> Values:
        return {"data": self.data, "levels": self.levels, "regions": self.regions}

    def rgb(self, at_least: int | None = None) -> Pixels:
        """Decode to height × width × 3 bytes. With `at_least`, a JPEG may be reduced to about that size."""
        shown = self.data
        if shown.ndim == 1:
            shown = pixels.for_display(pixels.decode(shown.tobytes(), at_least), self.levels)
        return shown.repeat(3, axis=2) if shown.shape[2] == 1 else shown


def rgb_image(shown: Pixels) -> Image.Image:
    """Turn pixels as they are displayed, grey or in colour, into an RGB image."""
    return Image.fromarray(shown[..., 0] if shown.shape[2] == 1 else shown).convert("RGB")


def region_of(box: Floats, width: int, height: int) -> Region | None:
    """The pixels that a box covers, or None if it covers none."""
    if not np.isfinite(box).all():
        return None
    corners = np.sort(box.reshape(2, 2), axis=0).clip(0, (width, height))
    if not (corners[1] > corners[0]).all():
        return None
    corners = corners.round(2)  # A fraction that was stored as a float32 is a hair off its pixel.
    left, top = np.floor(corners[0]).astype(int).tolist()
    right, bottom = np.ceil(corners[1]).astype(int).tolist()
    return (left, top, right, bottom) if right > left and bottom > top else None
