"""What every kind of shape can do."""

from typing import Protocol, Self

from curator.geometry.affine import Affine
from curator.geometry.box import Box


class Shape(Protocol):
    """An immutable figure in an image's pixels, such as a box, a set of landmarks or a mask."""

    def bounds(self) -> Box | None:
        """Return the smallest box around the shape, or None if it is nowhere."""

    def area(self) -> float:
        """Measure the square pixels that the shape covers."""

    def transformed(self, by: Affine) -> Self:
        """Return the shape as it lies once its image has been mapped."""
