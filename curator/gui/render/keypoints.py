"""The view of landmarks, with the lines of their skeleton."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.arrays import Floats
from curator.gui.render.boxes import with_finite_box
from curator.gui.render.detail_rows import DetailRow, format_pixels, parse_pixels
from curator.gui.render.drag import Drag
from curator.gui.render.layer import Layer
from curator.gui.render.markers import SMALL_RADIUS, marker_radii, paint_markers
from curator.gui.render.painting import DARK_CAPTION, paint_caption
from curator.gui.render.shape_view import GRAB_DISTANCE, ShapeView
from curator.gui.state.object_selection import ObjectSelection
from curator.gui.widgets import theme
from curator.layouts import HIDDEN, UNLABELLED, Annotation, Editor, Frame
from curator.layouts.shapes.coordinates import CoordinateStore, point_index
from curator.layouts.skeletons import Skeleton, skeleton_of, unpadded_skeleton

SIDE_COLOURS = {0: theme.MIDDLE, -1: theme.LEFT, 1: theme.RIGHT}
"""By the values of `Skeleton.sides`."""
_CROWD = 400
"""With more points than this, each is a plain dot, and all are painted at once."""
_ROOMY_WIDTH = 260
"""In screen pixels. A name would hide much of a narrower object."""
_SHORTEST_REACH = 3
"""In screen pixels. A small marker is grabbed from less far, so that its box can be grabbed too."""


class MoveKeypoints(Drag):
    """Moves some landmarks of an object; or all of them, if `points` names none."""

    @property
    def title(self) -> str:
        return "Move landmark" if len(self.points) == 1 else "Move landmarks"

    @property
    def cursor(self) -> Qt.CursorShape:
        return Qt.CursorShape.PointingHandCursor

    def preview(self, shift: Floats, points_follow: bool) -> Annotation:
        points = self.before.points.copy()
        points[self.indices[0], list(self.points) or slice(None)] += shift
        return replace(self.before, points=points)


class KeypointView(ShapeView):
    """A landmark is a disc in the colour of its side of the body. A hidden one is a ring."""

    has_many_rows = True

    def paint(self, painter: QPainter, layer: Layer, indices: Sequence[int]) -> None:
        annotation = layer.annotation
        indices = _with_points(annotation, indices)
        if not indices or not annotation.points.size:
            return
        spec = layer.layout.landmarks
        count = annotation.points.shape[1]
        if spec is None or len(spec.stated) < 2:
            self._paint_sets(painter, layer, indices, skeleton_of(spec, count))
            return
        by_class: dict[int | None, list[int]] = {}
        for index in indices:
            by_class.setdefault(annotation.class_id(index), []).append(index)
        for class_id, own in by_class.items():
            self._paint_sets(painter, layer, own, skeleton_of(spec, count, class_id))

    def _paint_sets(self, painter: QPainter, layer: Layer, indices: list[int], skeleton: Skeleton) -> None:
        annotation = layer.annotation
        points = layer.placement.to_screen(annotation.points[indices])
        is_labelled = np.isfinite(points).all(axis=-1)
        is_hidden = annotation.visibility[indices] == HIDDEN
        is_crowded = bool(is_labelled.sum() > _CROWD)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, not is_crowded)
        radii = marker_radii(layer, indices)
        if not (is_crowded and layer.is_thumbnail):
            has_shadow = not is_crowded and not layer.is_thumbnail
            paint_segments(painter, points[radii >= SMALL_RADIUS], skeleton, has_shadow)
        point_radii = np.broadcast_to(radii[:, None], is_labelled.shape)
        for side, colour in SIDE_COLOURS.items():
            chosen = is_labelled & (np.array(skeleton.sides) == side)
            if is_crowded:
                painter.setPen(QPen(colour, min(int(2 * np.median(radii)), 3)))
                painter.drawPointsNp(*np.ascontiguousarray(points[chosen].T))
            else:
                paint_markers(painter, points[chosen], point_radii[chosen], is_hidden[chosen], colour)

    def paint_handles(self, painter: QPainter, layer: Layer, selection: ObjectSelection) -> None:
        """Ring the selected landmarks, and name a single one."""
        index = selection.only
        if index is None or index in selection.hidden or index >= len(layer.annotation.points):
            return
        points = layer.placement.to_screen(layer.annotation.points[index])
        places = points[list(selection.points)]
        places = places[np.isfinite(places).all(axis=1)]
        if not len(places):
            return
        (radius,) = marker_radii(layer, [index])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor("white"), min(radius / 2, 1.5)))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for x, y in places.tolist():
            painter.drawEllipse(QPointF(x, y), 1.5 * radius + 1, 1.5 * radius + 1)
        if len(selection.points) == 1:
            skeleton = skeleton_of(layer.layout.landmarks, len(points), layer.annotation.class_id(index))
            name = skeleton.points[selection.points[0]]
            paint_caption(painter, name, name_corner(layer, index, QPointF(*places[0])), DARK_CAPTION)

    def extreme_points(self, annotation: Annotation) -> Floats:
        return annotation.points.reshape(-1, 2)

    def objects_within(self, annotation: Annotation, area: Floats) -> list[int]:
        """Find the objects with a point in the area. One that has a box is judged by that instead."""
        return [index for index in self.points_within(annotation, area) if index >= len(annotation.boxes)]

    def points_within(self, annotation: Annotation, area: Floats) -> dict[int, list[int]]:
        is_within_bounds = (annotation.points >= area[:2]) & (annotation.points <= area[2:])
        is_inside = np.asarray(is_within_bounds.all(axis=-1))
        indices = np.flatnonzero(is_inside.any(axis=-1)).tolist()
        return {index: np.flatnonzero(is_inside[index]).tolist() for index in indices}

    def grab_point(self, layer: Layer, at: Floats, skip: frozenset[int], whole: bool) -> Drag | None:
        annotation = layer.annotation
        if not annotation.points.size:
            return None
        distances = np.linalg.norm(annotation.points - at, axis=-1) * layer.placement.scale
        distances[np.isnan(distances)] = np.inf
        distances[_with_points(annotation, list(skip))] = np.inf
        index, point = divmod(int(distances.argmin()), distances.shape[1])
        (radius,) = marker_radii(layer, [index])
        if distances[index, point] > np.clip(3 * radius, _SHORTEST_REACH, GRAB_DISTANCE):
            return None
        return MoveKeypoints(annotation, [index], [] if whole else [point])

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
        class_id = annotation.class_id(index)
        own_count = len(unpadded_skeleton(spec, count, class_id).points)
        for point, name in enumerate(skeleton_of(spec, count, class_id).points):
            state = annotation.visibility[index, point]
            if point >= own_count and state == UNLABELLED:
                continue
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


def paint_segments(painter: QPainter, points: Floats, skeleton: Skeleton, has_shadow: bool) -> None:
    """Paint the skeleton's lines for sets of points on the screen."""
    if not skeleton.segments or not len(points):
        return
    ends = points[:, skeleton.segments].reshape(-1, 4)
    lines = [QLineF(*line) for line in ends[np.isfinite(ends).all(axis=1)].tolist()]
    if has_shadow:
        painter.setPen(QPen(QColor(0, 0, 0, 70), 3))
        painter.drawLines(lines)
    painter.setPen(QPen(QColor(255, 255, 255, 190), 1))
    painter.drawLines(lines)


def name_corner(layer: Layer, index: int | None, point: QPointF) -> QPointF:
    """Return where to name a point on the screen: beside it, or clear of its object if that is small."""
    bounds = None if index is None else layer.annotation.instance(index).bounds()
    if bounds is not None:
        area = layer.placement.rect(bounds)
        if area.width() < _ROOMY_WIDTH:
            return QPointF(max(area.right(), point.x()) + 14, point.y() - 8)
    return point + QPointF(14, -8)
