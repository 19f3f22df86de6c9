"""What the canvas paints besides the objects themselves."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.gui.render import hits, painting
from curator.gui.render.painting import Placement
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.object_selection import ObjectSelection
from curator.gui.widgets import theme
from curator.layouts import Annotation, Layout
from curator.layouts.skeletons import skeleton_of

_HANDLE = 7
_CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


def paint_backdrop(painter: QPainter, shown: LoadedRecord, placement: Placement) -> None:
    """In the place of an image that cannot be shown, its outline and the reason."""
    if shown.pixels is None:
        area = placement.rect([0, 0, *shown.frame.annotation.size])
        painter.fillRect(area, QColor(128, 128, 128, 45))
        painter.setPen(theme.colour(theme.Role.WindowText))
        painter.drawText(area.adjusted(16, 16, -16, -16), _CENTRED, shown.problem)


def paint_selection(
    painter: QPainter,
    annotation: Annotation,
    layout: Layout,
    placement: Placement,
    selected: list[int],
    object_selection: ObjectSelection,
) -> None:
    """A light wash and handles, which leave the object itself in plain view."""
    boxed = [i for i in selected if i < len(annotation.boxes) and np.isfinite(annotation.boxes[i]).all()]
    for area in painting.rects(placement.to_screen(annotation.boxes[boxed])):
        painter.fillRect(area, QColor(255, 255, 255, 22))
    painting.paint_objects(painter, annotation, layout, placement, selected)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QPen(QColor(0, 0, 0, 200), 1))
    painter.setBrush(QColor("white"))
    for index in boxed[:200]:
        places = hits.handle_places(annotation.boxes[index])[: 8 if object_selection.only is not None else 4]
        for x, y in (
            placement.to_screen(places).round().tolist() if index not in object_selection.locked else []
        ):
            painter.drawRect(QRectF(x - _HANDLE // 2 - 1, y - _HANDLE // 2 - 1, _HANDLE, _HANDLE))
    if (
        object_selection.only in selected
        and object_selection.point is not None
        and selected[0] < len(annotation.points)
    ):
        x, y = placement.to_screen(annotation.points[selected[0], object_selection.point])
        if np.isfinite([x, y]).all():
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor("white"), 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(x, y), 8, 8)
            name = skeleton_of(layout.landmarks, annotation.points.shape[1]).points[object_selection.point]
            painting.paint_caption(painter, name, QPointF(x + 12, y - 8), QColor(0, 0, 0, 190))


def paint_notices(painter: QPainter, view: QRectF, hint: str, dropped: bool, pointer: QPointF) -> None:
    """They stand at the bottom, unless the user is working there."""
    if dropped:
        painter.fillRect(view, theme.with_alpha(theme.colour(theme.Role.Dark), 150))
    text = hint or ("Dropped. Saving removes this record; X restores it." if dropped else "")
    if not text:
        return
    area = painter.boundingRect(view.adjusted(24, 0, -24, 0), _CENTRED, text).adjusted(-12, -5, 12, 5)
    area.moveBottom(view.bottom() - 8)
    if area.adjusted(-30, -30, 30, 30).contains(pointer):
        area.moveTop(view.top() + 8)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(20, 22, 26, 215) if hint else theme.ERROR)
    painter.drawRoundedRect(area, 8, 8)
    painter.setPen(QColor("white"))
    painter.drawText(area, _CENTRED, text)
