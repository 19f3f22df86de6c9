"""Growing and squaring boxes, given as rows of left, top, right and bottom. A reversed box stays reversed."""

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Floats
from curator.geometry.affine import Size


def box_sides(boxes: Floats) -> Floats:
    """Measure each box's width and height, whatever the order of its corners."""
    return np.asarray(np.abs(boxes[:, 2:] - boxes[:, :2]))


def box_centres(boxes: Floats) -> Floats:
    return np.asarray((boxes[:, :2] + boxes[:, 2:]) / 2)


def with_sides(boxes: Floats, sides: ArrayLike) -> Floats:
    """Give boxes these widths and heights, about their centres."""
    reach = np.where(boxes[:, 2:] < boxes[:, :2], -0.5, 0.5) * sides
    centres = box_centres(boxes)
    return np.hstack([centres - reach, centres + reach])


def cut_to_image(boxes: Floats, size: Size) -> Floats:
    """Cut off what lies outside the image."""
    return np.asarray(boxes.clip(0, size * 2))


def slide_into_image(boxes: Floats, size: Size) -> Floats:
    """Move boxes, which are no larger than the image, by as little as brings them inside it."""
    half = box_sides(boxes) / 2
    centres = box_centres(boxes)
    return np.asarray(boxes + np.tile(centres.clip(half, size - half) - centres, 2))
