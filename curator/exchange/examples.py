"""Entries as Examples: the Object Detection API's, or those of classification or MTCNN."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from curator.exchange.entries import AnnotationSet, ImageEntry
from curator.exchange.orientation import orientation_of
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import FILE_NAME, SOURCE_ID, SPLIT
from curator.geometry import UNLABELLED, Affine, Instance, Keypoints, Shape, Size
from curator.jobs import Progress
from curator.layouts import Undecodable
from curator.layouts.encoding import encode, mtcnn_record
from curator.layouts.image import pixels
from curator.layouts.layout import Layout, ListSpec, MaskSpec
from curator.layouts.markers import (
    CONVERTED_LAYOUT_MARKER,
    SKELETON_MARKER,
)
from curator.layouts.skeletons import skeleton_for
from curator.layouts.store import built_in
from curator.messages import Feature, Kind, Record

_MAX_IMAGE_BYTES = 1 << 30
_POINT_NAMES = "image/object/keypoint/text"
_UPRIGHT = 1
_KINDS = {int: Kind.INT, float: Kind.FLOAT, str: Kind.BYTES}


class Examples:
    """Makes a set's records. All have the same features, so the whole set is looked over first."""

    def __init__(self, found: AnnotationSet, survey: Survey) -> None:
        self._found = found
        self._survey = survey
        instances = [instance for entry in found.entries for instance in entry.instances]
        labelled = [entry for entry in found.entries if entry.label is not None or entry.label_name]
        self._has_objects = found.are_crops or not labelled
        self._has_splits = len({entry.split for entry in found.entries}) > 1
        self._point_count = max((len(instance.keypoints or ()) for instance in instances), default=0)
        self._skeleton = skeleton_for(self._point_count)
        self._are_crops = found.are_crops and self._crops_fit()
        if self._has_objects:
            classes = {(instance.class_id, instance.name) for instance in instances}
        else:
            classes = {(entry.label, entry.label_name) for entry in labelled}
        self._is_named = bool(found.names) or not classes or any(name or id_ is None for id_, name in classes)
        self.names = {} if self._are_crops else self._number_classes(classes)
        self._ids = {name: id_ for id_, name in reversed(self.names.items())}
        self._layout = _objects_layout(instances, self._point_count, self._is_named)

    def records(self, progress: Progress) -> Iterator[Record]:
        for entry in progress.over(self._found.entries):
            try:
                data = _read(entry.image)
                yield _crop(entry, data) if self._are_crops else self._example(entry, data)
            except Undecodable:
                self._survey.note("Images that cannot be read were left out", entry.name)

    def _number_classes(self, classes: set[tuple[int | None, str | None]]) -> dict[int, str]:
        """Give names without an id one, in alphabetical order: from 1 for objects, from 0 for labels."""
        names = dict(self._found.names)
        for id_, name in sorted((id_, name) for id_, name in classes if id_ is not None and name):
            if names.setdefault(id_, name) != name:
                self._survey.note("Class ids that have several names were kept so", id_)
        used = [*names, *(id_ for id_, _ in classes if id_ is not None)]
        new = sorted({name or "object" for id_, name in classes if id_ is None} - set(names.values()))
        for name in new if self._found.names else ():
            self._survey.note("Classes that the label map lacks were added to it", name)
        spellings = Counter(map(_fold_spelling, [*names.values(), *new]))
        for name in new:
            if spellings[_fold_spelling(name)] > 1:
                self._survey.note("Classes that differ only in spelling were kept apart", f"“{name}”")
        if self._has_objects and any(id_ == 0 for id_, _ in classes):
            self._survey.note(
                "Class id 0 was kept, though the Object Detection API reserves it for the background"
            )
        return names | dict(enumerate(new, max(used, default=0 if self._has_objects else -1) + 1))

    def _crops_fit(self) -> bool:
        """Whether all crops are squares of one size, as they must be where no size is stored."""
        sizes = set()
        for entry in self._survey.progress.over(self._found.entries):
            try:
                with pixels.opened(_read(entry.image)) as image:
                    sizes.add(image.size)
            except Undecodable:
                continue
        if len({side for size in sizes for side in size}) > 1:
            self._survey.note("The crops are not squares of one size, so their offsets became boxes")
            return False
        return True

    def _example(self, entry: ImageEntry, data: bytes) -> Record:
        with pixels.opened(data) as image:
            width, height = image.size
        name = entry.name.replace("\\", "/")
        record = {
            "image/encoded": Feature.of_bytes([data]),
            "image/format": _texts(pixels.format_of(data) or ""),
            "image/height": Feature.of_ints([height]),
            "image/width": Feature.of_ints([width]),
            FILE_NAME: _texts(name),
            SOURCE_ID: _texts(entry.source_id or name),
            "image/key/sha256": _texts(hashlib.sha256(data).hexdigest()),
        }
        if self._has_splits:
            record[SPLIT] = _texts(entry.split or "")
        if entry.label is not None or entry.label_name:
            label = self._ids[entry.label_name or ""] if entry.label is None else entry.label
            record["image/class/label"] = Feature.of_ints([label])
            if self._is_named and not self._has_objects:
                record["image/class/text"] = _texts(self.names.get(label, ""))
        return record | (self._objects(entry, data, (width, height)) if self._has_objects else {})

    def _objects(self, entry: ImageEntry, data: bytes, size: Size) -> dict[str, Feature]:
        placed = [instance for instance in entry.instances if instance.box or instance.bounds()]
        if len(placed) < len(entry.instances):
            self._survey.note("Objects with neither a box nor a labelled point were left out", entry.name)
        orientation = self._orientation(entry, data, size)
        unit = (1, 1) if entry.in_fractions else size
        instances = [self._complete(instance) for instance in placed]
        if orientation != _UPRIGHT:
            to_stored = Affine.exif(orientation, unit).inverse()
            instances = [instance.transformed(to_stored) for instance in instances]
        features = encode(instances, self._layout, unit)
        name_feature = self._layout.class_features.text
        if name_feature and name_feature not in features:  # Every record has it, even with no name to give.
            features[name_feature] = _texts(*[""] * len(instances))
        if self._point_count and len(self._found.point_names) == self._point_count:
            features[_POINT_NAMES] = _texts(*list(self._found.point_names) * len(instances))
        if self._skeleton:
            features[SKELETON_MARKER] = _texts(self._skeleton)
        return features

    def _complete(self, instance: Instance) -> Instance:
        """Give an object what all must have: a box, a class id and name, and the set's number of points."""
        box = instance.box
        if box is None:
            self._survey.note("Landmarks without a box were given the box around them")
            box = instance.bounds()
        assert box is not None
        shapes: tuple[Shape, ...] = (box,)
        if self._point_count:
            shapes += (_pad(instance.keypoints, self._point_count),)
        class_id = self._ids[instance.name or "object"] if instance.class_id is None else instance.class_id
        return Instance(shapes, class_id, instance.name or self.names.get(class_id), instance.attributes)

    def _orientation(self, entry: ImageEntry, data: bytes, size: Size) -> int:
        """Find how the picture that was annotated is turned from the stored one, as EXIF numbers it."""
        stated = entry.stated_size if entry.stated_size and min(entry.stated_size) > 0 else size
        states_turned_size = stated != size and stated == size[::-1]
        is_upright = entry.upright or states_turned_size
        orientation = orientation_of(data) if is_upright and entry.instances else _UPRIGHT
        if orientation != _UPRIGHT:
            self._survey.note("Objects were turned with their image's EXIF rotation undone", entry.name)
        if not entry.upright and stated != Affine.exif(orientation, size).size_after(size):
            self._survey.note("Images whose stated size is wrong were measured by their own", entry.name)
        return orientation


def _objects_layout(instances: list[Instance], point_count: int, is_named: bool) -> Layout:
    """Fit the Object Detection API's layout to the lists that these objects fill."""
    layout = built_in()["object-detection"]
    assert layout.boxes is not None
    assert layout.landmarks is not None
    types = {word: type(value) for instance in instances for word, value in instance.attributes.items()}
    lists = tuple(ListSpec(f"{layout.objects.prefix}{word}", _KINDS[type_]) for word, type_ in types.items())
    return replace(
        layout,
        boxes=layout.boxes if is_named else replace(layout.boxes, text=None),
        landmarks=replace(layout.landmarks, count=point_count) if point_count else None,
        objects=replace(layout.objects, lists=lists),
        masks=MaskSpec(),
    )


def _pad(keypoints: Keypoints | None, count: int) -> Keypoints:
    """Fill a set up to `count` points with unlabelled ones."""
    if keypoints is not None and len(keypoints) == count:
        return keypoints
    points = np.full((count, 2), np.nan)
    visibility = np.full(count, UNLABELLED)
    if keypoints is not None:
        points[: len(keypoints)] = keypoints.points
        visibility[: len(keypoints)] = keypoints.visibility
    return Keypoints(points, visibility)


def _crop(entry: ImageEntry, data: bytes) -> Record:
    box = next((instance.box for instance in entry.instances if instance.box), None)
    sets = [instance.keypoints.points for instance in entry.instances if instance.keypoints]
    points = np.concatenate(sets) if sets else None
    record = mtcnn_record(pixels.for_display(pixels.decode(data)), entry.label or 0, box, points)
    return record | {CONVERTED_LAYOUT_MARKER: _texts("mtcnn")}


def _fold_spelling(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip(" .")


def _texts(*texts: str) -> Feature:
    return Feature.of_bytes(text.encode(errors="replace") for text in texts)


def _read(image: Path | bytes) -> bytes:
    if isinstance(image, bytes):
        return image
    try:
        if image.stat().st_size > _MAX_IMAGE_BYTES:
            raise Undecodable(pixels.TOO_LARGE)
        return image.read_bytes()
    except OSError as error:
        raise Undecodable(f"Cannot read {image}.") from error
