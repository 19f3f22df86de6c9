"""All that the checks need to know of an image, in one row of fixed size, so that it is decoded once."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from PIL import ExifTags, Image

from curator.arrays import Array, Ints
from curator.audit import tensorflow_images
from curator.audit.duplicates.likeness import SIDE
from curator.layouts import Frame, Layout, Undecodable
from curator.layouts.image import pixels
from curator.layouts.image.image_edits import format_name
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
    ]
)
FORMATS = ("", "jpeg", "png", "gif", "bmp", "webp", "tiff", "ppm", "jp2")
SMALL_SIDE = 64
"""An image that is shorter than this both ways has no quality to judge, and is compared strictly."""
_WORKING_SIDE = 240
_WHITE = 250


@dataclass(frozen=True, eq=False)
class Signatures:
    """A row for each of some records."""

    facts: Array
    miniatures: Array
    problems: Mapping[int, str] = field(default_factory=dict)
    """By row, why an image cannot be decoded."""

    @classmethod
    def empty(cls, count: int) -> Signatures:
        return cls(np.zeros(count, FACTS), np.zeros((count, SIDE, SIDE), np.uint8))

    @classmethod
    def joined(cls, parts: Iterable[Signatures]) -> Signatures:
        parts = [cls.empty(0), *parts]
        starts = np.cumsum([0, *(len(part.facts) for part in parts)]).tolist()
        return cls(
            np.concatenate([part.facts for part in parts]),
            np.concatenate([part.miniatures for part in parts]),
            {
                at + row: why
                for at, part in zip(starts, parts, strict=False)
                for row, why in part.problems.items()
            },
        )

    def with_rows(self, rows: Ints, new: Signatures) -> Signatures:
        """Arrays are copied only if they change, which an edit to a box or a label never makes them."""
        gone = set(rows.tolist())
        problems = {row: why for row, why in self.problems.items() if row not in gone}
        problems |= {int(rows[row]): why for row, why in new.problems.items()}
        return Signatures(
            _with(self.facts, rows, new.facts), _with(self.miniatures, rows, new.miniatures), problems
        )


def _with(array: Array, rows: Ints, values: Array) -> Array:
    if array[rows].tobytes() != values.tobytes():
        array = array.copy()
        array[rows] = values
    return array


def sign(layout: Layout, records: Iterable[Record | None], count: int) -> Signatures:
    """None stands for a damaged record. That, and a missing image, are for other checks to report."""
    blank = Signatures.empty(count)
    problems = {}
    for row, record in enumerate(records):
        if record is None or not record.get(layout.image.feature):
            continue
        frame = Frame(layout, record)
        try:
            facts, miniature = _measured(frame.image)
            facts |= _stated(frame.image) | _identity(frame)
        except Undecodable as error:
            problems[row] = str(error)
        else:
            blank.facts[row] = tuple(facts.get(name, 0) for name in FACTS.names or ())
            blank.miniatures[row] = miniature
    return Signatures(blank.facts, blank.miniatures, problems)


def _identity(frame: Frame) -> dict[str, object]:
    """Further images in the record count towards its digest, and must decode too."""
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


def _stated(image: StoredImage) -> dict[str, object]:
    """What the record says of an encoded image. Raw pixels have no other shape than the stated one."""
    spec = image.spec
    record = image.record
    sizes = image.stated_shape if isinstance(image.content, bytes) else (None, None, None)
    facts: dict[str, object] = {
        f"stated_{name}": -1 if size is None else min(max(size, 0), 2**31 - 1)
        for name, size in zip(("height", "width", "channels"), sizes, strict=True)
    }
    if isinstance(stated := first(record, spec.format), bytes) and format_name(stated) in FORMATS:
        facts["stated_format"] = FORMATS.index(format_name(stated))
    stored = first(record, spec.feature)
    digest = first(record, spec.digest)
    if isinstance(stored, bytes) and isinstance(digest, bytes) and digest and spec.encoding != "path":
        true = hashlib.sha256(stored)
        facts["stale_digest"] = digest != true.digest() and digest.lower() != true.hexdigest().encode()
    return facts


def _measured(image: StoredImage) -> tuple[dict[str, object], Array]:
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
    miniature = np.asarray(grey.convert("F").resize((SIDE, SIDE), Image.Resampling.BICUBIC))
    miniature = miniature - miniature.min()
    ranges = [high - low for low, high in np.reshape(picture.getextrema(), (-1, 2)).tolist()]
    facts |= {"contrast": max(ranges), "colour": picture.reduce(picture.size).getpixel((0, 0))}
    if max(image.shape[:2]) >= SMALL_SIDE:
        facts |= _exposure(grey) | {"sharpness": _sharpness(np.asarray(grey, np.int16))}
    return facts, np.rint(miniature * (255 / max(miniature.max(), 1e-3)))


def orientation(image: Image.Image) -> int:
    """The EXIF code from 2 to 8, or 0 for an image that is stored as it is meant to be seen."""
    code = image.getexif().get(ExifTags.Base.Orientation) if "exif" in image.info else None
    return code if isinstance(code, int) and 2 <= code <= 8 else 0


def _exposure(grey: Image.Image) -> dict[str, object]:
    below = np.array(grey.histogram()).cumsum() / (grey.width * grey.height)
    shadows, highlights = below.searchsorted((0.01, 0.99))
    return {"shadows": shadows, "highlights": highlights, "burnt": 1 - below[_WHITE - 1]}


def _sharpness(grey: Array) -> float:
    """The hardest edge decides, so a sharp subject before a blurred background is sharp."""
    bends = (np.abs(lines[2:] + lines[:-2] - 2 * lines[1:-1]).max(initial=0) for lines in (grey, grey.T))
    return float(max(bends) / max(np.ptp(grey), 1))
