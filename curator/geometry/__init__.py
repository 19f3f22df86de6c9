"""Shapes, objects and transforms, in pixels. Nothing here knows how they are stored or drawn.

The y axis points down, and the pixel (x, y) covers x to x + 1 and y to y + 1.
"""

from curator.geometry.affine import Affine, Size, Window
from curator.geometry.box import Box, box_areas, iou, sort_corners, transform_boxes
from curator.geometry.conversions import NOUNS, REGION_KINDS
from curator.geometry.instance import Instance
from curator.geometry.keypoints import HIDDEN, UNLABELLED, VISIBLE, Keypoints
from curator.geometry.mask import Mask
from curator.geometry.polygon import Polygon
from curator.geometry.rotated_box import RotatedBox
from curator.geometry.shape import Shape

__all__ = [
    "HIDDEN",
    "NOUNS",
    "REGION_KINDS",
    "UNLABELLED",
    "VISIBLE",
    "Affine",
    "Box",
    "Instance",
    "Keypoints",
    "Mask",
    "Polygon",
    "RotatedBox",
    "Shape",
    "Size",
    "Window",
    "box_areas",
    "iou",
    "sort_corners",
    "transform_boxes",
]
