"""Two columns against each other, as counts on a grid."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from curator.arrays import Array, Floats, Ints
from curator.charts.bins import BINS, range_condition, round_edges
from curator.charts.chart import Chart

if TYPE_CHECKING:
    from curator.document.query import Query

_FEWEST_BINS = 16


@dataclass(frozen=True)
class Density(Chart):
    """Counts on an even grid, with a row for each y."""

    columns: tuple[str, str]
    counts: Array
    area: tuple[float, float, float, float]
    """The least x and y, then the width and height."""
    is_in_image: bool
    """Whether x and y are fractions of the image, so that y points down."""

    def select(self, corners: Floats, reach: Floats) -> str:
        """Snap the rectangle outward to the grid, so that a click selects one cell."""
        origin = np.array(self.area[:2])
        cell = np.array(self.area[2:]) / self.counts.shape[::-1]
        lows = origin + np.floor((corners[:2] - origin) / cell) * cell
        highs = origin + (np.floor((corners[2:] - origin) / cell) + 1) * cell
        return " and ".join(map(range_condition, self.columns, lows, highs))


def density(x: str, y: str, query: Query, where: str, is_in_image: bool = False) -> Density | None:
    """Count the pairs of finite values in two columns."""
    condition = f"isfinite({x}) and isfinite({y})"
    if where:
        condition += f" and ({where}\n)"  # The line break ends any SQL comment.
    xs = np.asarray(query.values(x, condition), float)
    ys = np.asarray(query.values(y, condition), float)
    if not len(xs):
        return None
    bins = int(np.clip(np.sqrt(len(xs)) * 1.5, _FEWEST_BINS, BINS))
    x_edges = _edges(xs, bins, is_in_image)
    y_edges = _edges(ys, bins, is_in_image)
    width = len(x_edges) - 1
    height = len(y_edges) - 1
    cells = _bin_numbers(ys, y_edges) * width + _bin_numbers(xs, x_edges)
    counts = np.bincount(cells, minlength=width * height).reshape(height, width)
    area = (x_edges[0], y_edges[0], np.ptp(x_edges), np.ptp(y_edges))
    return Density((x, y), counts, area, is_in_image)


def _edges(values: Floats, bins: int, is_in_image: bool) -> Floats:
    if is_in_image:
        return np.linspace(0.0, 1.0, bins + 1)
    return round_edges(min(values.min(), 0), values.max() * 1.1, bins)


def _bin_numbers(values: Floats, edges: Floats) -> Ints:
    """Return each value's bin. Values beyond the edges go into the outermost."""
    step = edges[1] - edges[0]
    bins = ((values - edges[0]) / step).astype(np.int64)
    return np.asarray(np.clip(bins, 0, len(edges) - 2))
