"""Caffe blobs slice by slice or as a tiled grid, with a colour map, levels and a histogram."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QSpinBox, QVBoxLayout, QWidget

from curator.arrays import Array
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text, theme
from curator.layouts.image.pixels import extremes
from curator.messages.caffe import BlobPart, blobs

_COLOUR_MAPS = {"Viridis": "viridis", "Grey": "CET-L1", "Magma": "magma", "Blue to red": "CET-D1"}
_MOST_TILED = 1 << 22


def slices(values: Array) -> Array:
    """Any blob as a stack of matrices. Sides of length 1 would leave nothing to see."""
    while values.ndim > 2 and values.shape[-2:] == (1, 1):
        values = values[..., 0, 0]
    return np.atleast_2d(values).reshape(-1, *np.atleast_2d(values).shape[-2:])


def tiled(stack: Array, across: int) -> Array:
    """The slices side by side, with NaN between them."""
    count, height, width = stack.shape
    sheet = np.full((-(-count // across) * across, height + 1, width + 1), np.nan)
    sheet[:count, :height, :width] = stack
    rows = sheet.reshape(-1, across, height + 1, width + 1).transpose(0, 2, 1, 3)
    return rows.reshape(-1, across * (width + 1))[:-1, :-1]


class BlobPage(QWidget):
    value_chosen = Signal(str, int)
    """A value was double-clicked: its feature, and its position there."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._parts: list[BlobPart] = []
        self._positions: Array = np.empty((0, 0))
        self.part = controls.choice("Blob", {})
        self.slice = controls.named(QSpinBox(prefix="Slice "), "Slice")
        self.tiles = QCheckBox("All slices")
        self.colours = controls.choice("Colour map", _COLOUR_MAPS)
        self.readout = plain_text.ElidedLabel(muted=True)
        self.readout.setContentsMargins(8, 4, 8, 4)

        self.plot = pg.GraphicsLayoutWidget()
        self.plot.setAccessibleName("Blob values")
        self.plot.setAcceptDrops(False)
        self._box = self.plot.addViewBox(lockAspect=True, invertY=True, enableMenu=False)
        self.image = pg.ImageItem(axisOrder="row-major")
        self._box.addItem(self.image)
        self.levels = pg.HistogramLUTItem(self.image)
        self.levels.gradient.menu.clear()
        self.plot.addItem(self.levels)

        bar = QHBoxLayout()
        bar.setContentsMargins(8, 6, 8, 6)
        bar.setSpacing(8)
        for widget in (self.part, self.slice, self.tiles, self.colours):
            bar.addWidget(widget, 1 if widget is self.part else 0)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(bar)
        column.addWidget(self.plot, 1)
        column.addWidget(self.readout)

        self.part.currentIndexChanged.connect(self._on_part)
        self.slice.valueChanged.connect(self._draw)
        self.tiles.toggled.connect(self._draw_and_fit)
        self.colours.currentTextChanged.connect(self._set_colours)
        self.plot.scene().sigMouseMoved.connect(self._on_hover)
        self.plot.scene().sigMouseClicked.connect(self._on_click)
        session.shown_changed.connect(self._on_shown)
        self._set_colours(self.colours.currentText())
        self._follow_theme()
        self._on_shown()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._follow_theme()

    def _follow_theme(self) -> None:
        self.plot.setBackground(theme.colour(theme.Role.Base))
        self.levels.axis.setTextPen(theme.colour(theme.Role.Text))

    def _set_colours(self, title: str) -> None:
        self.levels.gradient.setColorMap(pg.colormap.get(_COLOUR_MAPS[title]))
        self.levels.gradient.showTicks(False)

    def _on_shown(self) -> None:
        shown = self._session.shown
        old = [(part.feature, part.values.shape) for part in self._parts]
        is_blob = shown is not None and shown.snapshot.dataset.message.name in ("blob", "net")
        self._parts = blobs(shown.frame.whole) if shown and is_blob else []
        if old == [(part.feature, part.values.shape) for part in self._parts]:
            self._draw()
            return
        with QSignalBlocker(self.part):
            self.part.clear()
            self.part.addItems([f"{p.title}   {' × '.join(map(str, p.values.shape))}" for p in self._parts])
        self._on_part()

    def _on_part(self) -> None:
        if not self._parts:
            self.image.clear()
            return
        values = self._parts[self.part.currentIndex()].values
        stack = slices(values)
        with QSignalBlocker(self.slice), QSignalBlocker(self.tiles):
            self.slice.setRange(0, len(stack) - 1)
            self.tiles.setEnabled(len(stack) > 1 and values.size <= _MOST_TILED)
            self.tiles.setChecked(self.tiles.isEnabled() and max(stack.shape[1:]) <= 16)  # Filters.
        self._draw_and_fit()
        low, high = extremes(values)
        self.levels.setLevels(low, high if high > low else low + 1)

    def _draw_and_fit(self) -> None:
        self._draw()
        self._box.autoRange()

    def _draw(self) -> None:
        if not self._parts:
            return
        values = self._parts[self.part.currentIndex()].values
        count, height, width = slices(values).shape
        self.slice.setEnabled(count > 1 and not self.tiles.isChecked())
        if self.tiles.isChecked():
            inputs = values.shape[1] if values.ndim == 4 and count > values.shape[1] else 1
            across = inputs * max(round(math.sqrt(count) / inputs), 1)  # A filter's channels stay in one row.
            self._positions = tiled(np.arange(values.size).reshape(count, height, width), across)
        else:
            self._positions = (
                np.arange(height * width).reshape(height, width) + self.slice.value() * height * width
            )
        picture = values.ravel()[np.nan_to_num(self._positions).astype(np.int64)].astype(np.float32)
        picture[np.isnan(self._positions) | np.isinf(picture)] = np.nan
        self.image.setImage(picture, autoLevels=False, levels=self.levels.getLevels())
        self.readout.setText(
            "Drag the histogram's lines to set the levels. Double-click a value to change it."
        )

    def _position_at(self, scene_point: QPointF) -> int | None:
        point = self._box.mapSceneToView(scene_point)
        row = math.floor(point.y())
        column = math.floor(point.x())
        inside = (
            self._parts and 0 <= row < self._positions.shape[0] and 0 <= column < self._positions.shape[1]
        )
        return (
            int(self._positions[row, column])
            if inside and not np.isnan(self._positions[row, column])
            else None
        )

    def _on_hover(self, scene_point: QPointF) -> None:
        if (position := self._position_at(scene_point)) is not None:
            values = self._parts[self.part.currentIndex()].values
            place = ", ".join(map(str, np.unravel_index(position, values.shape)))
            self.readout.setText(f"[{place}] = {values.flat[position]!s}")

    def _on_click(self, event: pg.GraphicsScene) -> None:
        if event.double() and (position := self._position_at(event.scenePos())) is not None:
            self.value_chosen.emit(self._parts[self.part.currentIndex()].feature, position)
