"""Which class gives an object its colour, and a frame's masks in those colours."""

import numpy as np

from curator.arrays import Pixels
from curator.gui.class_colours import class_rgb
from curator.layouts import Annotation, Frame, Label
from curator.layouts.mask_overlay import mask_indices

_MASK_OPACITY = 115
_HIGHEST_MASK_VALUE = 4095


def object_class(annotation: Annotation, index: int) -> Label | None:
    """Return what decides an object's colour: its class id, its class name, or else the record's label."""
    if index < len(annotation.classes):
        if annotation.classes[index] is not None:
            return annotation.classes[index]
        if annotation.names[index] is not None:
            return annotation.names[index]
    return annotation.label


def mask_tint(frame: Frame, at_most: int | None = None) -> Pixels | None:
    """Colour a frame's masks as a translucent RGBA picture, reduced to about `at_most` pixels a side.

    An instance has its object's colour, and a class its own. This is slow, so it runs as a record is loaded.
    """
    spec = frame.layout.masks
    if not spec.instances and not spec.classes:
        return None
    indices = mask_indices(frame)
    if indices is None:
        return None
    step = max(max(indices.shape) // at_most, 1) if at_most else 1
    indices = np.clip(indices[::step, ::step], 0, _HIGHEST_MASK_VALUE)
    has_instances = bool(frame.record.get(spec.instances or ""))
    colours = [(0, 0, 0, 0)]
    for value in range(1, int(indices.max()) + 1):
        class_ = object_class(frame.annotation, value - 1) if has_instances else value
        colours.append((*class_rgb(class_), _MASK_OPACITY))
    tint: Pixels = np.array(colours, np.uint8)[indices]
    return tint
