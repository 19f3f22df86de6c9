"""A plot in the window's colours, without pyqtgraph's own menus and buttons."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent

from curator.gui.charts.name_axis import NameAxis
from curator.gui.widgets import theme
from curator.gui.widgets.ownership import delete_with

pg.setConfigOption("mouseRateLimit", 0)  # By default, a quick drag loses most of its length.


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """An empty plot that follows the theme. `name` is for screen readers."""

    def __init__(self, name: str, view: pg.ViewBox | None = None) -> None:
        self._is_built = False
        super().__init__(background=None, viewBox=view, enableMenu=False, axisItems={"bottom": NameAxis()})
        delete_with(self, self.plotItem.ctrlMenu)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.setAntialiasing(True)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(6, 10, 14, 4)
        self.setMouseEnabled(False, False)
        for side in ("left", "bottom"):
            self.getAxis(side).enableAutoSIPrefix(False)
            self.getAxis(side).setStyle(maxTickLevel=1, tickLength=3)
        self._is_built = True
        self._follow_theme()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._is_built:
            self._follow_theme()

    def _follow_theme(self) -> None:
        self.setBackground(theme.colour(theme.Role.Base))
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(theme.colour(theme.Role.Mid))
            self.getAxis(side).setTextPen(theme.colour(theme.Role.PlaceholderText))
