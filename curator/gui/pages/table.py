"""Records as rows, and features as columns."""

from typing import Any

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QShowEvent

from curator.document import Snapshot
from curator.errors import CuratorError
from curator.gui.browse.badges import badges
from curator.gui.browse.cache import RecordCache
from curator.gui.browse.records_view import ROOT, Index, RecordsModel, RecordsView
from curator.gui.state.session import Session
from curator.gui.widgets import plain_text, theme
from curator.messages.values import summary

_MOST_COLUMNS = 300
_PROBLEM = "\0"
_Role = Qt.ItemDataRole


def _row(snapshot: Snapshot, number: int) -> dict[str, str]:
    try:
        return {name: summary(feature, most=6) for name, feature in snapshot.record(number).items()}
    except CuratorError as error:
        return {_PROBLEM: str(error)}


class TableModel(RecordsModel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.record_selection)
        self.cache = RecordCache(session, _row, capacity=2000, batch=24)
        self.names: list[str] = []

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else 1 + len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        name = self.names[section - 1] if 0 < section <= len(self.names) else "Record"
        return name if role == _Role.DisplayRole else plain_text.tooltip(name)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role not in _ROLES or (number := self.number(index)) is None:
            return None
        if role == _Role.BackgroundRole:
            selected = self.session.record_selection.is_selected(number)
            return theme.with_alpha(theme.colour(theme.Role.Highlight), 70) if selected else None
        if role == _Role.ForegroundRole:
            return (
                theme.colour(theme.Role.PlaceholderText) if self.session.snapshot.is_dropped(number) else None
            )
        if role == _Role.DecorationRole:
            marks = [] if index.column() else badges(self.session, number)
            return theme.icon(marks[0].icon, marks[0].colour.name()) if marks else None
        row = self.cache.get(number) or {}
        text = (
            row.get(self.names[index.column() - 1], row.get(_PROBLEM, "")) if index.column() else str(number)
        )
        return text if role == _Role.DisplayRole else plain_text.tooltip(text)


_ROLES = {
    _Role.DisplayRole,
    _Role.ToolTipRole,
    _Role.BackgroundRole,
    _Role.ForegroundRole,
    _Role.DecorationRole,
}


class Table(RecordsView):
    def __init__(self, session: Session) -> None:
        self.rows = TableModel(session)
        super().__init__(session, self.rows, "Table of records")
        self.setAlternatingRowColors(True)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        # A selection model that it shared with the table would be asked about every row.
        header.setSelectionModel(QItemSelectionModel(self.rows, self))
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setTextElideMode(Qt.TextElideMode.ElideLeft)
        header.setStretchLastSection(True)
        self.rows.cache.filled.connect(self.repaint_records)
        session.replaced.connect(self._update_columns)
        session.shown_changed.connect(self._update_columns)

    def showEvent(self, event: QShowEvent) -> None:
        self._update_columns()
        self.reveal()

    def _update_columns(self) -> None:
        names = sorted(self.session.features)[:_MOST_COLUMNS]
        if names != self.rows.names and self.isVisible():
            self.rows.names = names
            self.rearrange()
            self.setColumnWidth(0, self.fontMetrics().horizontalAdvance("0" * 8) + 28)
            for column, name in enumerate(names, 1):
                self.setColumnWidth(
                    column, min(max(self.fontMetrics().horizontalAdvance(name) + 24, 130), 240)
                )
