"""From the edits of a set's record back to its annotation, in the coordinates of its file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from curator.arrays import Array
from curator.document import Snapshot
from curator.errors import CannotHold
from curator.exchange.changes import EntryChange, ObjectChange
from curator.exchange.object_tracking import track_objects
from curator.exchange.patchers.patcher import Patcher
from curator.exchange.photos import Photo
from curator.exchange.region_features import MASKS, layout_with_regions
from curator.exchange.regions import REGIONS, are_alike, resolved, with_written_values
from curator.exchange.vocabulary import SPLIT, class_name
from curator.geometry import UNLABELLED, Affine, Box, Instance, Keypoints, Mask, Polygon, RotatedBox, Shape
from curator.layouts.annotation import read_annotation
from curator.layouts.markers import SKELETON_MARKER
from curator.layouts.shapes.attributes import attribute_names, uneven_lists
from curator.layouts.shapes.masks import InstanceMasks, class_mask
from curator.layouts.specs import CLASS_MASK, CLASS_MASK_FORMAT, MaskSpec
from curator.messages import Record, differences, first
from curator.messages.values import as_text

_UNIT = (1, 1)
_PREFIX = "image/object/"
_POINT_NAMES = "image/object/keypoint/text"
_SHAPE_NOUNS = {
    Box: "boxes",
    Keypoints: "landmarks",
    Polygon: "polygons",
    Mask: "masks",
    RotatedBox: "rotated boxes",
}


class RecordComparer:
    """Says what the edits of a set's records mean for their entries, or refuses what the format lacks."""

    def __init__(self, snapshot: Snapshot, patcher: Patcher, names: Mapping[int, str]) -> None:
        """`names` are the classes as they are to be."""
        self.guessed: list[str] = []
        """The images whose objects had to be paired by their overlap."""
        self._snapshot = snapshot
        self._patcher = patcher
        self._names = names
        self._ids = {name: id_ for id_, name in names.items()}
        self._layout = layout_with_regions()  # Records are made in this, whichever shows them.

    def compare(self, number: int, photo: Photo) -> EntryChange:
        change = EntryChange(number, photo)
        records = self._states(number)
        stored = records[0]
        edited = records[-1]
        changed = set(differences(stored, edited))
        label = self._layout.label
        if SPLIT in changed and self._patcher.has_splits:
            changed.remove(SPLIT)
            split = as_text(first(edited, SPLIT) or b"")
            change.split = None if split == (photo.entry.split or "") else split
        if self._patcher.has_labels and changed & {label.feature, label.text}:
            changed -= {label.feature, label.text}
            change.label = self._new_label(stored, edited)
        if CLASS_MASK in changed and photo.entry.class_mask:
            changed -= {CLASS_MASK, CLASS_MASK_FORMAT}
            change.class_mask = self._new_class_mask(edited, photo)
        if self._patcher.shapes:
            changed -= self._object_features(stored, edited)
        if changed:
            raise self._refusal(_describe_feature(min(changed, key=_telling_first)), photo)
        if self._patcher.shapes:
            self._compare_objects(change, records)
        return change

    def _states(self, number: int) -> list[Record]:
        """Decode a record as it is on disk, and after each step.

        An edits file sets one list at a time. What lies between two such steps is no state of the objects.
        """
        dataset = self._snapshot.dataset
        operations = self._snapshot.overlay.operations(number)
        payload = self._snapshot.stored(number)
        states = [dataset.decode(payload)]
        is_partial = [len(operation.features) == 1 for operation in operations]
        for at, operation in enumerate(operations):
            payload = operation.apply(dataset.message, payload)
            if is_partial[at : at + 2] != [True, True]:
                states.append(dataset.decode(payload))
        return states

    def _refusal(self, what: str, photo: Photo) -> CannotHold:
        return CannotHold(f"{self._patcher.title} has no place for {what}, as in {photo.entry.name}.")

    # Classes

    def _new_label(self, stored: Record, edited: Record) -> str:
        old = read_annotation(self._layout, stored, _UNIT)
        new = read_annotation(self._layout, edited, _UNIT)
        if not isinstance(new.label, int):
            return new.label or ""
        is_stale = new.label != old.label and new.label_name == old.label_name
        name = self._names.get(new.label) if is_stale else new.label_name
        return class_name(name) or str(new.label)

    def _new_class_mask(self, edited: Record, photo: Photo) -> Array:
        plane = class_mask(MaskSpec(CLASS_MASK), edited, photo.size)
        if plane is None:
            raise self._refusal("the removal of a class mask", photo)
        return plane

    def _class_of(self, new: Instance, old: Instance | None) -> tuple[int | None, str | None]:
        """Give an object's class. If only its id or only its name was edited, that decides the other."""
        class_id = new.class_id
        name = class_name(new.name)
        if class_id is not None and (name is None or (old and old.name == name and old.class_id != class_id)):
            return class_id, self._names.get(class_id)
        if class_id is not None and self._names.get(class_id) == name:
            return class_id, name
        return self._ids.get(name or "", class_id), name

    # Objects

    def _object_features(self, stored: Record, edited: Record) -> set[str | None]:
        """Name the features that are judged object by object."""
        layout = self._layout
        shapes = [name for codec in layout.codecs for name in codec.features]
        count = len(read_annotation(layout, edited, _UNIT))
        attributes = attribute_names(layout, edited, count)
        emptied = [name for name in stored if name.startswith(_PREFIX)] if not count else []
        described = [_POINT_NAMES] if SKELETON_MARKER in stored else [_POINT_NAMES, SKELETON_MARKER]
        return {*shapes, *layout.class_features, *attributes, *emptied, *described}

    def _read_objects(self, record: Record, masks: InstanceMasks) -> list[Instance] | None:
        """Read a record's objects with their attributes. None if its lists do not agree.

        Masks are in pixels, and all else in fractions.
        """
        layout = self._layout
        assert layout.boxes is not None
        annotation = replace(read_annotation(layout, record, _UNIT), masks=masks)
        count = len(annotation)
        lengths = {len(record.get(name or "", ())) for name in (*layout.boxes.features, layout.boxes.label)}
        if lengths != {count} or not np.isfinite(annotation.boxes).all():
            return None
        regions = [name for codec in layout.codecs if codec.kind in REGIONS for name in codec.features]
        if set(regions).intersection(uneven_lists(layout, record, count)):
            return None
        names = [name for name in attribute_names(layout, record, count) if name != _POINT_NAMES]
        lists = {name.removeprefix(_PREFIX): record[name].values.tolist() for name in names}
        return [
            replace(instance, attributes={word: _plain(values[at]) for word, values in lists.items()})
            for at, instance in enumerate(map(annotation.whole_instance, range(count)))
        ]

    def _read_states(self, records: Sequence[Record], photo: Photo) -> list[list[Instance] | None]:
        """Read the objects of each state of a record. A mask that stays the same is decoded once."""
        states = []
        earlier = InstanceMasks()
        for record in records:
            masks = InstanceMasks(record.get(MASKS), photo.size)
            masks.reuse(earlier)
            states.append(self._read_objects(record, masks))
            earlier = masks
        return states

    def _compare_objects(self, change: EntryChange, records: Sequence[Record]) -> None:
        entry = change.entry
        read = self._read_states(records, change.photo)
        before = read[0]
        after = read[-1]
        if before is None or after is None:
            raise CannotHold(f"The lists of the boxes of {entry.name} differ in length, or lack a number.")
        tracked = track_objects([objects for objects in read if objects is not None])
        kept = [index for index in tracked.origins if index is not None]
        if tracked.origins[: len(kept)] != sorted(kept):
            raise self._refusal("another order of the objects", change.photo)
        if tracked.is_guess:
            self.guessed.append(entry.name)
        change.deleted = [entry.object_places[index] for index in sorted(set(range(len(before))) - set(kept))]
        for index, instance in zip(tracked.origins, after, strict=True):
            new = _as_in_file(instance, change.photo)
            if index is None:
                change.added.append(self._added(new, records[0], change.photo))
                continue
            written = resolved(entry.instances[index])
            if edited := self._edited(written, _as_in_file(before[index], change.photo), new, change.photo):
                change.edited.append(ObjectChange(entry.object_places[index], written, edited))

    def _added(self, new: Instance, stored: Record, photo: Photo) -> Instance:
        words = [word for word, value in new.attributes.items() if value and _PREFIX + word not in stored]
        self._require_place([shape for shape in new.shapes if shape.bounds()], words, photo)
        class_id, name = self._class_of(new, None)
        return replace(new, class_id=class_id, name=name)

    def _edited(self, written: Instance, old: Instance, new: Instance, photo: Photo) -> Instance | None:
        """Return the object that the file has, with just the values in which `new` differs from `old`."""
        if old.keypoints and len(old.keypoints) != len(new.keypoints or ()):
            raise self._refusal("another number of landmarks", photo)
        merged = [_merge(written.shape(type(each)), old.shape(type(each)), each) for each in new.shapes]
        shapes = [shape for shape in merged if shape is not None]
        attributes = {
            word: value for word, value in new.attributes.items() if value != old.attributes.get(word, 0)
        }
        changes_class = (old.class_id, old.name) != (new.class_id, new.name)
        removed = [kind for kind in REGIONS if old.shape(kind) and not new.shape(kind)]
        if not (shapes or removed or attributes or changes_class):
            return None
        self._require_place(shapes, list(attributes), photo)
        result = replace(written, attributes={**written.attributes, **attributes})
        for kind in removed:
            result = result.without_shape(kind)
        for shape in shapes:
            result = result.with_shape(shape)
        if changes_class:
            class_id, name = self._class_of(new, old)
            result = replace(result, class_id=class_id, name=name)
        return result

    def _require_place(self, shapes: Sequence[Shape], attributes: Sequence[str], photo: Photo) -> None:
        for shape in shapes:
            if type(shape) not in self._patcher.shapes:
                raise self._refusal(_SHAPE_NOUNS.get(type(shape), "this kind of shape"), photo)
        for word in attributes:
            if word not in self._patcher.attributes:
                raise self._refusal(f"an object's “{word}”", photo)


def _as_in_file(instance: Instance, photo: Photo) -> Instance:
    """Take an object from the stored image of its record to the coordinates of its file."""
    size = _UNIT if photo.entry.in_fractions else photo.annotated_size
    to_file = Affine.exif(photo.orientation, _UNIT).then(Affine.scaling(*size))
    moved = instance.without_shape(Mask).transformed(to_file)
    mask = instance.shape(Mask)
    if mask and photo.is_turned:
        mask = mask.transformed(Affine.exif(photo.orientation, photo.size))
    return moved.with_shape(mask) if mask else moved


def _merge(written: Shape | None, old: Shape | None, new: Shape) -> Shape | None:
    """Return a shape with the file's exact values wherever it was not edited. None if it is unchanged.

    Records hold 32-bit numbers, so `old` is only near to what is written.
    """
    if isinstance(new, Box) and isinstance(old, Box):
        if new == old:
            return None
        return Box.of(np.where(np.equal(old, new), written, new)) if isinstance(written, Box) else new
    if isinstance(new, Keypoints):
        return _merge_keypoints(written, old, new)
    return None if are_alike(old, new) else with_written_values(written, old, new)


def _merge_keypoints(written: Shape | None, old: Shape | None, new: Keypoints) -> Keypoints | None:
    if not isinstance(old, Keypoints) or not isinstance(written, Keypoints):
        return new if new.bounds() else None
    is_same = (old.points == new.points) | (np.isnan(old.points) & np.isnan(new.points))
    if is_same.all() and (old.visibility == new.visibility).all():
        return None
    count = len(written)  # A record gives each object as many points as any in the set has.
    if (new.visibility[count:] != UNLABELLED).any():
        raise CannotHold(f"An object that has {count} landmarks in its file cannot be given more.")
    return Keypoints(np.where(is_same[:count], written.points, new.points[:count]), new.visibility[:count])


def _plain(value: Any) -> Any:
    return as_text(value) if isinstance(value, bytes) else value


def _telling_first(name: str) -> tuple[bool, str]:
    return name != "image/encoded", name


def _describe_feature(name: str) -> str:
    descriptions = {"image/encoded": "a change to the image itself", SPLIT: "a split"}
    descriptions |= dict.fromkeys((CLASS_MASK, CLASS_MASK_FORMAT), "a class mask")
    return descriptions.get(name, f"a change to “{name}”")
