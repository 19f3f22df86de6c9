"""The view of landmarks, with the lines of their skeleton."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.arrays import Array, Floats
from curator.gui.render.boxes import with_finite_box
from curator.gui.render.detail_rows import DetailRow, format_pixels, parse_pixels
from curator.gui.render.drag import Drag
from curator.gui.render.layer import Layer
from curator.gui.render.painting import DARK_CAPTION, SHADOW, paint_caption
from curator.gui.render.shape_view import GRAB_DISTANCE, ShapeView
from curator.gui.state.object_selection import ObjectSelection
from curator.gui.widgets import theme
from curator.layouts import HIDDEN, UNLABELLED, Annotation, Editor, Frame
from curator.layouts.shapes.coordinates import CoordinateStore, point_index
from curator.layouts.skeletons import Skeleton, skeleton_of

SIDE_COLOURS = {0: theme.MIDDLE, -1: theme.LEFT, 1: theme.RIGHT}
"""By the values of `Skeleton.sides`."""
_CROWD = 400
"""With more points than this, each is a plain dot, and all are painted at once."""
_DENSE_SKELETON = 30
"""A skeleton with more points than this has smaller markers."""


class MoveKeypoints(Drag):
    """Moves one landmark of an object; or all of them, if `point` is None."""

    @property
    def title(self) -> str:
        return "Move landmarks" if self.point is None else "Move landmark"

    @property
    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.PointingHandCursor

    def preview(self, shift: Floats, points_follow: bool) -> Annotation:
        points = self.before.points.copy()
        if self.point is None:
            points[self.indices[0]] += shift
        else:
            points[self.indices[0], self.point] += shift
        return replace(self.before, points=points)


class KeypointView(ShapeView):
    """A landmark is a disc in the colour of its side of the body. A hidden one is a ring."""

    has_many_rows = True

    def paint(self, painter: QPainter, layer: Layer, indices: Sequence[int]) -> None:
        annotation = layer.annotation
        indices = _with_points(annotation, indices)
        if not indices or not annotation.points.size:
            return
        points = layer.placement.to_screen(annotation.points[indices])
        skeleton = skeleton_of(layer.layout.landmarks, points.shape[1])
        is_labelled = np.isfinite(points).all(axis=-1)
        is_hidden = annotation.visibility[indices] == HIDDEN
        is_crowded = bool(is_labelled.sum() > _CROWD)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, not is_crowded)
        if skeleton.segments and not (is_crowded and layer.is_thumbnail):
            _paint_segments(painter, points, skeleton, has_shadow=not is_crowded and not layer.is_thumbnail)
        for side, colour in SIDE_COLOURS.items():
            chosen = is_labelled & (np.array(skeleton.sides) == side)
            if is_crowded:
                painter.setPen(QPen(colour, 3))
                painter.drawPointsNp(*np.ascontiguousarray(points[chosen].T))
            else:
                _paint_markers(painter, layer, points[chosen], is_hidden[chosen], colour)

    def paint_handles(self, painter: QPainter, layer: Layer, selection: ObjectSelection) -> None:
        """Ring and name the selected landmark."""
        points = layer.annotation.points
        index = selection.only
        if index is None or selection.point is None or index in selection.hidden or index >= len(points):
            return
        x, y = layer.placement.to_screen(points[index, selection.point])
        if not np.isfinite([x, y]).all():
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor("white"), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(x, y), 8, 8)
        name = skeleton_of(layer.layout.landmarks, points.shape[1]).points[selection.point]
        paint_caption(painter, name, QPointF(x + 12, y - 8), DARK_CAPTION)

    def extreme_points(self, annotation: Annotation) -> Floats:
        return annotation.points.reshape(-1, 2)

    def objects_within(self, annotation: Annotation, area: Floats) -> list[int]:
        """Find the objects with a point in the area. One that has a box is judged by that instead."""
        is_inside = ((annotation.points >= area[:2]) & (annotation.points <= area[2:])).all(axis=-1)
        indices = np.flatnonzero(is_inside.any(axis=-1)).tolist()
        return [index for index in indices if index >= len(annotation.boxes)]

    def grab_point(self, layer: Layer, at: Floats, skip: frozenset[int], whole: bool) -> Drag | None:
        annotation = layer.annotation
        if not annotation.points.size:
            return None
        distances = np.linalg.norm(annotation.points - at, axis=-1) * layer.placement.scale
        distances[np.isnan(distances)] = np.inf
        distances[_with_points(annotation, list(skip))] = np.inf
        index, point = divmod(int(distances.argmin()), distances.shape[1])
        if distances[index, point] > GRAB_DISTANCE:
            return None
        return MoveKeypoints(annotation, [index], None if whole else point)

    def translate(
        self, annotation: Annotation, indices: Sequence[int], shift: Floats, points_follow: bool
    ) -> Annotation:
        moving = set(_with_points(annotation, indices))
        if not points_follow:
            moving -= set(with_finite_box(annotation, indices))
        points = annotation.points.copy()
        points[list(moving)] += shift
        return replace(annotation, points=points)

    def store(self, editor: Editor, before: Annotation, after: Annotation, indices: Sequence[int]) -> None:
        for index in _with_points(after, indices):
            if not np.array_equal(after.points[index], before.points[index], equal_nan=True):
                editor.set_points(index, after.points[index])

    def name_of(self, annotation: Annotation, index: int) -> str | None:
        return None if annotation.keypoints(index) is None else "landmarks"

    def detail_rows(self, frame: Frame, index: int) -> list[DetailRow]:
        spec = frame.layout.landmarks
        annotation = frame.annotation
        if spec is None or annotation.keypoints(index) is None:
            return []
        cells = CoordinateStore(frame.record, spec)
        stored = cells.values[point_index(spec, cells, len(annotation.boxes))[index]]
        count = annotation.points.shape[1]
        rows = []
        for point, name in enumerate(skeleton_of(spec, count).points):
            state = annotation.visibility[index, point]
            change = partial(_set_point, index * count + point)
            if state == UNLABELLED:
                rows.append(DetailRow(name, "", None, "Move landmark", change))
                continue
            title = f"{name} (hidden)" if state == HIDDEN else name
            pixels = format_pixels(annotation.points[index, point], digits=1)
            rows.append(DetailRow(title, pixels, stored[point, :2], "Move landmark", change))
        return rows


def _with_points(annotation: Annotation, indices: Sequence[int]) -> list[int]:
    count = len(annotation.points)
    return [index for index in indices if index < count]


def _set_point(number: int, text: str, editor: Editor) -> None:
    """Move a landmark to the place that was typed. An empty text unlabels it."""
    editor.move_landmark(number, parse_pixels(text, 2) if text.strip() else [np.nan, np.nan])


def _paint_segments(painter: QPainter, points: Floats, skeleton: Skeleton, has_shadow: bool) -> None:
    ends = points[:, skeleton.segments].reshape(-1, 4)
    lines = [QLineF(*line) for line in ends[np.isfinite(ends).all(axis=1)].tolist()]
    if has_shadow:
        painter.setPen(QPen(QColor(0, 0, 0, 70), 3))
        painter.drawLines(lines)
    painter.setPen(QPen(QColor(255, 255, 255, 190), 1))
    painter.drawLines(lines)


def _paint_markers(painter: QPainter, layer: Layer, points: Floats, hidden: Array, colour: QColor) -> None:
    radius = 2.2 if layer.is_thumbnail else 4.5
    if layer.annotation.points.shape[1] > _DENSE_SKELETON:
        radius *= 0.7
    disc_pen = QPen(QColor(0, 0, 0, 190), 0.7 if layer.is_thumbnail else 1)
    ring_pen = QPen(colour, 1.5)
    for (x, y), is_hidden in zip(points.tolist(), hidden.tolist(), strict=True):
        painter.setPen(ring_pen if is_hidden else disc_pen)
        painter.setBrush(SHADOW if is_hidden else colour)
        painter.drawEllipse(QPointF(x, y), radius, radius)
