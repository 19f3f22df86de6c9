"""An annotation set as a source: a record is one image file with its annotation, made up when it is read."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from curator.containers import (
    DEFAULT_CONTAINER,
    ONE_RECORD_CONTAINER,
    Batch,
    Damage,
    DamagedRecord,
    Revision,
    Source,
    Stamp,
)
from curator.dataset.made_up import ImageFacts, KnownFeatures, MadeUpSource, PhotoKey
from curator.exchange.entries import AnnotationSet
from curator.exchange.examples import IMAGE, Examples
from curator.exchange.garbage import freeze_for, thaw_for, without_collection
from curator.exchange.mask_files import MaskFile
from curator.exchange.opened_files import revision_at
from curator.exchange.photos import Photo, read_photos
from curator.exchange.readers.reader import SetReader
from curator.exchange.readers.voc_masks import note_unowned_numbers
from curator.exchange.regions import region_keys
from curator.exchange.survey import Survey
from curator.geometry import Instance
from curator.layouts import Undecodable
from curator.messages import encode_example

UNREADABLE = "Images that cannot be read were left out"
_HEADERS_AT_ONCE = 1024
_OBJECTS_WORTH_FREEZING = 50_000
_UNDECODABLE = "the image cannot be decoded"


class PhotoRecords(MadeUpSource):
    """The records of some photos. Their form is a TFRecord's, which is what a plain export writes."""

    def __init__(self, path: Path, stamp: Stamp, examples: Examples, photos: list[Photo]) -> None:
        super().__init__(path, DEFAULT_CONTAINER.new_form(), [path], stamps=[stamp])
        self.examples = examples
        self.photos = photos
        """One for each record."""
        self.class_names = examples.names
        self.only_split = examples.only_split

    def __len__(self) -> int:
        return len(self.photos)

    def read(self, number: int) -> bytes:
        photo = self.photos[number]
        try:
            return encode_example(self.examples.record(photo))
        except Undecodable as error:
            raise DamagedRecord(f"{photo.entry.name}: {error}") from error

    def batch(self, start: int, stop: int) -> Batch:
        payloads = []
        size = 0
        for number in range(start, stop):
            try:
                payloads.append(self.read(number))
            except DamagedRecord:
                payloads.append(b"")
            size += len(payloads[-1])
            if size >= self.batch_bytes:
                break
        batch = Batch.of(start, payloads)
        batch.sound[:] = batch.sizes > 0
        return batch

    def payload_damage(self, number: int) -> Damage:
        photo = self.photos[number]
        image = photo.entry.image
        return Damage(image if isinstance(image, Path) else self.path, 0, photo.byte_count, _UNDECODABLE)

    def known_features(self, start: int, stop: int) -> KnownFeatures | None:
        if self.examples.are_crops:
            return None
        photos = self.photos[start:stop]
        images = ImageFacts(
            np.array([photo.byte_count for photo in photos], np.int64),
            [photo.format for photo in photos],
            np.array([(photo.size[1], photo.size[0], photo.channels) for photo in photos], np.int64),
        )
        with without_collection():
            return KnownFeatures(self.examples.features(photos), IMAGE, images)

    def photo_key(self, number: int) -> PhotoKey:
        photo = self.photos[number]
        entry = photo.entry
        path = os.path.relpath(entry.image, self._folder) if isinstance(entry.image, Path) else entry.name
        objects = [_plain_object(instance) for instance in entry.instances]
        content = path, photo.byte_count, objects, entry.label, entry.label_name, self._classes_digest
        masks = [file.digest() for file in entry.mask_files]
        return PhotoKey(path.encode(errors="backslashreplace").decode(), f"{_digest((*content, *masks)):x}")

    @cached_property
    def _folder(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    @cached_property
    def _classes_digest(self) -> int:
        return _digest(sorted(self.examples.names.items()))

    def opener(self, start: int, stop: int) -> Callable[[], Source]:
        byte_count = sum(photo.byte_count for photo in self.photos[start:stop])
        return partial(PhotoRecords, self.path, (byte_count, 0, 0), self.examples, self.photos[start:stop])

    def close(self) -> None:
        """Do nothing: no file is held open."""

    def _index_more(self) -> float | None:
        return None


class SetSource(PhotoRecords):
    """A whole set. Its annotations are in memory, and indexing reads the images' headers.

    Its one stamp stands for all its files: their total size, and a digest of the annotations, the masks,
    and the images' names and sizes. So a new time or a copy of the folder does not change it.
    """

    def __init__(self, path: Path, reader: SetReader, found: AnnotationSet, survey: Survey) -> None:
        self.reader = reader
        self.found = found
        self.survey = survey
        self._photo_revisions = [
            revision_at(survey.locate(entry.image)) if isinstance(entry.image, Path) else None
            for entry in survey.progress.over(found.entries)
        ]
        self._entries_read = 0
        stamp = _stamp_of(found, self._photo_revisions, survey)
        times = [revision and revision.key for revision in self._photo_revisions]
        times += [file.revision and file.revision.key for file in _mask_files(found)]
        self._revision = Revision(stamp, _digest(times))
        are_crops = found.are_crops and self._crops_fit()
        super().__init__(path, stamp, Examples(found, survey, are_crops), [])
        if sum(len(entry.instances) + 1 for entry in found.entries) >= _OBJECTS_WORTH_FREEZING:
            freeze_for(self)

    def close(self) -> None:
        thaw_for(self)

    @property
    def inputs(self) -> list[Path]:
        images = (entry.image for entry in self.found.entries)
        paths = dict.fromkeys(image for image in images if isinstance(image, Path))
        return [*self.survey.digests, *paths, *(file.path for file in _mask_files(self.found))]

    def revisions(self) -> tuple[Revision, ...]:
        return (self._revision,)

    def holds(self, revisions: Sequence[Revision], allow_copy: bool = False) -> bool:
        return [revision.stamp for revision in revisions] == list(self.stamps)

    def is_unchanged(self) -> bool:
        return self.survey.is_unchanged() and all(photo.is_unchanged() for photo in self.photos)

    def _index_more(self) -> float | None:
        entries = self.found.entries
        step = slice(self._entries_read, self._entries_read + _HEADERS_AT_ONCE)
        photos = read_photos(entries[step], self._photo_revisions[step], self.survey)
        for entry, photo in zip(entries[step], photos, strict=True):
            if photo is None:
                self.survey.note(UNREADABLE, entry.name)
            elif self.examples.has_objects and not self.examples.are_crops:
                _note_size(photo, self.survey)
            if photo and entry.object_mask:
                note_unowned_numbers(entry, self.survey)
        self.photos += filter(None, photos)
        self._entries_read += len(photos)
        return self._entries_read / len(entries) if self._entries_read < len(entries) else None

    def _crops_fit(self) -> bool:
        """Whether all crops are squares of one size, as they must be where no size is stored."""
        entries = self.found.entries
        sides: set[int] = set()
        for start in self.survey.progress.over(range(0, len(entries), _HEADERS_AT_ONCE)):
            step = slice(start, start + _HEADERS_AT_ONCE)
            for photo in filter(None, read_photos(entries[step], self._photo_revisions[step], self.survey)):
                sides.update(photo.size)
        if len(sides) > 1:
            self.survey.note("The crops are not squares of one size, so their offsets became boxes")
        return len(sides) <= 1


class MessageSource(Source):
    """The one message that a file of another kind was read as, such as a NumPy array as a blob."""

    def __init__(self, path: Path, payload: bytes) -> None:
        super().__init__(path, ONE_RECORD_CONTAINER.new_form(), [path])
        self._payload = payload
        self.class_names = {}

    def __len__(self) -> int:
        return 1

    def read(self, number: int) -> bytes:
        return self._payload

    def batch(self, start: int, stop: int) -> Batch:
        return Batch.of(0, [self._payload])

    def opener(self, start: int, stop: int) -> Callable[[], Source]:
        return partial(MessageSource, self.path, self._payload)

    def close(self) -> None:
        """Do nothing: no file is held open."""

    def _index_more(self) -> float | None:
        return None


def _note_size(photo: Photo, survey: Survey) -> None:
    """Remark on a photo that is not of the size, or not the way up, that its annotation says."""
    entry = photo.entry
    if photo.is_turned:
        survey.note("Objects were turned with their image's EXIF rotation undone", entry.name)
    states_size = entry.stated_size is not None and min(entry.stated_size) > 0
    if states_size and not entry.upright and entry.stated_size != photo.annotated_size:
        survey.note("Images whose stated size is wrong were measured by their own", entry.name)


def _plain_object(instance: Instance) -> tuple[object, ...]:
    """Return an object's shapes and class as plain values. An array's `repr` would round its own."""
    keypoints = instance.keypoints
    plain = instance.box, keypoints and keypoints.points.tolist(), instance.class_id, instance.name
    try:
        return *plain, *region_keys(instance)
    except Undecodable:
        return plain


def _mask_files(found: AnnotationSet) -> list[MaskFile]:
    masked = (entry for entry in found.entries if entry.class_mask or entry.object_mask)
    return [file for entry in masked for file in entry.mask_files]


def _stamp_of(found: AnnotationSet, revisions: Sequence[Revision | None], survey: Survey) -> Stamp:
    sizes = [revision.stamp[0] if revision else 0 for revision in revisions]
    sizes += [file.byte_count for file in _mask_files(found)]
    masks = [file.digest() for file in survey.progress.over(_mask_files(found))]
    images = [(entry.name, entry.split, entry.label_name) for entry in found.entries]
    folder = os.path.commonprefix([str(path) for path in survey.digests])  # noqa: RUF071 - any prefix will do.
    annotations = sorted((str(path).removeprefix(folder), *each) for path, each in survey.digests.items())
    total = sum(sizes) + sum(digest.size for digest in survey.digests.values())
    return total, _digest((annotations, found.names, found.line_kind, images, sizes, *masks)), 0


def _digest(value: object) -> int:
    """Return a number of 56 bits that stands for a value made of plain parts."""
    return int.from_bytes(hashlib.sha256(ascii(value).encode()).digest()[:7])
