"""A frame's masks as a translucent picture."""

import numpy as np

from curator.arrays import Pixels
from curator.gui.render import painting
from curator.gui.widgets import theme
from curator.layouts import Frame
from curator.layouts.shapes.masks import mask_indices

_OPACITY = 115


def mask_tint(frame: Frame, at_most: int | None = None) -> Pixels | None:
    """RGBA. An instance has its object's colour, and a class its own."""
    spec = frame.layout.masks
    if not (spec.instances or spec.classes) or (indices := mask_indices(frame)) is None:
        return None
    step = max(max(indices.shape) // at_most, 1) if at_most else 1
    indices = np.clip(indices[::step, ::step], 0, 4095)
    by_object = bool(frame.record.get(spec.instances or ""))
    numbers = range(1, int(indices.max()) + 1)
    classes = [
        painting.object_class(frame.annotation, number - 1) if by_object else number for number in numbers
    ]
    colours = [
        (0, 0, 0, 0),
        *((c.red(), c.green(), c.blue(), _OPACITY) for c in map(theme.class_colour, classes)),
    ]
    tint: Pixels = np.array(colours, np.uint8)[indices]
    return tint
