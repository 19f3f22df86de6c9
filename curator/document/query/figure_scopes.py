"""The columns that come from the figures of shapes, such as `shape.area` and `pixel_share.road`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from curator.arrays import Array
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Column
from curator.dataset.figures import ShapeFigures
from curator.geometry import REGION_KINDS
from curator.layouts import Layout
from curator.layouts.mask_classes import mask_value_names

SHAPE = "shape"
PIXEL_SHARE = "pixel_share"


class FigureScope(ABC):
    """Like a `Scope`, but its values are there only once the shapes have been measured."""

    names: Sequence[str]

    def has(self, name: str) -> bool:
        return name in self.names

    @abstractmethod
    def values(self, figures: ShapeFigures, count: int, name: str) -> tuple[Column, Array | None]:
        """Return the values in `count` records, and how many each has unless each has one."""


class _RegionScope(FigureScope):
    """Each object's polygon, or else its mask, or else its rotated box."""

    names = ("kind", "area", "area_share", "vertices", "parts", "box_iou", "object")

    def values(self, figures: ShapeFigures, count: int, name: str) -> tuple[Column, Array | None]:
        return figures.objects[name], np.bincount(arrow.numbers(figures.objects["record"]), minlength=count)


class _PixelShareScope(FigureScope):
    """The share of a record's class mask that has one value, which goes by its number or its name."""

    def __init__(self, layout: Layout) -> None:
        known = mask_value_names(layout)
        words = [re.sub(r"\W+", "_", name.lower()) for name in known.values()]
        self._by_name = {
            word if words.count(word) == 1 and word[:1].isalpha() else str(value): value
            for value, word in zip(known, words, strict=True)
        }
        self.names = list(self._by_name)

    def has(self, name: str) -> bool:
        return name in self._by_name or bool(re.fullmatch(r"[0-9]{1,10}", name))

    def values(self, figures: ShapeFigures, count: int, name: str) -> tuple[Column, Array | None]:
        value = self._by_name[name] if name in self._by_name else int(name)
        table = figures.class_pixels
        records, values, pixels = (arrow.numbers(table[column]) for column in ("record", "value", "pixels"))
        totals = np.bincount(records, pixels, count)
        own = np.bincount(records, pixels * (values == value), count)
        return arrow.nullable(own / np.maximum(totals, 1), totals > 0), None


def figure_scopes(layout: Layout) -> dict[str, FigureScope]:
    """Make the scopes for which a layout has the shapes."""
    scopes: dict[str, FigureScope] = {}
    if any(map(layout.codec_of, REGION_KINDS.values())):
        scopes[SHAPE] = _RegionScope()
    if layout.masks.classes:
        scopes[PIXEL_SHARE] = _PixelShareScope(layout)
    return scopes
