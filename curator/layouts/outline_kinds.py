"""What a layout can store an object's outline as."""

from curator.geometry import Box, Mask, Polygon, RotatedBox, Shape
from curator.layouts.layout import Layout

_PREFERRED: tuple[type[Shape], ...] = (Polygon, Mask, RotatedBox)
"""In the order in which they are preferred to a box."""


def outlines_classes(layout: Layout) -> bool:
    """Say whether an outline has to be painted into a class mask, since objects can have none."""
    return bool(layout.masks.classes) and not any(map(layout.codec_of, _PREFERRED))


def outline_kind(layout: Layout, chosen: type[Shape] | None = None) -> type[Shape]:
    """Return the chosen kind if the layout holds it, and else the best that it does hold."""
    if outlines_classes(layout):
        return Mask
    kinds = filter(None, (chosen, *_PREFERRED))
    return next((kind for kind in kinds if layout.codec_of(kind)), Box)
