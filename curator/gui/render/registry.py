"""The view of each kind of shape."""

from curator.gui.render.boxes import BoxView
from curator.gui.render.keypoints import KeypointView
from curator.gui.render.masks import MaskView
from curator.gui.render.polygons import PolygonView
from curator.gui.render.rotated_boxes import RotatedBoxView
from curator.gui.render.shape_view import ShapeView

SHAPE_VIEWS: tuple[ShapeView, ...] = (
    MaskView(),
    BoxView(),
    RotatedBoxView(),
    PolygonView(),
    KeypointView(),
)
"""In the order of painting, from the bottom up."""
