"""Class masks and instance masks, as one number for each pixel of the image."""

import numpy as np

from curator.arrays import Array
from curator.layouts.frames import Frame
from curator.layouts.image import pixels
from curator.layouts.image.pixels import Undecodable
from curator.layouts.image.stored import StoredImage
from curator.layouts.layout import Dtype, ImageSpec
from curator.layouts.shapes.box_conventions import Size
from curator.messages import Feature, tensors

_IGNORE = 255


def mask_indices(frame: Frame) -> Array | None:
    """Height × width: 0 for nothing, or else the object's index + 1 or, without instance masks, the class id.

    None if the frame has no mask that can be read.
    """
    spec = frame.layout.masks
    size = frame.image.size
    if size is None or size[0] * size[1] > pixels.MAX_PIXELS:
        return None
    try:
        if feature := frame.record.get(spec.instances or ""):
            indices = np.zeros(size[::-1], np.int32)
            for number, mask in enumerate(stored_masks(feature, size), 1):
                indices[_plane(mask, size) != 0] = number
            return indices
        if feature := frame.record.get(spec.classes or ""):
            return _class_ids(_plane(stored_masks(feature, size)[0], size))
    except Undecodable:
        return None
    return None


def stored_masks(feature: Feature, size: Size) -> list[StoredImage]:
    """Each mask in a feature, as an image of its own."""
    width, height = size
    if not feature.is_numeric:
        parts = np.split(feature.values, len(feature))
    elif len(feature) % (width * height) == 0:
        parts = np.split(feature.values, len(feature) // (width * height))
    else:
        raise Undecodable("A mask does not have the image's size.")
    return [StoredImage(_spec(part[0], size), {"mask": Feature(feature.kind, part)}) for part in parts]


def _spec(value: object, size: Size) -> ImageSpec:
    width, height = size
    dtype: Dtype | None = None
    if isinstance(value, bytes) and not pixels.format_of(value):
        if tensors.decode(value) is not None:
            return ImageSpec("mask", "tensor", height, width)
        if len(value) == width * height * 2:
            dtype = "uint16"
        elif len(value) == width * height * 4:
            dtype = "int32" if np.abs(np.frombuffer(value, "<i4")).max() < 1 << 16 else "float32"
        elif len(value) == width * height * 8:
            dtype = "int64" if np.abs(np.frombuffer(value, "<i8")).max() < 1 << 16 else "float64"
    return ImageSpec("mask", "auto", height, width, dtype=dtype)


def _plane(mask: StoredImage, size: Size) -> Array:
    """The mask's own numbers, which in a palette image are not its colours, at the image's size."""
    if isinstance(mask.content, bytes):
        with pixels.opened(mask.content) as image:
            array = np.atleast_3d(np.asarray(image))
    else:
        array = mask.content
    if array.dtype.kind == "f":
        array = np.rint(np.clip(np.nan_to_num(array), 0, 1 << 15))
    array = array.astype(np.int32)
    is_coloured = array.shape[2] >= 3 and (array[..., :3] != array[..., :1]).any()
    plane = _from_colours(array) if is_coloured else array[..., 0]
    if plane.shape == size[::-1]:
        return plane
    rows, columns = (np.arange(new) * old // new for new, old in zip(size[::-1], plane.shape, strict=True))
    return np.asarray(plane[np.ix_(rows, columns)])


def _from_colours(colours: Array) -> Array:
    """The inverse of Pascal VOC's palette, which also gives other colours steady numbers."""
    ids = np.zeros(colours.shape[:2], np.int32)
    for bit in range(8):
        ids |= (colours[..., bit % 3] >> (7 - bit // 3) & 1) << bit
    return ids


def _class_ids(plane: Array) -> Array:
    ignored = plane == _IGNORE
    ids = np.where(ignored | (plane < 0), 0, plane)
    return ids if ids.any() else ignored.astype(np.int32)  # Only black and white: white is the subject.
