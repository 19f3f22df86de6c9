"""How labelme spells an object's box, polygon, rotated box or mask."""

import base64
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curator.arrays import Array
from curator.exchange.regions import LateShape
from curator.geometry import Box, Mask, Polygon, RotatedBox, Shape
from curator.layouts import Undecodable
from curator.layouts.image import pixels
from curator.layouts.image.mask_files import encode_like

VERSION = "5.2.1"


class Drawn(NamedTuple):
    """One item of a file's `shapes`, apart from its label and group."""

    kind: str
    points: list[list[float]]
    mask: str | None = None


@dataclass(frozen=True, slots=True)
class CroppedMask(LateShape):
    """A mask as a PNG of the patch whose first pixel is at `left` and `top`."""

    kind = Mask
    png: bytes
    left: int
    top: int

    def resolve(self) -> Mask:
        samples = _samples(self.png)
        colours = samples[..., : 3 if samples.shape[2] >= 3 else 1]
        return Mask(np.asarray(colours.any(axis=2)), self.left, self.top).trimmed()


def drawings_of(shape: Shape, like: bytes | None = None) -> list[Drawn]:
    """Spell a shape. A polygon takes one item for each part. A mask's PNG gets the form of `like`."""
    if isinstance(shape, Polygon):
        return [Drawn("polygon", part.tolist()) for part in shape.parts]
    if isinstance(shape, RotatedBox):
        return [Drawn("oriented_rectangle", shape.corners.tolist())]
    if isinstance(shape, Mask):
        patch = shape.trimmed()
        left, top, right, bottom = patch.window
        text = base64.b64encode(_encode(patch, like)).decode()
        return [Drawn("mask", [[left, top], [right - 1, bottom - 1]], text)]  # Both corners are inside.
    assert isinstance(shape, Box)
    return [Drawn("rectangle", [[shape.left, shape.top], [shape.right, shape.bottom]])]


def _encode(patch: Mask, like: bytes | None) -> bytes:
    if like is None:
        return pixels.encode(patch.inside.astype(np.uint8))
    old = _samples(like)
    new = (patch.inside[..., None] * old.max(axis=(0, 1))).astype(old.dtype)
    return encode_like(like, new)


def _samples(png: bytes) -> Array:
    with pixels.opened(png) as image:
        try:
            return np.atleast_3d(np.asarray(image))
        except OSError as error:
            raise Undecodable("the mask cannot be decoded.") from error
