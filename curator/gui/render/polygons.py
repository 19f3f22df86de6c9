"""The view of polygons."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from curator.arrays import Floats
from curator.geometry import Polygon
from curator.geometry.reshaping import insert_vertex, with_vertices
from curator.gui.render.detail_rows import DetailRow, format_pixels, parse_pixels
from curator.gui.render.drag import Drag
from curator.gui.render.layer import Layer, drag_limits
from curator.gui.render.outlines import OutlineView, grab_reach, lie_within, reshaped
from curator.gui.render.rings import Side, nearest_side, paint_vertices
from curator.gui.state.object_selection import ObjectSelection
from curator.layouts import Annotation, Editor, Frame, Layout
from curator.layouts.shapes.coordinates import unit_of

_MOST_LISTED_VERTICES = 500
"""A polygon with more has no rows in the Objects panel."""


class MoveVertices(Drag):
    """Moves some vertices of a polygon, no farther than the image's edge."""

    def __init__(self, before: Annotation, layout: Layout, index: int, vertices: Sequence[int]) -> None:
        super().__init__(before, [index])
        self.vertices = tuple(vertices)
        self._layout = layout
        self._polygon = before.shape(index, Polygon) or Polygon()

    @property
    def title(self) -> str:
        return "Move vertex" if len(self.vertices) == 1 else "Move vertices"

    @property
    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.PointingHandCursor

    def preview(self, shift: Floats, points_follow: bool) -> Annotation:
        points = self._polygon.vertices
        is_moving = np.isin(np.arange(len(points)), self.vertices) & np.isfinite(points).all(axis=1)
        moving = points[is_moving]
        if not len(moving):
            return self.before
        low, high = drag_limits(self.before, self._layout, moving)
        points[is_moving] += np.clip(shift, low - moving.min(axis=0), high - moving.max(axis=0))
        return reshaped(self.before, self.indices[0], with_vertices(self._polygon, points))


class InsertVertex(MoveVertices):
    """Adds a vertex on a side, and moves it."""

    acts_on_click = True
    needs_selection = True

    def __init__(self, before: Annotation, layout: Layout, index: int, side: Side) -> None:
        super().__init__(before, layout, index, [side.number + 1])
        self._polygon = insert_vertex(self._polygon, side.number, side.point)

    @property
    def title(self) -> str:
        return "Insert vertex"

    @property
    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor


class PolygonView(OutlineView[Polygon]):
    """Each vertex is a handle, and a side gives a new one."""

    kind = Polygon
    has_many_rows = True

    def lines_of(self, shape: Polygon) -> Sequence[Floats]:
        return shape.parts

    def paint_handles(self, painter: QPainter, layer: Layer, selection: ObjectSelection) -> None:
        if selection.only is None or not selection.movable:
            return
        if polygon := self.shape_of(layer.annotation, selection.only):
            points = layer.placement.to_screen(polygon.vertices)
            finite = np.flatnonzero(np.isfinite(points).all(axis=1))
            paint_vertices(
                painter, points, np.intersect1d(finite, np.array(selection.vertices, int)).tolist()
            )

    def vertices_within(self, annotation: Annotation, index: int, area: Floats) -> list[int]:
        polygon = self.shape_of(annotation, index)
        if polygon is None:
            return []
        is_inside = lie_within(polygon.vertices, area)
        numbers: list[int] = np.flatnonzero(is_inside).tolist()
        return [] if is_inside.all() else numbers

    def grab_handle(self, layer: Layer, at: Floats, index: int) -> Drag | None:
        annotation = layer.annotation
        polygon = self.shape_of(annotation, index)
        if polygon is None:
            return None
        vertices = polygon.vertices
        reach = grab_reach(layer, vertices[np.isfinite(vertices).all(axis=1)])
        distances = np.linalg.norm(vertices - at, axis=1)
        nearest = int(np.nanargmin(distances))
        if distances[nearest] <= reach:
            return MoveVertices(annotation, layer.layout, index, [nearest])
        side = _nearest_side(polygon, at)
        if side.distance <= reach / 2:
            return InsertVertex(annotation, layer.layout, index, side)
        return None

    def detail_rows(self, frame: Frame, index: int) -> list[DetailRow]:
        spec = frame.layout.polygons
        polygon = frame.annotation.shape(index, Polygon) if spec else None
        if spec is None or polygon is None or len(polygon.vertices) > _MOST_LISTED_VERTICES:
            return []
        unit = unit_of(spec.units, frame.annotation.size)
        rows = []
        for number, vertex in enumerate(polygon.vertices):
            change = partial(_set_vertex, index, polygon, number)
            pixels = format_pixels(vertex, digits=1)
            rows.append(DetailRow(f"Vertex {number + 1}", pixels, vertex / unit, "Move vertex", change))
        return rows


def _nearest_side(polygon: Polygon, at: Floats) -> Side:
    """Find the nearest side of any finite part, numbered through all the parts."""
    sides = []
    start = 0
    for part in polygon.parts:
        if np.isfinite(part).all():
            side = nearest_side(part, at)
            sides.append(side._replace(number=start + side.number))
        start += len(part)
    return min(sides, key=lambda side: side.distance)


def _set_vertex(index: int, polygon: Polygon, number: int, text: str, editor: Editor) -> None:
    vertices = polygon.vertices
    vertices[number] = parse_pixels(text, 2)
    editor.set_shape(index, with_vertices(polygon, vertices))
