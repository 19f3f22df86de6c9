"""One object in an image."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from curator.geometry.affine import Affine
from curator.geometry.box import Box
from curator.geometry.conversions import REGION_KINDS
from curator.geometry.keypoints import Keypoints
from curator.geometry.shape import Shape

S = TypeVar("S", bound=Shape)


@dataclass(frozen=True, eq=False, slots=True)
class Instance:
    """An object's shapes, class and attributes, apart from any record or file."""

    shapes: tuple[Shape, ...] = ()
    """At most one of each kind."""
    class_id: int | None = None
    name: str | None = None
    """The name of its class."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    """Plain values such as `difficult`, by their names without the layout's prefix."""

    @property
    def box(self) -> Box | None:
        return self.shape(Box)

    @property
    def keypoints(self) -> Keypoints | None:
        return self.shape(Keypoints)

    @property
    def region(self) -> Shape | None:
        """Its polygon, or else its mask, or else its rotated box."""
        found = (self.shape(kind) for kind in REGION_KINDS.values())
        return next((shape for shape in found if shape is not None), None)

    def shape(self, kind: type[S]) -> S | None:
        """Find the object's shape of this kind."""
        for shape in self.shapes:
            if isinstance(shape, kind):
                return shape
        return None

    def with_shape(self, shape: Shape) -> Instance:
        """Return the object with this shape in the place of any other of its kind."""
        others = [other for other in self.shapes if type(other) is not type(shape)]
        return replace(self, shapes=(*others, shape))

    def without_shape(self, kind: type[Shape]) -> Instance:
        return replace(self, shapes=tuple(shape for shape in self.shapes if not isinstance(shape, kind)))

    def bounds(self) -> Box | None:
        """Return the smallest box around all its shapes, or None if they are nowhere."""
        boxes = [shape.bounds() for shape in self.shapes]
        placed = [box for box in boxes if box is not None]
        return Box.around(placed) if placed else None

    def transformed(self, by: Affine) -> Instance:
        """Return the object as it lies once its image has been mapped."""
        return replace(self, shapes=tuple(shape.transformed(by) for shape in self.shapes))
