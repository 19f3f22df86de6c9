"""What a codec does: it reads, writes and moves one kind of shape in a record."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from curator.geometry import Affine, Mask, Polygon, RotatedBox, Shape, Size
from curator.layouts.specs import ListSpec
from curator.messages import Changes, Feature, Record
from curator.object_class import Label

S = TypeVar("S", bound=Shape)

BLANKS: dict[type, Shape] = {
    Polygon: Polygon(),
    Mask: Mask.empty(),
    RotatedBox: RotatedBox.of(np.full(8, np.nan)),
}
"""What stands in a list for an object that has no shape of that kind."""


class Context(NamedTuple):
    """What stored values depend on, beyond their own features."""

    size: Size
    """Of the image, which is the unit of fractions."""
    label: Label | None = None
    """The record's, which in some layouts says whether its values are real."""
    box_count: int = 0
    """Landmarks of no stated number are shared evenly among the boxes."""
    classes: Sequence[int | None] = ()
    """The objects' class ids. Each class may pair its landmarks in its own way."""


class ShapeCodec(Protocol[S]):
    """One kind of shape, as one layout stores it. Shape i belongs to object i, and shapes are in pixels."""

    kind: type[S]
    is_raster: bool
    """Whether the shapes are stored as pixels. Those are read only when asked for, and make no objects."""
    single: bool
    """Whether every record has room for exactly one."""
    features: tuple[str, ...]
    """All that it reads or writes."""

    def lists(self) -> list[ListSpec]:
        """List the features in which each object needs values before its shape can be written."""

    def read(self, record: Record, context: Context) -> Sequence[S]:
        """Read the shapes of the first objects, as far as the lists go."""

    def write(self, record: Record, index: int, shape: S, context: Context) -> Changes:
        """Replace one object's shape. All else keeps its bits."""

    def warp(self, record: Record, by: Affine, context: Context, size: Size) -> Changes:
        """Move all the shapes with their image, which comes to have `size`."""

    def encode(self, shapes: Sequence[S], context: Context) -> dict[str, Feature]:
        """Store shapes in new features."""
