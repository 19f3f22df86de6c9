"""A set's image files: what their headers say, and their bytes for as long as they are unchanged."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curator.containers import Revision
from curator.dataset.columns.headers import ImageBytes, read_headers
from curator.exchange.entries import ImageEntry
from curator.exchange.opened_files import is_as_opened, read_as_opened
from curator.exchange.orientation import UPRIGHT, orientation_of
from curator.exchange.survey import Survey
from curator.geometry import Affine, Size
from curator.layouts import Undecodable
from curator.layouts.image import pixels

_MAX_IMAGE_BYTES = 1 << 30
_HEAD_BYTES = 8 << 10
_LONG_HEAD_BYTES = 256 << 10
"""Enough for a camera's preview and colour profile."""
_USUAL_PIXELS = 1 << 24
"""Past this, `pixels.opened` judges whether a file is long enough for its size."""
_ROTATION_MARKS = re.compile(rb"Exif|eXIf|Orientation")


@dataclass(slots=True)
class Photo:
    """An entry whose image has a header that can be read. Each is one record."""

    entry: ImageEntry
    stored: Path | bytes
    """The entry's image, unless a staged save has yet to move that there."""
    revision: Revision | None
    """Of the file when the set was opened. None for an image that lies inside an annotation file."""
    byte_count: int
    format: str
    size: Size
    channels: int
    orientation: int = UPRIGHT
    """How the picture that was annotated is turned from the stored one, as EXIF numbers it."""

    @property
    def is_turned(self) -> bool:
        return self.orientation != UPRIGHT

    @property
    def annotated_size(self) -> Size:
        """The size of the picture on which its objects were drawn."""
        return Affine.exif(self.orientation, self.size).size_after(self.size) if self.is_turned else self.size

    @property
    def is_annotated_upright(self) -> bool:
        """Whether its annotation speaks of the picture after any EXIF rotation."""
        entry = self.entry
        states_turned_size = entry.stated_size != self.size and entry.stated_size == self.size[::-1]
        return entry.upright or states_turned_size

    @property
    def may_be_turned(self) -> bool:
        """Whether its objects were drawn on the picture after its EXIF rotation."""
        return bool(self.entry.instances) and self.is_annotated_upright

    def read(self) -> bytes:
        """Read the whole image. Raises `SourceChanged` if it is not the one that was opened."""
        image = self.stored
        return image if isinstance(image, bytes) else read_as_opened(image, self.revision, self.byte_count)

    def is_unchanged(self) -> bool:
        """Whether the paths of the image and its masks still lead to the files that were opened."""
        image = self.stored
        is_same = isinstance(image, bytes) or is_as_opened(image, self.revision)
        return is_same and all(file.is_unchanged() for file in self.entry.mask_files)


def read_photos(
    entries: Sequence[ImageEntry], revisions: Sequence[Revision | None], survey: Survey
) -> list[Photo | None]:
    """Read the header of each entry's image. None stands for one that cannot be read."""
    images = [survey.locate(each.image) if isinstance(each.image, Path) else each.image for each in entries]
    heads = [_read_head(image, _HEAD_BYTES) for image in images]
    lengths = np.fromiter(map(len, heads), np.int64, len(heads))
    ends = lengths.cumsum()
    places = ImageBytes(np.arange(len(heads)), ends - lengths, ends, lengths)
    headers = read_headers(np.frombuffer(b"".join(heads) or b"\0", np.uint8), places, len(heads))
    formats = ["", *headers.names]
    photos: list[Photo | None] = []
    rows = zip(
        entries, images, revisions, heads, headers.formats.tolist(), *headers.shapes.tolist(), strict=True
    )
    for entry, image, revision, head, format_, height, width, channels in rows:
        byte_count = _byte_count(entry.image, revision)
        photo = Photo(entry, image, revision, byte_count, formats[format_], (width, height), channels)
        is_usual = 0 < width * height <= _USUAL_PIXELS
        if not 0 < byte_count <= _MAX_IMAGE_BYTES:
            photos.append(None)
        elif is_usual and not (photo.may_be_turned and _ROTATION_MARKS.search(head)):
            photos.append(photo)
        else:
            photos.append(photo if _measure_with_pillow(photo) else None)
    return photos


def _measure_with_pillow(photo: Photo) -> bool:
    """Fill in what an unusual header says. Return False if it cannot be read.

    A file is read whole only if its beginning is not enough, as with WebP and some TIFFs.
    """
    for limit in (_LONG_HEAD_BYTES, _MAX_IMAGE_BYTES):
        data = _read_head(photo.stored, min(limit, photo.byte_count))
        try:
            with pixels.opened(data) as image:
                photo.size = image.size
                photo.channels = pixels.channels_of(image)
        except Undecodable:
            continue
        photo.format = pixels.format_of(data) or ""
        photo.orientation = orientation_of(data) if photo.may_be_turned else UPRIGHT
        return True
    return False


def _byte_count(image: Path | bytes, revision: Revision | None) -> int:
    if isinstance(image, bytes):
        return len(image)
    return revision.stamp[0] if revision else 0


def _read_head(image: Path | bytes, limit: int) -> bytes:
    """Read an image's first bytes. One that cannot be read has none."""
    if isinstance(image, bytes):
        return image[:limit]
    try:
        with image.open("rb", buffering=0) as file:
            return file.read(limit)
    except OSError:
        return b""
