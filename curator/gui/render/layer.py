"""One annotation, as the shape views paint and hit it."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from curator.arrays import Array, Floats
from curator.gui.render.placement import Placement
from curator.gui.state.brush_state import MaskStyle
from curator.gui.state.colouring import object_class
from curator.gui.widgets import theme
from curator.layouts import Annotation, Layout

_OFFSET_MARGIN = 0.16
"""The share of the image's size by which MTCNN's boxes normally stick out of their crop."""


@dataclass(frozen=True, eq=False)
class Layer:
    """An annotation with its place on the screen. It need not be the record's own: a preview is one too."""

    annotation: Annotation
    layout: Layout
    placement: Placement
    class_plane: Array | None = None
    """The class of each pixel."""
    is_thumbnail: bool = False
    """Thumbnails have thinner lines and no captions."""
    has_captions: bool = True
    mask_style: MaskStyle = field(default_factory=MaskStyle)

    def colour_of(self, index: int) -> QColor:
        """Return the colour of an object."""
        return theme.class_colour(object_class(self.annotation, index))


def image_extent(annotation: Annotation, layout: Layout) -> QRectF:
    """Return the image's area, with a margin where boxes are expected to reach beyond it."""
    width, height = annotation.size
    share = _OFFSET_MARGIN if _may_stick_out(layout) else 0
    margin_x = share * width
    margin_y = share * height
    return QRectF(0, 0, width, height).adjusted(-margin_x, -margin_y, margin_x, margin_y)


def drag_limits(annotation: Annotation, layout: Layout, boxes: Array | None = None) -> tuple[Floats, Floats]:
    """Return the lowest and highest x and y to which a drag may take a box.

    That is the image's edge, or as far out as `boxes` already are.
    """
    if _may_stick_out(layout):
        return np.full(2, -np.inf), np.full(2, np.inf)
    allowed = np.array([(0, 0), annotation.size], float)
    if boxes is not None:
        allowed = np.vstack([allowed, boxes.reshape(-1, 2)])
    return np.nanmin(allowed, axis=0), np.nanmax(allowed, axis=0)


def _may_stick_out(layout: Layout) -> bool:
    return layout.boxes is not None and layout.boxes.convention == "offsets"
