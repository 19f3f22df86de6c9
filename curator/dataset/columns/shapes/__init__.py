"""A table for each kind of shape. A new kind is one `ShapeKind` in a file of its own, and an entry here."""

from curator.dataset.columns.shapes.boxes import BOXES
from curator.dataset.columns.shapes.kind import ShapeKind
from curator.dataset.columns.shapes.landmarks import LANDMARKS

SHAPE_KINDS: dict[str, ShapeKind] = {kind.name: kind for kind in (BOXES, LANDMARKS)}
"""They are read in this order, so a kind may use the counts of those before it."""

__all__ = ["BOXES", "LANDMARKS", "SHAPE_KINDS", "ShapeKind"]
