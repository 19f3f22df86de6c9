"""The codec of instance masks, and how any stored mask is read."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError
from curator.geometry import Affine, Mask, Size
from curator.layouts.image import pixels
from curator.layouts.image.mask_files import encode_like, narrowed
from curator.layouts.image.pixels import Undecodable
from curator.layouts.image.raster import Raster, warp_rasters
from curator.layouts.image.stored import StoredImage
from curator.layouts.shapes.codec import Context
from curator.layouts.specs import Dtype, ImageSpec, ListSpec, MaskSpec
from curator.messages import Changes, Feature, Kind, Record, tensors

_LARGEST_ID = 1 << 27


class MaskCodec:
    """A `ShapeCodec` for a list of one image for each object. Any value above 0 is inside."""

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
        return [_decode(mask, context.size) for mask in self._stored(record, context.size)]

    def write(self, record: Record, index: int, shape: Mask, context: Context) -> Changes:
        """Replace one mask, in its own type and palette, and with the value that it used for inside."""
        masks = self._stored(record, context.size)
        if index >= len(masks):
            raise CuratorError(f"“{self._name}” has no mask for this object.")
        parts = [mask.record[mask.spec.feature].values for mask in masks]
        parts[index] = _repaint(masks[index], shape.in_image(context.size), masks).values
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


class InstanceMasks:
    """A record's instance masks. Each is decoded when it is first asked for."""

    def __init__(self, feature: Feature | None = None, size: Size = (1, 1)) -> None:
        self._feature = feature
        self._size = size
        self._decoded: dict[int, Mask | None] = {}

    def __bool__(self) -> bool:
        return bool(self._feature or self._decoded)

    def readable(self, index: int) -> Mask | None:
        """Return what `get` does, or None for a mask that cannot be decoded."""
        try:
            return self.get(index)
        except Undecodable:
            return None

    def replacing(self, masks: Mapping[int, Mask]) -> "InstanceMasks":
        """Return a copy in which some objects have other masks, for a preview."""
        copy = InstanceMasks(self._feature, self._size)
        copy._decoded = {**self._decoded, **masks}
        return copy

    def reuse(self, other: "InstanceMasks") -> None:
        """Take what an earlier state of the record has decoded, for each mask that is still the same."""
        if not self._feature or not other._feature or self._size != other._size:
            return
        if self._feature.is_numeric or other._feature.is_numeric:
            if self._feature == other._feature:
                self._decoded |= other._decoded
            return
        stored = other._feature.values
        known = {stored[index]: mask for index, mask in other._decoded.copy().items() if index < len(stored)}
        self._decoded |= {at: known[each] for at, each in enumerate(self._feature.values) if each in known}

    def get(self, index: int) -> Mask | None:
        """Return an object's mask in its smallest patch. None if it has none, or a blank one."""
        if not self._feature:
            return self._decoded.get(index)
        if index not in self._decoded:
            stored = stored_masks(self._feature, self._size)[index : index + 1]
            mask = _decode(stored[0], self._size).trimmed() if stored else Mask.empty()
            self._decoded[index] = mask if mask.inside.size else None
        return self._decoded[index]


def _decode(mask: StoredImage, size: Size) -> Mask:
    """Read an instance mask. As in the Object Detection API, any number above 0 is inside."""
    samples = samples_of(mask)
    if isinstance(mask.content, bytes) and samples.shape[2] >= 3:
        return Mask(mask_plane(mask, size) > 0)
    return Mask(_resize(samples[..., 0] > 0, size))


def class_mask(spec: MaskSpec, record: Record, size: Size) -> Array | None:
    """Read the class of each pixel, with the ignore value as it is stored. None if there is no such mask."""
    feature = record.get(spec.classes or "")
    return mask_plane(stored_masks(feature, size)[0], size) if feature else None


def write_class_mask(spec: MaskSpec, record: Record, plane: Array, size: Size) -> Changes:
    """Replace the class mask, in its own type, depth and palette. A new one is a grey PNG."""
    if not spec.classes:
        raise CuratorError("This layout has no place for a class mask.")
    if plane.shape != size[::-1]:
        raise CuratorError(f"A class mask must have the image's size, which is {size[0]}×{size[1]}.")
    feature = record.get(spec.classes)
    if not feature:
        dtype = np.uint8 if plane.max() <= np.iinfo(np.uint8).max else np.uint16
        return {spec.classes: Feature.of_bytes([pixels.encode(narrowed(plane, np.dtype(dtype)))])}
    masks = stored_masks(feature, size)
    old_plane = mask_plane(masks[0], size)
    if masks[0].shape[:2] == plane.shape and np.array_equal(old_plane, plane):
        return {}
    parts = [mask.record[mask.spec.feature].values for mask in masks]
    parts[0] = _renumber(masks[0], old_plane, plane).values
    return {spec.classes: feature.with_values(np.concatenate(parts))}


def _renumber(mask: StoredImage, old_plane: Array, plane: Array) -> Feature:
    """Store other class ids in a mask. The pixels whose class stays keep their stored values."""
    old = _resize(samples_of(mask), (plane.shape[1], plane.shape[0]))
    new = old.copy()
    differs = plane != old_plane
    if is_coloured(old):
        new[differs, :3] = to_colours(narrowed(plane[differs], np.dtype(np.uint8)))
    else:
        colours = 3 if old.shape[2] >= 3 else 1
        new[differs, :colours] = narrowed(plane[differs], old.dtype)[:, None]
    return with_samples(mask, new)


def _repaint(mask: StoredImage, inside: Array, others: list[StoredImage]) -> Feature:
    """Store other pixels in an instance mask, with the value that it, or else another, has for inside."""
    old = samples_of(mask)
    new = np.zeros((*inside.shape, old.shape[2]), old.dtype)
    if old.shape[2] in (2, 4):  # The last channel is alpha.
        new[..., -1] = old[..., -1].max()
    new[inside] = inside_value(old, others) if inside.any() else 0
    if old.shape == new.shape:
        stays = _decode(mask, (inside.shape[1], inside.shape[0])).inside == inside
        np.copyto(new, old, where=stays[..., None])
    return with_samples(mask, new)


def inside_value(old: Array, others: list[StoredImage]) -> Array:
    for samples in itertools.chain([old], map(samples_of, others)):
        colours = samples[..., : 3 if samples.shape[2] >= 3 else 1]
        if samples.shape[2] == old.shape[2] and samples.dtype == old.dtype and (colours > 0).any():
            return np.asarray(np.fmax.reduce(samples, axis=(0, 1)))
    return np.ones(old.shape[2], old.dtype)


def samples_of(mask: StoredImage) -> Array:
    """Read a mask's height × width × channels as stored. A palette image gives its indices."""
    if not isinstance(mask.content, bytes):
        return mask.content
    with pixels.opened(mask.content) as image:
        return np.atleast_3d(np.asarray(image))


def with_samples(mask: StoredImage, samples: Array) -> Feature:
    content = mask.content
    return mask.with_content(encode_like(content, samples) if isinstance(content, bytes) else samples)


def mask_rasters(feature: Feature, size: Size) -> list[Raster]:
    """Prepare each mask in a feature for warping."""
    return [Raster(mask, holds_numbers=True) for mask in stored_masks(feature, size)]


def stored_masks(feature: Feature, size: Size) -> list[StoredImage]:
    """List each mask in a feature, as an image of its own."""
    width, height = size
    if width * height > pixels.MAX_PIXELS:
        raise Undecodable(pixels.TOO_LARGE)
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
            dtype = "int32" if _are_ids(np.frombuffer(value, "<i4")) else "float32"
        elif len(value) == width * height * 8:
            dtype = "int64" if _are_ids(np.frombuffer(value, "<i8")) else "float64"
    return ImageSpec("mask", "auto", height, width, dtype=dtype)


def _are_ids(numbers: Array) -> bool:
    """Whether raw bytes are integers. The bits of any likely float make a far larger one than an id."""
    return bool(numbers.min() > -_LARGEST_ID and numbers.max() < _LARGEST_ID)


def mask_plane(mask: StoredImage, size: Size) -> Array:
    """Read a mask's own numbers, which in a palette image are not its colours, at the image's size."""
    array = samples_of(mask)
    if array.dtype.kind == "f":
        array = np.rint(np.clip(np.nan_to_num(array), 0, 1 << 15))
    array = array.astype(np.int32)
    return _resize(_from_colours(array) if is_coloured(array) else array[..., 0], size)


def is_coloured(samples: Array) -> bool:
    return samples.shape[2] >= 3 and bool((samples[..., :3] != samples[..., :1]).any())


def _resize(plane: Array, size: Size) -> Array:
    """Give a mask the image's size, without blending its values."""
    if plane.shape[:2] == size[::-1]:
        return plane
    rows, columns = (np.arange(new) * old // new for new, old in zip(size[::-1], plane.shape, strict=False))
    return np.asarray(plane[np.ix_(rows, columns)])


def _from_colours(colours: Array) -> Array:
    """Invert Pascal VOC's palette. This also gives other colours steady numbers."""
    ids = np.zeros(colours.shape[:2], np.int32)
    for bit in range(8):
        ids |= (colours[..., bit % 3] >> (7 - bit // 3) & 1) << bit
    return ids


def to_colours(ids: Array) -> Array:
    """Look ids up in Pascal VOC's palette."""
    colours = np.zeros((*ids.shape, 3), np.uint8)
    for bit in range(8):
        colours[..., bit % 3] |= (ids >> bit & 1) << (7 - bit // 3)
    return colours
