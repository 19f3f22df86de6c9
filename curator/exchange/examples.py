"""Entries as Examples: the Object Detection API's, or those of classification or MTCNN."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from curator.dataset.made_up import FeatureRun
from curator.exchange.entries import AnnotationSet, ImageEntry
from curator.exchange.mask_files import for_record
from curator.exchange.photos import Photo
from curator.exchange.region_features import region_features, region_runs
from curator.exchange.regions import REGIONS, kind_of
from curator.exchange.survey import Survey
from curator.exchange.vocabulary import FILE_NAME, IGNORED_CLASS, SOURCE_ID, SPLIT
from curator.geometry import UNLABELLED, Affine, Box, Instance, Keypoints, Shape, Size
from curator.layouts.encoding import encode, mtcnn_record
from curator.layouts.image import pixels
from curator.layouts.layout import LandmarkSpec, Layout, ListSpec, MaskSpec
from curator.layouts.markers import CONVERTED_LAYOUT_MARKER, SKELETON_GUESS_MARKER
from curator.layouts.skeletons import Skeleton, skeleton_for, skeleton_of, skeletons
from curator.layouts.specs import CLASS_MASK, CLASS_MASK_FORMAT
from curator.layouts.stated_skeletons import are_names, markers_for, stated_skeleton
from curator.layouts.store import built_in
from curator.messages import Feature, Kind, Record

IMAGE = "image/encoded"
_DIGEST = "image/key/sha256"
_POINT_NAMES = "image/object/keypoint/text"
_KINDS = {int: Kind.INT, float: Kind.FLOAT, str: Kind.BYTES}
_UNIT = (1, 1)

_Classes = set[tuple[int | None, str | None]]
"""Each id and name that occur together."""


class Examples:
    """Makes a set's records. All have the same features, so the whole set is looked over first.

    It keeps nothing of the entries, so it pickles cheaply.
    """

    def __init__(self, found: AnnotationSet, survey: Survey, are_crops: bool) -> None:
        """`are_crops` asks for MTCNN's records of raw pixels."""
        instances = [instance for entry in found.entries for instance in entry.instances]
        labelled = [entry for entry in found.entries if entry.label is not None or entry.label_name]
        self.are_crops = are_crops
        self.has_objects = found.are_crops or not (labelled or found.has_only_class_masks)
        self._has_class_masks = any(entry.class_mask for entry in found.entries)
        splits = {entry.split for entry in found.entries}
        self._has_splits = len(splits) > 1
        self.only_split = splits.pop() if len(splits) == 1 else None
        unusual = [each for each in instances if len(each.shapes) != 1 or type(each.shapes[0]) is not Box]
        kinds = {kind_of(shape) for instance in unusual for shape in instance.shapes}
        self.region_kinds = kinds.intersection(REGIONS) if self.has_objects else set()
        with_points = unusual if Keypoints in kinds else ()
        self._point_count = max((len(instance.keypoints or ()) for instance in with_points), default=0)
        stated = _choose_skeletons(found, self._point_count, survey)
        self._markers = markers_for(stated)
        if stated and not (found.skeletons or found.point_names or found.are_crops):
            self._markers[SKELETON_GUESS_MARKER] = _texts(["the number of points"])
        self._landmarks = LandmarkSpec((), count=self._point_count, stated=stated)
        if stated:
            self._landmarks = replace(self._landmarks, skeleton=stated[0].name)
        self._has_point_names = bool(stated and (found.point_names or found.skeletons))
        if self.has_objects:
            classes = {(instance.class_id, instance.name) for instance in instances}
        else:
            classes = {(entry.label, entry.label_name) for entry in labelled}
        self._is_named = bool(found.names) or not classes or any(name or id_ is None for id_, name in classes)
        numbered = {} if are_crops else _number_classes(found.names, classes, self.has_objects, survey)
        self._ids = {name: id_ for id_, name in reversed(numbered.items())}
        self.names = {id_: name.encode(errors="replace").decode() for id_, name in numbered.items()}
        self._layout = _objects_layout(instances, self._point_count, self._is_named)
        if self.has_objects and not are_crops and any(instance.box is None for instance in unusual):
            _leave_out_unplaced(found.entries, survey)

    def record(self, photo: Photo) -> Record:
        """Read a photo, and make its record."""
        data = photo.read()
        if self.are_crops:
            return _crop(photo.entry, data)
        runs = self._plain_features([photo]).items()
        record = {name: run.joined for name, run in runs if run.is_present is None or run.is_present[0]}
        record |= region_features(photo, self.region_kinds)
        if self._has_class_masks:
            file = photo.entry.class_mask
            record[CLASS_MASK] = Feature.of_bytes([for_record(file)] if file and file.exists else [])
        return record | {IMAGE: Feature.of_bytes([data]), _DIGEST: _texts([hashlib.sha256(data).hexdigest()])}

    def features(self, photos: Sequence[Photo]) -> dict[str, FeatureRun]:
        """Make the features of many records at once, but for the values that are dear to make."""
        return self._plain_features(photos) | region_runs(photos, self.region_kinds)

    def _plain_features(self, photos: Sequence[Photo]) -> dict[str, FeatureRun]:
        entries = [photo.entry for photo in photos]
        names = [entry.name.replace("\\", "/") for entry in entries]
        unknown = Feature(Kind.BYTES, np.full(len(photos), None, object))
        single = {
            IMAGE: unknown,
            "image/format": _texts(photo.format for photo in photos),
            "image/height": Feature.of_ints([photo.size[1] for photo in photos]),
            "image/width": Feature.of_ints([photo.size[0] for photo in photos]),
            FILE_NAME: _texts(names),
            SOURCE_ID: _texts(entry.source_id or name for entry, name in zip(entries, names, strict=True)),
            _DIGEST: unknown,
        }
        if self._has_splits:
            single[SPLIT] = _texts(entry.split or "" for entry in entries)
        ones = np.ones(len(photos), np.int64)
        runs = {name: FeatureRun(feature, ones) for name, feature in single.items()}
        runs |= self._labels(entries)
        if self._has_class_masks:
            runs |= _class_mask_runs(entries)
        if self.has_objects:
            runs |= self._objects(photos)
            for name, marker in self._markers.items():
                runs[name] = FeatureRun(marker.with_values(marker.values.repeat(len(photos))), ones)
        return runs

    def _labels(self, entries: Sequence[ImageEntry]) -> dict[str, FeatureRun]:
        every = [self._label_of(entry) for entry in entries]
        labels = [label for label in every if label is not None]
        is_labelled = np.array([label is not None for label in every], bool)
        features = {"image/class/label": Feature.of_ints(labels)}
        if self._is_named and not self.has_objects:
            features["image/class/text"] = _texts(self.names.get(label, "") for label in labels)
        lengths = is_labelled.astype(np.int64)
        return {name: FeatureRun(feature, lengths, is_labelled) for name, feature in features.items()}

    def _label_of(self, entry: ImageEntry) -> int | None:
        if entry.label is None and entry.label_name:
            return self._ids[entry.label_name]
        return entry.label

    def _objects(self, photos: Sequence[Photo]) -> dict[str, FeatureRun]:
        instances = [instance for photo in photos for instance in self._stored_instances(photo)]
        features = encode(instances, self._layout, _UNIT)
        name_feature = self._layout.class_features.text
        if name_feature and name_feature not in features:  # Every record has it, even with no name to give.
            features[name_feature] = _texts([""] * len(instances))
        if self._has_point_names:
            ids = [instance.class_id for instance in instances]
            names = {id_: skeleton_of(self._landmarks, self._point_count, id_).points for id_ in set(ids)}
            features[_POINT_NAMES] = _texts(name for id_ in ids for name in names[id_])
        counts = np.array([len(photo.entry.instances) for photo in photos], np.int64)
        return {
            name: FeatureRun(feature, counts * (len(feature) // max(len(instances), 1)))
            for name, feature in features.items()
        }

    def _stored_instances(self, photo: Photo) -> list[Instance]:
        """Return a photo's objects as its record has them: complete, and in fractions of the stored image."""
        entry = photo.entry
        size = _UNIT if entry.in_fractions else photo.annotated_size
        instances = [self._complete(instance, size) for instance in entry.instances]
        if photo.is_turned:
            to_stored = Affine.exif(photo.orientation, _UNIT).inverse()
            return [instance.transformed(to_stored) for instance in instances]
        return instances

    def _complete(self, instance: Instance, size: Size) -> Instance:
        """Give an object what all must have: a box, a class id and name, and the set's number of points."""
        box = instance.box or instance.bounds()
        assert box is not None
        width, height = size
        left, top, right, bottom = box
        shapes: tuple[Shape, ...] = (Box(left / width, top / height, right / width, bottom / height),)
        if self._point_count:
            keypoints = _pad(instance.keypoints, self._point_count)
            shapes += (Keypoints(keypoints.points / size, keypoints.visibility),)
        class_id = self._ids[instance.name or "object"] if instance.class_id is None else instance.class_id
        return Instance(shapes, class_id, instance.name or self.names.get(class_id), instance.attributes)


def _class_mask_runs(entries: Sequence[ImageEntry]) -> dict[str, FeatureRun]:
    """Say which records have a class mask, without reading any."""
    counts = np.array([bool(each.class_mask and each.class_mask.exists) for each in entries], np.int64)
    return {
        CLASS_MASK: FeatureRun(Feature(Kind.BYTES, np.full(counts.sum(), None, object)), counts),
        CLASS_MASK_FORMAT: FeatureRun(_texts(["png"] * len(entries)), np.ones_like(counts)),
    }


def _choose_skeletons(found: AnnotationSet, point_count: int, survey: Survey) -> tuple[Skeleton, ...]:
    """Return the skeletons that the set states. Only if it names no points does their number choose one."""
    stated = found.skeletons
    if not stated and found.point_names and len(found.point_names) == point_count:
        stated = (stated_skeleton(found.point_names),)
    if not point_count:
        return ()
    fitting = tuple(each for each in stated if len(each.points) <= point_count)
    if stated and not fitting:
        survey.note("Names of more keypoints than any object has were left out")
    guess = skeletons().get(skeleton_for(point_count) or "")
    if guess is None or any(_contradicts(each, guess) for each in fitting):
        return fitting
    if not found.are_crops:
        survey.note(f"The points have no names, so the skeleton “{guess.name}” was guessed from their number")
    return (guess,)


def _contradicts(stated: Skeleton, guess: Skeleton) -> bool:
    has_other_pairs = stated.knows_pairs and stated.mirror_order != guess.mirror_order
    return are_names(stated.points) or bool(stated.edges) or has_other_pairs


def _number_classes(
    listed: dict[int, str], classes: _Classes, has_objects: bool, survey: Survey
) -> dict[int, str]:
    """Give names without an id one, in alphabetical order: from 1 for objects, from 0 for labels."""
    names = dict(listed)
    for id_, name in sorted((id_, name) for id_, name in classes if id_ is not None and name):
        if names.setdefault(id_, name) != name:
            survey.note("Class ids that have several names were kept so", id_)
    used = [*names, *(id_ for id_, _ in classes if id_ is not None)]
    unlisted = {name or "object" for id_, name in classes if id_ is None} - set(names.values())
    new = sorted(unlisted, key=lambda name: (name == IGNORED_CLASS, name))
    for name in new if listed else ():
        survey.note("Classes that the label map lacks were added to it", name)
    spellings = Counter(map(_fold_spelling, [*names.values(), *new]))
    for name in new:
        if spellings[_fold_spelling(name)] > 1:
            survey.note("Classes that differ only in spelling were kept apart", f"“{name}”")
    if has_objects and any(id_ == 0 for id_, _ in classes):
        survey.note("Class id 0 was kept, though the Object Detection API reserves it for the background")
    return names | dict(enumerate(new, max(used, default=0 if has_objects else -1) + 1))


def _leave_out_unplaced(entries: Iterable[ImageEntry], survey: Survey) -> None:
    """Take out the objects that are nowhere, so that an entry's objects are those of its record."""
    for entry in entries:
        placed = [at for at, instance in enumerate(entry.instances) if instance.box or instance.bounds()]
        if len(placed) < len(entry.instances):
            survey.note("Objects with neither a box nor a labelled point were left out", entry.name)
            entry.keep_objects(placed)
        if any(instance.box is None for instance in entry.instances):
            survey.note("Landmarks without a box were given the box around them")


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
    return record | {CONVERTED_LAYOUT_MARKER: _texts(["mtcnn"])}


def _fold_spelling(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip(" .")


def _texts(texts: Iterable[str]) -> Feature:
    return Feature.of_bytes(text.encode(errors="replace") for text in texts)
