"""A frame's class mask or instance masks, as one number for each pixel of the image."""

import numpy as np

from curator.arrays import Array
from curator.layouts.frames import Frame
from curator.layouts.image import pixels
from curator.layouts.image.pixels import Undecodable
from curator.layouts.shapes.masks import mask_plane, samples_of, stored_masks

_IGNORE = 255


def mask_indices(frame: Frame) -> Array | None:
    """Flatten a frame's masks to height × width numbers. None if it has no mask that can be read.

    0 is nothing. Any other number is an object's index + 1 or, without instance masks, a class id.
    """
    spec = frame.layout.masks
    size = frame.image.size
    if size is None or size[0] * size[1] > pixels.MAX_PIXELS:
        return None
    try:
        if feature := frame.record.get(spec.instances or ""):
            indices = np.zeros(size[::-1], np.int32)
            for number, mask in enumerate(stored_masks(feature, size), 1):
                indices[mask_plane(mask, size) != 0] = number
            return indices
        if feature := frame.record.get(spec.classes or ""):
            return _class_ids(mask_plane(stored_masks(feature, size)[0], size))
    except Undecodable:
        return None
    return None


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


def _class_ids(plane: Array) -> Array:
    ignored = plane == _IGNORE
    ids = np.where(ignored | (plane < 0), 0, plane)
    return ids if ids.any() else ignored.astype(np.int32)  # Only black and white: white is the subject.
