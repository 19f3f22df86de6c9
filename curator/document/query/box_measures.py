"""Columns of the boxes that are worked out only when a question names them."""

from collections.abc import Callable

import numpy as np

from curator.arrays import Floats
from curator.dataset.columns import Columns, arrow
from curator.dataset.columns.arrow import Table
from curator.geometry.overlaps import largest_overlaps


def image_sizes(columns: Columns, shapes: Table) -> Floats:
    """Return the width and height of each shape's image, or NaN where the record has no size."""
    sides = [arrow.numbers(columns.records[side].cast("double"), np.nan) for side in ("width", "height")]
    return np.stack(sides, axis=1)[arrow.numbers(shapes["record"])]


def box_corners(columns: Columns) -> Floats:
    """Return every box as a row of left, top, right and bottom."""
    return np.stack([arrow.numbers(columns.boxes[edge]) for edge in ("xmin", "ymin", "xmax", "ymax")], axis=1)


def _area_share(columns: Columns) -> Floats:
    areas = np.abs(arrow.numbers(columns.boxes["area"]))
    return np.asarray(areas / image_sizes(columns, columns.boxes).prod(axis=1))


def _overlap(columns: Columns) -> Floats:
    images = np.cumsum(arrow.numbers(columns.boxes["object"]) == 0)
    return largest_overlaps(box_corners(columns), images)


BOX_MEASURES: dict[str, Callable[[Columns], Floats]] = {"area_share": _area_share, "overlap": _overlap}
