"""Saving into folders of images with masks."""

from collections import defaultdict

from curator.errors import CannotHold
from curator.exchange.changes import EntryChange, SetChange
from curator.exchange.mask_files import numbers_in
from curator.exchange.patchers.mask_files import save_class_mask, save_object_mask
from curator.exchange.patchers.patched_files import PatchedFiles
from curator.exchange.patchers.patcher import Patcher
from curator.exchange.patchers.voc import edit_lists
from curator.exchange.readers.voc_masks import class_under, root_of
from curator.exchange.source import SetSource
from curator.geometry import Box, Mask


def _patch(change: SetChange, source: SetSource, files: PatchedFiles) -> None:
    dropped = defaultdict(list)
    for each in change.entries:
        save_class_mask(each, source, files.changes)
        if each.changes_objects:
            _require_held(each)
            save_object_mask(each, source, files.changes)
        if each.is_dropped and (root := root_of(each.entry)):
            dropped[root].append(each)
    for root, changes in dropped.items():
        edit_lists(root, changes, files)


def _require_held(change: EntryChange) -> None:
    """Refuse the objects that the two masks cannot describe."""
    name = change.entry.name
    file = change.entry.class_mask
    classes = change.class_mask
    if classes is None and file and file.exists:
        classes = numbers_in(file)
    reclassed = [each.new for each in change.edited if each.changes_class]
    for instance in [*(each.new for each in change.edited), *change.added]:
        if instance.shape(Mask) is None:
            raise CannotHold(f"An object of {name} has no mask, and this set holds nothing else of it.")
    for instance in [*reclassed, *change.added] if classes is not None else ():
        mask = instance.shape(Mask)
        assert mask is not None and classes is not None
        if class_under(mask, classes) != instance.class_id:
            raise CannotHold(
                f"In this set an object has the class of its pixels, so paint the class mask of {name} too."
            )


PATCHER = Patcher("A folder of masks", _patch, (Box, Mask), has_splits=False)
