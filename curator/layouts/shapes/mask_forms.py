"""Whether a mask's file holds its numbers plainly, and storing them so."""

from enum import StrEnum

import numpy as np

from curator.errors import CuratorError
from curator.layouts.image import pixels
from curator.layouts.image.mask_files import narrowed
from curator.layouts.image.stored import StoredImage
from curator.layouts.shapes.masks import mask_plane

_BITS_BEYOND_VOC = np.array([0b11111, 0b11111, 0b111111], np.uint8)
"""Of red, green and blue. No colour in Pascal VOC's palette has any of them."""


class MaskForm(StrEnum):
    """What a decoder of images makes of a mask."""

    PLAIN = "plain"
    """It gives the mask's own numbers."""
    PALETTE = "palette"
    """It gives the colours that the numbers stand for."""
    VOC_COLOURS = "voc colours"
    """The file holds colours, and Pascal VOC's palette tells their numbers."""
    COLOURS = "colours"
    """The file holds colours, and nothing tells their numbers."""


def form_of(mask: StoredImage) -> MaskForm:
    """Tell a mask's form. A palette in which each number stands for that very grey is plain."""
    if not isinstance(mask.content, bytes):
        return MaskForm.PLAIN
    with pixels.opened(mask.content) as image:
        if image.mode not in ("P", "RGB", "RGBA"):
            return MaskForm.PLAIN
        samples = np.asarray(image)
        if image.mode == "P":
            colours = np.asarray(image.convert("RGBA"))[..., :3]
            return MaskForm.PLAIN if (colours == samples[..., None]).all() else MaskForm.PALETTE
    colours = samples[..., :3]
    if (colours == colours[..., :1]).all():
        return MaskForm.PLAIN
    return MaskForm.COLOURS if (colours & _BITS_BEYOND_VOC).any() else MaskForm.VOC_COLOURS


def as_grey_png(mask: StoredImage, is_of_object: bool) -> bytes:
    """Encode a palette or colour mask's numbers, at its own size. An object's mask gets 0 and 1."""
    height, width = mask.shape[:2]
    form = form_of(mask)
    if is_of_object and form is not MaskForm.PALETTE:
        plane = mask.array()[..., :3].any(axis=2)
    elif form is MaskForm.COLOURS:
        raise CuratorError("The mask's colours are not Pascal VOC's, so their classes are not known.")
    else:
        plane = mask_plane(mask, (width, height))
    return pixels.encode(narrowed(np.asarray(plane > 0 if is_of_object else plane), np.dtype(np.uint8)))
