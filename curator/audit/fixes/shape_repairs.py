"""What the fixes do to one frame's polygons, masks and rotated boxes.

A finding about the class mask names no object, so each repair of masks looks for what it mends.
"""

from collections.abc import Sequence

import numpy as np

from curator.errors import CuratorError
from curator.geometry import Mask, Polygon, RotatedBox
from curator.geometry.conversions import convert
from curator.geometry.outlines import is_flat, untangle
from curator.layouts import Editor
from curator.layouts.image.stored import StoredImage
from curator.layouts.mask_classes import mask_value_names
from curator.layouts.shapes.mask_forms import MaskForm, as_grey_png, form_of
from curator.layouts.shapes.masks import stored_masks
from curator.messages import Feature


def resize_masks(editor: Editor, objects: Sequence[int]) -> None:
    """Store masks as they are shown: stretched over the image, without blending their values."""
    for index in objects:
        editor.place_shape(index, editor.annotation.shape(index, Mask) or Mask.empty())
    plane = editor.frame.class_mask()
    if plane is not None:
        editor.set_class_mask(plane)


def store_masks_as_grey(editor: Editor, _: Sequence[int]) -> None:
    spec = editor.layout.masks
    for name in filter(None, (spec.instances, spec.classes)):
        masks = _stored(editor, name)
        coloured = [index for index, mask in enumerate(masks) if form_of(mask) is not MaskForm.PLAIN]
        if not coloured:
            continue
        files = editor.record[name].values.tolist()
        for index in coloured:
            files[index] = as_grey_png(masks[index], is_of_object=name == spec.instances)
        editor.set({name: editor.record[name].with_values(files)})
        stated_format = name.removesuffix("encoded") + "format"
        if name.endswith("/encoded") and stated_format in editor.record:
            editor.set({stated_format: Feature.of_bytes(["png"])})


def ignore_unknown_values(editor: Editor, _: Sequence[int]) -> None:
    plane = editor.frame.class_mask()
    if plane is None:
        return
    if form_of(_stored(editor, editor.layout.masks.classes)[0]) is MaskForm.COLOURS:
        raise CuratorError("The mask's colours are not Pascal VOC's, so their classes are not known.")
    is_known = np.isin(plane, list(mask_value_names(editor.layout)))
    editor.set_class_mask(np.where(is_known, plane, editor.layout.masks.ignore))


def fill_boxes(editor: Editor, objects: Sequence[int]) -> None:
    for index in objects:
        if (box := editor.annotation.box(index)) is not None:
            editor.set_shape(index, convert(box, Mask, editor.annotation.size).shape)


def fit_boxes(editor: Editor, objects: Sequence[int]) -> None:
    """Give objects the bounds of their shapes, as far as those lie in the image."""
    limits = np.tile(editor.annotation.size, 2)
    for index in objects:
        if (region := editor.annotation.region(index)) is not None:
            editor.fit_to_shape(index, type(region))
            editor.move_box(index, editor.annotation.boxes[index].clip(0, limits))


def untangle_outlines(editor: Editor, objects: Sequence[int]) -> None:
    """Split a polygon where it crosses itself. A rotated box gets its corners in order."""
    for index in objects:
        region = editor.annotation.region(index)
        if isinstance(region, Polygon):
            editor.set_shape(index, untangle(region))
        elif isinstance(region, RotatedBox):
            across, down = (region.corners - region.centre).T
            angles = np.arctan2(down, across)
            editor.set_shape(
                index, RotatedBox(region.corners[np.argsort((angles - angles[0]) % (2 * np.pi))])
            )


def remove_flat_parts(editor: Editor, objects: Sequence[int]) -> None:
    """Remove the parts of outlines that enclose nothing. The objects keep their boxes."""
    for index in objects:
        region = editor.annotation.region(index)
        parts = [part for part in region.parts if not is_flat(part)] if isinstance(region, Polygon) else []
        if parts:
            editor.place_shape(index, Polygon(tuple(parts)))
        elif region is not None:
            editor.remove_shape(index, type(region))


def _stored(editor: Editor, name: str | None) -> list[StoredImage]:
    feature = editor.record.get(name or "")
    return stored_masks(feature, editor.annotation.size) if feature else []
