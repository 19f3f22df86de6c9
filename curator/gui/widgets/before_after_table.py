"""The table of what an edit changes."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView

from curator.gui.widgets.tables import Cell, ListTable, RowsModel

_RECORD, _FEATURE, _BEFORE, _AFTER = range(4)


class BeforeAfterTable(ListTable):
    """A row for each difference: the record, the feature, and its values before and after."""

    def __init__(self, name: str) -> None:
        rows = RowsModel("Record", "Feature", "Before", "After")
        super().__init__(rows, name, "", stretched=_BEFORE)
        self._rows = rows
        self.horizontalHeader().setSectionResizeMode(_AFTER, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(_RECORD, 70)
        self.setColumnWidth(_FEATURE, 190)

    def make_narrow(self) -> None:
        """Fit a side panel. Of a feature's name, the end tells the most."""
        self.setColumnWidth(_RECORD, 52)
        self.setColumnWidth(_FEATURE, 76)
        self.setTextElideMode(Qt.TextElideMode.ElideLeft)

    def show_differences(self, differences: Iterable[Sequence[str]]) -> None:
        """Replace the rows."""
        self._rows.show_rows([[Cell(text) for text in difference] for difference in differences])
