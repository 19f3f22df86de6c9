"""The view of upright boxes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.arrays import Array, Floats
from curator.geometry import Polygon, RotatedBox, box_areas, sort_corners
from curator.gui.render.captions import paint_captions
from curator.gui.render.detail_rows import DetailRow, format_pixels, parse_pixels
from curator.gui.render.drag import Drag
from curator.gui.render.layer import Layer, drag_limits
from curator.gui.render.painting import SHADOW
from curator.gui.render.shape_view import GRAB_DISTANCE, Hit, ShapeView
from curator.gui.state.colouring import object_class
from curator.gui.state.object_selection import ObjectSelection
from curator.gui.widgets import theme
from curator.layouts import Annotation, Editor, Frame, Label, Layout
from curator.layouts.shapes.box_conventions import CONVENTIONS
from curator.layouts.shapes.coordinates import CoordinateStore, box_index

_EDGE_NAMES = ("Left", "Top", "Right", "Bottom")
_CROWD = 100
"""With more boxes than this, lines are thin and have no shadow: wide pens are many times slower."""
_SMALL_SIDE = 32
"""In screen pixels. A smaller box has a thin line, and small handles that stand outside it."""
_MOST_BOXES_WITH_HANDLES = 200
_HANDLE_SIDE = 7
_SMALL_HANDLE_SIDE = 4
_HIT_MARGIN = 3
"""In screen pixels."""


class Handle(NamedTuple):
    """Which edges a handle moves: -1 the left or top, 1 the right or bottom, and 0 neither."""

    x: int
    y: int


_CORNER_HANDLES = [Handle(-1, -1), Handle(1, -1), Handle(1, 1), Handle(-1, 1)]
HANDLES = [*_CORNER_HANDLES, Handle(0, -1), Handle(1, 0), Handle(0, 1), Handle(-1, 0)]


def handle_places(box: Array, handles: Sequence[Handle] = HANDLES) -> Floats:
    """Return where a box's handles are, in image pixels."""
    low, high = sort_corners(box).reshape(2, 2)
    centre = (low + high) / 2
    return np.asarray(centre + np.array(handles) * (high - low) / 2)


class ResizeBox(Drag):
    """Moves an edge or a corner, and no landmark. Past the opposite edge, the two change roles."""

    def __init__(self, before: Annotation, layout: Layout, index: int, handle: Handle) -> None:
        super().__init__(before, [index])
        self._layout = layout
        self._index = index
        self._handle = handle

    @property
    def title(self) -> str:
        return "Resize box"

    @property
    def cursor(self) -> Qt.CursorShape:
        if not self._handle.y:
            return Qt.CursorShape.SizeHorCursor
        if not self._handle.x:
            return Qt.CursorShape.SizeVerCursor
        if self._handle.x == self._handle.y:
            return Qt.CursorShape.SizeFDiagCursor
        return Qt.CursorShape.SizeBDiagCursor

    def preview(self, shift: Floats, points_follow: bool) -> Annotation:
        index = self._index
        corners = sort_corners(self.before.boxes[index])
        low, high = drag_limits(self.before, self._layout, corners)
        for axis, side in enumerate(self._handle):
            if side:
                edge = axis + 2 if side > 0 else axis
                corners[edge] = np.clip(corners[edge] + shift[axis], low[axis], high[axis])
        boxes = self.before.boxes.copy()
        boxes[index] = sort_corners(corners)
        return replace(self.before, boxes=boxes)

    def is_storable(self, after: Annotation) -> bool:
        left, top, right, bottom = after.boxes[self._index].tolist()
        return bool(left != right and top != bottom)


class BoxView(ShapeView):
    """Boxes are painted with one call for each class, and hit as one array."""

    def paint_highlight(self, painter: QPainter, layer: Layer, indices: Sequence[int]) -> None:
        boxes = layer.annotation.boxes[with_finite_box(layer.annotation, indices)]
        for area in layer.placement.rects(boxes):
            painter.fillRect(area, QColor(255, 255, 255, 22))

    def paint(self, painter: QPainter, layer: Layer, indices: Sequence[int]) -> None:
        indices = with_finite_box(layer.annotation, indices)
        rects = layer.placement.rects(layer.annotation.boxes[indices])
        areas = dict(zip(indices, rects, strict=True))
        _paint_outlines(painter, layer, areas)
        if layer.has_captions and not layer.is_thumbnail:
            paint_captions(painter, layer, areas)

    def paint_handles(self, painter: QPainter, layer: Layer, selection: ObjectSelection) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(QColor(0, 0, 0, 200), 1))
        painter.setBrush(QColor("white"))
        for index in with_finite_box(layer.annotation, selection.movable)[:_MOST_BOXES_WITH_HANDLES]:
            if selection.only is not None and _encloses_rotated_box(layer.annotation, index):
                continue
            box = layer.annotation.boxes[index]
            is_small = _is_small(layer.placement.rect(box))
            handles = _CORNER_HANDLES if is_small or selection.only is None else HANDLES
            places = layer.placement.to_screen(handle_places(box, handles)).round()
            side = _SMALL_HANDLE_SIDE if is_small else _HANDLE_SIDE
            if is_small:
                places += np.array(handles) * side // 2
            for left, top in (places - (side + 1) // 2).tolist():
                painter.drawRect(QRectF(left, top, side, side))

    def extreme_points(self, annotation: Annotation) -> Floats:
        return annotation.boxes.reshape(-1, 2)

    def hits(self, layer: Layer, at: Floats) -> list[Hit]:
        boxes = sort_corners(layer.annotation.boxes)
        indices = np.flatnonzero(_contain(boxes, at, _HIT_MARGIN / layer.placement.scale))
        areas = box_areas(boxes[indices])
        is_outlined = np.isin(indices, list(_outlined(layer.annotation)))
        areas[is_outlined] += np.prod(layer.annotation.size)  # Any outline under the pointer comes first.
        return list(map(Hit, areas.tolist(), indices.tolist()))

    def objects_within(self, annotation: Annotation, area: Floats) -> list[int]:
        is_inside = _contain(area, annotation.boxes[:, :2]) & _contain(area, annotation.boxes[:, 2:])
        indices: list[int] = np.flatnonzero(is_inside).tolist()
        return indices

    def grab_handle(self, layer: Layer, at: Floats, index: int) -> Drag | None:
        """Grab a corner, or any place along an edge. The inside of a small box is left for moving it."""
        if layer.annotation.box(index) is None or _encloses_rotated_box(layer.annotation, index):
            return None
        corners = sort_corners(layer.annotation.boxes[index])
        reach = GRAB_DISTANCE / layer.placement.scale
        if not _contain(corners, at, reach):
            return None
        low, high = corners.reshape(2, 2)
        inward_reach = np.minimum(reach, (high - low) / 4)
        is_near_low = at < low + inward_reach
        is_near_high = at >= high - inward_reach
        sides = is_near_high.astype(int) - is_near_low
        if not sides.any():
            return None
        return ResizeBox(layer.annotation, layer.layout, index, Handle(*sides.tolist()))

    def limit_shift(
        self, annotation: Annotation, layout: Layout, indices: Sequence[int], shift: Floats
    ) -> Floats:
        boxes = sort_corners(annotation.boxes[with_finite_box(annotation, indices)])
        if not len(boxes):
            return shift
        low, high = drag_limits(annotation, layout, boxes)
        return np.asarray(np.clip(shift, low - boxes[:, :2].min(axis=0), high - boxes[:, 2:].max(axis=0)))

    def translate(
        self, annotation: Annotation, indices: Sequence[int], shift: Floats, points_follow: bool
    ) -> Annotation:
        indices = with_finite_box(annotation, indices)
        boxes = annotation.boxes.copy()
        boxes[indices] = sort_corners(boxes[indices]) + np.tile(shift, 2)
        return replace(annotation, boxes=boxes)

    def store(self, editor: Editor, before: Annotation, after: Annotation, indices: Sequence[int]) -> None:
        is_changed = (after.boxes != before.boxes).any(axis=1)
        changed = [index for index in with_finite_box(after, indices) if is_changed[index]]
        if changed:
            editor.move_boxes(changed, after.boxes[changed])

    def name_of(self, annotation: Annotation, index: int) -> str | None:
        return None if annotation.box(index) is None else "box"

    def detail_rows(self, frame: Frame, index: int) -> list[DetailRow]:
        spec = frame.layout.boxes
        if spec is None or frame.annotation.box(index) is None:
            return []
        cells = CoordinateStore(frame.record, spec)
        stored = cells.values[box_index(spec, cells)[index]]
        edge_order = CONVENTIONS[spec.convention].edge_order
        rows = []
        for edge, name in enumerate(_EDGE_NAMES):
            pixels = format_pixels(frame.annotation.boxes[index, [edge]], digits=2)
            change = partial(_set_edge, index, edge)
            rows.append(DetailRow(name, pixels, stored[edge_order[edge]], "Resize box", change))
        return rows


def with_finite_box(annotation: Annotation, indices: Sequence[int]) -> list[int]:
    """Return those of these objects that have a box which can be painted and moved."""
    finite = set(np.flatnonzero(np.isfinite(annotation.boxes).all(axis=1)).tolist())
    return [index for index in indices if index in finite]


def _contain(boxes: Array, points: Array, margin: float = 0) -> Array:
    """Test points against ordered boxes, where either may be many."""
    is_inside = (points >= boxes[..., :2] - margin) & (points <= boxes[..., 2:] + margin)
    return np.asarray(is_inside.all(axis=-1))


def _set_edge(index: int, edge: int, text: str, editor: Editor) -> None:
    corners = editor.annotation.boxes[index].copy()
    (corners[edge],) = parse_pixels(text, 1)
    editor.move_box(index, corners if np.isnan(corners).any() else sort_corners(corners))


def _outlined(annotation: Annotation) -> set[int]:
    """Find the objects that have a polygon or a rotated box, beside which their box matters less."""
    return {
        index
        for shapes in annotation.other_shapes.values()
        for index, shape in enumerate(shapes)
        if (shape.parts if isinstance(shape, Polygon) else shape.bounds())
    }


def _encloses_rotated_box(annotation: Annotation, index: int) -> bool:
    """Say whether a box is just the bounds of a rotated one. It then needs no handles of its own."""
    rotated = annotation.shape(index, RotatedBox) if annotation.other_shapes else None
    bounds = None if rotated is None else rotated.bounds()
    return bounds is not None and np.allclose(bounds, annotation.boxes[index], atol=0.01)


def _is_small(area: QRectF) -> bool:
    return max(area.width(), area.height()) < _SMALL_SIDE


def _paint_outlines(painter: QPainter, layer: Layer, areas: dict[int, QRectF]) -> None:
    is_crowded = len(layer.annotation.boxes) > _CROWD
    usual_width = 1.5 if layer.is_thumbnail else 2
    by_pen: dict[tuple[Label | None, float], list[QRectF]] = {}
    shadowed = []
    outlined = _outlined(layer.annotation)
    for index, area in areas.items():
        is_thin = is_crowded or _is_small(area) or index in outlined
        pen = (object_class(layer.annotation, index), 1 if is_thin else usual_width)
        by_pen.setdefault(pen, []).append(area)
        if not is_thin:
            shadowed.append(area)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, layer.is_thumbnail and not is_crowded)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if shadowed:
        painter.setPen(QPen(SHADOW, 2.5 if layer.is_thumbnail else 4, j=Qt.PenJoinStyle.MiterJoin))
        painter.drawRects(shadowed)
    for (class_, width), rects in by_pen.items():
        painter.setPen(QPen(theme.class_colour(class_), width, j=Qt.PenJoinStyle.MiterJoin))
        painter.drawRects(rects)
