"""A set's mask files. Each is read when a record needs it, for as long as it is unchanged."""

from __future__ import annotations

import io
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

import numpy as np
from PIL import Image

from curator.arrays import Array
from curator.containers import Revision, SourceChanged
from curator.exchange.opened_files import is_as_opened, read_as_opened, revision_at
from curator.exchange.regions import LateShape
from curator.exchange.survey import FileDigest, Survey
from curator.geometry import Mask, Shape
from curator.layouts import Undecodable
from curator.layouts.image import pixels
from curator.layouts.image.stored import StoredImage
from curator.layouts.shapes.mask_forms import MaskForm, form_of
from curator.layouts.shapes.masks import mask_plane, samples_of, to_colours
from curator.layouts.specs import ImageSpec
from curator.messages import Feature

VOC_CLASSES = "SegmentationClass"
VOC_OBJECTS = "SegmentationObject"
IGNORE = 255
"""In a mask of objects, the number of the pixels that are neither an object nor the background."""
_MAX_BYTES = 1 << 30
_GREY_MODES = ("L", "I;16")
_PNG_DEPTH = 24


@dataclass(frozen=True, slots=True)
class MaskFile:
    """Where an image's mask is, or where it belongs if the image has none yet."""

    path: Path
    stored: Path
    """The same, unless a staged save has yet to move it there."""
    revision: Revision | None = None

    @classmethod
    def at(cls, path: Path, survey: Survey) -> MaskFile:
        stored = survey.locate(path)
        return cls(path, stored, revision_at(stored))

    @classmethod
    def named(cls, folder: Path, stem: str, survey: Survey) -> MaskFile:
        """Find the mask of this stem in a folder, or else its place there."""
        name = survey.listing(folder).images.get(stem)
        path = folder / (name or f"{stem}.png")
        return cls.at(path, survey) if name else cls(path, path)

    @property
    def exists(self) -> bool:
        return self.revision is not None

    @property
    def byte_count(self) -> int:
        return self.revision.stamp[0] if self.revision else 0

    def read(self) -> bytes:
        """Read the file. Raises `SourceChanged` if it is not the one that was opened."""
        return read_as_opened(self.stored, self.revision, min(self.byte_count, _MAX_BYTES))

    def digest(self) -> FileDigest | None:
        """Read the file for what stands for its content. None if it cannot be read as it was opened."""
        try:
            return FileDigest.of(self.read())
        except SourceChanged:
            return None

    def is_unchanged(self) -> bool:
        return is_as_opened(self.stored, self.revision)


@dataclass(frozen=True, slots=True)
class NumberedMask(LateShape):
    """The pixels that have one number in a mask of all an image's objects."""

    kind: ClassVar[type[Shape]] = Mask
    file: MaskFile
    number: int
    is_panoptic: bool = False
    """The number is red + 256 × green + 65536 × blue."""

    def resolve(self) -> Mask:
        plane = _segment_ids(self.file) if self.is_panoptic else numbers_in(self.file)
        return Mask(plane == self.number).trimmed()


@lru_cache(maxsize=4)
def numbers_in(file: MaskFile) -> Array:
    """Read the number of each pixel, at the mask's own size. The array is shared, so do not change it."""
    return numbers_of(_read_image(file))


def numbers_of(data: bytes) -> Array:
    mask = as_stored(data)
    height, width = mask.shape[:2]
    return mask_plane(mask, (width, height))


@lru_cache(maxsize=2)
def _segment_ids(file: MaskFile) -> Array:
    with pixels.opened(_read_image(file)) as image:
        colours = np.asarray(image.convert("RGB"), np.int32)
    return np.asarray(colours[..., 0] | colours[..., 1] << 8 | colours[..., 2] << 16)


def for_record(file: MaskFile) -> bytes:
    """Return a class mask as a grey PNG, since decoders turn a palette's numbers into colours.

    Colours whose classes are not known stay. So does a corrupt file, which the checks then name.
    """
    data = file.read()
    try:
        with pixels.opened(data) as image:
            is_png = image.format == "PNG"
            if is_png and image.mode in _GREY_MODES and data[_PNG_DEPTH] >= 8:
                return data
        if form_of(as_stored(data)) is MaskForm.COLOURS:
            return data if is_png else pixels.encode(samples_of(as_stored(data)))
        return grey_png(numbers_of(data))
    except Undecodable:
        return data


def grey_png(plane: Array) -> bytes:
    """Encode numbers in 8 bits, or in 16 if they need more."""
    if not 0 <= plane.min() <= plane.max() <= np.iinfo(np.uint16).max:
        raise Undecodable("The mask has numbers that a PNG cannot hold.")
    return pixels.encode(plane.astype(np.uint8 if plane.max() <= IGNORE else np.uint16))


def voc_png(plane: Array) -> bytes:
    """Encode numbers with Pascal VOC's palette. Those beyond a palette's 256 make a grey PNG."""

    if not 0 <= plane.min() <= plane.max() <= IGNORE:
        return grey_png(plane)
    image = Image.fromarray(plane.astype(np.uint8))
    image.putpalette(to_colours(np.arange(256, dtype=np.uint8)).tobytes())
    image.save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def as_stored(data: bytes) -> StoredImage:
    return StoredImage(ImageSpec("mask", "auto"), {"mask": Feature.of_bytes([data])})


def _read_image(file: MaskFile) -> bytes:
    data = file.read()
    if not pixels.format_of(data):
        raise Undecodable(f"{file.path} is no image.")
    return data
