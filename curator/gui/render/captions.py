"""The class names on boxes, thinned out so that they never bury the image."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from curator.arrays import Floats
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
    chosen: dict[int, QRectF] = {}
    corners = np.array([boxes[index].getCoords() for index in in_view])
    for index in named[:_MOST_TRIED]:
        area = caption_area(painter, layer.annotation.caption(index) or "", boxes[index].topLeft())
        if _size(area) > room or area.width() > _WIDEST_FOR_BOX * boxes[index].width():
            continue
        if any(map(area.intersects, chosen.values())):
            continue
        if all(in_view[row] == index for row in _covered(area, corners)):
            chosen[index] = area
            room -= _size(area)
    return list(chosen)


def _covered(caption: QRectF, corners: Floats) -> list[int]:
    """Find the rows of the boxes that a caption covers too much of."""
    left, top, right, bottom = corners.T
    width = np.maximum(np.minimum(right, caption.right()) - np.maximum(left, caption.left()), 0)
    height = np.maximum(np.minimum(bottom, caption.bottom()) - np.maximum(top, caption.top()), 0)
    is_covered = width * height > _MOST_OF_A_BOX * (right - left) * (bottom - top)
    rows: list[int] = np.flatnonzero(is_covered).tolist()
    return rows


def _size(area: QRectF) -> float:
    return area.width() * area.height()
