"""Proving that a set, read as a save will leave it, says what was meant."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from curator.arrays import Array, Floats, Ints
from curator.errors import CannotHold
from curator.exchange.changes import EntryChange, FileChanges, SetChange
from curator.exchange.entries import ImageEntry
from curator.exchange.mask_files import numbers_in
from curator.exchange.photos import Photo
from curator.exchange.regions import REGIONS, are_alike, region_of, resolved
from curator.exchange.source import SetSource
from curator.geometry import NOUNS, UNLABELLED, Instance
from curator.geometry.conversions import outline_of

_PIXEL_TOLERANCE = 0.51
"""Files of whole pixels get rounded values."""
_FRACTION_TOLERANCE = 1e-5


def require_as_meant(change: SetChange, files: FileChanges, source: SetSource, saved: SetSource) -> Ints:
    """Refuse a save unless every record reads back as it should. Returns the kept records' new numbers."""
    numbers_by_path = defaultdict(list)
    for number, photo in enumerate(saved.photos):
        numbers_by_path[_path_of(photo.entry)].append(number)
    changes = {each.number: each for each in change.entries}
    renames = {change.old_names.get(id_): name for id_, name in change.new_names.items()}
    renames.pop(None, None)
    edited = {_annotation_key(each.entry): each for each in change.entries if each.changes_objects}
    numbers = []
    for number, photo in enumerate(source.photos):
        meant = changes.get(number) or EntryChange(number, photo)
        if meant.is_dropped:
            continue
        if twin := edited.get(_annotation_key(photo.entry)):  # Two splits may list one annotation.
            meant = replace(twin, split=meant.split)
        path = _path_of(photo.entry)
        found = numbers_by_path[files.moves.get(path, path)]
        if not found and meant.split is not None:
            raise CannotHold(
                f"In the split “{meant.split}”, {photo.entry.name} would be outside what is open. "
                "Splits can be changed when the set's whole folder is open."
            )
        fault = _find_fault(meant, saved.photos[found[0]], saved, renames) if found else "would leave the set"
        if fault:
            raise CannotHold(f"If this were saved as {source.reader.title}, {photo.entry.name} {fault}.")
        numbers.append(found.pop(0))
    for extra in numbers_by_path.values():
        if extra:
            name = saved.photos[extra[0]].entry.name
            raise CannotHold(f"If this were saved, the set would also have {name}. Open it again first.")
    return np.array(numbers, np.int64)


def _annotation_key(entry: ImageEntry) -> tuple[object, ...]:
    return entry.file, entry.place, entry.name, _path_of(entry)


def _path_of(entry: ImageEntry) -> Path:
    path = entry.image if isinstance(entry.image, Path) else entry.file
    assert path is not None
    return path


def _find_fault(
    meant: EntryChange, photo: Photo, saved: SetSource, renames: Mapping[str | None, str]
) -> str | None:
    """Say how a record would differ from what it should be, if it would."""
    old = meant.entry
    entry = photo.entry
    if meant.split is not None and meant.split != (entry.split or ""):
        return f"would not be in the split “{meant.split}”"
    label = old.label_name if meant.label is None else meant.label
    if (label or None) != entry.label_name:
        return f"would not have the label “{label}”"
    if meant.class_mask is not None and not _has_class_mask(entry, meant.class_mask):
        return "would have another class mask"
    instances = meant.instances
    if len(instances) != len(entry.instances):
        return f"would have {len(entry.instances)} objects, and not {len(instances)}"
    tolerance = _FRACTION_TOLERANCE if old.in_fractions else _PIXEL_TOLERANCE
    for wanted, found in zip(instances, entry.instances, strict=True):
        name = (
            found.name if found.class_id is None else found.name or saved.examples.names.get(found.class_id)
        )
        if wanted.name and name not in (wanted.name, renames.get(wanted.name)):
            return f"would lose the class name “{wanted.name}”, for which the set has no list"
        if not wanted.name and found.class_id not in (None, wanted.class_id):
            return f"would lose the class {wanted.class_id}"
        if not _has_box(found, wanted, tolerance):
            return "would have a box in another place"
        if not _has_keypoints(found, wanted, tolerance):
            return "would have other landmarks"
        if kind := _differing_region(found, wanted, tolerance):
            return f"would have another {NOUNS[kind]}"
    if instances and (photo.orientation, entry.in_fractions) != (meant.photo.orientation, old.in_fractions):
        return "would have its objects measured in another way"
    return None


def _has_class_mask(entry: ImageEntry, plane: Array) -> bool:
    file = entry.class_mask
    return file is not None and file.exists and np.array_equal(numbers_in(file), plane)


def _has_box(found: Instance, wanted: Instance, tolerance: float) -> bool:
    if found.box == wanted.box:
        return True
    if found.box is None or wanted.box is None:
        return False
    return bool(np.allclose(found.box, wanted.box, rtol=0, atol=tolerance))


def _differing_region(found: Instance, wanted: Instance, tolerance: float) -> type | None:
    """Find a kind of region in which two objects differ. A bare box may come back as its own outline."""
    if all(region_of(found, kind) == region_of(wanted, kind) for kind in REGIONS):
        return None
    found, wanted = resolved(found), resolved(wanted)
    if wanted.region is None and found.region and found.box:
        is_outline_of_box = are_alike(outline_of(found.region), outline_of(found.box), tolerance)
        return None if is_outline_of_box else type(found.region)
    return next(
        (kind for kind in REGIONS if not are_alike(found.shape(kind), wanted.shape(kind), tolerance)), None
    )


def _has_keypoints(found: Instance, wanted: Instance, tolerance: float) -> bool:
    """Compare the labelled points. Where points go by name, their numbers may change."""
    if found.keypoints is None and wanted.keypoints is None:
        return True
    rows = [_labelled_points(instance) for instance in (found, wanted)]
    if len(rows[0]) != len(rows[1]):
        return False
    is_near = np.abs(rows[0][:, None] - rows[1][None]).max(axis=2, initial=0) <= tolerance
    return bool(is_near.any(axis=0).all() and is_near.any(axis=1).all())


def _labelled_points(instance: Instance) -> Floats:
    """List x, y and visibility of each labelled point."""
    keypoints = instance.keypoints
    if keypoints is None:
        return np.empty((0, 3))
    rows = np.column_stack([keypoints.points, keypoints.visibility])
    return np.asarray(rows[keypoints.visibility != UNLABELLED])
