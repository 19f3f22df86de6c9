"""What the views of polygons and of rotated boxes share: each shape is one or more closed lines."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from curator.arrays import Floats
from curator.geometry import NOUNS, Affine, Box, Polygon, RotatedBox
from curator.gui.render.captions import paint_captions
from curator.gui.render.layer import Layer, drag_limits
from curator.gui.render.painting import SHADOW
from curator.gui.render.rings import as_qpolygon, nearest_side
from curator.gui.render.shape_view import GRAB_DISTANCE, Hit, ShapeView
from curator.gui.widgets import theme
from curator.layouts import Annotation, Editor, Layout

Outline = TypeVar("Outline", Polygon, RotatedBox)

_MOST_WIDE_VERTICES = 400
"""With more vertices than this, lines are thin and have no shadow: wide pens are many times slower."""
_MOST_FILLED_VERTICES = 2000
"""With more, shapes are not filled either."""
_FILL_ALPHA = 45
_HIGHLIGHT = QColor(255, 255, 255, 70)
_HIT_MARGIN = 3
"""In screen pixels."""
_REACHES_IN_SHAPE = 6
"""A handle reaches over no more than this fraction of a shape, so that a small one can still be moved."""


def with_outlines(annotation: Annotation, shapes: Mapping[int, Outline]) -> Annotation:
    """Return the annotation with these objects' shapes replaced."""
    lists = {kind: list(each) for kind, each in annotation.other_shapes.items()}
    for index, shape in shapes.items():
        lists[type(shape)][index] = shape
    return replace(annotation, other_shapes=lists)


def reshaped(annotation: Annotation, index: int, shape: Outline) -> Annotation:
    """Return the annotation with one object's shape replaced, and its box around that."""
    boxes = annotation.boxes.copy()
    bounds = shape.bounds()
    if bounds is not None and index < len(boxes):
        boxes[index] = bounds
    return replace(with_outlines(annotation, {index: shape}), boxes=boxes)


def grab_reach(layer: Layer, points: Floats) -> float:
    """Return from how many image pixels away the handles of a shape with these points are grabbed."""
    longest_side = float(np.ptp(points, axis=0).max())
    return min(GRAB_DISTANCE / layer.placement.scale, longest_side / _REACHES_IN_SHAPE)


class OutlineView(ShapeView, ABC, Generic[Outline]):
    """Paints, hits and moves closed lines. A subclass adds the handles."""

    kind: type[Outline]

    @abstractmethod
    def lines_of(self, shape: Outline) -> Sequence[Floats]:
        """Return a shape's closed lines, finite or not."""

    def shape_of(self, annotation: Annotation, index: int) -> Outline | None:
        """Return an object's shape, if it has one that can be painted."""
        if not self.rings(annotation, [index]):
            return None
        return annotation.shape(index, self.kind)

    def rings(self, annotation: Annotation, indices: Iterable[int] | None = None) -> dict[int, list[Floats]]:
        """Return the finite lines of these objects, or of all. Objects that have none are left out."""
        shapes = annotation.other_shapes.get(self.kind)
        if not shapes:
            return {}
        found = {}
        for index in range(len(shapes)) if indices is None else indices:
            shape = shapes[index] if index < len(shapes) else None
            lines = self.lines_of(shape) if isinstance(shape, self.kind) else ()
            if finite := [line for line in lines if np.isfinite(line).all()]:
                found[index] = finite
        return found

    # Painting

    def paint_highlight(self, painter: QPainter, layer: Layer, indices: Sequence[int]) -> None:
        """Lighten several selected shapes. One alone is known by its handles."""
        if len(indices) < 2:
            return
        for own in self.rings(layer.annotation, indices).values():
            _fill(painter, [_on_screen(layer, ring) for ring in own], _HIGHLIGHT)

    def paint(self, painter: QPainter, layer: Layer, indices: Sequence[int]) -> None:
        rings = self.rings(layer.annotation, indices)
        if not rings:
            return
        count = sum(len(ring) for own in rings.values() for ring in own)
        is_thin = count > _MOST_WIDE_VERTICES or layer.is_thumbnail
        for index, own in rings.items():
            lines = [_on_screen(layer, ring) for ring in own]
            colour = layer.colour_of(index)
            if count <= _MOST_FILLED_VERTICES:
                _fill(painter, lines, theme.with_alpha(colour, _FILL_ALPHA))
            _stroke(painter, lines, colour, is_thin)
        if layer.has_captions and not layer.is_thumbnail:
            boxless = [index for index in rings if index >= len(layer.annotation.boxes)]
            areas = {index: layer.placement.rect(Box.around(np.vstack(rings[index]))) for index in boxless}
            paint_captions(painter, layer, areas)

    def extreme_points(self, annotation: Annotation) -> Floats:
        points = _points_of(self.rings(annotation))
        return np.reshape(Box.around(points), (2, 2)) if len(points) else points

    # Hitting

    def hits(self, layer: Layer, at: Floats) -> list[Hit]:
        margin = _HIT_MARGIN / layer.placement.scale
        return [
            Hit(sum(map(_ring_area, own)), index)
            for index, own in self.rings(layer.annotation).items()
            if any(_covers(ring, at, margin) for ring in own)
        ]

    def objects_within(self, annotation: Annotation, area: Floats) -> list[int]:
        rings = self.rings(annotation)
        return [index for index, own in rings.items() if lie_within(np.vstack(own), area).all()]

    # Moving and storing

    def limit_shift(
        self, annotation: Annotation, layout: Layout, indices: Sequence[int], shift: Floats
    ) -> Floats:
        points = _points_of(self.rings(annotation, indices))
        if not len(points):
            return shift
        low, high = drag_limits(annotation, layout, points)
        return np.asarray(np.clip(shift, low - points.min(axis=0), high - points.max(axis=0)))

    def translate(
        self, annotation: Annotation, indices: Sequence[int], shift: Floats, points_follow: bool
    ) -> Annotation:
        moved: dict[int, Outline] = {}
        for index in indices:
            if shape := self.shape_of(annotation, index):
                moved[index] = shape.transformed(Affine.translation(*shift))
        return with_outlines(annotation, moved) if moved else annotation

    def store(self, editor: Editor, before: Annotation, after: Annotation, indices: Sequence[int]) -> None:
        """A shape that has only moved keeps its area, and a box that was looser than it stays so."""
        old_rings = self.rings(before, indices)
        for index, own in self.rings(after, indices).items():
            shape = after.other_shapes[self.kind][index]
            old = np.vstack(old_rings[index])
            new = np.vstack(own)
            if old.shape != new.shape or not np.allclose(new - old, new[0] - old[0]):
                editor.set_shape(index, shape)
            elif not np.array_equal(old, new):
                editor.place_shape(index, shape)

    def name_of(self, annotation: Annotation, index: int) -> str | None:
        return NOUNS[self.kind] if self.rings(annotation, [index]) else None


def lie_within(points: Floats, area: Floats) -> Floats:
    """Test each point against a rectangle with these corners."""
    return np.asarray(((points >= area[:2]) & (points <= area[2:])).all(axis=1))


def _on_screen(layer: Layer, ring: Floats) -> QPolygonF:
    """Convert a line without `Placement.to_screen`, whose clipping would bend it at a high zoom."""
    placement = layer.placement
    return as_qpolygon(ring * placement.scale + (placement.x, placement.y))


def _fill(painter: QPainter, lines: list[QPolygonF], colour: QColor) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    for line in lines:
        painter.drawPolygon(line)


def _stroke(painter: QPainter, lines: list[QPolygonF], colour: QColor, is_thin: bool) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in [QPen(colour, 1)] if is_thin else [QPen(SHADOW, 3.5), QPen(colour, 2)]:
        painter.setPen(pen)
        for line in lines:
            painter.drawPolygon(line)


def _points_of(rings: Mapping[int, list[Floats]]) -> Floats:
    return np.concatenate([np.empty((0, 2)), *(ring for own in rings.values() for ring in own)])


def _ring_area(ring: Floats) -> float:
    x, y = ring.T
    return float(abs(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2)


def _covers(ring: Floats, at: Floats, margin: float) -> bool:
    line = as_qpolygon(ring)
    place = QPointF(*at)
    if not line.boundingRect().adjusted(-margin, -margin, margin, margin).contains(place):
        return False
    return line.containsPoint(place, Qt.FillRule.OddEvenFill) or nearest_side(ring, at).distance <= margin
