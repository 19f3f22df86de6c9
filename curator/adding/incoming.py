"""What is about to be added: photos, or another dataset's records."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import distinct
from curator.containers.source import MAX_RECORD_BYTES
from curator.document import Snapshot
from curator.errors import CuratorError, explaining, naming
from curator.exchange.vocabulary import FILE_NAME
from curator.export.conversion.converter import CAFFE_KEY
from curator.jobs import Progress
from curator.layouts import Frame, Layout
from curator.layouts.image import pixels
from curator.layouts.layout import ImageSpec
from curator.messages import Feature, first
from curator.remote import is_remote

_PHOTO = Layout("photo", image=ImageSpec("photo", "encoded"))
_HEAD_BYTES = 32
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
_PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".gif", ".webp", ".tif", ".tiff")


@dataclass(frozen=True)
class Incoming:
    """One photo or record, as its own layout reads it."""

    title: str
    """What to call it in a message."""
    frame: Frame
    name: str = ""
    """The file name of its image, if that is known."""
    payload: bytes | None = None
    folder: str | None = None
    """The name of a photo's folder. None for a record."""

    @classmethod
    def of_photo(cls, name: str, data: bytes, folder: str = "") -> "Incoming":
        """Wrap an image file."""
        return cls(name, Frame(_PHOTO, {_PHOTO.image.feature: Feature.of_bytes([data])}), name, folder=folder)

    @classmethod
    def of_record(cls, title: str, frame: Frame, payload: bytes | None, key: bytes | None) -> "Incoming":
        """Wrap a record. Its image is named by a feature, or else by a key in the manner of Caffe."""
        listed = CAFFE_KEY.fullmatch(key or b"")
        name = first(frame.whole, FILE_NAME) or (listed and listed[1])
        return cls(title, frame, name.decode(errors="replace") if isinstance(name, bytes) else "", payload)


def find_photos(paths: Sequence[Path]) -> list[Path] | None:
    """List the image files that these paths are or hold. None if there is anything else among them."""
    photos = []
    for path in paths:
        if is_remote(path) or not path.exists():
            return None
        with explaining(f"read {path}"):
            for file in _files_under(path) if path.is_dir() else [path]:
                if not is_photo(file):
                    return None
                photos.append(file)
    return photos or None


def read_photos(files: Sequence[Path], progress: Progress) -> Iterator[Incoming]:
    """Read image files."""
    for file in progress.over(files):
        with explaining(f"read {file}"):
            if file.stat().st_size > MAX_RECORD_BYTES:
                raise CuratorError(f"{file} is too large for a record.")
            data = file.read_bytes()
        yield Incoming.of_photo(file.name, data, file.absolute().parent.name)


def read_records(snapshot: Snapshot, numbers: ArrayLike, progress: Progress) -> Iterator[Incoming]:
    """Read these records with their edits, in the dataset's order."""
    for number in progress.over(distinct(np.asarray(numbers, np.int64)).tolist()):
        title = f"Record {number} of {snapshot.dataset.name}"
        with naming(title):
            payload = snapshot.payload(number)
        frame = Frame(snapshot.layout, snapshot.dataset.decode(payload))
        yield Incoming.of_record(title, frame, payload, snapshot.key(number))


def _files_under(folder: Path) -> Iterator[Path]:
    """Yield a folder's files in name order, without those that a file manager hides."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith(".") and name.lower() not in _SYSTEM_FILES:
                yield Path(parent, name)


def is_photo(file: Path) -> bool:
    """Tell by its name or its content. One that only has the name is reported when it is decoded."""
    if not file.is_file():
        return False
    if file.suffix.lower() in _PHOTO_SUFFIXES:
        return True
    with file.open("rb") as opened:
        return pixels.format_of(opened.read(_HEAD_BYTES)) is not None
