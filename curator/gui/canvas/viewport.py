"""An image that can be zoomed and panned, with the objects painted over it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF
from PySide6.QtGui import QColor, QPainter, QPixmap, QResizeEvent, QTransform

from curator.arrays import Pixels
from curator.gui.render.placement import Placement
from curator.gui.widgets import theme

_SMALLEST_SCALE = 1e-3
_LARGEST_SCALE = 2000.0
_FIT_MARGIN = 22
"""In screen pixels."""


class Viewport(pg.GraphicsView):  # type: ignore[misc]
    """Shows an image, and lets a subclass paint over it.

    The overlay is painted in one pass: a graphics item for each box would take seconds on a crowded record.
    """

    def __init__(self) -> None:
        self.fitted_area: QRectF | None = None  # Set first, because the base class resizes itself.
        super().__init__(background=None)
        self._box = pg.ViewBox(
            lockAspect=True, invertY=True, enableMenu=False, enableMouse=False, defaultPadding=0
        )
        self._image = pg.ImageItem(axisOrder="row-major")
        self._box.addItem(self._image)
        self._box.disableAutoRange()
        self.setCentralItem(self._box)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setBackground(theme.colour(theme.Role.Dark))
        self._picture = QPixmap()
        self._picture_key: object = None

    @property
    def placement(self) -> Placement:
        """Where the image is on the screen."""
        transform: QTransform = self._box.childGroup.sceneTransform()
        return Placement(transform.dx(), transform.dy(), abs(transform.m11()) or 1.0)

    @property
    def is_fitted(self) -> bool:
        """Whether the view follows the widget's size, because the user has not zoomed or panned."""
        return self.fitted_area is not None

    def set_pixels(self, pixels: Pixels | None) -> None:
        """Show an image, or none."""
        if pixels is None:
            self._image.clear()
        else:  # pyqtgraph would otherwise stretch each image's contrast.
            self._image.setImage(pixels[..., 0] if pixels.shape[2] == 1 else pixels, autoLevels=False)

    def set_tone(self, brightness: float, contrast: float) -> None:
        """Set the display's brightness and contrast, each from -1 to 1. The image does not change."""
        middle = 127.5 * (1 - brightness)
        half = 127.5 * 4**-contrast
        # Any levels, even the full range, cost a pass over the pixels.
        self._image.setLevels((middle - half, middle + half) if brightness or contrast else None)

    def fit(self, area: QRectF) -> None:
        """Keep `area` in view, until the user zooms or pans."""
        width = max(self.width() - 2 * _FIT_MARGIN, 1)
        height = max(self.height() - 2 * _FIT_MARGIN, 1)
        fitting = Placement.fitting(area, width, height)
        self.place(Placement(fitting.x + _FIT_MARGIN, fitting.y + _FIT_MARGIN, fitting.scale))
        self.fitted_area = area

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Magnify about a point on the screen, by default the middle."""
        old = self.placement
        about = QRectF(self.rect()).center() if about is None else about
        scale = float(np.clip(old.scale * factor, _SMALLEST_SCALE, _LARGEST_SCALE))
        x, y = old.to_image(about)
        self.place(Placement(about.x() - x * scale, about.y() - y * scale, scale))

    def pan(self, by: QPointF) -> None:
        """Move the image by this many screen pixels."""
        old = self.placement
        self.place(Placement(old.x + by.x(), old.y + by.y(), old.scale))

    def place(self, placement: Placement) -> None:
        """Put the image at a place on the screen."""
        self.fitted_area = None
        left, top = placement.to_image(QPointF(0, 0))
        width = self._box.width() / placement.scale
        height = self._box.height() / placement.scale
        self._box.setRange(QRectF(left, top, width, height), padding=0)
        self._box.updateMatrix()
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, placement.is_smoothed)
        self.viewport().update()

    def cached_picture(self, key: object, paint: Callable[[QPainter], None]) -> QPixmap:
        """Return what `paint` draws, drawing it again only when `key` or the view has changed."""
        key = (key, self.placement, self.size())
        if key != self._picture_key:
            ratio = self.devicePixelRatioF()
            self._picture = QPixmap(self.size() * ratio)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(QColor(0, 0, 0, 0))
            with QPainter(self._picture) as painter:
                painter.setFont(self.font())
                paint(painter)
            self._picture_key = key
        return self._picture

    def paint_overlay(self, painter: QPainter) -> None:
        """Paint over the image, in the widget's coordinates."""

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.save()
        painter.resetTransform()
        painter.setFont(self.font())
        self.paint_overlay(painter)
        painter.restore()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.fitted_area is not None:
            self.fit(self.fitted_area)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.setBackground(theme.colour(theme.Role.Dark))
        super().changeEvent(event)
