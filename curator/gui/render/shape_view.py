"""What the window needs of a kind of shape. A new kind is a subclass, and a line in `registry.py`."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from PySide6.QtGui import QPainter

from curator.arrays import Floats
from curator.gui.render.detail_rows import DetailRow
from curator.gui.render.drag import Drag
from curator.gui.render.layer import Layer
from curator.gui.state.object_selection import ObjectSelection
from curator.layouts import Annotation, Editor, Frame, Layout

GRAB_DISTANCE = 7
"""In screen pixels, so that grabbing feels the same at any zoom."""


class Hit(NamedTuple):
    """An object under the pointer, and its area in image pixels."""

    area: float
    object_index: int


class ShapeView:
    """Paints, hits, drags and lists one kind of shape. By default each method does nothing.

    A view keeps no state, because thumbnails are painted on other threads. It gets many objects at a call,
    so that it can treat them as one array, and passes over those that have no shape of its kind.
    """

    has_many_rows: ClassVar[bool] = False
    """If so, its detail rows come after the object's attributes."""

    # Painting, in this order

    def paint_underlay(self, painter: QPainter, layer: Layer) -> None:
        """Paint what lies directly on the image, and stays when the objects are hidden."""

    def paint_highlight(self, painter: QPainter, layer: Layer, indices: Sequence[int]) -> None:
        """Paint what lies beneath selected objects."""

    def paint(self, painter: QPainter, layer: Layer, indices: Sequence[int]) -> None:
        """Paint the shapes of these objects."""

    def paint_handles(self, painter: QPainter, layer: Layer, selection: ObjectSelection) -> None:
        """Paint what can be grabbed on the selected objects."""

    def extreme_points(self, annotation: Annotation) -> Floats:
        """Return rows of x and y that a view must include to show all these shapes."""
        return np.empty((0, 2))

    # Hitting. Places are in image pixels.

    def hits(self, layer: Layer, at: Floats) -> list[Hit]:
        """Find the objects whose shape covers a place."""
        return []

    def objects_within(self, annotation: Annotation, area: Floats) -> list[int]:
        """Find the objects that a rubber band with these corners selects."""
        return []

    def points_within(self, annotation: Annotation, area: Floats) -> dict[int, list[int]]:
        """Find, for each object, the points in a rubber band that can be selected by themselves."""
        return {}

    def vertices_within(self, annotation: Annotation, index: int, area: Floats) -> list[int]:
        """Find the vertices of an object in a rubber band, unless the band holds all of them."""
        return []

    def grab_point(self, layer: Layer, at: Floats, skip: frozenset[int], whole: bool) -> Drag | None:
        """Begin to drag a point that can be selected by itself; with `whole`, all the object's points.

        Such a point comes before any handle or object. The objects in `skip` are out of reach.
        """
        return None

    def grab_handle(self, layer: Layer, at: Floats, index: int) -> Drag | None:
        """Begin to drag a handle of this object, if one is at that place."""
        return None

    # Moving and storing

    def limit_shift(
        self, annotation: Annotation, layout: Layout, indices: Sequence[int], shift: Floats
    ) -> Floats:
        """Return as much of a move as these objects' shapes allow."""
        return shift

    def translate(
        self, annotation: Annotation, indices: Sequence[int], shift: Floats, points_follow: bool
    ) -> Annotation:
        """Return the annotation with these objects' shapes moved."""
        return annotation

    def store(self, editor: Editor, before: Annotation, after: Annotation, indices: Sequence[int]) -> None:
        """Write those of these objects' shapes that a drag has changed."""

    # Listing

    def name_of(self, annotation: Annotation, index: int) -> str | None:
        """Return what to call this object's shape, or None if it has none of this kind."""
        return None

    def detail_rows(self, frame: Frame, index: int) -> list[DetailRow]:
        """List this object's coordinates."""
        return []
