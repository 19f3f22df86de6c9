"""Overlaps among the boxes of many images at once."""

from collections.abc import Iterator

import numpy as np

from curator.arrays import Array, Floats, Ints
from curator.geometry.box import iou, sort_corners


def overlapping_pairs(boxes: Array, images: Ints, least: float = 0) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Yield, in batches, the rows of two boxes of one image that may overlap, and their IoU.

    `images` has a number for each box. The boxes are swept from left to right, so a crowd costs only its
    neighbours. No row occurs twice on one side of a batch. Pairs that lie too far apart for an IoU of
    `least` are passed over.
    """
    finite = np.flatnonzero(np.isfinite(boxes).all(axis=1))
    corners = sort_corners(boxes[finite])
    order = _by_image_and_left_edge(images[finite], corners[:, 0])
    rows = finite[order]
    corners = corners[order]
    images = images[rows]
    reach = corners[:, 2] - least * (corners[:, 2] - corners[:, 0])
    ones = np.arange(len(rows))
    distance = 0
    while len(ones):
        distance += 1
        ones = ones[ones + distance < len(rows)]
        is_neighbour = images[ones + distance] == images[ones]
        ones = ones[is_neighbour & (corners[ones + distance, 0] < reach[ones])]
        others = ones + distance
        yield rows[ones], rows[others], iou(corners[ones], corners[others])


def _by_image_and_left_edge(images: Ints, left: Array) -> Ints:
    """Sort as `np.lexsort` would, but by one key that is nearly in order already, which is far quicker.

    The key is the image's number plus the left edge, squashed by a softsign to less than ±0.5.
    """
    left = left.astype(np.float64)
    return np.argsort(images + 0.4 * left / (np.abs(left) + 1000), kind="stable")


def largest_overlaps(boxes: Array, images: Ints) -> Floats:
    """Find each box's largest IoU with another of its image: 0 if it is alone, NaN if it is not finite."""
    largest = np.where(np.isfinite(boxes).all(axis=1), 0.0, np.nan)
    for ones, others, overlaps in overlapping_pairs(boxes, images):
        largest[ones] = np.maximum(largest[ones], overlaps)
        largest[others] = np.maximum(largest[others], overlaps)
    return largest
