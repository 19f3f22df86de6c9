"""Painting, finding and moving whole objects, by asking the view of each kind of shape."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from curator.arrays import Floats
from curator.gui.render.drag import Drag
from curator.gui.render.layer import Layer
from curator.gui.render.registry import SHAPE_VIEWS
from curator.gui.state.object_selection import ObjectSelection
from curator.layouts import Annotation, Editor, Layout
from curator.text import counted


def paint_underlays(painter: QPainter, layer: Layer) -> None:
    """Paint what lies directly on the image."""
    for view in SHAPE_VIEWS:
        view.paint_underlay(painter, layer)


def paint_objects(painter: QPainter, layer: Layer, indices: Sequence[int]) -> None:
    """Paint every shape of these objects."""
    for view in SHAPE_VIEWS:
        view.paint(painter, layer, indices)


def paint_selection(painter: QPainter, layer: Layer, selection: ObjectSelection) -> None:
    """Paint the selected objects with a light wash, which leaves the image in plain view."""
    indices = sorted(set(selection.selected) - selection.hidden)
    for view in SHAPE_VIEWS:
        view.paint_highlight(painter, layer, indices)
    paint_objects(painter, layer, indices)


def paint_handles(painter: QPainter, layer: Layer, selection: ObjectSelection) -> None:
    """Paint what can be grabbed on the selected objects."""
    for view in SHAPE_VIEWS:
        view.paint_handles(painter, layer, selection)


def objects_at(layer: Layer, at: Floats, skip: frozenset[int]) -> list[int]:
    """Find the objects that cover a place, smallest first: else one inside another could not be reached."""
    hits = sorted(hit for view in SHAPE_VIEWS for hit in view.hits(layer, at))
    return list(dict.fromkeys(hit.object_index for hit in hits if hit.object_index not in skip))


def objects_within(annotation: Annotation, area: Floats) -> set[int]:
    """Find the objects that a rubber band with these corners selects."""
    return {index for view in SHAPE_VIEWS for index in view.objects_within(annotation, area)}


def points_within(annotation: Annotation, area: Floats) -> dict[int, list[int]]:
    """Find, for each object, the points that lie in a rubber band with these corners."""
    found: dict[int, list[int]] = {}
    for view in SHAPE_VIEWS:
        found |= view.points_within(annotation, area)
    return found


def vertices_within(annotation: Annotation, index: int, area: Floats) -> list[int]:
    """Find the vertices of an object in a rubber band that holds a part of it."""
    return [vertex for view in SHAPE_VIEWS for vertex in view.vertices_within(annotation, index, area)]


def grab_point(layer: Layer, at: Floats, skip: frozenset[int], whole: bool = False) -> Drag | None:
    """Begin to drag the topmost point at a place; with `whole`, all the points of its shape."""
    for view in reversed(SHAPE_VIEWS):
        if drag := view.grab_point(layer, at, skip, whole):
            return drag
    return None


def grab_handle(layer: Layer, at: Floats, index: int, is_selected: bool = True) -> Drag | None:
    """Begin to drag the topmost handle of an object at a place."""
    for view in reversed(SHAPE_VIEWS):
        drag = view.grab_handle(layer, at, index)
        if drag and (is_selected or not drag.needs_selection):
            return drag
    return None


def store_drag(editor: Editor, drag: Drag, after: Annotation) -> None:
    """Write the shapes in which a drag's preview differs from where it began."""
    for view in SHAPE_VIEWS:
        view.store(editor, drag.before, after, drag.indices)


class MoveObjects(Drag):
    """Moves objects with all their shapes, as far as every one of those allows."""

    moves_whole_objects = True

    def __init__(self, before: Annotation, layout: Layout, indices: Sequence[int]) -> None:
        super().__init__(before, indices)
        self._layout = layout

    @property
    def title(self) -> str:
        if len(self.indices) > 1:
            return f"Move {counted(len(self.indices), 'object')}"
        names = (view.name_of(self.before, self.indices[0]) for view in SHAPE_VIEWS)
        return f"Move {next(filter(None, names), 'object')}"

    @property
    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.SizeAllCursor

    def preview(self, shift: Floats, points_follow: bool) -> Annotation:
        for view in SHAPE_VIEWS:
            shift = view.limit_shift(self.before, self._layout, self.indices, shift)
        annotation = self.before
        for view in SHAPE_VIEWS:
            annotation = view.translate(annotation, self.indices, shift, points_follow)
        return annotation
