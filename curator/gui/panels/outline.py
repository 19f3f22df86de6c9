"""The dataset at a glance: its classes, tags and sources, with counts. Clicking one filters the records."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QLineEdit, QMenu, QStyledItemDelegate, QStyleOptionViewItem, QToolButton

from curator.charts import class_column
from curator.dataset.splits import SplitCount
from curator.gui.panels.outline_entries import (
    ClassCounts,
    ClassOrder,
    Entries,
    EntryList,
    OutlineEntry,
    entry_groups,
)
from curator.gui.state.query_state import QueryState
from curator.gui.state.session import Session
from curator.gui.state.view_state import ViewState
from curator.gui.widgets import controls, theme
from curator.gui.widgets.panel import Panel
from curator.gui.widgets.tables import Cell, Index, ListTable, RowsModel
from curator.layouts.class_table import MOST_CLASSES

if TYPE_CHECKING:
    from curator.document.query import Query


_NAME, _DIGIT, _COUNT, _HIDE = range(4)
_KEY_SIZE = QSize(32, 16)
_SWATCH_WIDTH = 32
"""With the margins on both sides of it and of the text."""
_FEWEST_SEARCHED = 12
"""A shorter list has no search field."""


class _KeyDelegate(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.decorationSize = _KEY_SIZE


class OutlinePanel(Panel):
    """One list of groups that fold. The row of the filter's condition is the selected one."""

    def __init__(self, session: Session, query_state: QueryState, view: ViewState) -> None:
        super().__init__(
            session.replaced, session.marked, session.edited, session.indexed, query_state.filtered
        )
        self._session = session
        self._query_state = query_state
        self._view = view
        self._groups: dict[str, Entries] = {}
        self._sections: list[Entries] = []
        """Headings and their groups, in the order of the rows."""
        self._counts: ClassCounts = {}
        self._splits: list[SplitCount] = []
        self._folded: set[str] = set()
        self._order = ClassOrder.ID
        self._hidden_classes = session.object_selection.hidden_classes

        self._model = RowsModel("Name", "Key", "Count", "Hide")
        self.list = ListTable(self._model, "Classes, tags and sources", "Nothing is open.")
        self.list.horizontalHeader().hide()
        self.list.setColumnWidth(_DIGIT, _KEY_SIZE.width() + 6)
        self.list.setItemDelegateForColumn(_DIGIT, _KeyDelegate(self.list))
        self.list.setColumnWidth(_HIDE, 22)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.search = controls.named(
            QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search the outline"
        )
        self.sort = self._make_sort_button()
        self._search_row = controls.row(self.search, self.sort)
        self._search_row.setContentsMargins(6, 0, 2, 4)
        self._search_row.hide()
        self.column.addWidget(self._search_row)
        self.column.addWidget(self.list)

        self.search.textChanged.connect(self.refresh_soon)
        self.search.returnPressed.connect(self.list.setFocus)
        session.object_selection.changed.connect(self._follow_hidden_classes)
        self.list.verticalScrollBar().valueChanged.connect(self._span_rows_without_keys)
        self.list.horizontalHeader().sectionResized.connect(self.refresh_soon)
        self.list.clicked.connect(self._on_chosen)
        self.list.activated.connect(self._on_chosen)
        self.list.selectionModel().currentChanged.connect(self._choose_current_class)
        session.opened.connect(self._forget_dataset)
        query_state.updated.connect(lambda: query_state.ask(_count, self._set_counts))

    def refresh(self) -> None:
        groups = {}
        if self._session.is_open:
            groups = entry_groups(self._session, self._counts, self._splits, self._groups)
        self._groups = groups
        self._search_row.setVisible(
            bool(self.search.text()) or sum(map(len, groups.values())) >= _FEWEST_SEARCHED
        )
        self.list.set_empty_text("Nothing matches." if groups else "Nothing is open.")
        self.list.setColumnHidden(_HIDE, not (groups and self._session.layout.has_box_classes))
        self._sections = []
        for heading, entries in groups.items():
            entries.arrange(self.search.text().strip().casefold(), self._order)
            if len(entries):
                self._sections.append(EntryList([OutlineEntry(heading)]))
            if heading not in self._folded:
                self._sections.append(entries)
        largest_count = max((section.largest_count for section in self._sections), default=0)
        self.list.setColumnWidth(_COUNT, self.fontMetrics().horizontalAdvance(f"{largest_count:,}") + 10)
        self._model.show(sum(map(len, self._sections)), self._cells)
        self._span_rows_without_keys()
        self._select_row_of(self._query_state.filter.where)
        self._choose_current_class()

    def _make_sort_button(self) -> QToolButton:
        button = controls.icon_button("sort", "Sort classes")
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(button)
        group = QActionGroup(menu)
        for order in ClassOrder:
            action = group.addAction(order.value)
            action.setCheckable(True)
            action.setChecked(order is self._order)
        group.triggered.connect(lambda action: self._sort_by(ClassOrder(action.text())))
        menu.addActions(group.actions())
        button.setMenu(menu)
        return button

    def _sort_by(self, order: ClassOrder) -> None:
        self._order = order
        self.list.setCurrentIndex(QModelIndex())
        self.refresh()

    def _follow_hidden_classes(self) -> None:
        if self._hidden_classes != self._session.object_selection.hidden_classes:
            self._hidden_classes = self._session.object_selection.hidden_classes
            self.refresh_soon()

    def _span_rows_without_keys(self) -> None:
        """Let the names in sight run on into the column of keys, where they have none or need its room."""
        self.list.clearSpans()
        first = max(self.list.rowAt(0), 0)
        in_sight = self.screen().size().height() // self.list.verticalHeader().defaultSectionSize() + 1
        for row in range(first, min(first + in_sight, self._model.rowCount())):
            if not self._has_room_for_key(self._entry(row)):
                self.list.setSpan(row, _NAME, 1, 2)

    def _has_room_for_key(self, entry: OutlineEntry) -> bool:
        width = self.fontMetrics().horizontalAdvance(entry.title) + _SWATCH_WIDTH
        return entry.digit is not None and width <= self.list.columnWidth(_NAME)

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
            return [Cell(f"{arrow} {entry.title}", muted=True), Cell(), Cell(), Cell()]
        keycap = Cell()
        tip = entry.tip
        if entry.digit is not None:
            tip = f"{tip}. The key {entry.digit} sets it"
            keycap = Cell(icon=theme.keycap(str(entry.digit)), tip=f"The key {entry.digit} sets this")
        eye = Cell()
        is_hidden = False
        if entry.class_ and not entry.class_.is_label:
            is_hidden = entry.class_.class_ in self._hidden_classes
            faint = theme.colour(theme.Role.PlaceholderText).name()
            icon = theme.icon("eye-off") if is_hidden else theme.icon("eye", faint)
            eye = Cell(icon=icon, tip="Hide or show this class in the editor")
        return [
            Cell(entry.title, entry.icon, tip, muted=is_hidden),
            keycap,
            Cell.count(entry.count),
            eye,
        ]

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
        self._splits = []
        self.search.clear()
        self._view.chosen_class = None

    def _set_counts(self, counts: tuple[ClassCounts, list[SplitCount]]) -> None:
        self._counts, self._splits = counts
        self.refresh_soon()

    def _on_chosen(self, index: QModelIndex) -> None:
        """Fold a heading, hide a class, or filter by an entry. A second click takes each back."""
        entry = self._entry(index.row())
        if not entry.condition:
            self._folded ^= {entry.title}
            self.refresh()
        elif index.column() == _HIDE and entry.class_ and not entry.class_.is_label:
            self._session.object_selection.toggle_classes_hidden([entry.class_.class_])
        elif entry.condition == self._query_state.filter.where:
            self._query_state.refine(where="")
        else:
            self._query_state.refine(where=entry.condition)


def _count(query: Query) -> tuple[ClassCounts, list[SplitCount]]:
    splits = query.splits.count(without=query.snapshot.dropped)
    return _count_classes(query), splits[:MOST_CLASSES]


def _count_classes(query: Query) -> ClassCounts:
    """Count the labels and the boxes' classes, unless there are too many kinds to list."""
    counts = {column: query.counts(column) for column in ("label", class_column(query.snapshot.layout))}
    return {column: found for column, found in counts.items() if len(found) <= MOST_CLASSES}
