"""The class names on boxes, thinned out so that they never bury the image."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from curator.arrays import Array, Floats
from curator.gui.render.layer import Layer
from curator.gui.render.painting import caption_area, paint_caption

_MOST_TRIED = 60
_SHARE_OF_IMAGE = 0.07
"""The most of the image in view that captions may cover together."""
_MOST_OF_A_BOX = 0.25
"""A caption may cover no more than this share of any other box."""
_WIDEST_FOR_BOX = 3
"""Among other boxes, a caption may be this many times as wide as its own."""


def paint_captions(painter: QPainter, layer: Layer, boxes: Mapping[int, QRectF]) -> None:
    """Paint the captions that there is room for. `boxes` gives each object's place on the screen."""
    for index in _choose_captioned(painter, layer, boxes):
        caption = layer.annotation.caption(index) or ""
        paint_caption(painter, caption, boxes[index].topLeft(), layer.colour_of(index))


def _choose_captioned(painter: QPainter, layer: Layer, boxes: Mapping[int, QRectF]) -> list[int]:
    """Choose from the largest box down. One box by itself, such as the selected one, always has its own."""
    view = QRectF(painter.viewport())
    in_view = [index for index, box in boxes.items() if box.intersects(view)]
    named = [index for index in in_view if layer.annotation.caption(index)]
    if len(in_view) == 1:
        return named
    named.sort(key=lambda index: -_size(boxes[index]))
    room = _SHARE_OF_IMAGE * _size(view & layer.placement.rect([0, 0, *layer.annotation.size]))
    tried = named[:_MOST_TRIED]
    areas = [
        caption_area(painter, layer.annotation.caption(index) or "", boxes[index].topLeft())
        for index in tried
    ]
    covered = _covered(areas, [boxes[index] for index in in_view])
    covers_another = (covered & np.not_equal.outer(tried, in_view)).any(axis=1)
    chosen: dict[int, QRectF] = {}
    for position in np.flatnonzero(~covers_another).tolist():
        index = tried[position]
        area = areas[position]
        if _size(area) > room or area.width() > _WIDEST_FOR_BOX * boxes[index].width():
            continue
        if not any(map(area.intersects, chosen.values())):
            chosen[index] = area
            room -= _size(area)
    return list(chosen)


def _covered(captions: Sequence[QRectF], boxes: Sequence[QRectF]) -> Array:
    """Tell whether each caption covers too much of each box. A row is a caption."""
    caption_left, caption_top, caption_right, caption_bottom = _edges(captions)[:, :, None]
    left, top, right, bottom = _edges(boxes)
    width = np.maximum(np.minimum(right, caption_right) - np.maximum(left, caption_left), 0)
    height = np.maximum(np.minimum(bottom, caption_bottom) - np.maximum(top, caption_top), 0)
    return np.asarray(width * height > _MOST_OF_A_BOX * (right - left) * (bottom - top))


def _edges(areas: Sequence[QRectF]) -> Floats:
    return np.array([area.getCoords() for area in areas], float).reshape(-1, 4).T


def _size(area: QRectF) -> float:
    return area.width() * area.height()
