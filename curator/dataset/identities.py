"""What a record is known by beside its number, and finding the same records in other data."""

from __future__ import annotations

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import NamedTuple

import numpy as np

from curator.arrays import Buffer, Ints, Mask
from curator.containers import DamagedRecord
from curator.dataset.dataset import Dataset
from curator.dataset.passes import ImagePass, run_pass
from curator.errors import CuratorError, Malformed
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor
from curator.layouts import Frame, Layout
from curator.messages import Record, first

NAME_FEATURES = ("image/filename", "filename", "file_name")
"""The features that may hold the name of a record's image file."""
UNMATCHED = -1
_DIGEST_LENGTH = 24
_CAFFE_KEY = re.compile(r"\d{8,}_(.+\.\w+)")
"""Caffe's `convert_imageset` makes a key of the record's number and its file name."""


class Identity(NamedTuple):
    """What a record is known by. A part that it lacks is empty, and a damaged record has at most a key."""

    key: str = ""
    name: str = ""
    """The name of its image file."""
    image: str = ""
    """A digest of its first image."""
    content: str = ""
    """A digest of all its features, whatever their order."""

    @property
    def title(self) -> str:
        """What people would call the record, if it has a name or a key."""
        return self.name or self.key

    @property
    def stem(self) -> str:
        """The file name without its folders and suffix, which conversions change."""
        return PureWindowsPath(self.name).stem

    def with_key(self, key: bytes | None) -> Identity:
        """Add a database key, and the file name in it."""
        if key is None:
            return self
        text = key.decode(errors="backslashreplace")
        listed = _CAFFE_KEY.fullmatch(text)
        return self._replace(key=text, name=self.name or (listed[1] if listed else ""))


def identify(record: Record | None, layout: Layout, decode_images: bool = False) -> Identity:
    """Work out a record's identity, apart from its key. None stands for a damaged record.

    With `decode_images`, an image file and the same pixels stored raw have one digest. That is slow.
    """
    if record is None:
        return Identity()
    names = (first(record, feature) for feature in NAME_FEATURES)
    name = next((name for name in names if name and isinstance(name, bytes)), b"")
    image = _image_digest(record, layout, decode_images)
    return Identity("", name.decode(errors="backslashreplace"), image, content_digest(record))


def identity_of(dataset: Dataset, layout: Layout, number: int) -> Identity:
    """Read the identity of one record, as it is on disk."""
    try:
        record = dataset.message.decode(dataset.payload(number))
    except (DamagedRecord, Malformed):
        record = None
    return identify(record, layout).with_key(dataset.key(number))


def read_identities(
    dataset: Dataset,
    layout: Layout,
    progress: Progress = SILENT,
    executor: Executor | None = None,
    decode_images: bool = False,
) -> list[Identity]:
    """Read the identity of every record as it is on disk, in parallel and through the cache."""
    ranges = run_pass(_IdentityPass(decode_images), dataset, layout, progress, executor)
    identities = (identity for part in ranges for identity in part)
    return [identity.with_key(dataset.key(number)) for number, identity in enumerate(identities)]


class _IdentityPass(ImagePass[list[Identity]]):
    def __init__(self, decode_images: bool) -> None:
        self.key = ("identities", 1, decode_images)
        self._decode_images = decode_images

    def measure(self, layout: Layout, records: Iterable[Record | None], count: int) -> list[Identity]:
        return [identify(record, layout, self._decode_images) for record in records]

    def to_buffers(self, result: list[Identity]) -> Sequence[Buffer]:
        return [json.dumps(result).encode()]

    def from_buffers(self, buffers: Sequence[memoryview]) -> list[Identity]:
        return [Identity(*parts) for parts in json.loads(bytes(buffers[0]))]


def _image_digest(record: Record, layout: Layout, decode_images: bool) -> str:
    if not layout.has_image:
        return ""
    image = Frame(layout, record).image
    try:
        is_file = isinstance(image.content, bytes)
        content = image.content if is_file and not decode_images else image.array()
    except CuratorError:
        return ""
    data = content if isinstance(content, bytes) else content.tobytes()
    return hashlib.sha256(data).hexdigest()[:_DIGEST_LENGTH]


def content_digest(record: Record) -> str:
    """Hash the features. Edits files and reviews store the result, so the method must not change."""
    digest = hashlib.sha256()
    for name, feature in sorted(record.items()):
        digest.update(json.dumps([name, feature.kind.value, len(feature), feature.steps]).encode())
        if feature.is_numeric:
            digest.update(feature.values.tobytes())
            continue
        for value in feature.values:
            digest.update(len(value).to_bytes(8, "little"))
            digest.update(value)
    return digest.hexdigest()[:_DIGEST_LENGTH]


@dataclass(frozen=True)
class Matching:
    """For each wanted identity, its record among the others. No record is given twice."""

    numbers: Ints
    """`UNMATCHED` where there is none."""
    guessed: Mask
    """Where the pair is only the likeliest: several fitted and were taken in order, or only a key fits."""


Clue = Callable[[Identity], tuple[str, ...]]
_EQUAL: tuple[Clue, ...] = (lambda each: (each.content, each.key), lambda each: (each.content,))
_ALIKE: tuple[Clue, ...] = (
    lambda each: (each.image, each.name),
    lambda each: (each.image, each.stem),
    lambda each: (each.image, each.key),
    lambda each: (each.image,),
    lambda each: (each.name,),
    lambda each: (each.stem,),
    lambda each: ("" if each.key.isdigit() else each.key,),  # A key of digits is only a position.
)
_LAST_RESORT: tuple[Clue, ...] = (lambda each: (each.key,),)


def match_identities(wanted: Sequence[Identity], found: Sequence[Identity]) -> Matching:
    """Pair identities, by the strongest evidence first: all features, the image, the file name, the key.

    Equal records cannot be told apart, so they pair in order. Where other evidence fits several records,
    weaker evidence may still decide. If none does, they pair in order, and are marked as guessed.
    """
    numbers = np.full(len(wanted), UNMATCHED, np.int64)
    is_free = np.ones(len(found), bool)

    def pair(clues: Iterable[Clue], only_unique: bool) -> None:
        for clue in clues:
            groups = _group(wanted, numbers == UNMATCHED, clue)
            candidates = _group(found, is_free, clue) if groups else {}
            for value, positions in groups.items():
                others = candidates.get(value, [])
                if only_unique and (len(positions), len(others)) != (1, 1):
                    continue
                for position, number in zip(positions, others, strict=False):
                    numbers[position] = number
                    is_free[number] = False

    pair(_EQUAL, only_unique=False)
    pair(_ALIKE, only_unique=True)
    is_certain = numbers != UNMATCHED
    pair(_ALIKE + _LAST_RESORT, only_unique=False)
    return Matching(numbers, (numbers != UNMATCHED) & ~is_certain)


def _group(identities: Sequence[Identity], among: Mask, clue: Clue) -> dict[tuple[str, ...], list[int]]:
    """Group positions by a clue, leaving out the identities that lack a part of it."""
    groups = defaultdict(list)
    for position in np.flatnonzero(among).tolist():
        value = clue(identities[position])
        if all(value):
            groups[value].append(position)
    return groups
