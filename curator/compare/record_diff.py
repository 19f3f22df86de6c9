"""How two versions of one record differ."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

from curator.compare.changes import Change, Part
from curator.compare.image_diff import ImageDiff, compare_images, compare_masks
from curator.compare.object_diff import ObjectDiff, scaled_to
from curator.compare.precision import Precision
from curator.dataset.figures import shape_features
from curator.layouts import Frame
from curator.layouts.shapes import areas, attributes
from curator.messages import differences
from curator.messages.values import summary


@dataclass(frozen=True, eq=False)
class FrameDiff:
    """One image of each version. Their objects are compared as they lie on our image."""

    ours: Frame
    theirs: Frame
    precision: Precision

    @cached_property
    def image(self) -> ImageDiff | None:
        return compare_images(self.ours.image, self.theirs.image)

    @cached_property
    def objects(self) -> ObjectDiff:
        ours = self.ours.annotation
        return ObjectDiff(ours, scaled_to(self.theirs.annotation, ours.size), self.precision)

    @property
    def has_other_pixels(self) -> bool:
        return self.image is not None and not self.image.has_same_pixels

    def annotation_changes(self) -> Iterator[Change]:
        """Describe the label, the objects and the masks."""
        yield from self.objects.changes()
        yield from compare_masks(self.ours, self.theirs, self.objects.pairs)


@dataclass(frozen=True, eq=False)
class RecordDiff:
    """Two versions of a record, each given by its first frame.

    With `annotations_only`, only pixels, classes and shapes count. Otherwise every feature does.
    """

    ours: Frame
    theirs: Frame
    precision: Precision
    annotations_only: bool

    @cached_property
    def frames(self) -> list[FrameDiff]:
        """The frames that both have."""
        pairs = zip(self.ours.every(), self.theirs.every(), strict=False)
        return [FrameDiff(ours, theirs, self.precision) for ours, theirs in pairs]

    @cached_property
    def changes(self) -> list[Change]:
        changes = []
        if self.ours.count != self.theirs.count:
            changes.append(Change(Part.IMAGE, "frames", str(self.ours.count), str(self.theirs.count)))
        for frame in self.frames:
            own = list(frame.annotation_changes())
            if frame.image and (frame.has_other_pixels or not self.annotations_only):
                own.insert(0, frame.image.change)
            prefix = f"{frame.ours.title}: " if self.ours.count > 1 else ""
            changes += [change._replace(subject=prefix + change.subject) for change in own]
        if not self.annotations_only:
            changes += self._feature_changes(_parts_of(changes))
        return changes

    @property
    def parts(self) -> Part:
        """What differs. It is false if nothing does."""
        return _parts_of(self.changes)

    def _feature_changes(self, reported: Part) -> list[Change]:
        """Describe the features that differ, except where the reported parts account for that."""
        ours = self.ours.whole
        theirs = self.theirs.whole
        explained = self._features_of_moved_objects()
        for frame in (self.ours, self.theirs):
            explained |= _features_of(reported, frame)
        return [
            Change(Part.FEATURES, name, summary(ours.get(name)), summary(theirs.get(name)))
            for name in differences(ours, theirs)
            if name not in explained
        ]

    def _features_of_moved_objects(self) -> set[str]:
        """Name the objects' lists that differ only because objects came or went."""
        uneven = [
            frame
            for frame in self.frames
            if len(frame.objects.matches.only_ours) or len(frame.objects.matches.only_theirs)
        ]
        if not uneven:
            return set()
        names: set[str] = set()
        for side in (self.ours, self.theirs):
            names.update(attributes.list_names(side.layout, side.whole))
            names.update(filter(None, [side.layout.objects.count]))
        return names - {name for frame in self.frames for name in _changed_attributes(frame)}


def _parts_of(changes: list[Change]) -> Part:
    return reduce(operator.or_, (change.part for change in changes), Part(0))


def _features_of(parts: Part, frame: Frame) -> set[str]:
    """Name the features in which a layout stores these parts, and those that follow from them."""
    layout = frame.layout
    names: set[str | None] = set()
    if Part.IMAGE in parts:
        names |= layout.image_features
    if Part.BOXES in parts and layout.boxes:
        names.update(layout.boxes.features, _area_names(frame))
    if Part.LANDMARKS in parts and layout.landmarks:
        names.update(layout.landmarks.features, [layout.landmarks.visibility, layout.landmarks.labelled])
    if Part.CLASSES in parts:
        names.update(layout.class_features, [layout.label.feature, layout.label.text])
    if Part.MASKS in parts:
        names.update(shape_features(layout), _area_names(frame))
    return set(filter(None, names))


def _area_names(frame: Frame) -> list[str]:
    return areas.area_names(frame.layout, frame.record, len(frame.annotation.boxes))


def _attribute_names(frame: Frame) -> set[str]:
    layout = frame.layout
    names = set(attributes.attribute_names(layout, frame.record, len(frame.annotation)))
    return names - set(_area_names(frame)) - _features_of(Part.LANDMARKS | Part.MASKS, frame)


def _changed_attributes(frame: FrameDiff) -> Iterator[str]:
    """Name the attributes, such as `difficult`, in which some matched objects differ."""
    matches = frame.objects.matches
    for name in _attribute_names(frame.ours) & _attribute_names(frame.theirs):
        ours = frame.ours.record[name].values[matches.ours]
        theirs = frame.theirs.record[name].values[matches.theirs]
        if ours.tolist() != theirs.tolist():
            yield name
