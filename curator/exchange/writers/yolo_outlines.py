"""YOLO for segmentation and for oriented boxes: each line is a class and one ring."""

from collections.abc import Iterable

import numpy as np

from curator.arrays import Floats
from curator.exchange.losses import Losses
from curator.exchange.regions import box_fits_region
from curator.exchange.writers.yolo import Yolo
from curator.geometry import Affine, Box, Instance, Mask, Polygon, RotatedBox, Shape, Size
from curator.geometry.bridging import bridged
from curator.geometry.conversions import outline_of, smallest_rotated_box
from curator.geometry.filling import fill
from curator.layouts import Layout

_BOX_TOLERANCE = 1.0
"""In pixels."""


class YoloSeg(Yolo):
    title = "YOLO-seg"
    task = "segment"
    regions: tuple[type[Shape], ...] = (Polygon, Mask, RotatedBox)
    holds_landmarks = False
    _lost_in_regions: tuple[tuple[type[Shape], str], ...] = ((Mask, "a mask's exact pixels or holes"),)

    def leaves_out(self, layout: Layout, feature_names: Iterable[str]) -> list[str]:
        names = list(feature_names)
        lost = super().leaves_out(layout, names)
        for kind, what in self._lost_in_regions:
            codec = layout.codec_of(kind)
            if codec and set(codec.features).intersection(names):
                lost.append(f"{self.title} cannot hold {what}.")
        return lost

    def _line(self, instance: Instance, size: Size, count: int, to_yolo: Affine, losses: Losses) -> str:
        if instance.region and not box_fits_region(instance, _BOX_TOLERANCE):
            losses.add("Boxes that are not the extent of their outlines were left out")
        ring = to_yolo.apply(self._ring(instance, size, losses))
        if ring.min() < -1e-6 or ring.max() > 1 + 1e-6:
            losses.add("Vertices outside the image were kept so, and YOLO may pass over them")
        return f"{instance.class_id} {' '.join(f'{value:.6f}' for value in ring.flat)}\n"

    def _ring(self, instance: Instance, size: Size, losses: Losses) -> Floats:
        shape = _choose_shape(instance, self.regions, losses)
        outline = outline_of(shape)
        if isinstance(shape, Box):
            losses.add("Objects that have only a box were given its outline")
        elif isinstance(shape, Mask):
            losses.add("Masks became their outlines")
            if fill(outline, size).without(shape).area():
                losses.add("Holes in masks were filled")
        if len(outline.parts) > 1:
            losses.add("The parts of an object were joined by bridges of no width")
        return bridged(outline)


class YoloObb(YoloSeg):
    title = "YOLO-OBB"
    task = "obb"
    regions = (RotatedBox, Polygon, Mask)
    _lost_in_regions = ((Polygon, "a polygon's vertices"), (Mask, "a mask's pixels"))

    def _ring(self, instance: Instance, size: Size, losses: Losses) -> Floats:
        shape = _choose_shape(instance, self.regions, losses)
        if isinstance(shape, Polygon | Mask):
            losses.add("Polygons and masks became the smallest rotated boxes around them")
            shape = smallest_rotated_box(shape) if shape.area() else shape.bounds() or shape
        return np.asarray(outline_of(shape).vertices)


def _choose_shape(instance: Instance, kinds: tuple[type[Shape], ...], losses: Losses) -> Shape:
    """Take an object's first shape of these kinds, or else its box."""
    shapes: list[Shape] = [shape for kind in kinds if (shape := instance.shape(kind))]
    if len(shapes) > 1:
        losses.add("Of an object's polygon, mask and rotated box, only one was written")
    assert instance.box is not None
    return shapes[0] if shapes else instance.box
