"""Draws one chart, and turns a click or drag in it into a choice of records."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal

from curator.arrays import Floats, distinct
from curator.charts.measures import Bars, Chart, Cloud, Density, within_area
from curator.gui.charts.plot import Plot
from curator.gui.widgets import theme
from curator.layouts.shapes.box_conventions import ordered
from curator.text import counted

_CLICK_REACH = 5


class _SelectingBox(pg.ViewBox):  # type: ignore[misc]
    selected = Signal(object, bool)
    """The corners in the chart's units, and whether to narrow the filter instead of replacing it."""

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._select(event, event.pos())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        self.updateScaleBox(event.buttonDownPos(), event.pos())
        if event.isFinish():
            self.rbScaleBox.hide()
            self._select(event, event.buttonDownPos())

    def _select(self, event: Any, start: QPointF) -> None:
        event.accept()
        one = self.mapToView(start)
        other = self.mapToView(event.pos())
        self.selected.emit(
            ordered(np.array([one.x(), one.y(), other.x(), other.y()])), bool(event.modifiers())
        )


class ChartView(Plot):
    condition_chosen = Signal(str, bool)
    records_chosen = Signal(object)
    hovered = Signal(str)

    def __init__(self) -> None:
        self.box = _SelectingBox(enableMenu=False)
        super().__init__("Chart", self.box)
        self.chart: Chart | None = None
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.box.selected.connect(self._on_selected)
        self.scene().sigMouseMoved.connect(self._on_hover)

    def show_chart(self, chart: Chart | None, sides: list[int]) -> None:
        """`sides` tells a skeleton's left points from its right ones."""
        self.clear()
        self.chart = chart
        self.getAxis("bottom").setTicks(None)
        is_picture = isinstance(chart, Cloud) or (isinstance(chart, Density) and chart.downward)
        self.box.invertY(is_picture)
        self.box.setAspectLocked(isinstance(chart, Cloud))
        for side in ("left", "bottom"):
            self.showAxis(side, chart is not None)
        if isinstance(chart, Bars):
            self._draw_bars(chart)
        elif isinstance(chart, Density):
            self._draw_density(chart)
        elif chart is not None:
            self._draw_cloud(chart, sides)
        self.box.rbScaleBox.setPen(pg.mkPen(theme.colour(theme.Role.Highlight)))
        self.box.rbScaleBox.setBrush(theme.with_alpha(theme.colour(theme.Role.Highlight), 40))

    def _name_axes(self, bottom: str, left: str) -> None:
        for side, name in (("bottom", bottom), ("left", left)):
            self.setLabel(side, html.escape(name))  # An axis label is HTML.
            self.getAxis(side).showLabel(bool(name))

    def _draw_bars(self, chart: Bars) -> None:
        gap = np.diff(chart.edges) * (0.12 if chart.classes else 0.04)
        sides = {"x0": chart.edges[:-1] + gap, "x1": chart.edges[1:] - gap, "pen": pg.mkPen(None)}
        accent = theme.colour(theme.Role.Highlight)
        brushes = (
            [theme.class_colour(each) for each in chart.classes] if chart.classes else [accent] * len(gap)
        )
        floor = chart.totals.max() * 0.008  # One record among a million must still show.
        for counts, style in (
            (chart.totals, {"brush": theme.colour(theme.Role.Mid)}),
            (chart.matching, {"brushes": brushes}),
        ):
            self.addItem(
                pg.BarGraphItem(height=np.where(counts, np.maximum(counts, floor), 0), **sides, **style)
            )
        if chart.classes:
            self.getAxis("bottom").setTicks(
                [[(at, title[:14]) for at, title in enumerate(chart.titles)] if len(gap) <= 12 else []]
            )
        elif len(gap) <= 20 and " " not in chart.titles[0]:
            self.getAxis("bottom").setTicks([list(zip(chart.edges + 0.5, chart.titles, strict=False))])
        self._name_axes(chart.axis, counted(2, chart.unit).split()[1])
        self.box.setRange(xRange=chart.edges[[0, -1]], yRange=(0, chart.totals.max() * 1.05), padding=0.01)

    def _draw_density(self, chart: Density) -> None:
        shades = np.where(chart.counts, np.log1p(chart.counts), np.nan)
        image = pg.ImageItem(shades, axisOrder="row-major", levels=(0, np.nanmax(shades) * 1.15))
        image.setColorMap(pg.colormap.get("viridis"))
        image.setRect(QRectF(*chart.area))
        self.addItem(image)
        self._outline(QRectF(*chart.area))
        self._name_axes(*chart.columns)
        self.box.setRange(QRectF(*chart.area), padding=0.02)

    def _draw_cloud(self, chart: Cloud, sides: list[int]) -> None:
        points = chart.points[chart.drawn]
        numbers = chart.numbers[chart.drawn]
        side_of = np.array([*sides, 0])[np.minimum(numbers, len(sides))]
        middle = theme.colour(theme.Role.PlaceholderText)
        for side, shade in ((0, middle), (-1, theme.LEFT), (1, theme.RIGHT)):
            brush = theme.with_alpha(shade, 200 if len(points) < 2000 else 60)
            self.addItem(pg.ScatterPlotItem(pos=points[side_of == side], size=4, pen=None, brush=brush))
        self._outline(QRectF(0, 0, 1, 1))
        self._name_axes("", "")
        low = np.clip(np.nanmin(points, axis=0), -1, 0)
        high = np.clip(np.nanmax(points, axis=0), 1, 2)
        self.box.setRange(QRectF(QPointF(*low), QPointF(*high)), padding=0.04)

    def _outline(self, area: QRectF) -> None:
        xs = [area.left(), area.right()]
        ys = [area.top(), area.bottom()]
        self.plot(
            [xs[i] for i in (0, 1, 1, 0, 0)],
            [ys[i] for i in (0, 0, 1, 1, 0)],
            pen=theme.colour(theme.Role.Mid),
        )

    def _on_selected(self, corners: Floats, narrows: bool) -> None:
        chart = self.chart
        if isinstance(chart, Bars):
            first, last = np.clip(
                np.searchsorted(chart.edges, corners[::2]) - 1, 0, len(chart.totals) - 1
            ).tolist()
            self.condition_chosen.emit(chart.condition(first, last), narrows)
        elif isinstance(chart, Density):
            self.condition_chosen.emit(within_area(chart, corners), narrows)
        elif chart is not None:
            reach = _CLICK_REACH * np.abs(self.box.viewPixelSize()) * (corners[:2] == corners[2:])
            inside = ((chart.points >= corners[:2] - reach) & (chart.points <= corners[2:] + reach)).all(
                axis=1
            )
            self.records_chosen.emit(distinct(chart.records[inside].astype(np.int64)))

    def _on_hover(self, place: QPointF) -> None:
        text = ""
        if isinstance(chart := self.chart, Bars):
            at = int(np.searchsorted(chart.edges, self.box.mapSceneToView(place).x())) - 1
            if 0 <= at < len(chart.totals):
                part = (
                    ""
                    if chart.matching is chart.totals or chart.matching[at] == chart.totals[at]
                    else f"{chart.matching[at]:,} of "
                )
                text = f"{chart.titles[at]}: {part}{counted(int(chart.totals[at]), chart.unit)}"
        self.hovered.emit(text)
