"""Records as rows, and features as columns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QColor, QIcon, QShowEvent

from curator.document import Snapshot
from curator.errors import CuratorError
from curator.gui.browse.badges import badges
from curator.gui.browse.records_model import RecordsModel
from curator.gui.browse.records_view import RecordsView
from curator.gui.state.remedies import explain
from curator.gui.state.session import Session
from curator.gui.widgets import plain_text, theme
from curator.gui.widgets.tables import ROOT, Index
from curator.messages.values import summary

_Role = Qt.ItemDataRole
_NARROWEST_COLUMN = 130
_WIDEST_COLUMN = 240
_MOST_CACHED_ROWS = 2000
_FEWEST_CACHED_ROWS = 200
_CACHED_CELLS = 600_000


@dataclass(frozen=True)
class _Row:
    """A record's features as text, or why it cannot be read."""

    cells: dict[str, str]
    problem: str = ""


def _read_row(snapshot: Snapshot, number: int) -> _Row:
    try:
        return _Row({name: summary(feature, most=6) for name, feature in snapshot.record(number).items()})
    except CuratorError as error:
        return _Row({}, explain(error))


class TableModel(RecordsModel):
    """The record's number in the first column, then a column for each of `names`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.record_selection)
        self.cache = self.make_cache(_read_row, capacity=_MOST_CACHED_ROWS, batch=24)
        self.names: list[str] = []

    def set_names(self, names: list[str]) -> None:
        """Choose the features to show. The wider the rows, the fewer are cached."""
        self.names = names
        affordable = _CACHED_CELLS // max(len(names), 1)
        self.cache.set_maker(_read_row, min(max(affordable, _FEWEST_CACHED_ROWS), _MOST_CACHED_ROWS))

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else 1 + len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        name = self.names[section - 1] if 0 < section <= len(self.names) else "Record"
        return name if role == _Role.DisplayRole else plain_text.tooltip(name)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        answer = _ANSWERS.get(role)
        if answer is None:
            return None
        number = self.number(index)
        return None if number is None else answer(self, number, index.column())

    def _text(self, number: int, column: int) -> str:
        if column == 0:
            return str(number)
        row = self.cache.get(number)
        return "" if row is None else row.cells.get(self.names[column - 1], row.problem)

    def _tooltip(self, number: int, column: int) -> str | None:
        return plain_text.tooltip(self._text(number, column))

    def _background(self, number: int, column: int) -> QColor | None:
        is_selected = self.session.record_selection.is_selected(number)
        return theme.with_alpha(theme.colour(theme.Role.Highlight), 70) if is_selected else None

    def _foreground(self, number: int, column: int) -> QColor | None:
        return theme.colour(theme.Role.PlaceholderText) if self.session.snapshot.is_dropped(number) else None

    def _badge(self, number: int, column: int) -> QIcon | None:
        found = badges(self.session, number) if column == 0 else []
        return theme.icon(found[0].icon, found[0].colour.name()) if found else None


_ANSWERS: dict[int, Callable[[TableModel, int, int], Any]] = {
    _Role.DisplayRole: TableModel._text,
    _Role.ToolTipRole: TableModel._tooltip,
    _Role.BackgroundRole: TableModel._background,
    _Role.ForegroundRole: TableModel._foreground,
    _Role.DecorationRole: TableModel._badge,
}


class Table(RecordsView):
    """The table page. It has a column for every feature that is known."""

    def __init__(self, session: Session) -> None:
        self.rows = TableModel(session)
        super().__init__(self.rows, "Table of records")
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
        if not self.isVisible():
            return
        names = sorted(self.session.features)
        if names == self.rows.names:
            return
        self.rows.set_names(names)
        self.rearrange()
        metrics = self.fontMetrics()
        self.setColumnWidth(0, metrics.horizontalAdvance("0" * 8) + 28)
        for column, name in enumerate(names, 1):
            width = metrics.horizontalAdvance(name) + 24
            self.setColumnWidth(column, min(max(width, _NARROWEST_COLUMN), _WIDEST_COLUMN))
