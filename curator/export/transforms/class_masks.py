"""Giving the pixels of a class mask the new ids of their classes."""

import numpy as np

from curator.errors import CuratorError, Remedy
from curator.layouts import Frame, Layout, Undecodable
from curator.layouts.class_remapping import ClassRemapping
from curator.layouts.shapes.mask_forms import MaskForm, form_of
from curator.layouts.shapes.masks import mask_plane, stored_masks, write_class_mask
from curator.messages import Changes
from curator.object_class import ObjectClass


def remapped_class_mask(frame: Frame, remapping: ClassRemapping, may_merge: bool) -> Changes:
    """Return the change to a frame's class mask. The ignore value stays, and so does 0 unless it is named."""
    layout = frame.layout
    feature = frame.record.get(layout.masks.classes or "")
    if not feature or not layout.mask_has_object_classes:
        return {}
    if frame.image.size is None:
        raise Undecodable("The image's size is not known, so its class mask cannot be read.")
    stored = stored_masks(feature, frame.image.size)[0]
    if form_of(stored) is MaskForm.COLOURS:
        raise CuratorError("The class mask holds colours of unknown classes, so they cannot be changed.")
    size = (stored.shape[1], stored.shape[0])
    plane = mask_plane(stored, size)
    old_values = np.unique(plane)
    new_values = [_new_value(value, layout, remapping) for value in old_values.tolist()]
    if not may_merge and len(set(new_values)) < len(new_values):
        raise CuratorError(
            "Renumbering would merge a class with a value of the class mask that is no known class. "
            "Give a label map that names every value.",
            remedy=Remedy.LABEL_MAP,
        )
    new_plane = np.array(new_values)[np.searchsorted(old_values, plane)]
    return frame.merged(write_class_mask(layout.masks, frame.record, new_plane, size))


def _new_value(value: int, layout: Layout, remapping: ClassRemapping) -> int:
    name = layout.class_names.get(value)
    if value == layout.masks.ignore or (value == 0 and name is None):
        return value
    new_id = remapping.remap(ObjectClass(value, name)).id
    return value if new_id is None else new_id
