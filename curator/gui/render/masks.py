"""The view of class masks and instance masks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QPainter

from curator.arrays import Floats
from curator.geometry import Mask
from curator.gui.render.layer import Layer
from curator.gui.render.mask_pictures import paint_classes, paint_mask
from curator.gui.render.shape_view import Hit, ShapeView
from curator.gui.widgets import theme
from curator.layouts import Annotation, Editor


class MaskView(ShapeView):
    """The class mask lies on the image. An object's own mask has its colour, and moves by whole pixels."""

    def paint_underlay(self, painter: QPainter, layer: Layer) -> None:
        if layer.class_plane is not None:
            ignore = layer.layout.masks.ignore
            has_edges = layer.mask_style.is_outline
            paint_classes(painter, layer.placement, layer.class_plane, ignore, _alpha(layer), has_edges)

    def paint(self, painter: QPainter, layer: Layer, indices: Sequence[int]) -> None:
        for index, mask in _masks(layer.annotation, indices):
            colour = layer.colour_of(index)
            paint_mask(painter, layer.placement, mask, theme.with_alpha(colour, _alpha(layer)), colour)

    def hits(self, layer: Layer, at: Floats) -> list[Hit]:
        x, y = map(math.floor, at)
        return [
            Hit(mask.area(), index)
            for index, mask in _masks(layer.annotation, range(len(layer.annotation)))
            if mask.in_window((x, y, x + 1, y + 1)).any()
        ]

    def translate(
        self, annotation: Annotation, indices: Sequence[int], shift: Floats, points_follow: bool
    ) -> Annotation:
        """Like landmarks, a mask can be left behind by its box. It stops at the image's edge."""
        moved = {}
        for index, mask in _masks(annotation, indices if points_follow else ()):
            x, y = np.rint(_limited(shift, mask, annotation)).astype(int).tolist()
            if x or y:
                moved[index] = Mask(mask.inside, mask.left + x, mask.top + y)
        return replace(annotation, masks=annotation.masks.replacing(moved)) if moved else annotation

    def store(self, editor: Editor, before: Annotation, after: Annotation, indices: Sequence[int]) -> None:
        for index, mask in _masks(after, indices):
            if mask is not before.masks.readable(index):
                editor.place_shape(index, mask)


def _masks(annotation: Annotation, indices: Sequence[int]) -> Iterator[tuple[int, Mask]]:
    """Yield those of the objects that have a mask, each with it."""
    if annotation.masks:
        for index in indices:
            if (mask := annotation.masks.readable(index)) is not None:
                yield index, mask


def _limited(shift: Floats, mask: Mask, annotation: Annotation) -> Floats:
    """Return as much of a move as keeps every pixel of a mask in the image."""
    left, top, right, bottom = mask.window
    return np.asarray(np.clip(shift, (-left, -top), np.subtract(annotation.size, (right, bottom))))


def _alpha(layer: Layer) -> int:
    return 0 if layer.mask_style.is_outline else round(layer.mask_style.opacity * 255 / 100)
