"""The codec of instance masks, and how any stored mask is read."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from curator.arrays import Array
from curator.errors import CuratorError
from curator.geometry import Affine, Mask, Size
from curator.layouts.image import pixels
from curator.layouts.image.pixels import Undecodable
from curator.layouts.image.raster import Raster, warp_rasters
from curator.layouts.image.stored import StoredImage
from curator.layouts.shapes.codec import Context
from curator.layouts.specs import Dtype, ImageSpec, ListSpec, MaskSpec
from curator.messages import Changes, Feature, Kind, Record, tensors


class MaskCodec:
    """A `ShapeCodec` for a list of one image for each object. Any value but 0 is inside."""

    kind = Mask
    is_raster = True
    single = False

    def __init__(self, spec: MaskSpec) -> None:
        self.spec = spec
        self._name = spec.instances or ""
        self.features: tuple[str, ...] = (spec.instances,) if spec.instances else ()

    def lists(self) -> list[ListSpec]:
        return [ListSpec(self._name, Kind.BYTES)]

    def read(self, record: Record, context: Context) -> list[Mask]:
        return [Mask(mask_plane(mask, context.size) != 0) for mask in self._stored(record, context.size)]

    def write(self, record: Record, index: int, shape: Mask, context: Context) -> Changes:
        """Replace one mask, in its own type and palette, and with the value that it used for inside."""
        masks = self._stored(record, context.size)
        if index >= len(masks):
            raise CuratorError(f"“{self._name}” has no mask for this object.")
        parts = [mask.record[mask.spec.feature].values for mask in masks]
        parts[index] = _repaint(masks[index], shape.in_image(context.size)).values
        return {self._name: record[self._name].with_values(np.concatenate(parts))}

    def warp(self, record: Record, by: Affine, context: Context, size: Size) -> Changes:
        if not record.get(self._name):
            return {}
        feature = record[self._name]
        return {
            self._name: warp_rasters(feature, mask_rasters(feature, context.size), by, context.size, size)
        }

    def encode(self, shapes: Sequence[Mask], context: Context) -> dict[str, Feature]:
        planes = [shape.in_image(context.size).astype(np.uint8) for shape in shapes]
        masks = [self.encode_plane(plane).values[0] for plane in planes]
        return {self._name: Feature.of_bytes(masks)} if masks else {}

    def encode_plane(self, plane: Array) -> Feature:
        """Store height × width bytes as one new mask."""
        return Feature.of_bytes([plane.tobytes() if self.spec.raw else pixels.encode(plane)])

    def _stored(self, record: Record, size: Size) -> list[StoredImage]:
        feature = record.get(self._name)
        return stored_masks(feature, size) if feature else []


def _repaint(mask: StoredImage, inside: Array) -> Feature:
    if not isinstance(mask.content, bytes):
        return mask.with_content(_fill(mask.content, inside))
    with pixels.opened(mask.content) as old:
        new = Image.fromarray(_fill(np.asarray(old), inside))
        if old.mode == "P":
            new.putpalette(old.getpalette() or [])
    return mask.with_content(pixels.encode_exactly(new))


def _fill(old: Array, inside: Array) -> Array:
    """Make an array like `old` that has its highest value inside, or 1 if it was blank."""
    new = np.zeros((*inside.shape, *old.shape[2:]), old.dtype)
    new[inside] = old.max(axis=(0, 1)) if old.any() else 1
    return new


def mask_rasters(feature: Feature, size: Size) -> list[Raster]:
    """Prepare each mask in a feature for warping."""
    return [Raster(mask, holds_numbers=True) for mask in stored_masks(feature, size)]


def stored_masks(feature: Feature, size: Size) -> list[StoredImage]:
    """List each mask in a feature, as an image of its own."""
    width, height = size
    if not feature.is_numeric:
        parts = np.split(feature.values, len(feature))
    elif len(feature) % (width * height) == 0:
        parts = np.split(feature.values, len(feature) // (width * height))
    else:
        raise Undecodable("A mask does not have the image's size.")
    return [StoredImage(_spec(part[0], size), {"mask": Feature(feature.kind, part)}) for part in parts]


def _spec(value: object, size: Size) -> ImageSpec:
    """Tell how a mask is stored, from its first value."""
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


def mask_plane(mask: StoredImage, size: Size) -> Array:
    """Read a mask's own numbers, which in a palette image are not its colours, at the image's size."""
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
    """Invert Pascal VOC's palette. This also gives other colours steady numbers."""
    ids = np.zeros(colours.shape[:2], np.int32)
    for bit in range(8):
        ids |= (colours[..., bit % 3] >> (7 - bit // 3) & 1) << bit
    return ids
