"""An image as another layout stores it, with every pixel kept."""

import hashlib
from collections.abc import Iterator

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError
from curator.export.conversion.datums import holds_annotated_datums, holds_datums, planes_of
from curator.layouts import Layout, Undecodable
from curator.layouts.image import losses, pixels
from curator.layouts.image.stored import StoredImage
from curator.layouts.layout import ImageSpec
from curator.messages import Feature, Record

_DATUM_SIZES = ("height", "width", "channels")
_SIZES = ("image/height", "image/width", "image/channels")
"""For raw pixels in a layout that names no size features."""


def image_features(image: StoredImage, target: Layout) -> Record:
    """Store an image as the target does. One that cannot be read is passed on as it is."""
    try:
        if _must_become_bytes(image, target):
            image = _as_shown(image)
        return _in_datum(image, target) if holds_datums(target) else _in_example(image, target.image)
    except Undecodable:
        stored = image.record.get(image.spec.feature)
        usable = stored is not None and not (holds_datums(target) and stored.is_numeric)
        kept = stored if stored is not None and usable else Feature.of_bytes([b""])
        if holds_datums(target):
            return {"data": kept, **_sizes(_DATUM_SIZES, image.stated_shape)}
        return {target.image.feature: kept, **_sizes(size_names(target.image), image.stated_shape)}


def image_losses(image: StoredImage, target: Layout) -> Iterator[str]:
    """List what the target cannot hold of an image."""
    stored = image.record.get(image.spec.feature)
    try:
        content = image.content
    except Undecodable:
        if holds_datums(target):
            yield "Images that cannot be read"
        return
    if isinstance(content, bytes):
        if target.image.channel_order == "bgr" and not holds_datums(target) and pixels.is_file(content):
            yield from losses.of_decoding(image)
        return
    if _must_become_bytes(image, target):
        yield "The scale and precision of pixels, which become bytes as they are shown"
        return
    if target.traits.message and target.image.encoding == "encoded" and not _fits_png(image):
        raise CuratorError(
            f"The layout “{target.name}” holds image files, and no PNG can hold "
            f"{image.shape[2]}-channel {content.dtype} pixels."
        )
    if stored and stored.is_numeric and len(stored) > content.size:
        yield "The images of a batch after its first"
    as_floats = content.dtype.kind == "f" or holds_datums(target)
    if as_floats and not np.can_cast(content.dtype, np.float32):
        rounded = Feature.of_floats(content).values
        if not np.array_equal(rounded, content.ravel(), equal_nan=True):
            yield "The precision of pixels beyond 32-bit floats"


def _must_become_bytes(image: StoredImage, target: Layout) -> bool:
    """Tell whether a picture has other numbers than bytes, and the target's readers take only those."""
    content = image.content
    if isinstance(content, bytes) or content.dtype == np.uint8 or image.shape[2] not in (1, 3):
        return False
    if target.traits.message:
        return target.image.encoding == "encoded"
    return target.traits.mtcnn_labels and image.spec.is_array_row and min(image.spec.levels, default=0) < 0


def _as_shown(image: StoredImage) -> StoredImage:
    height, width, channels = image.shape
    spec = ImageSpec("pixels", "raw", height, width, channels)
    return StoredImage(spec, {spec.feature: _raw(image.pixels())})


def _in_datum(image: StoredImage, target: Layout) -> Record:
    if isinstance(image.content, bytes):
        # SSD aborts on an encoded image that does not state its size.
        states_size = holds_annotated_datums(target) and pixels.is_file(image.content)
        stated = _sizes(_DATUM_SIZES, image.shape) if states_size else {}
        return {**stated, "data": Feature.of_bytes([image.content]), "encoded": Feature.of_ints([1])}
    planes = planes_of(image.array())
    sizes = _sizes(_DATUM_SIZES, image.shape)
    if planes.dtype == np.uint8:
        return {**sizes, "data": _raw(planes)}
    return {**sizes, "float_data": Feature.of_floats(planes)}


def _in_example(image: StoredImage, spec: ImageSpec) -> Record:
    shape = image.shape
    features = _sizes((spec.height, spec.width, spec.channels), shape)
    if spec.shape:
        features[spec.shape] = Feature.of_ints(shape)
    file = None if spec.channel_order == "bgr" else as_file(image)  # Only raw pixels have a channel order.
    if file is None:
        array = StoredImage(spec, {}).reordered(image.array_with_alpha())
        if spec.shape and spec.is_array_row:
            if spec.channels == 3 and array.shape[2] == 1:
                array = array.repeat(3, axis=2)
            stored = array.transpose(spec.stored_axes)
            return {spec.feature: _raw(stored), spec.shape: Feature.of_ints(stored.shape)}
        is_crop = array.shape == (len(array), len(array), 3) and spec.channel_order == "bgr"
        sizes = {} if is_crop else _sizes(size_names(spec), array.shape)
        return {spec.feature: _raw(array), **features, **sizes}
    if spec.format:
        features[spec.format] = Feature.of_bytes([pixels.format_of(file) or ""])
    if spec.digest:
        features[spec.digest] = Feature.of_bytes([hashlib.sha256(file).hexdigest()])
    return {spec.feature: Feature.of_bytes([file]), **features}


def as_file(image: StoredImage) -> bytes | None:
    """Return the image as a file, or None for pixels that a PNG cannot hold."""
    if isinstance(image.content, bytes):
        return image.content
    return pixels.encode(np.ascontiguousarray(image.array())) if _fits_png(image) else None


def _fits_png(image: StoredImage) -> bool:
    content = image.content
    return not isinstance(content, bytes) and content.dtype == np.uint8 and image.shape[2] in (1, 3, 4)


def _raw(array: Array) -> Feature:
    if array.dtype == np.uint8:
        return Feature.of_bytes([array.tobytes()])
    return Feature.of_floats(array) if array.dtype.kind == "f" else Feature.of_ints(array)


def size_names(spec: ImageSpec) -> tuple[str | int, ...]:
    """Name the features for height, width and channels: the layout's own, or else the usual ones."""
    named = (spec.height, spec.width, spec.channels)
    return tuple(name or usual for name, usual in zip(named, _SIZES, strict=True))


def _sizes(names: tuple[str | int | None, ...], shape: tuple[int | None, ...]) -> dict[str, Feature]:
    pairs = zip(names, shape, strict=True)
    return {name: Feature.of_ints([size]) for name, size in pairs if isinstance(name, str) and size}
