"""Painting masks. They are sampled at the screen's pixels, so the size of the image hardly matters."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from curator.arrays import Array
from curator.geometry import Mask
from curator.gui.render.placement import Placement
from curator.gui.widgets import theme

IGNORED = QColor(235, 235, 235)
"""The colour of the ignore value."""
_CODES = 250
"""Class ids beyond one byte share this many codes. It is a multiple of the number of class colours."""
_IGNORED_CODE = 255


class _Sampled(NamedTuple):
    """What lies under each pixel of a part of the screen."""

    values: Array
    area: QRectF


def paint_mask(painter: QPainter, placement: Placement, mask: Mask, fill: QColor, edge: QColor) -> None:
    """Paint the pixels of one mask, and those along its edge in another colour."""
    sampled = _sample(painter, placement, mask.inside, mask.left, mask.top)
    if sampled is not None:
        codes = sampled.values.view(np.uint8)
        _draw(painter, sampled.area, codes + (_edges(codes) & sampled.values), [0, fill.rgba(), edge.rgba()])


def paint_classes(
    painter: QPainter, placement: Placement, plane: Array, ignore: int, alpha: int, has_edges: bool
) -> None:
    """Paint each pixel of a class mask in the colour of its class. Class 0 stays clear."""
    sampled = _sample(painter, placement, plane, 0, 0)
    if sampled is None:
        return
    codes = sampled.values
    if codes.dtype != np.uint8:
        shared = np.where(codes > 0, (codes - 1) % _CODES + 1, 0)
        codes = np.where(codes == ignore, _IGNORED_CODE, shared).astype(np.uint8)
        ignore = _IGNORED_CODE
    if alpha:
        _draw(painter, sampled.area, codes, _colour_table(ignore, alpha))
    if has_edges:
        _draw(painter, sampled.area, codes * _edges(codes), _colour_table(ignore, 255))


def value_colour(value: int, ignore: int) -> QColor:
    """Return the colour of a value in a class mask."""
    return IGNORED if value == ignore else theme.class_colour(value)


@lru_cache(maxsize=4)
def _colour_table(ignore: int, alpha: int) -> tuple[int, ...]:
    return (0, *(theme.with_alpha(value_colour(code, ignore), alpha).rgba() for code in range(1, 256)))


def _sample(painter: QPainter, placement: Placement, patch: Array, left: int, top: int) -> _Sampled | None:
    """Look up a patch of the image at each device pixel that shows it. None if it is out of sight."""
    ratio = painter.device().devicePixelRatioF()
    view = painter.viewport()
    scale = placement.scale * ratio
    height, width = patch.shape
    x, columns = _lookup(placement.x * ratio + left * scale, scale, width, view.width() * ratio)
    y, rows = _lookup(placement.y * ratio + top * scale, scale, height, view.height() * ratio)
    if not len(columns) or not len(rows):
        return None
    values = patch[rows].take(columns, axis=1)
    return _Sampled(values, QRectF(x / ratio, y / ratio, len(columns) / ratio, len(rows) / ratio))


def _lookup(origin: float, scale: float, count: int, extent: float) -> tuple[int, Array]:
    """Along one axis, find the first device pixel that shows a patch, and the patch's pixel under each.

    One pixel beyond each side of the view is included, so that the view's edge is not taken for the mask's.
    """
    first = max(math.ceil(origin - 0.5), -1)
    end = min(math.ceil(origin + count * scale - 0.5), math.ceil(extent) + 1)
    sources = (np.arange(first, end) + 0.5 - origin) / scale
    return first, np.minimum(sources.astype(np.intp), count - 1)


def _edges(codes: Array) -> Array:
    """Find the pixels that have another code, or nothing, on one of their sides."""
    edges = np.ones(codes.shape, bool)
    middle = codes[1:-1, 1:-1]
    across = (middle != codes[1:-1, :-2]) | (middle != codes[1:-1, 2:])
    edges[1:-1, 1:-1] = across | (middle != codes[:-2, 1:-1]) | (middle != codes[2:, 1:-1])
    return edges


def _draw(painter: QPainter, area: QRectF, codes: Array, colours: Sequence[int]) -> None:
    height, width = codes.shape
    image = QImage(codes.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(list(colours))
    painter.drawImage(area, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))
