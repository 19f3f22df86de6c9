"""How each kind of chart is drawn. A kind registers one function with `draw`."""

import html
from functools import singledispatch

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

from curator.arrays import Array
from curator.charts import Bars, Chart, Cloud, Density
from curator.gui.charts.plot import Plot
from curator.gui.widgets import theme
from curator.text import plural

_MOST_CLASS_TICKS = 12
_MOST_NUMBER_TICKS = 20
_LONGEST_TICK = 14
_LEAST_HEIGHT = 0.008
"""As a share of the tallest bar. One record among a million must still show."""
_MOST_POINTS = 20_000
_PRIME_STEPS = (1, 3, 7, 13, 31, 101, 307, 1009, 3001)


@singledispatch
def draw(chart: Chart, plot: Plot) -> None:
    """Add a chart to an empty plot, and set the plot's axes for it."""
    raise NotImplementedError(f"{type(chart).__name__} has no way to be drawn")


@draw.register
def _draw_bars(chart: Bars, plot: Plot) -> None:
    """Draw the totals in grey, and over them what the filter lets through."""
    if chart.classes:
        gaps = np.diff(chart.edges) * 0.12
        brushes = [theme.class_colour(class_) for class_ in chart.classes]
    else:
        gaps = np.diff(chart.edges) * 0.04
        brushes = [theme.colour(theme.Role.Highlight)] * len(gaps)
    tallest = chart.totals.max()
    outline = {"x0": chart.edges[:-1] + gaps, "x1": chart.edges[1:] - gaps, "pen": pg.mkPen(None)}
    grey = theme.colour(theme.Role.Mid)
    plot.addItem(pg.BarGraphItem(height=_heights(chart.totals, tallest), brush=grey, **outline))
    plot.addItem(pg.BarGraphItem(height=_heights(chart.matching, tallest), brushes=brushes, **outline))
    if chart.classes and len(chart.classes) > _MOST_CLASS_TICKS:
        plot.getAxis("bottom").set_names(chart.titles)
    else:
        plot.getAxis("bottom").setTicks(_ticks(chart))
    _name_axes(plot, chart.axis, plural(chart.unit))
    plot.setRange(xRange=chart.edges[[0, -1]], yRange=(0, tallest * 1.05), padding=0.01)


@draw.register
def _draw_density(chart: Density, plot: Plot) -> None:
    area = QRectF(*chart.area)
    shades = np.where(chart.counts, np.log1p(chart.counts), np.nan)
    image = pg.ImageItem(shades, axisOrder="row-major", levels=(0, np.nanmax(shades) * 1.15))
    image.setColorMap(pg.colormap.get("viridis"))
    image.setRect(area)
    plot.addItem(image)
    _draw_outline(plot, area)
    _name_axes(plot, *chart.columns)
    plot.getViewBox().invertY(chart.is_in_image)
    plot.setRange(area, padding=0.02)


@draw.register
def _draw_cloud(chart: Cloud, plot: Plot) -> None:
    step = _sampling_step(len(chart.points))
    points = chart.points[::step]
    sides = chart.sides[::step]
    alpha = 200 if len(points) < 2000 else 60
    colours = {0: theme.colour(theme.Role.PlaceholderText), -1: theme.LEFT, 1: theme.RIGHT}
    for side, colour in colours.items():
        brush = theme.with_alpha(colour, alpha)
        plot.addItem(pg.ScatterPlotItem(pos=points[sides == side], size=4, pen=None, brush=brush))
    _draw_outline(plot, QRectF(0, 0, 1, 1))
    _name_axes(plot, "", "")
    low = np.clip(np.nanmin(points, axis=0), -1, 0)
    high = np.clip(np.nanmax(points, axis=0), 1, 2)
    plot.getViewBox().invertY(True)
    plot.getViewBox().setAspectLocked(True)
    plot.setRange(QRectF(QPointF(*low), QPointF(*high)), padding=0.04)


def _heights(counts: Array, tallest: float) -> Array:
    return np.where(counts, np.maximum(counts, tallest * _LEAST_HEIGHT), 0)


def _ticks(chart: Bars) -> list[list[tuple[float, str]]] | None:
    """Return the labels under the bars, or None to let the axis number itself."""
    middles = chart.edges[:-1] + 0.5
    has_bar_for_each_integer = " " not in chart.titles[0]
    if chart.classes or (has_bar_for_each_integer and len(middles) <= _MOST_NUMBER_TICKS):
        return [[(x, title[:_LONGEST_TICK]) for x, title in zip(middles, chart.titles, strict=True)]]
    return None


def _sampling_step(count: int) -> int:
    """Return which every nth point is drawn. A prime step leaves no point of a skeleton out."""
    return next((step for step in _PRIME_STEPS if count <= step * _MOST_POINTS), _PRIME_STEPS[-1])


def _name_axes(plot: Plot, bottom: str, left: str) -> None:
    for side, name in (("bottom", bottom), ("left", left)):
        plot.setLabel(side, html.escape(name))  # An axis label is HTML.
        plot.getAxis(side).showLabel(bool(name))


def _draw_outline(plot: Plot, area: QRectF) -> None:
    xs = [area.left(), area.right(), area.right(), area.left(), area.left()]
    ys = [area.top(), area.top(), area.bottom(), area.bottom(), area.top()]
    plot.plot(xs, ys, pen=theme.colour(theme.Role.Mid))
