"""The plot of the map: it draws a scene, pans and zooms, and says what the mouse has picked."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF, QTransform

from curator.arrays import NO_INTS, Array, Ints, holds
from curator.gui.charts.plot import Plot
from curator.gui.map import raster
from curator.gui.map.colouring import Rgb
from curator.gui.map.pictures import Pictures, key_of, spaced, tile_at
from curator.gui.map.scene import Scene, among
from curator.gui.state.session import Session
from curator.gui.widgets import theme

_REACH = 8
_LEAST_DRAG = 4
_ZOOM_STEP = 1.4
_ZOOM_FOR_THUMBNAILS = 1.8
_MOST_POINTS_FOR_THUMBNAILS = 600
_NARROWEST_VIEW = 0.02


def point_colour(rgb: Rgb) -> QColor:
    """Return a colour as the map shows it. Pale ones would be lost on a light background."""
    colour = QColor(*rgb)
    return colour.darker(118) if theme.colour(theme.Role.Base).lightness() > 128 else colour


@dataclass(frozen=True, eq=False)
class _Picture:
    """A scene as it was last drawn. Hovering and the lasso only paint over it."""

    scene: Scene
    camera: raster.Camera
    pixels: Array
    tiles: dict[int, QRectF]
    """The points that are shown as thumbnails."""

    @cached_property
    def frame(self) -> raster.Frame:
        return self.camera.frame(self.scene.xs, self.scene.ys)


class MapView(Plot):
    """The left button clicks and draws a lasso, the others pan, and the wheel zooms."""

    clicked = Signal(int, object)
    """A point, and the modifier keys."""
    opened = Signal(int)
    lassoed = Signal(object, object)
    """The points inside, and the modifier keys."""
    menu_wanted = Signal(int, object)
    """A point, and where on the screen."""

    def __init__(self, session: Session) -> None:
        self._picture: _Picture | None = None
        self._colours: Array | None = None
        self.shown: Scene | None = None
        super().__init__("Map")
        self.hovered: int | None = None
        self.pictures = Pictures(self, session, self.devicePixelRatioF())
        self._selection: Ints = NO_INTS
        self._selected: Ints | None = None
        self._bounds = QRectF(-1, -1, 2, 2)
        self._pressed_at: QPointF | None = None
        self._mouse_at = QPointF()
        self._is_dragging = False
        self._lasso = QPolygonF()
        """In the map's own coordinates."""
        self._motion = QTimer(self, singleShot=True, interval=150)
        self._motion.timeout.connect(self._redraw)
        self._box = self.plotItem.vb
        self.plotItem.hideAxis("left")
        self.plotItem.hideAxis("bottom")
        self.plotItem.layout.setContentsMargins(0, 0, 0, 0)
        self.setMouseEnabled(True, True)
        self._box.setAspectLocked(True)
        self._box.disableAutoRange()
        self._box.setLimits(
            minXRange=_NARROWEST_VIEW, minYRange=_NARROWEST_VIEW, maxXRange=1e4, maxYRange=1e4
        )
        self._box.sigTransformChanged.connect(self._on_moved)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        for cache in self.pictures.caches:
            cache.filled.connect(self.viewport().update)

    def show_scene(self, scene: Scene | None) -> None:
        """Draw other points, in the same view."""
        self.shown = scene
        self.hovered = None
        self._colours = None
        if scene:
            low = QPointF(float(scene.xs.min()), float(scene.ys.min()))
            high = QPointF(float(scene.xs.max()), float(scene.ys.max()))
            self._bounds = QRectF(low, high).adjusted(-0.5, -0.5, 0.5, 0.5)
        self.show_selection(self._selection)

    def show_selection(self, records: Ints) -> None:
        """Outline the points of these records."""
        self._selection = records
        self._selected = None
        self._redraw()

    def _redraw(self) -> None:
        self._picture = None
        self.viewport().update()

    def stop(self) -> None:
        """Wait for the threads that make thumbnails."""
        self._motion.stop()
        for cache in self.pictures.caches:
            cache.stop()

    def fit(self) -> None:
        """Bring every point into view."""
        self._box.setRange(self._bounds, padding=0.02)

    def zoom(self, steps: int) -> None:
        self._box.scaleBy((_ZOOM_STEP**-steps, _ZOOM_STEP**-steps))

    def place_of(self, point: int) -> QPointF:
        """Return where a point is in the viewport."""
        assert self.shown is not None
        return self._to_widget().map(QPointF(float(self.shown.xs[point]), float(self.shown.ys[point])))

    @property
    def tiles(self) -> dict[int, QRectF]:
        """The points that are shown as thumbnails, and where."""
        return self._drawn(self.shown).tiles if self.shown else {}

    # Painting

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        scene = self.shown
        if not scene:
            return
        picture = self._drawn(scene)
        height, width = picture.pixels.shape
        image = QImage(picture.pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(picture.camera.ratio)
        painter.save()
        painter.resetTransform()
        painter.drawImage(QPointF(-raster.MARGIN, -raster.MARGIN) / picture.camera.ratio, image)
        for point, area in picture.tiles.items():
            colour = point_colour(scene.entries[scene.codes[point]].rgb)
            self.pictures.paint_tile(
                painter, area, key_of(scene, point), colour, holds(self._selection, int(scene.records[point]))
            )
        if not self._lasso.isEmpty():
            accent = theme.colour(theme.Role.Highlight)
            painter.setPen(QPen(accent, 1))
            painter.setBrush(theme.with_alpha(accent, 45))
            painter.drawPolygon(self._to_widget().map(self._lasso), Qt.FillRule.WindingFill)
        elif self.hovered is not None:
            self._paint_hovered(painter, scene, self.hovered)
        painter.restore()

    def _paint_hovered(self, painter: QPainter, scene: Scene, point: int) -> None:
        if point not in self.tiles:
            painter.setPen(QPen(theme.colour(theme.Role.Text), 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(self.place_of(point), 7, 7)
        note = scene.entries[scene.codes[point]].title if len(scene.entries) > 1 else ""
        within = QRectF(self.viewport().rect())
        self.pictures.paint_card(painter, self._mouse_at, within, key_of(scene, point), note)

    def _to_widget(self) -> QTransform:
        self._box.updateMatrix()
        transform: QTransform = self._box.childGroup.sceneTransform() * self.viewportTransform()
        return transform

    def _drawn(self, scene: Scene) -> _Picture:
        ratio = self.devicePixelRatioF()
        size = self.viewport().size() * ratio
        camera = raster.Camera(self._to_widget(), size.width(), size.height(), ratio)
        if self._picture is None or self._picture.camera != camera:
            if self._colours is None:
                self._colours = _colours_of(scene)
            if self._selected is None:
                self._selected = np.flatnonzero(among(scene.records, self._selection))
            outline = theme.colour(theme.Role.Text).rgba()
            pixels = raster.draw(
                scene, camera, self._colours, self._selected, outline, self._motion.isActive()
            )
            self._picture = _Picture(scene, camera, pixels, self._choose_tiles(scene, camera))
        return self._picture

    def _choose_tiles(self, scene: Scene, camera: raster.Camera) -> dict[int, QRectF]:
        in_view = self._box.viewRect()
        zoom = max(self._bounds.width() / in_view.width(), self._bounds.height() / in_view.height())
        xs = scene.xs[scene.dimmed :]
        ys = scene.ys[scene.dimmed :]
        if zoom < _ZOOM_FOR_THUMBNAILS or camera.estimate(xs, ys) > 5 * _MOST_POINTS_FOR_THUMBNAILS:
            return {}
        frame = camera.frame(xs, ys)
        if len(frame.points) > _MOST_POINTS_FOR_THUMBNAILS:
            return {}
        places = frame.places(slice(None))
        points = (frame.points + scene.dimmed).tolist()
        return {points[position]: tile_at(*places[position]) for position in spaced(places)}

    def _on_moved(self) -> None:
        self._motion.start()
        self.hovered = None
        self.viewport().update()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._colours = None
            self._picture = None
        super().changeEvent(event)

    # The mouse

    def _point_at(self, at: QPointF) -> int | None:
        """Find the thumbnail under the mouse, or else the nearest point. Dimmed ones come last."""
        if not self.shown:
            return None
        picture = self._drawn(self.shown)
        for point, area in picture.tiles.items():
            if area.contains(at) and self.pictures.has_tile(key_of(self.shown, point)):
                return point
        lit = picture.frame.nearest(at.x(), at.y(), _REACH, start=self.shown.dimmed)
        return picture.frame.nearest(at.x(), at.y(), _REACH) if lit is None else lit

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._mouse_at = event.position()
        self._is_dragging = False
        self._lasso.clear()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._pressed_at is None or not event.buttons():
            self.hovered = self._point_at(at)
        elif self._is_dragging or (at - self._pressed_at).manhattanLength() > _LEAST_DRAG:
            self._drag(at, is_lasso=event.buttons() == Qt.MouseButton.LeftButton)
        else:
            return
        self._mouse_at = at
        self.viewport().update()

    def _drag(self, at: QPointF, is_lasso: bool) -> None:
        to_map, _ = self._to_widget().inverted()
        self._is_dragging = True
        self.hovered = None
        if not is_lasso:
            shift = to_map.map(self._mouse_at) - to_map.map(at)
            self._box.translateBy(x=shift.x(), y=shift.y())
            return
        if self._lasso.isEmpty():
            self._lasso.append(to_map.map(self._mouse_at))
        self._lasso.append(to_map.map(at))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._pressed_at is not None and not self._is_dragging
        outline = self._to_widget().map(self._lasso)
        self._end_drag()
        if self.shown and not outline.isEmpty():
            self.lassoed.emit(self._drawn(self.shown).frame.inside(outline), event.modifiers())
        elif is_click and (point := self._point_at(event.position())) is not None:
            if event.button() == Qt.MouseButton.LeftButton:
                self.clicked.emit(point, event.modifiers())
            elif event.button() == Qt.MouseButton.RightButton:
                self.menu_wanted.emit(point, event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self._point_at(event.position())
        if point is None or event.button() != Qt.MouseButton.LeftButton:
            self.mousePressEvent(event)
        else:
            self._end_drag()
            self.opened.emit(point)

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered = None
        self.viewport().update()

    def event(self, event: QEvent) -> bool:
        """Take Esc from the window's action while a lasso is being drawn."""
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if is_escape and event.type() == QEvent.Type.ShortcutOverride and not self._lasso.isEmpty():
            self._end_drag()
            event.accept()
            return True
        return bool(super().event(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # pyqtgraph would step through its own history of views.

    def _end_drag(self) -> None:
        self._pressed_at = None
        self._is_dragging = False
        self._lasso.clear()
        self.viewport().update()


def _colours_of(scene: Scene) -> Array:
    """Return each point's ARGB."""
    palette = np.array([point_colour(entry.rgb).rgba() for entry in scene.entries], np.uint32)
    colours = palette[scene.codes]
    colours[: scene.dimmed] = theme.colour(theme.Role.Mid).rgba()
    return colours
