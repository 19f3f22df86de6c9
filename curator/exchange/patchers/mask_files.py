"""Saving class masks and masks of objects, each in its file's own format, mode, depth and palette."""

from collections.abc import Iterator

import numpy as np

from curator.arrays import Array
from curator.errors import CannotHold, CuratorError
from curator.exchange.changes import EntryChange, FileChanges
from curator.exchange.mask_files import IGNORE, VOC_OBJECTS, MaskFile, numbers_in, voc_png
from curator.exchange.patchers.patcher import require_free
from curator.exchange.regions import are_alike
from curator.exchange.source import SetSource
from curator.geometry import Mask
from curator.layouts.image import pixels
from curator.layouts.shapes.masks import write_class_mask
from curator.layouts.specs import MaskSpec
from curator.messages import Feature

_FEATURE = "mask"


def save_class_mask(change: EntryChange, source: SetSource, changes: FileChanges) -> None:
    """Write an image's class mask if it was edited, or set its masks aside if it is dropped."""
    entry = change.entry
    if change.is_dropped:
        changes.set_aside += [file.path for file in entry.mask_files]
    elif change.class_mask is not None:
        assert entry.class_mask is not None
        others = (each.class_mask for each in source.found.entries)
        _write(entry.class_mask, change.class_mask, others, changes)


def save_object_mask(
    change: EntryChange, source: SetSource, changes: FileChanges, xml_count: int | None = None
) -> None:
    """Write the mask of an image's objects. With `xml_count`, their numbers are positions in an XML file."""
    entry = change.entry
    painted = [each for each in change.edited if not are_alike(each.old.shape(Mask), each.new.shape(Mask))]
    is_painted = bool(painted) or any(instance.shape(Mask) for instance in change.added)
    file = entry.object_mask
    if file is None and is_painted:
        raise CannotHold(f"An object of {entry.name} has a mask, but this set has no folder {VOC_OBJECTS}.")
    if file is None or not (is_painted or (file.exists and (change.deleted or change.added))):
        return
    old = numbers_in(file) if file.exists else np.zeros(change.photo.size[::-1], np.int32)
    first_new = xml_count + 1 if xml_count is not None else max(entry.object_places, default=0) + 1
    new_numbers = [number for number in range(first_new, first_new + len(change.added)) if number != IGNORE]
    if np.isin(old, new_numbers).any():
        raise CannotHold(
            f"{file.path} has more objects than its XML file, and a new object would take the pixels of one."
        )
    if not (is_painted or change.deleted):
        return
    if old.shape != change.photo.size[::-1] or change.photo.is_turned:
        raise CannotHold(f"{file.path} does not have its image's size or is turned, so it cannot be changed.")
    offset = 0 if xml_count is None else 1
    deleted = [place + offset for place in change.deleted]
    plane = np.where(np.isin(old, [*deleted, *(each.place + offset for each in painted)]), 0, old)
    numbered = [(each.place + offset, each.new) for each in painted]
    for number, instance in [*numbered, *enumerate(change.added, first_new)]:
        if mask := instance.shape(Mask):
            _paint(plane, mask, number, entry.name)
    if xml_count is not None:
        plane = np.where(plane == IGNORE, IGNORE, plane - np.searchsorted(sorted(deleted), plane))
    _write(file, plane, (each.object_mask for each in source.found.entries), changes)


def _paint(plane: Array, mask: Mask, number: int, name: str) -> None:
    if number >= IGNORE:
        raise CannotHold(f"{name} cannot have more than {IGNORE - 1} objects with masks.")
    inside = mask.in_image((plane.shape[1], plane.shape[0]))
    if not np.isin(plane[inside], (0, IGNORE)).all():
        raise CannotHold(
            f"Masks overlap in {name}, but {VOC_OBJECTS} gives each pixel to one object. "
            "Paint with Take Pixels from Other Objects."
        )
    plane[inside] = number


def _write(file: MaskFile, plane: Array, others: Iterator[MaskFile | None], changes: FileChanges) -> None:
    """Put numbers into a mask's file. A new file is made like the first PNG of the others."""
    if file.exists:
        old = file.read()
    else:
        require_free(file.path, changes)
        models = (each for each in others if each and each.exists and each.path.suffix.lower() == ".png")
        model = next(models, None)
        old = model.read() if model else voc_png(plane)
    record = {_FEATURE: Feature.of_bytes([old])}
    try:
        written = write_class_mask(MaskSpec(_FEATURE), record, plane, (plane.shape[1], plane.shape[0]))
    except CuratorError as error:
        raise CannotHold(f"{file.path}: {error}") from error
    data = (written.get(_FEATURE) or record[_FEATURE]).values[0]
    if pixels.format_of(data) != pixels.format_of(old):
        raise CannotHold(f"{file.path} is no PNG, TIFF or BMP, so it would not keep exact values.")
    if data != old or not file.exists:
        changes.writes[file.path] = data
