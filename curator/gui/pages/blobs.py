"""Caffe blobs slice by slice or as a tiled grid, with a colour map, levels and a histogram."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QSpinBox, QVBoxLayout, QWidget

from curator.arrays import Array
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text, theme
from curator.gui.widgets.ownership import delete_with
from curator.layouts.image.pixels import extremes
from curator.messages.caffe import BlobPart, blobs

_COLOUR_MAPS = {"Viridis": "viridis", "Grey": "CET-L1", "Magma": "magma", "Blue to red": "CET-D1"}
_HINT = "Drag the histogram's lines to set the levels. Double-click a value to change it."
_MOST_TILED_VALUES = 1 << 22
_LARGEST_FILTER = 16
"""Slices up to this side are taken for a layer's filters, and are tiled from the start."""


def _as_slices(values: Array) -> Array:
    """Reshape any blob into a stack of matrices. Sides of length 1 would leave nothing to see."""
    while values.ndim > 2 and values.shape[-2:] == (1, 1):
        values = values[..., 0, 0]
    values = np.atleast_2d(values)
    return values.reshape(-1, *values.shape[-2:])


def _tile(stack: Array, across: int) -> Array:
    """Lay the slices side by side, with NaN between them."""
    count, height, width = stack.shape
    padded_count = math.ceil(count / across) * across
    sheet = np.full((padded_count, height + 1, width + 1), np.nan)
    sheet[:count, :height, :width] = stack
    rows = sheet.reshape(-1, across, height + 1, width + 1).transpose(0, 2, 1, 3)
    return rows.reshape(-1, across * (width + 1))[:-1, :-1]


def _tiled_positions(values: Array) -> Array:
    """Return which value each pixel of the tiled picture shows. A filter's channels stay in one row."""
    shape = _as_slices(values).shape
    count = shape[0]
    channels = values.shape[1] if values.ndim == 4 and count > values.shape[1] else 1
    filters_across = max(round(math.sqrt(count) / channels), 1)
    return _tile(np.arange(values.size).reshape(shape), channels * filters_across)


def _slice_positions(values: Array, number: int) -> Array:
    """Return which value each pixel of one slice shows."""
    _, height, width = _as_slices(values).shape
    first: int = number * height * width
    return np.arange(first, first + height * width).reshape(height, width)


def _outline(parts: list[BlobPart]) -> list[tuple[str, tuple[int, ...]]]:
    return [(part.feature, part.values.shape) for part in parts]


class BlobPage(QWidget):
    """One blob of the record on show, as a picture."""

    value_chosen = Signal(str, int)
    """A value was double-clicked: its feature, and its position there."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._parts: list[BlobPart] = []
        self._positions: Array = np.empty((0, 0))
        """For each pixel, the flat position of its value in the blob, or NaN between tiles."""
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
        delete_with(self, self.levels.gradient.menu, self.levels.gradient.colorDialog, self.levels.vb.menu)
        self.plot.addItem(self.levels)
        self._arrange()

        self.part.currentIndexChanged.connect(self._show_part)
        self.slice.valueChanged.connect(self._draw)
        self.tiles.toggled.connect(self._draw_and_fit)
        self.colours.currentTextChanged.connect(self._set_colours)
        self.plot.scene().sigMouseMoved.connect(self._on_hover)
        self.plot.scene().sigMouseClicked.connect(self._on_click)
        session.shown_changed.connect(self._show_record)
        self._set_colours(self.colours.currentText())
        self._follow_theme()
        self._show_record()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._follow_theme()

    @property
    def _chosen(self) -> BlobPart:
        return self._parts[self.part.currentIndex()]

    def _arrange(self) -> None:
        bar = QHBoxLayout()
        bar.setContentsMargins(8, 6, 8, 6)
        bar.setSpacing(8)
        bar.addWidget(self.part, 1)
        for widget in (self.slice, self.tiles, self.colours):
            bar.addWidget(widget)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(bar)
        column.addWidget(self.plot, 1)
        column.addWidget(self.readout)

    def _follow_theme(self) -> None:
        self.plot.setBackground(theme.colour(theme.Role.Base))
        self.levels.axis.setTextPen(theme.colour(theme.Role.Text))

    def _set_colours(self, title: str) -> None:
        self.levels.gradient.setColorMap(pg.colormap.get(_COLOUR_MAPS[title]))
        self.levels.gradient.showTicks(False)

    def _show_record(self) -> None:
        """List the record's blobs. If they have the shapes of those before, the view stays as it is."""
        shown = self._session.shown
        old_parts = self._parts
        self._parts = []
        if shown is not None and shown.snapshot.dataset.message.holds_blobs:
            self._parts = blobs(shown.frame.whole)
        if _outline(self._parts) == _outline(old_parts):
            self._draw()
            return
        with QSignalBlocker(self.part):
            self.part.clear()
            for part in self._parts:
                self.part.addItem(f"{part.title}   {' × '.join(map(str, part.values.shape))}")
        self._show_part()

    def _show_part(self) -> None:
        if not self._parts:
            self.image.clear()
            return
        values = self._chosen.values
        count, height, width = _as_slices(values).shape
        can_tile = count > 1 and values.size <= _MOST_TILED_VALUES
        with QSignalBlocker(self.slice), QSignalBlocker(self.tiles):
            self.slice.setRange(0, count - 1)
            self.tiles.setEnabled(can_tile)
            self.tiles.setChecked(can_tile and max(height, width) <= _LARGEST_FILTER)
        self._draw_and_fit()
        low, high = extremes(values)
        self.levels.setLevels(low, high if high > low else low + 1)

    def _draw_and_fit(self) -> None:
        self._draw()
        self._box.autoRange()

    def _draw(self) -> None:
        if not self._parts:
            return
        values = self._chosen.values
        is_tiled = self.tiles.isChecked()
        self.slice.setEnabled(len(_as_slices(values)) > 1 and not is_tiled)
        self._positions = (
            _tiled_positions(values) if is_tiled else _slice_positions(values, self.slice.value())
        )
        flat_positions = np.nan_to_num(self._positions).astype(np.int64)
        picture = values.ravel()[flat_positions].astype(np.float32)
        picture[np.isnan(self._positions) | np.isinf(picture)] = np.nan
        self.image.setImage(picture, autoLevels=False, levels=self.levels.getLevels())
        self.readout.setText(_HINT)

    def _position_at(self, scene_point: QPointF) -> int | None:
        """Return the flat position of the value under the pointer, if there is one."""
        point = self._box.mapSceneToView(scene_point)
        row = math.floor(point.y())
        column = math.floor(point.x())
        height, width = self._positions.shape
        if not (self._parts and 0 <= row < height and 0 <= column < width):
            return None
        position = self._positions[row, column]
        return None if np.isnan(position) else int(position)

    def _on_hover(self, scene_point: QPointF) -> None:
        if (position := self._position_at(scene_point)) is not None:
            values = self._chosen.values
            indices = ", ".join(map(str, np.unravel_index(position, values.shape)))
            self.readout.setText(f"[{indices}] = {values.flat[position]!s}")

    def _on_click(self, event: pg.GraphicsScene) -> None:
        position = self._position_at(event.scenePos())
        if event.double() and position is not None:
            self.value_chosen.emit(self._chosen.feature, position)
