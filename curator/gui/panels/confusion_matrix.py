"""A detector's confusions: a row for each labelled class, and a column for each predicted one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from curator.arrays import NO_INTS, Ints
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.tables import ROOT, Index, Role

if TYPE_CHECKING:
    from curator.predictions.evaluation import Evaluation

_RIGHT = (46, 160, 90)
_WRONG = (225, 80, 60)
_LONGEST_HEADING = 11


class ConfusionModel(QAbstractTableModel):
    """The first row and column stand for no class: a prediction on nothing, and a miss."""

    def __init__(self) -> None:
        super().__init__()
        self._names: list[str] = []
        self._cells: dict[tuple[int, int], Ints] = {}
        self._largest = 1

    def show(self, evaluation: Evaluation | None) -> None:
        names = ["nothing", *(each.name for each in evaluation.classes)] if evaluation else []
        confusions = evaluation.confusions if evaluation else {}
        cells = {(row + 1, column + 1): records for (row, column), records in confusions.items()}
        self._largest = max(map(len, cells.values()), default=1)
        self._cells = cells
        if names != self._names:
            self.beginResetModel()
            self._names = names
            self.endResetModel()
        elif names:
            self.dataChanged.emit(self.index(0, 0), self.index(len(names) - 1, len(names) - 1))

    def records(self, index: Index) -> Ints:
        """Return the record of each case in a cell."""
        return self._cells.get((index.row(), index.column()), NO_INTS)

    def mix_ups(self) -> list[Index]:
        """List the cells in which one class was taken for another, the fullest first."""
        cells = [(row, column) for row, column in self._cells if row and column and row != column]
        cells.sort(key=lambda cell: (-len(self._cells[cell]), cell))
        return [self.index(*cell) for cell in cells]

    def names(self, index: Index) -> tuple[str, str]:
        """Return the class that was labelled, and the one that was predicted."""
        return self._names[index.row()], self._names[index.column()]

    def describe(self, index: Index) -> str:
        labelled, predicted = self.names(index)
        return f"Labelled {labelled}, predicted {predicted}"

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._names)

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.rowCount(parent)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if section >= len(self._names):
            return None
        name = self._names[section]
        if role == Role.ToolTipRole:
            return plain_text.tooltip(name)
        if role != Role.DisplayRole:
            return None
        number = str(section or "–")
        short = name if len(name) <= _LONGEST_HEADING else name[: _LONGEST_HEADING - 1] + "…"
        return number if orientation == Qt.Orientation.Horizontal else f"{number} {short}"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        count = len(self.records(index))
        if not count:
            return None
        if role == Role.DisplayRole:
            return str(count) if count < 10_000 else f"{count // 1000}k"
        if role in (Role.ToolTipRole, Role.AccessibleTextRole):
            text = f"{self.describe(index)}: {count:,}"
            return plain_text.tooltip(text) if role == Role.ToolTipRole else text
        if role == Role.BackgroundRole:
            opacity = round(40 + 140 * (count / self._largest) ** 0.5)
            return QColor(*(_RIGHT if index.row() == index.column() else _WRONG), opacity)
        return Qt.AlignmentFlag.AlignCenter if role == Role.TextAlignmentRole else None


def confusion_view(model: ConfusionModel) -> QTableView:
    view = controls.named(QTableView(), "Confusion matrix")
    view.setModel(model)
    view.setTabKeyNavigation(False)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    metrics = view.fontMetrics()
    sizes = {
        view.horizontalHeader(): metrics.horizontalAdvance("0000") + 8,
        view.verticalHeader(): metrics.height() + 5,
    }
    for header, size in sizes.items():
        header.setMinimumSectionSize(size)
        header.setDefaultSectionSize(size)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    return view
