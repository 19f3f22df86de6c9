"""A record's image, however it is stored."""

from __future__ import annotations

import base64
import binascii
import math
import zlib
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PureWindowsPath

import numpy as np

from curator.arrays import Array, Pixels
from curator.errors import Remedy
from curator.geometry import Size
from curator.layouts.image import pixels
from curator.layouts.image.pixels import Undecodable
from curator.layouts.specs import Dimension, ImageSpec
from curator.messages import Feature, Record, caffe, first, tensors
from curator.messages.generated import tensor_pb2

Shape = tuple[int, int, int]
"""Height, width and channels."""
_MAX_FILE_BYTES = 1 << 30


class StoredImage:
    """The image of one record. What cannot be read raises `Undecodable` with the reason."""

    def __init__(self, spec: ImageSpec, record: Record) -> None:
        self.spec = spec
        self.record = record

    @cached_property
    def content(self) -> bytes | Array:
        """An encoded file, or the stored numbers as height × width × channels in their own channel order."""
        spec = self.spec
        feature = self.record.get(self.spec.feature)
        if not spec.feature:
            raise Undecodable("This dataset has no images.")
        if not feature:
            raise Undecodable(f"The record has no values in “{spec.feature}”.")
        if spec.encoding == "blob":
            return self._blob()
        if feature.is_numeric:
            return self._reshape(feature.values)
        data: bytes = feature.values[0]
        if not data:
            raise Undecodable(f"“{spec.feature}” is empty.")
        if spec.encoding == "path":
            return _read_file(data.decode(errors="replace"), Path(spec.root or "."))
        if spec.encoding == "base64":
            data = from_base64(data)
        if spec.encoding == "zlib":
            return self._raw(self._inflate(data))
        if spec.encoding == "tensor":
            return self._tensor(data)
        if spec.encoding == "encoded" or (spec.encoding != "raw" and self._is_file(data)):
            return data
        return self._raw(data)

    @cached_property
    def shape(self) -> Shape:
        if isinstance(self.content, bytes):
            with pixels.opened(self.content) as image:
                return image.height, image.width, pixels.channels_of(image)
        height, width, channels = self.content.shape
        return height, width, channels

    @property
    def stated_shape(self) -> tuple[int | None, int | None, int | None]:
        """What the record's size features, or the layout, say."""
        spec = self.spec
        listed = self.record.get(self.spec.shape or "")
        if listed and listed.is_numeric and np.isfinite(listed.values).all():
            sizes = [int(size) for size in listed.values[-3:]]
            if len(sizes) == 3:
                height, width, channels = (sizes[axis] for axis in spec.shown_axes)
                return height, width, channels
            if len(sizes) == 2:
                return sizes[0], sizes[1], self._dimension(spec.channels)
        return self._dimension(spec.height), self._dimension(spec.width), self._dimension(spec.channels)

    @property
    def size(self) -> Size | None:
        """The image's own size or, if it cannot be read, the stated width and height."""
        try:
            height, width, _ = self.shape
        except Undecodable:
            height, width = (size or 0 for size in self.stated_shape[:2])
        return (width, height) if width > 0 and height > 0 else None

    def array(self, at_least: int | None = None) -> Array:
        """Decode to height × width × channels, red first, with the stored type and scale."""
        if isinstance(self.content, bytes):
            return pixels.decode(self.content, at_least)
        return self.reordered(self.content)

    def array_with_alpha(self) -> Array:
        """Decode as `array` does, with a file's transparency as a last channel."""
        return pixels.decode_with_alpha(self.content) if isinstance(self.content, bytes) else self.array()

    @property
    def file_format(self) -> str | None:
        """The format of the image file, or None for raw pixels."""
        return pixels.format_of(self.content) if isinstance(self.content, bytes) else None

    def reordered(self, array: Array) -> Array:
        """Convert between the stored channel order and red first, either way."""
        if self.spec.channel_order == "bgr" and array.shape[2] in (3, 4):
            return array[..., [2, 1, 0, 3][: array.shape[2]]]
        return array

    def pixels(self, at_most: int | None = None) -> Pixels:
        """Decode to the bytes that are displayed. With `at_most`, make a thumbnail of that size."""
        shown = pixels.for_display(self.array(at_most), self.spec.levels)
        return pixels.shrink(shown, at_most) if at_most else shown

    def description(self) -> str:
        """Describe the size and format, as in "48×48 BGR" or "640×480 JPEG"; and of a blob, its means."""
        height, width, channels = self.shape
        if isinstance(self.content, bytes):
            return f"{width}×{height} {(pixels.format_of(self.content) or 'image').upper()}"
        colour = {1: "grey", 3: self.spec.channel_order.upper()}.get(channels, f"{channels} channels")
        dtype = "" if self.content.dtype == np.uint8 else f" {self.content.dtype}"
        means = self.channel_means
        average = f", mean {describe_means(means)}" if means else ""
        return f"{width}×{height} {colour}{dtype}{average}"

    @cached_property
    def channel_means(self) -> list[float]:
        """Of a Caffe blob that is a picture, as a mean file is, each channel's average, blue first."""
        if self.spec.encoding != "blob" or self.shape[2] not in (1, 3):
            return []
        with np.errstate(all="ignore"):
            return list(np.asarray(self.content).mean(axis=(0, 1), dtype=np.float64).tolist())

    def _dimension(self, dimension: Dimension) -> int | None:
        value = first(self.record, dimension) if isinstance(dimension, str) else dimension
        if isinstance(value, bytes):
            return int(value) if value.isdigit() and len(value) < 10 else None
        return int(value) if value is not None and math.isfinite(value) else None

    def _is_file(self, data: bytes) -> bool:
        """Whether the bytes are an image file. Raw pixels can begin with a signature by chance."""
        if not pixels.format_of(data):
            return False
        if len(data) != math.prod(size or 0 for size in self.stated_shape):
            return True
        try:
            pixels.decode(data)
        except Undecodable:
            return False
        return True

    def _raw(self, data: bytes) -> Array:
        dtype = np.dtype(self.spec.dtype or "uint8")
        if len(data) % dtype.itemsize:
            raise Undecodable(f"{len(data):,} bytes are not a whole number of {dtype} values.")
        return self._reshape(np.frombuffer(data, dtype))

    def _inflate(self, data: bytes) -> bytes:
        """Decompress no more than the stated shape could hold."""
        height, width, channels = self.stated_shape
        area = height * width if height and width else pixels.MAX_PIXELS
        if not 0 < area <= pixels.MAX_PIXELS:
            raise Undecodable(pixels.TOO_LARGE)
        limit = area * max(channels or 4, 1) * np.dtype(self.spec.dtype or "uint8").itemsize
        try:
            return zlib.decompressobj().decompress(data, min(limit, _MAX_FILE_BYTES) + 1)
        except zlib.error as error:
            raise Undecodable("The compressed pixels are corrupt.") from error

    def _reshape(self, values: Array) -> Array:
        shape = complete_shape(len(values), *self.stated_shape)
        if shape is None:
            stated = "×".join(str(size) for size in self.stated_shape if size is not None)
            raise Undecodable(
                f"{len(values):,} values do not fill {stated}."
                if all(self.stated_shape[:2])
                else f"The {len(values):,} values are neither an encoded image nor a square of raw pixels."
            )
        stored = values.reshape([shape[axis] for axis in self.spec.stored_axes])
        return stored.transpose(self.spec.shown_axes)

    def _tensor(self, data: bytes) -> bytes | Array:
        tensor = tensors.decode(data)
        if tensor is None or not tensor.size:
            raise Undecodable("The bytes are not a serialized tensor.")
        if tensor.dtype == object:
            return bytes(tensor.flat[0])
        if tensor.ndim == 1:
            return self._reshape(tensor)
        return self._from_axes(tensor)

    def _blob(self) -> Array:
        parts = [part for part in caffe.blobs(self.record) if part.feature == self.spec.feature]
        if not parts:
            raise Undecodable("The blob's values do not fill its shape.")
        return self._from_axes(np.atleast_2d(parts[0].values))

    def _from_axes(self, array: Array) -> Array:
        """Bring an array to height × width × channels. Of a batch, take the first image."""
        array = np.asarray(array[(0,) * max(array.ndim - 3, 0)])
        if array.ndim < 3:
            return array.reshape(*np.atleast_2d(array).shape, 1)
        return array.transpose(self.spec.shown_axes)

    def with_content(self, content: bytes | Array) -> Feature:
        """Make the image feature hold other content of the same sort, stored in the same way."""
        spec = self.spec
        feature = self.record[self.spec.feature]
        if isinstance(content, bytes):
            data = _in_string_tensor(feature.values[0], content) if spec.encoding == "tensor" else content
        else:
            stored = content.transpose(spec.stored_axes)
            if feature.is_numeric:
                rest = feature.values[stored.size :] if spec.encoding == "blob" else feature.values[:0]
                return feature.with_values(np.concatenate([stored.ravel(), rest]))
            data = stored.tobytes()
            if spec.encoding == "tensor":
                data = tensors.with_values(feature.values[0], stored)
        if spec.encoding == "base64":
            data = _base64_like(feature.values[0], data)
        if spec.encoding == "zlib":
            data = zlib.compress(data)
        return feature.with_values([data, *feature.values[1:]])


def describe_means(means: list[float]) -> str:
    """Write the means of channels that are in Caffe's order, as in "B 104.007, G 116.669, R 122.679"."""
    names = ("B ", "G ", "R ") if len(means) == 3 else [""] * len(means)
    return ", ".join(f"{name}{mean:.6g}" for name, mean in zip(names, means, strict=True))


def stored_images(spec: ImageSpec, record: Record, name: str) -> list[StoredImage]:
    """List each image in a feature that is stored as `spec` says."""
    spec = replace(spec, feature=name)
    feature = record.get(name)
    if not feature or feature.is_numeric or len(feature) == 1:
        return [StoredImage(spec, record)]
    return [StoredImage(spec, {**record, name: Feature.of_bytes([value])}) for value in feature.values]


def complete_shape(count: int, height: int | None, width: int | None, channels: int | None) -> Shape | None:
    """Work out the shape of `count` values: what is stated, with a square for the sides that are not."""
    for depth in [channels] if channels and channels > 0 else [1, 3, 4, 2]:
        area = count // depth
        rows = height or (area // width if width else math.isqrt(area))
        columns = width or (area // rows if rows else 0)
        square_or_stated = height or width or (rows == columns and depth != 2)
        if rows > 0 and columns > 0 and rows * columns * depth == count and square_or_stated:
            return rows, columns, depth
    return None


def from_base64(text: bytes) -> bytes:
    """Decode base64 of either alphabet, bare or as a data URL."""
    if text.startswith(b"data:"):
        text = text.partition(b",")[2]
    try:
        return base64.b64decode(text.replace(b"-", b"+").replace(b"_", b"/") + b"==")
    except binascii.Error as error:
        raise Undecodable("The base64 text is corrupt.") from error


def _base64_like(old: bytes, data: bytes) -> bytes:
    if old.startswith(b"data:"):
        return f"data:image/{pixels.format_of(data)};base64,".encode() + base64.b64encode(data)
    return base64.b64encode(data, None if b"+" in old or b"/" in old else b"-_")


def _in_string_tensor(old: bytes, data: bytes) -> bytes:
    tensor = tensor_pb2.Tensor.FromString(old)
    tensor.string_val[0] = data
    return bytes(tensor.SerializeToString())


def find_file(name: str, root: Path) -> Path | None:
    """Find the file that a stored path means. It may be another machine's, so try its ends under `root`."""
    parts = [part for part in PureWindowsPath(name).parts if part.strip("\\/") and ":" not in part]
    for candidate in [*(root.joinpath(*parts[skip:]) for skip in range(len(parts))), Path(name)]:
        try:
            if not str(candidate).startswith(("\\\\", "//")) and candidate.is_file():
                return candidate
        except (OSError, ValueError):
            continue
    return None


def _read_file(name: str, root: Path) -> bytes:
    path = find_file(name, root)
    if path is None:
        raise Undecodable(
            f"The file “{name}” is not under {root}. Choose its folder.", remedy=Remedy.IMAGE_FOLDER
        )
    try:
        with path.open("rb") as file:
            head = file.read(32)
            if not pixels.format_of(head) or path.stat().st_size > _MAX_FILE_BYTES:
                raise Undecodable(f"{path} is not an image.")
            return head + file.read()
    except OSError as error:
        raise Undecodable(f"Cannot read {path}: {error.strerror}.") from error
