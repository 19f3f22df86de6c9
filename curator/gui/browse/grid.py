"""Thumbnails: the grid, and the filmstrip under the editor."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from curator.document import Snapshot
from curator.gui.browse.badges import badges
from curator.gui.browse.cache import RecordCache
from curator.gui.browse.records_view import ROOT, Index, RecordsModel, RecordsView
from curator.gui.render.thumbnails import Thumbnail, make_thumbnail
from curator.gui.state.record_selection import RecordSelection
from curator.gui.state.session import Session
from curator.gui.widgets import plain_text, theme

SIDES = (64, 88, 116, 152, 200, 272, 352)
_PADDING = 6
_CACHE_PIXELS = 20_000_000
_STRIP_SIDE = 68
_STRIP_REACH = 500


class ThumbnailModel(RecordsModel):
    def __init__(
        self,
        session: Session,
        place: RecordSelection,
        make: Callable[[Snapshot, int], Thumbnail],
        key_shift: int,
    ) -> None:
        super().__init__(session, place)
        self.key_shift = key_shift
        self.cache = RecordCache(session, make, capacity=1, batch=6, key_shift=key_shift)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.across

    def thumbnail(self, number: int) -> Thumbnail | None:
        return self.cache.get(number)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        number = self.number(index)
        if number is None or role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        thumbnail = self.thumbnail(number)
        number = number >> self.key_shift
        lines = [f"Record {number}", *((thumbnail.caption, thumbnail.problem) if thumbnail else ())]
        text = "\n".join(filter(None, [*lines, *(badge.text for badge in badges(self.session, number))]))
        return plain_text.tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text


class _Tile(QStyledItemDelegate):
    def __init__(self, view: "_Thumbnails") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view = self._view
        session = self._view.session
        if (key := view.thumbnails.number(index)) is None:
            return
        number = key >> view.key_shift
        cell = option.rect
        side = view.side
        thumbnail = view.thumbnails.thumbnail(key)
        area = QRect(cell.center().x() - side // 2 + 1, cell.top() + _PADDING, side, side)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if view.place.is_selected(key):
            accent = theme.colour(theme.Role.Highlight)
            outline = Qt.PenStyle.DotLine if view.place.steps_taken else Qt.PenStyle.SolidLine
            painter.setPen(QPen(accent, 2, outline) if key == view.place.number else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(theme.with_alpha(accent, 60))
            painter.drawRoundedRect(QRectF(cell).adjusted(2, 2, -2, -2), 6, 6)
        painter.setOpacity(0.3 if session.snapshot.is_dropped(number) else 1.0)
        if thumbnail is None:
            painter.fillRect(area, QColor(128, 128, 128, 25))
        else:
            painter.drawImage(area, thumbnail.image)
            if thumbnail.problem:
                painter.setPen(theme.colour(theme.Role.PlaceholderText))
                text = thumbnail.stand_in if side > _STRIP_SIDE else "No image"
                painter.drawText(
                    area.adjusted(4, 4, -4, -4), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text
                )
        painter.setOpacity(1.0)
        self._paint_badges(painter, area, number)
        if view.has_captions:
            line = QRect(area.left(), area.bottom() + 2, side, painter.fontMetrics().height())
            self._paint_caption(painter, line, number, thumbnail.caption if thumbnail else "")
        painter.restore()

    def _paint_badges(self, painter: QPainter, area: QRect, number: int) -> None:
        for place, badge in enumerate(badges(self._view.session, number)):
            disc = QRect(area.right() - 19 - 20 * place, area.top() + 1, 18, 18)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(badge.colour)
            painter.drawEllipse(disc)
            theme.icon(badge.icon, "#FFFFFF").paint(painter, disc.adjusted(3, 3, -3, -3))

    def _paint_caption(self, painter: QPainter, line: QRect, number: int, caption: str) -> None:
        metrics = painter.fontMetrics()
        painter.setPen(theme.colour(theme.Role.PlaceholderText))
        painter.drawText(line, Qt.AlignmentFlag.AlignLeft, f"#{number}")
        line = line.adjusted(metrics.horizontalAdvance(f"#{number}") + 8, 0, 0, 0)
        painter.setPen(theme.colour(theme.Role.Text))
        painter.drawText(
            line,
            Qt.TextFlag.TextSingleLine | Qt.AlignmentFlag.AlignRight,
            metrics.elidedText(caption, Qt.TextElideMode.ElideRight, line.width()),
        )


class _Thumbnails(RecordsView):
    has_captions = True
    key_shift = 0
    make: Callable[..., Thumbnail] = staticmethod(make_thumbnail)

    def __init__(self, session: Session, side: int, place: RecordSelection, name: str) -> None:
        self.side = side
        self.thumbnails = ThumbnailModel(
            session, place, partial(self.make, side=side, ratio=1.0), self.key_shift
        )
        super().__init__(session, self.thumbnails, name)
        self.setItemDelegate(_Tile(self))
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.thumbnails.cache.filled.connect(self.repaint_records)
        self.set_side(side)

    def set_side(self, side: int) -> None:
        self.side, ratio = side, self.devicePixelRatioF()
        capacity = max(int(_CACHE_PIXELS / (side * ratio) ** 2), 200) if self.has_captions else 200
        self.thumbnails.cache.set_maker(partial(self.make, side=side, ratio=ratio), capacity)
        caption = self.fontMetrics().height() if self.has_captions else 0
        self.verticalHeader().setDefaultSectionSize(side + 2 * _PADDING + caption)
        self.horizontalHeader().setDefaultSectionSize(side + 2 * _PADDING)


class Grid(_Thumbnails):
    def __init__(self, session: Session, side: int, place: RecordSelection, name: str) -> None:
        super().__init__(session, side if side in SIDES else SIDES[3], place, name)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def zoom(self, steps: int) -> None:
        self.set_side(SIDES[min(max(SIDES.index(self.side) + steps, 0), len(SIDES) - 1)])
        self._fit_columns()
        self.reveal()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.angleDelta().y():
            self.zoom(1 if event.angleDelta().y() > 0 else -1)
        else:
            self.verticalScrollBar().setSingleStep(self.side // 3)
            super().wheelEvent(event)

    def _fit_columns(self) -> None:
        width = self.viewport().width()
        across = max(width // (self.side + 2 * _PADDING), 1)
        self.horizontalHeader().setDefaultSectionSize(width // across)
        if across != self.records.across:
            self.records.arrange(across, 0, len(self.place.view))
            self.updateGeometries()
            self.reveal()


class Filmstrip(_Thumbnails):
    """One row, holding only the records near the current one."""

    has_captions = False

    def __init__(self, session: Session) -> None:
        super().__init__(session, _STRIP_SIDE, session.record_selection, "Filmstrip")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(self.verticalHeader().defaultSectionSize())
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def rearrange(self) -> None:
        record_selection = self.place
        first = max((record_selection.position or 0) - _STRIP_REACH, 0)
        count = min(len(record_selection.view) - first, 2 * _STRIP_REACH)
        self.records.arrange(count, first, count)
        self.setVisible(len(record_selection.view) > 1)
        self.updateGeometries()
        self._centre()

    def reveal(self) -> None:
        position = self.place.position or 0
        records = self.records
        near_start = records.first > 0 and position < records.first + 50
        near_end = records.first + records.count < min(position + 50, len(self.place.view))
        if near_start or near_end:
            self.rearrange()
        else:
            self._centre()

    def showEvent(self, event: QShowEvent) -> None:
        self._centre()

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar = self.horizontalScrollBar()
        bar.setValue(bar.value() - event.angleDelta().y() - event.angleDelta().x())

    def _grow(self) -> None:
        self.reveal()

    def _centre(self) -> None:
        if (position := self.place.position) is not None:
            self.scrollTo(self.records.index_at(position), QTableView.ScrollHint.PositionAtCenter)
