"""The base of the views that show thumbnails: their model, and how a tile is painted."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from curator.gui.browse.badges import badges
from curator.gui.browse.records_model import RecordsModel, own_record
from curator.gui.browse.records_view import RecordsView
from curator.gui.render.thumbnails import Thumbnail, make_thumbnail
from curator.gui.state.record_selection import RecordSelection
from curator.gui.state.session import Session
from curator.gui.widgets import plain_text, theme
from curator.gui.widgets.tables import ROOT, Index

PADDING = 6
_CACHE_PIXELS = 20_000_000
_FEWEST_CACHED = 200
_BADGE_SIDE = 18
_SMALL_TILE = 68
"""A tile of this side or less has no room to say why its image is missing."""

MakeThumbnail = Callable[..., Thumbnail]
"""Takes a snapshot and a key, and by name a `side`, a device pixel `ratio` and `hidden_classes`."""


class ThumbnailModel(RecordsModel):
    """Has a cell for each position, and the thumbnails of those that have been in view."""

    def __init__(
        self,
        session: Session,
        record_selection: RecordSelection,
        make: MakeThumbnail,
        record_of: Callable[[int], int],
    ) -> None:
        super().__init__(session, record_selection, record_of)
        self.cache = self.make_cache(make, capacity=1, batch=6)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.across

    def thumbnail(self, key: int) -> Thumbnail | None:
        """Return a key's thumbnail, or None until it is made."""
        return self.cache.get(key)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        key = self.number(index)
        if key is None:
            return None
        if role == Qt.ItemDataRole.DisplayRole:
            return self._describe(key)
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_text.tooltip(self._describe(key))
        return None

    def _describe(self, key: int) -> str:
        number = self.record_of(key)
        lines = [f"Record {number}"]
        if thumbnail := self.thumbnail(key):
            lines += [thumbnail.caption, thumbnail.problem]
        lines += [badge.text for badge in badges(self.session, number)]
        return "\n".join(line for line in lines if line)


class TileView(RecordsView):
    """Shows a thumbnail for each key. A subclass that lists objects sets `make` and `record_of`."""

    has_captions = True
    make: MakeThumbnail = staticmethod(partial(make_thumbnail, with_predictions=True))
    record_of: Callable[[int], int] = staticmethod(own_record)

    def __init__(self, session: Session, side: int, record_selection: RecordSelection, name: str) -> None:
        self.side = side
        self._hidden_classes = session.object_selection.hidden_classes
        self.thumbnails = ThumbnailModel(session, record_selection, self._maker(1.0), self.record_of)
        super().__init__(self.thumbnails, name)
        self.setItemDelegate(_TileDelegate(self))
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.thumbnails.cache.filled.connect(self.repaint_records)
        session.object_selection.changed.connect(self._follow_hidden_classes)
        session.predictions_changed.connect(self._make_again)
        self.set_side(side)

    def set_side(self, side: int) -> None:
        """Change the size of the thumbnails."""
        self.side = side
        self._make_again()
        caption_height = self.fontMetrics().height() if self.has_captions else 0
        self.verticalHeader().setDefaultSectionSize(side + 2 * PADDING + caption_height)
        self.horizontalHeader().setDefaultSectionSize(side + 2 * PADDING)

    def _follow_hidden_classes(self) -> None:
        hidden = self.session.object_selection.hidden_classes
        if hidden != self._hidden_classes:
            self._hidden_classes = hidden
            self._make_again()

    def _make_again(self) -> None:
        """Have the thumbnails painted anew. The old ones stand in meanwhile."""
        ratio = self.devicePixelRatioF()
        capacity = _FEWEST_CACHED
        if self.has_captions:
            capacity = max(int(_CACHE_PIXELS / (self.side * ratio) ** 2), _FEWEST_CACHED)
        self.thumbnails.cache.set_maker(self._maker(ratio), capacity)

    def _maker(self, ratio: float) -> MakeThumbnail:
        return partial(self.make, side=self.side, ratio=ratio, hidden_classes=self._hidden_classes)


class _TileDelegate(QStyledItemDelegate):
    def __init__(self, view: TileView) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view = self._view
        key = view.thumbnails.number(index)
        if key is None:
            return
        number = view.record_of(key)
        thumbnail = view.thumbnails.thumbnail(key)
        cell = option.rect
        area = QRect(cell.center().x() - view.side // 2 + 1, cell.top() + PADDING, view.side, view.side)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if view.record_selection.is_selected(key):
            self._paint_selection(painter, cell, key)
        painter.setOpacity(0.3 if view.session.snapshot.is_dropped(number) else 1.0)
        self._paint_picture(painter, area, thumbnail)
        painter.setOpacity(1.0)
        self._paint_badges(painter, area, number)
        if view.has_captions:
            line = QRect(area.left(), area.bottom() + 2, view.side, painter.fontMetrics().height())
            self._paint_caption(painter, line, number, thumbnail.caption if thumbnail else "")
        painter.restore()

    def _paint_selection(self, painter: QPainter, cell: QRect, key: int) -> None:
        """Shade a selected tile. The current one has an outline, dotted if an edit made it current."""
        selection = self._view.record_selection
        accent = theme.colour(theme.Role.Highlight)
        if key != selection.number:
            outline = Qt.PenStyle.NoPen
        elif selection.steps_taken:
            outline = Qt.PenStyle.DotLine
        else:
            outline = Qt.PenStyle.SolidLine
        painter.setPen(QPen(accent, 2, outline))
        painter.setBrush(theme.with_alpha(accent, 60))
        painter.drawRoundedRect(QRectF(cell).adjusted(2, 2, -2, -2), 6, 6)

    def _paint_picture(self, painter: QPainter, area: QRect, thumbnail: Thumbnail | None) -> None:
        if thumbnail is None:
            painter.fillRect(area, QColor(128, 128, 128, 25))
            return
        painter.drawImage(area, thumbnail.image)
        if thumbnail.problem:
            text = thumbnail.stand_in if area.width() > _SMALL_TILE else "No image"
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.setPen(theme.colour(theme.Role.PlaceholderText))
            painter.drawText(area.adjusted(4, 4, -4, -4), flags, text)

    def _paint_badges(self, painter: QPainter, area: QRect, number: int) -> None:
        disc = QRect(area.right() - _BADGE_SIDE - 1, area.top() + 1, _BADGE_SIDE, _BADGE_SIDE)
        for badge in badges(self._view.session, number):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(badge.colour)
            painter.drawEllipse(disc)
            theme.icon(badge.icon, "#FFFFFF").paint(painter, disc.adjusted(3, 3, -3, -3))
            disc.translate(-_BADGE_SIDE - 2, 0)

    def _paint_caption(self, painter: QPainter, line: QRect, number: int, caption: str) -> None:
        metrics = painter.fontMetrics()
        painter.setPen(theme.colour(theme.Role.PlaceholderText))
        painter.drawText(line, Qt.AlignmentFlag.AlignLeft, f"#{number}")
        rest = line.adjusted(metrics.horizontalAdvance(f"#{number}") + 8, 0, 0, 0)
        caption = metrics.elidedText(caption, Qt.TextElideMode.ElideRight, rest.width())
        painter.setPen(theme.colour(theme.Role.Text))
        painter.drawText(rest, Qt.TextFlag.TextSingleLine | Qt.AlignmentFlag.AlignRight, caption)
