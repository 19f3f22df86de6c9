"""An image's signature: all that the checks need to know of it, so that it is decoded only once.

It is a row of `FACTS` and a small grey thumbnail.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from PIL import ExifTags, Image

from curator.arrays import Array, Ints
from curator.audit import tensorflow_images
from curator.audit.duplicates.similarity import THUMBNAIL_SIDE
from curator.audit.patches import MOST_PATCHES, PATCH, measure_patches
from curator.errors import Note
from curator.layouts import Frame, Layout, Undecodable
from curator.layouts.image import pixels
from curator.layouts.image.description import format_name
from curator.layouts.image.stored import StoredImage
from curator.messages import Record, first

FACTS = np.dtype(
    [
        ("digest", "u8"),  # Of all the record's images. 0 if it has none, or one that cannot be decoded.
        ("bytes", "i8"),
        *((name, "i4") for name in ("height", "width", "channels")),
        *((f"stated_{name}", "i4") for name in ("height", "width", "channels")),  # -1 if not stated.
        ("format", "u1"),  # A position in FORMATS, as is the next.
        ("stated_format", "u1"),
        ("orientation", "u1"),
        ("refusal", "u1"),  # A position in `tensorflow_images.REFUSALS`, for the first image that has one.
        ("cmyk", "?"),
        ("not_finite", "?"),
        ("stale_digest", "?"),
        ("contrast", "u1"),  # The widest range of any channel.
        ("highlights", "u1"),  # The level that all but 1% of the pixels are below.
        ("shadows", "u1"),
        ("burnt", "f2"),  # The share of pixels that are white.
        ("sharpness", "f2"),  # About 1 if the hardest edge is a pixel wide.
        ("colour", "u1", 3),
        ("patches", PATCH, MOST_PATCHES),
    ]
)
FORMATS = ("", "jpeg", "png", "gif", "bmp", "webp", "tiff", "ppm", "jp2")
SMALL_SIDE = 64
"""An image that is shorter than this both ways has no quality to judge, and is compared strictly."""
BLANK_CONTRAST = 4
"""An image whose `contrast` is no more than this is one flat colour."""
_WORKING_SIDE = 240
_WHITE = 250


@dataclass(frozen=True, eq=False)
class Signatures:
    """A row for each of some records."""

    facts: Array
    thumbnails: Array
    problems: Mapping[int, Note] = field(default_factory=dict)
    """By row, why an image cannot be decoded."""

    @classmethod
    def empty(cls, count: int) -> Signatures:
        return cls(np.zeros(count, FACTS), np.zeros((count, THUMBNAIL_SIDE, THUMBNAIL_SIDE), np.uint8))

    @classmethod
    def concatenate(cls, parts: Iterable[Signatures]) -> Signatures:
        """Put parts end to end."""
        parts = [cls.empty(0), *parts]
        problems: dict[int, Note] = {}
        first_row = 0
        for part in parts:
            problems |= {first_row + row: why for row, why in part.problems.items()}
            first_row += len(part.facts)
        facts = np.concatenate([part.facts for part in parts])
        return cls(facts, np.concatenate([part.thumbnails for part in parts]), problems)

    def with_rows(self, rows: Ints, new: Signatures) -> Signatures:
        """Return these signatures with some rows replaced. Arrays are copied only if they change."""
        gone = set(rows.tolist())
        problems = {row: why for row, why in self.problems.items() if row not in gone}
        problems |= {int(rows[row]): why for row, why in new.problems.items()}
        return Signatures(
            _with_values(self.facts, rows, new.facts),
            _with_values(self.thumbnails, rows, new.thumbnails),
            problems,
        )


def _with_values(array: Array, rows: Ints, values: Array) -> Array:
    if array[rows].tobytes() != values.tobytes():
        array = array.copy()
        array[rows] = values
    return array


def compute_signatures(layout: Layout, records: Iterable[Record | None], count: int) -> Signatures:
    """Decode `count` records' images. None stands for a damaged record.

    That, and a missing image, get an empty row: they are for other checks to report.
    """
    result = Signatures.empty(count)
    problems = {}
    for row, record in enumerate(records):
        if record is None or not record.get(layout.image.feature):
            continue
        frame = Frame(layout, record)
        try:
            facts, thumbnail = _measure_pixels(frame)
            facts |= _stated_facts(frame.image) | _identify(frame)
        except Undecodable as error:
            problems[row] = Note(str(error), error.remedy)
        else:
            result.facts[row] = tuple(facts.get(name, 0) for name in FACTS.names or ())
            result.thumbnails[row] = thumbnail
    return Signatures(result.facts, result.thumbnails, problems)


def _identify(frame: Frame) -> dict[str, object]:
    """Hash a record's images. All of them count towards the digest, and all must decode."""
    digest = hashlib.sha256()
    size = 0
    refusal = 0
    for number in range(frame.count):
        image = frame.at(number).image
        if number and not first(image.record, image.spec.feature):
            continue
        try:
            content = image.content
            if number:
                image.array(at_least=1)
        except Undecodable as error:
            raise Undecodable(f"Image {number + 1}: {error}", remedy=error.remedy) from error
        data = content if isinstance(content, bytes) else repr(content.shape).encode() + content.tobytes()
        if isinstance(content, bytes) and not refusal:
            refusal = tensorflow_images.refusal(content)
        digest.update(data)
        size += len(data)
    return {"digest": int.from_bytes(digest.digest()[:8]) or 1, "bytes": size, "refusal": refusal}


def _stated_facts(image: StoredImage) -> dict[str, object]:
    """Read what the record says of an encoded image. Raw pixels have no other shape than the stated one."""
    spec = image.spec
    record = image.record
    sizes = image.stated_shape if isinstance(image.content, bytes) else (None, None, None)
    facts: dict[str, object] = {
        f"stated_{name}": -1 if size is None else min(max(size, 0), 2**31 - 1)
        for name, size in zip(("height", "width", "channels"), sizes, strict=True)
    }
    stated = first(record, spec.format)
    if isinstance(stated, bytes) and format_name(stated) in FORMATS:
        facts["stated_format"] = FORMATS.index(format_name(stated))
    stored = first(record, spec.feature)
    digest = first(record, spec.digest)
    if isinstance(stored, bytes) and isinstance(digest, bytes) and digest and spec.encoding != "path":
        true = hashlib.sha256(stored)
        facts["stale_digest"] = digest != true.digest() and digest.lower() != true.hexdigest().encode()
    return facts


def _measure_pixels(frame: Frame) -> tuple[dict[str, object], Array]:
    """Decode an image. Return its facts, and its thumbnail stretched to the full range of levels."""
    image = frame.image
    facts: dict[str, object] = dict(zip(("height", "width", "channels"), image.shape, strict=True))
    if isinstance(image.content, bytes):
        with pixels.opened(image.content) as opened:
            facts |= {"orientation": orientation(opened), "cmyk": opened.mode == "CMYK"}
        facts["format"] = FORMATS.index(pixels.format_of(image.content) or "")
    array = image.array(_WORKING_SIDE)
    facts["not_finite"] = array.dtype.kind == "f" and not np.isfinite(array).all()
    shown = pixels.for_display(array, image.spec.levels)
    picture = Image.fromarray(shown[..., 0] if shown.shape[2] == 1 else shown)
    if (factor := max(picture.size) // _WORKING_SIDE) > 1:
        picture = picture.reduce(factor)
    grey = picture.convert("L")
    thumbnail = np.asarray(
        grey.convert("F").resize((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.BICUBIC)
    )
    thumbnail = thumbnail - thumbnail.min()
    ranges = [high - low for low, high in np.reshape(picture.getextrema(), (-1, 2)).tolist()]
    facts |= {"contrast": max(ranges), "colour": picture.reduce(picture.size).getpixel((0, 0))}
    facts["patches"] = measure_patches(frame, picture)
    if max(image.shape[:2]) >= SMALL_SIDE:
        facts |= _measure_exposure(grey) | {"sharpness": _measure_sharpness(np.asarray(grey, np.int16))}
    return facts, np.rint(thumbnail * (255 / max(thumbnail.max(), 1e-3)))


def orientation(image: Image.Image) -> int:
    """Return the EXIF code from 2 to 8, or 0 for an image that is stored as it is meant to be seen."""
    code = image.getexif().get(ExifTags.Base.Orientation) if "exif" in image.info else None
    return code if isinstance(code, int) and 2 <= code <= 8 else 0


def _measure_exposure(grey: Image.Image) -> dict[str, object]:
    below = np.array(grey.histogram()).cumsum() / (grey.width * grey.height)
    shadows, highlights = below.searchsorted((0.01, 0.99))
    return {"shadows": shadows, "highlights": highlights, "burnt": 1 - below[_WHITE - 1]}


def _measure_sharpness(grey: Array) -> float:
    """Return the largest second derivative, as a share of the contrast.

    The hardest edge decides, so a sharp subject before a blurred background is sharp.
    """
    second_differences = (
        np.abs(lines[2:] + lines[:-2] - 2 * lines[1:-1]).max(initial=0) for lines in (grey, grey.T)
    )
    return float(max(second_differences) / max(np.ptp(grey), 1))
