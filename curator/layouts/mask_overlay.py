"""A frame's class mask, as one number for each pixel of the image."""

from collections.abc import Collection

import numpy as np

from curator.arrays import Array
from curator.layouts.frames import Frame
from curator.layouts.image import pixels
from curator.layouts.image.pixels import Undecodable
from curator.layouts.shapes.masks import mask_plane, samples_of, stored_masks


def class_plane(frame: Frame) -> Array | None:
    """Read a frame's class mask, in one byte a pixel if that holds it. None if there is none to read."""
    feature = frame.record.get(frame.layout.masks.classes or "")
    size = frame.image.size if feature else None
    if not feature or size is None or size[0] * size[1] > pixels.MAX_PIXELS:
        return None
    try:
        stored = stored_masks(feature, size)[0]
        samples = samples_of(stored)
        if samples.dtype == np.uint8 and samples.shape == (size[1], size[0], 1):
            return samples[..., 0]
        plane = mask_plane(stored, size)
    except Undecodable:
        return None
    return plane.astype(np.uint8) if plane.min() >= 0 and plane.max() <= np.iinfo(np.uint8).max else plane


def without_classes(plane: Array | None, classes: Collection[object]) -> Array | None:
    """Return a class mask in which the pixels of some classes are 0."""
    values = [class_ for class_ in classes if isinstance(class_, int)]
    if plane is None or not values:
        return plane
    return np.where(np.isin(plane, values), 0, plane)
