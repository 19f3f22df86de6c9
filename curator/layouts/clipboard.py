"""Copying an object out of its record, and pasting it into another, whatever its layout."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from curator.errors import CuratorError
from curator.geometry import Affine, Box, Instance, Keypoints, Size
from curator.layouts.editor import Editor
from curator.layouts.frames import Frame
from curator.layouts.image import losses
from curator.layouts.shapes import areas, attributes, unmodelled

_MARGIN = 1e-9
"""The pixels that a moved object keeps from the image's edge, so that rounding cannot take it outside."""


class Clipping(NamedTuple):
    """A copied object, and what must be known of the image that it came from."""

    instance: Instance
    """Its attributes go by the full names of their features."""
    image_size: Size
    placed_attributes: tuple[str, ...]
    """Those that are only true in an image of that size."""


def copy_object(frame: Frame, index: int) -> Clipping:
    """Copy an object with its class and attributes. Its area is left out, since pasting measures that."""
    layout = frame.layout
    record = frame.record
    annotation = frame.annotation
    names = attributes.attribute_names(layout, record, len(annotation))
    derived = areas.area_names(layout, record, len(annotation))
    values = {name: record[name].values[index] for name in names if name not in derived}
    placed = unmodelled.find_stale(layout, record, annotation.size, unmodelled.Motion.CROP)
    instance = replace(annotation.whole_instance(index), attributes=values)
    return Clipping(instance, annotation.size, tuple(name for name in names if name in placed))


def paste_object(editor: Editor, clipping: Clipping) -> int:
    """Add the object at the same pixels or, in an image of another size, as near to them as it fits.

    Where a record holds one object, it takes that one's place.
    """
    instance = clipping.instance
    size = editor.frame.image.size
    if size and size != clipping.image_size:
        stale = [losses.of_geometry(name) for name in clipping.placed_attributes if name in editor.record]
        losses.refuse("Pasting into an image of another size", stale)
        instance = _fit_into(instance, size)
    index = _add_shapes(editor, instance)
    for name in attributes.attribute_names(editor.layout, editor.record, len(editor.annotation)):
        if name in instance.attributes:
            editor.set_value(name, index, instance.attributes[name])
    return index


def _add_shapes(editor: Editor, instance: Instance) -> int:
    """Store those of an object's shapes that the layout has a place for, and return its index."""
    layout = editor.layout
    landmarks = layout.landmarks
    keypoints = instance.keypoints
    index = None
    regions = [shape for shape in instance.shapes if not isinstance(shape, Box | Keypoints)]
    stored = [shape for shape in regions if layout.codec_of(type(shape))]
    box = instance.box or Instance(tuple(regions)).bounds()
    if box is not None and layout.boxes:
        index = editor.put_box(box, instance.class_id, instance.name)
    elif stored:
        index = editor.add_object(stored[0])
    if keypoints is not None and landmarks and landmarks.count in (0, len(keypoints)):
        if index is None and not landmarks.single:
            index = editor.add_points(keypoints.points, keypoints.visibility)
        else:
            index = index or 0
            editor.set_shape(index, keypoints)
    if index is None:
        raise CuratorError("This layout has no place for the copied object.")
    for shape in stored:
        editor.place_shape(index, shape)
    if region := editor.annotation.region(index):
        editor.set(areas.measure_region(layout, editor.record, editor.annotation, index, region))
    class_ = instance.name if instance.class_id is None else instance.class_id
    if class_ is not None and layout.has_object_classes and not layout.boxes:
        editor.set_class([index], class_, instance.name)
    return index


def _fit_into(instance: Instance, size: Size) -> Instance:
    """Move an object into an image, and shrink it if it is too large. It keeps its proportions."""
    bounds = instance.bounds()
    if bounds is None:
        return instance
    room = np.array(size) - _MARGIN
    start = np.array([bounds.left, bounds.top])
    extent = np.array([bounds.width, bounds.height])
    scale = 1 / max(1.0, *(extent / room))
    new_start = np.maximum(np.minimum(start, room - extent * scale), 0)
    offset = new_start - start * scale
    return instance.transformed(Affine.scaling(scale, scale).then(Affine.translation(*offset)))
