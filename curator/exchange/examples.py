"""Entries as Examples: the Object Detection API's, or those of classification or MTCNN."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from curator.arrays import Floats
from curator.exchange.entries import AnnotationSet, ImageEntry
from curator.exchange.orientation import exchanges_axes, orientation_of, turned, turned_box
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import FILE_NAME, SOURCE_ID, SPLIT
from curator.geometry import Instance
from curator.jobs import Progress
from curator.layouts import Undecodable
from curator.layouts.annotation_features import SKELETON_FEATURE
from curator.layouts.detection.boxes import STATED_LAYOUT
from curator.layouts.image import pixels
from curator.layouts.skeletons import skeleton_for
from curator.messages import Feature, Kind, Record

_MAX_IMAGE_BYTES = 1 << 30
_OBJECT = "image/object/"
_KINDS = {int: Kind.INT, float: Kind.FLOAT, str: Kind.BYTES}


class Examples:
    """Every record has the same features, so the whole set is looked over before the first is made."""

    def __init__(self, found: AnnotationSet, survey: Survey) -> None:
        self._found = found
        self._survey = survey
        shapes = [shape for entry in found.entries for shape in entry.instances]
        labelled = [entry for entry in found.entries if entry.label is not None or entry.label_name]
        self._has_objects = found.are_crops or not labelled
        self._has_splits = len({entry.split for entry in found.entries}) > 1
        self._point_count = max((len(shape.keypoints or ()) for shape in shapes), default=0)
        self._attributes = {word: type(value) for shape in shapes for word, value in shape.attributes.items()}
        self._are_crops = found.are_crops and self._crops_fit()
        if self._has_objects:
            classes = {(shape.class_id, shape.name) for shape in shapes}
        else:
            classes = {(entry.label, entry.label_name) for entry in labelled}
        self._is_named = bool(found.names) or not classes or any(name or id_ is None for id_, name in classes)
        self.names = {} if self._are_crops else self._numbered(classes)
        self._ids = {name: id_ for id_, name in reversed(self.names.items())}

    def records(self, progress: Progress) -> Iterator[Record]:
        for entry in progress.over(self._found.entries):
            try:
                data = _read(entry.image)
                yield _crop(entry, data) if self._are_crops else self._example(entry, data)
            except Undecodable:
                self._survey.note("Images that cannot be read were left out", entry.name)

    def _numbered(self, classes: set[tuple[int | None, str | None]]) -> dict[int, str]:
        """Names without an id get one in alphabetical order: from 1 for objects, and from 0 for labels."""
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
        """MTCNN's layout stores no size, so all crops must be one square."""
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

    def _objects(self, entry: ImageEntry, data: bytes, size: tuple[int, int]) -> dict[str, Feature]:
        shapes = [shape for shape in entry.instances if shape.box or shape.bounds()]
        if len(shapes) < len(entry.instances):
            self._survey.note("Objects with neither a box nor a labelled point were left out", entry.name)
        unit, orientation = self._space(entry, data, size)
        boxes = np.array([self._box(shape) for shape in shapes], float).reshape(-1, 4) / np.tile(unit, 2)
        boxes = np.array([turned_box(box, orientation, upright=False) for box in boxes]).reshape(-1, 4)
        ids = [
            self._ids[each.name or "object"] if each.class_id is None else each.class_id for each in shapes
        ]
        sides = zip(("xmin", "ymin", "xmax", "ymax"), boxes.T, strict=True)
        lists = {f"bbox/{side}": Feature.of_floats(values) for side, values in sides}
        lists["class/label"] = Feature.of_ints(ids)
        if self._is_named:
            names = (shape.name or self.names.get(id_, "") for shape, id_ in zip(shapes, ids, strict=True))
            lists["class/text"] = _texts(*names)
        for word, type_ in self._attributes.items():
            values = [shape.attributes.get(word, type_()) for shape in shapes]
            lists[word] = Feature.of(_KINDS[type_], values)
        if count := self._point_count:
            points = np.array([_point_rows(shape, count) for shape in shapes], float).reshape(-1, 3)
            places = turned(points[:, :2] / unit, orientation, upright=False) * (points[:, 2:] > 0)
            lists["keypoint/x"], lists["keypoint/y"] = map(Feature.of_floats, places.T)
            lists["keypoint/visibility"] = Feature.of_ints(points[:, 2])
            lists["keypoint/num"] = Feature.of_ints((points[:, 2] > 0).reshape(-1, count).sum(axis=1))
            if len(self._found.point_names) == count:
                lists["keypoint/text"] = _texts(*list(self._found.point_names) * len(shapes))
        skeleton = skeleton_for(self._point_count)
        stated = {SKELETON_FEATURE: _texts(skeleton)} if skeleton else {}
        return {_OBJECT + name: feature for name, feature in lists.items()} | stated

    def _box(self, shape: Instance) -> list[float]:
        if shape.box:
            return list(shape.box)
        self._survey.note("Landmarks without a box were given the box around them")
        return list(shape.bounds() or ())

    def _space(
        self, entry: ImageEntry, data: bytes, size: tuple[int, int]
    ) -> tuple[tuple[float, float], int]:
        """The size of the picture that was annotated, and how it was turned."""
        stated = entry.stated_size if entry.stated_size and min(entry.stated_size) > 0 else size
        upright = entry.upright or stated == size[::-1] != size
        orientation = orientation_of(data) if upright and entry.instances else 1
        seen = (size[1], size[0]) if exchanges_axes(orientation) else size
        if orientation != 1:
            self._survey.note("Objects were turned with their image's EXIF rotation undone", entry.name)
        if not entry.upright and stated != seen:
            self._survey.note("Images whose stated size is wrong were measured by their own", entry.name)
        return (1, 1) if entry.in_fractions else seen, orientation


def _point_rows(instance: Instance, count: int) -> Floats:
    rows = np.zeros((count, 3))
    if keypoints := instance.keypoints:
        rows[: len(keypoints), :2] = np.nan_to_num(keypoints.points)
        rows[: len(keypoints), 2] = keypoints.visibility
    return rows


def _crop(entry: ImageEntry, data: bytes) -> Record:
    shown = pixels.for_display(pixels.decode(data))
    bgr = np.broadcast_to(shown, (*shown.shape[:2], 3))[..., ::-1]
    box = next((shape.box for shape in entry.instances if shape.box), (0, 0, 1, 1))
    points = [point for each in entry.instances if each.keypoints for point in each.keypoints.points.tolist()]
    return {
        "image/encoded": Feature.of_bytes([bgr.tobytes()]),
        "image/label": Feature.of_ints([entry.label or 0]),
        "image/roi": Feature.of_floats(np.subtract(box, (0, 0, 1, 1))),
        "image/landmark": Feature.of_floats(points or np.zeros(10)),
        STATED_LAYOUT: _texts("mtcnn"),
    }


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
