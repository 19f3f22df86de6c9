"""Figures about polygons, masks and rotated boxes.

They take decoding and geometry, so the scan leaves them out. A pass works them out when they are asked for.
"""

from curator.dataset.figures.measuring import ShapePass, has_shapes, measure_records, shape_features
from curator.dataset.figures.tables import ShapeFigures

__all__ = ["ShapeFigures", "ShapePass", "has_shapes", "measure_records", "shape_features"]
