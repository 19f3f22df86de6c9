"""Shows one chart, and turns a click or drag in it into a choice of records."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QScrollBar

from curator.arrays import Floats
from curator.charts import Chart
from curator.gui.charts.drawing import draw
from curator.gui.charts.plot import Plot
from curator.gui.widgets import controls, theme

_CLICK_REACH = 5
"""In screen pixels."""
_NAME_WIDTH = 17
"""The screen pixels that a bar with a slanted name needs."""


class _SelectingBox(pg.ViewBox):  # type: ignore[misc]
    """A view box in which the mouse selects a rectangle instead of panning."""

    selected = Signal(object, bool)
    """The corners in the chart's units, and whether a modifier key was held."""

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._select(event, event.pos())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        self.updateScaleBox(event.buttonDownPos(), event.pos())
        if event.isFinish():
            self.rbScaleBox.hide()
            self._select(event, event.buttonDownPos())

    def follow_theme(self) -> None:
        """Give the rubber band the theme's accent colour."""
        accent = theme.colour(theme.Role.Highlight)
        self.rbScaleBox.setPen(pg.mkPen(accent))
        self.rbScaleBox.setBrush(theme.with_alpha(accent, 40))

    def _select(self, event: Any, start: QPointF) -> None:
        event.accept()
        ends = [self.mapToView(point).toTuple() for point in (start, event.pos())]
        corners = np.sort(ends, axis=0).ravel()
        self.selected.emit(corners, bool(event.modifiers()))


class ChartView(Plot):
    """A plot of any `Chart`."""

    condition_chosen = Signal(str, bool)
    """An SQL condition, and whether it should narrow the filter instead of replacing it."""
    records_chosen = Signal(object)
    hovered = Signal(str)
    """What lies under the pointer, or an empty text."""

    def __init__(self) -> None:
        self.box = _SelectingBox(enableMenu=False)
        super().__init__("Chart", self.box)
        self.chart: Chart | None = None
        self.scroller = controls.named(QScrollBar(Qt.Orientation.Horizontal), "Classes on show")
        """Moves through more named bars than fit. The owner places it."""
        self.scroller.hide()
        self.scroller.valueChanged.connect(self._show_names_that_fit)
        self.box.sigResized.connect(self._show_names_that_fit)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.box.selected.connect(self._on_selected)
        self.scene().sigMouseMoved.connect(self._on_hover)

    def show_chart(self, chart: Chart | None) -> None:
        """Replace what is drawn. None leaves the plot blank."""
        self.chart = chart
        self.clear()
        self.getAxis("bottom").set_names(())
        self.box.invertY(False)
        self.box.setAspectLocked(False)
        self.box.follow_theme()
        for side in ("left", "bottom"):
            self.showAxis(side, chart is not None)
        if chart is not None:
            draw(chart, self)
        self._show_names_that_fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scroller.event(event)

    def _show_names_that_fit(self) -> None:
        count = len(self.getAxis("bottom").names)
        fitting = min(max(int(self.box.width()) // _NAME_WIDTH, 1), count)
        self.scroller.setPageStep(fitting)
        self.scroller.setMaximum(count - fitting)
        self.scroller.setVisible(count > fitting)
        if count:
            first = self.scroller.value()
            self.box.setXRange(first - 0.5, first + fitting - 0.5, padding=0)

    def _on_selected(self, corners: Floats, narrows: bool) -> None:
        if self.chart is None:
            return
        is_click = corners[:2] == corners[2:]
        reach = np.where(is_click, _CLICK_REACH * np.abs(self.box.viewPixelSize()), 0.0)
        choice = self.chart.select(corners, reach)
        if isinstance(choice, str):
            self.condition_chosen.emit(choice, narrows)
        else:
            self.records_chosen.emit(choice)

    def _on_hover(self, scene_point: QPointF) -> None:
        point = self.box.mapSceneToView(scene_point)
        self.hovered.emit(self.chart.describe(point.x(), point.y()) if self.chart else "")
