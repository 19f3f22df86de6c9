"""A table of plain rows that explains itself when it is empty, and its model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from curator.gui.widgets import plain_text, theme

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Role = Qt.ItemDataRole
SELECTABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


def paint_if_empty(view: QAbstractItemView, text: str) -> None:
    """Paint a text over a view that has no rows."""
    if not view.model().rowCount():
        with QPainter(view.viewport()) as painter:
            painter.setPen(theme.colour(theme.Role.PlaceholderText))
            area = view.viewport().rect().adjusted(14, 0, -14, 0)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


class ListTable(QTableView):
    """A table of rows without a grid. The column `stretched` takes the spare width."""

    def __init__(self, model: QAbstractItemModel, name: str, empty_text: str, stretched: int = 0) -> None:
        super().__init__()
        self._empty_text = empty_text
        self.setModel(model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setMinimumSectionSize(20)
        header.setSectionResizeMode(stretched, QHeaderView.ResizeMode.Stretch)

    def set_empty_text(self, text: str) -> None:
        """Set what the table says while it has no rows."""
        if text != self._empty_text:
            self._empty_text = text
            self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_if_empty(self, self._empty_text)


@dataclass(frozen=True)
class Cell:
    """What one cell of a `RowsModel` shows, and how it is edited."""

    text: str = ""
    icon: QIcon | None = None
    tip: str | None = None
    muted: bool = False
    checked: bool | None = None
    edit: Callable[[str], object] | None = None
    """Takes what was typed; for a check box, "1" or "0"."""
    is_count: bool = False

    @classmethod
    def count(cls, count: int | None) -> "Cell":
        """Make a cell for a count, which is empty while that is unknown."""
        return cls("" if count is None else f"{count:,}", muted=True, is_count=True)


class RowsModel(QAbstractTableModel):
    """A table whose rows are worked out only when they are painted."""

    def __init__(self, *headings: str) -> None:
        super().__init__()
        self._headings = headings
        self._count = 0
        self._make_row: Callable[[int], Sequence[Cell]] = lambda row: ()
        self._rows: dict[int, Sequence[Cell]] = {}

    def show(self, count: int, make: Callable[[int], Sequence[Cell]]) -> None:
        """Show `count` rows, each from `make`. With as many as before, selection and scrolling stay."""
        resets = count != self._count
        if resets:
            self.beginResetModel()
        self._count = count
        self._make_row = make
        self._rows = {}
        if resets:
            self.endResetModel()
        elif count:
            self.dataChanged.emit(self.index(0, 0), self.index(count - 1, len(self._headings) - 1))

    def show_rows(self, rows: Sequence[Sequence[Cell]]) -> None:
        """Show rows that are already worked out."""
        self.show(len(rows), rows.__getitem__)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_heading = orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return self._headings[section] if is_heading else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return SELECTABLE
        cell = self._cell(index)
        if cell.edit is None:
            return SELECTABLE
        if cell.checked is None:
            return SELECTABLE | Qt.ItemFlag.ItemIsEditable
        return SELECTABLE | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        get_data = _DATA_BY_ROLE.get(role)
        return get_data(self._cell(index)) if get_data and index.isValid() else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        cell = self._cell(index)
        if role == Role.CheckStateRole:
            value = "1" if Qt.CheckState(value) == Qt.CheckState.Checked else "0"
        if cell.edit is None or value == cell.text:
            return False
        cell.edit(value)
        return True

    def _cell(self, index: Index) -> Cell:
        if index.row() not in self._rows:
            self._rows[index.row()] = self._make_row(index.row())
        return self._rows[index.row()][index.column()]


_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_CHECKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked, None: None}
_DATA_BY_ROLE: dict[int, Callable[[Cell], Any]] = {
    Role.DisplayRole: lambda cell: cell.text,
    Role.EditRole: lambda cell: cell.text,
    Role.AccessibleTextRole: lambda cell: cell.text or cell.tip,
    Role.DecorationRole: lambda cell: cell.icon,
    Role.ToolTipRole: lambda cell: plain_text.tooltip(cell.tip or cell.text),
    Role.TextAlignmentRole: lambda cell: _RIGHT if cell.is_count else None,
    Role.CheckStateRole: lambda cell: _CHECKS[cell.checked],
    Role.ForegroundRole: lambda cell: theme.colour(theme.Role.PlaceholderText) if cell.muted else None,
}
