"""The view of each kind of shape."""

from curator.gui.render.boxes import BoxView
from curator.gui.render.keypoints import KeypointView
from curator.gui.render.masks import MaskView
from curator.gui.render.shape_view import ShapeView

SHAPE_VIEWS: tuple[ShapeView, ...] = (
    MaskView(),
    BoxView(),
    KeypointView(),
)
"""In the order of painting, from the bottom up."""
