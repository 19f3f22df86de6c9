"""The dataset at a glance: its classes, tags and sources, with counts. Clicking one filters the records."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt

from curator.charts import class_column
from curator.gui.panels.outline_entries import ClassCounts, Entries, EntryList, OutlineEntry, entry_groups
from curator.gui.state.query_state import QueryState
from curator.gui.state.session import Session
from curator.gui.state.view_state import ViewState
from curator.gui.widgets import theme
from curator.gui.widgets.panel import Panel
from curator.gui.widgets.tables import Cell, ListTable, RowsModel
from curator.layouts.class_table import MOST_CLASSES

if TYPE_CHECKING:
    from curator.document.query import Query


_NAME, _DIGIT, _COUNT = range(3)


class OutlinePanel(Panel):
    """One list of groups that fold. The row of the filter's condition is the selected one."""

    def __init__(self, session: Session, query_state: QueryState, view: ViewState) -> None:
        super().__init__(
            session.replaced, session.marked, session.edited, session.indexed, query_state.filtered
        )
        self._session = session
        self._query_state = query_state
        self._view = view
        self._sections: list[Entries] = []
        """Headings and their groups, in the order of the rows."""
        self._counts: ClassCounts = {}
        self._folded: set[str] = set()

        self._model = RowsModel("Name", "Key", "Count")
        self.list = ListTable(self._model, "Classes, tags and sources", "Nothing is open.")
        self.list.horizontalHeader().hide()
        self.list.setColumnWidth(_DIGIT, 24)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.column.addWidget(self.list)

        self.list.clicked.connect(self._on_chosen)
        self.list.activated.connect(self._on_chosen)
        self.list.selectionModel().currentChanged.connect(self._choose_current_class)
        session.opened.connect(self._forget_dataset)
        query_state.updated.connect(lambda: query_state.ask(_count_classes, self._set_counts))

    def refresh(self) -> None:
        groups = entry_groups(self._session, self._counts) if self._session.is_open else {}
        self._sections = []
        for heading, entries in groups.items():
            if len(entries):
                self._sections.append(EntryList([OutlineEntry(heading)]))
            if heading not in self._folded:
                self._sections.append(entries)
        largest_count = max((section.largest_count for section in self._sections), default=0)
        self.list.setColumnWidth(_COUNT, self.fontMetrics().horizontalAdvance(f"{largest_count:,}") + 14)
        self._model.show(sum(map(len, self._sections)), self._cells)
        self._select_row_of(self._query_state.filter.where)
        self._choose_current_class()

    def _entry(self, row: int) -> OutlineEntry:
        for section in self._sections:
            if row < len(section):
                return section[row]
            row -= len(section)
        raise IndexError(row)

    def _cells(self, row: int) -> list[Cell]:
        entry = self._entry(row)
        if not entry.condition:
            arrow = "▸" if entry.title in self._folded else "▾"
            return [Cell(f"{arrow} {entry.title}", muted=True), Cell(), Cell()]
        keycap = Cell()
        if entry.digit is not None:
            keycap = Cell(icon=theme.keycap(str(entry.digit)), tip=f"The key {entry.digit} sets this")
        return [Cell(entry.title, entry.icon, entry.tip), keycap, Cell.count(entry.count)]

    def _select_row_of(self, condition: str) -> None:
        self.list.clearSelection()
        if not condition:
            return
        first_row = 0
        for section in self._sections:
            if (position := section.position_of(condition)) is not None:
                self.list.selectRow(first_row + position)
                return
            first_row += len(section)

    def _choose_current_class(self) -> None:
        row = self.list.currentIndex().row()
        self._view.chosen_class = self._entry(row).class_ if 0 <= row < self._model.rowCount() else None

    def _forget_dataset(self) -> None:
        self._counts = {}
        self._view.chosen_class = None

    def _set_counts(self, counts: ClassCounts) -> None:
        self._counts = counts
        self.refresh_soon()

    def _on_chosen(self, index: QModelIndex) -> None:
        """Fold a heading, or filter by an entry. A second click takes either back."""
        entry = self._entry(index.row())
        if not entry.condition:
            self._folded ^= {entry.title}
            self.refresh()
        elif entry.condition == self._query_state.filter.where:
            self._query_state.refine(where="")
        else:
            self._query_state.refine(where=entry.condition)


def _count_classes(query: Query) -> ClassCounts:
    """Count the labels and the boxes' classes, unless there are too many kinds to list."""
    counts = {column: query.counts(column) for column in ("label", class_column(query.snapshot.layout))}
    return {column: found for column, found in counts.items() if len(found) <= MOST_CLASSES}
