"""The thumbnails on the map: small ones in the place of points, and a large one under the mouse."""

from __future__ import annotations

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from curator.arrays import Array
from curator.document import Snapshot
from curator.document.refs import ObjectRef, ObjectRefs, records_of
from curator.errors import CuratorError
from curator.gui.browse.cache import RecordCache
from curator.gui.map.points import WHOLE_RECORD
from curator.gui.map.scene import Scene
from curator.gui.render.thumbnails import Thumbnail, make_crop, make_thumbnail
from curator.gui.state.session import Session
from curator.gui.widgets import theme

SIDE = 48
_CARD_SIDE = 152
_CARD_PADDING = 6
_CARD_GAP = 16
_GAP = 6


def spaced(places: Array) -> list[int]:
    """Choose places whose thumbnails do not overlap. Later ones are preferred."""
    is_free = np.ones(len(places), bool)
    chosen = []
    for position in reversed(range(len(places))):
        if is_free[position]:
            chosen.append(position)
            is_free &= np.abs(places - places[position]).max(axis=1) >= SIDE + _GAP
    return chosen


def tile_at(x: float, y: float) -> QRectF:
    return QRectF(round(x - SIDE / 2), round(y - SIDE / 2), SIDE, SIDE)


def key_of(scene: Scene, point: int) -> int:
    """Name a point's picture. Objects count from 1 in it, and 0 is the whole record."""
    return int(ObjectRefs.of(scene.records[point], 0, scene.objects[point] + 1).keys[0])


def _make(snapshot: Snapshot, key: int, side: int, ratio: float) -> Thumbnail:
    ref = ObjectRef.from_key(key)
    index = ref.object - 1
    if index == WHOLE_RECORD or not _has_object(snapshot, ref.record, index):
        return make_thumbnail(snapshot, ref.record, side, ratio)
    return make_crop(snapshot, ref.record, index, side, ratio)


def _has_object(snapshot: Snapshot, record: int, index: int) -> bool:
    """For a moment after an edit, the map may still have a point for an object that is gone."""
    try:
        return index < len(snapshot.frame(record).annotation)
    except CuratorError:
        return False


class Pictures:
    """Paints the thumbnails that are ready, and asks for the others."""

    def __init__(self, parent: QObject, session: Session, ratio: float) -> None:
        small = partial(_make, side=SIDE, ratio=ratio)
        large = partial(_make, side=_CARD_SIDE, ratio=ratio)
        self._tiles = RecordCache(parent, session, small, 2000, 8, records_of)
        self._cards = RecordCache(parent, session, large, 50, 1, records_of)
        self.caches = (self._tiles, self._cards)

    def has_tile(self, key: int) -> bool:
        """Say whether `paint_tile` paints anything."""
        thumbnail = self._tiles.get(key)
        return thumbnail is not None and not thumbnail.problem

    def paint_tile(
        self, painter: QPainter, area: QRectF, key: int, colour: QColor, is_selected: bool
    ) -> None:
        """Paint a thumbnail in a border of its point's colour."""
        thumbnail = self._tiles.get(key)
        if thumbnail is None or thumbnail.problem:
            return
        if is_selected:
            painter.fillRect(area.adjusted(-4, -4, 4, 4), theme.colour(theme.Role.Text))
        painter.fillRect(area.adjusted(-2, -2, 2, 2), colour)
        painter.fillRect(area, theme.colour(theme.Role.Base))
        painter.drawImage(area, thumbnail.image)

    def paint_card(self, painter: QPainter, beside: QPointF, within: QRectF, key: int, note: str) -> None:
        """Paint a large thumbnail, its caption and a note, on the side of a place where there is room."""
        thumbnail = self._cards.get(key)
        caption = thumbnail.caption if thumbnail else ""
        lines = [f"#{records_of(key)}  {caption}"]
        if note and note != caption:
            lines.append(note)
        metrics = painter.fontMetrics()
        side = _CARD_SIDE + 2 * _CARD_PADDING
        card = QRectF(
            beside.x() + _CARD_GAP, beside.y() + _CARD_GAP, side, side + len(lines) * metrics.height()
        )
        if card.right() > within.right():
            card.moveRight(beside.x() - _CARD_GAP)
        card.moveBottom(min(card.bottom(), within.bottom() - 2))
        painter.setPen(QPen(theme.colour(theme.Role.Shadow)))
        painter.setBrush(theme.colour(theme.Role.ToolTipBase))
        painter.drawRoundedRect(card, 5, 5)
        painter.setPen(theme.colour(theme.Role.ToolTipText))
        picture = QRectF(card.left() + _CARD_PADDING, card.top() + _CARD_PADDING, _CARD_SIDE, _CARD_SIDE)
        if thumbnail:
            painter.drawImage(picture, thumbnail.image)
            painter.drawText(
                picture, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, thumbnail.stand_in
            )
        line = QRectF(picture.left(), picture.bottom() + 3, _CARD_SIDE, metrics.height())
        for text in lines:
            fitting = metrics.elidedText(text, Qt.TextElideMode.ElideRight, _CARD_SIDE)
            painter.drawText(line, Qt.TextFlag.TextSingleLine, fitting)
            line.translate(0, metrics.height())
