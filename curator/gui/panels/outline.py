"""The dataset at a glance: its classes, tags and sources, with counts. Clicking one filters the records."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QIcon

from curator.charts import class_column
from curator.document import REVIEWED
from curator.document.quoting import quote_value
from curator.gui.state import classes
from curator.gui.state.query_state import QueryState
from curator.gui.state.session import Session
from curator.gui.widgets import theme
from curator.gui.widgets.tables import Cell, ListTable, Panel, RowsModel
from curator.layouts import Label
from curator.layouts.class_table import MOST_CLASSES

if TYPE_CHECKING:
    from curator.document.query import Query


@dataclass(frozen=True, eq=False)
class Entry:
    title: str
    condition: str = ""
    """A group's heading has none."""
    icon: QIcon | None = None
    count: int | None = None
    tip: str | None = None
    key: int | None = None
    class_: Label | None = None
    is_label: bool = False
    """Whether `class_` is a record's, and not a box's."""


class _Classes:
    """A group of classes or labels. There may be thousands, so an entry is made only when it is shown."""

    def __init__(self, column: str, known: Mapping[Label, str], counts: Mapping[Any, int] | None) -> None:
        """Those that the layout names come first, then any others that the records hold."""
        self._column = column
        self._known = known
        self._counts = counts
        self._keys = {class_: digit for digit, class_ in classes.digit_keys(known).items()}
        self._class_named = {name: class_ for class_, name in known.items()} if column == "box.name" else {}
        self._values: list[Any] = list(dict.fromkeys([*(self._class_named or known), *(counts or ())]))

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, position: int) -> Entry:
        value = self._values[position]
        class_ = self._class_named.get(value, value)
        name = self._known.get(class_, str(value))
        return Entry(
            name,
            f"{self._column} = {quote_value(value)}",
            theme.class_swatch(class_),
            None if self._counts is None else self._counts.get(value, 0),
            classes.with_id(class_, name),
            self._keys.get(class_),
            class_,
            self._column == "label",
        )

    def position_of(self, condition: str) -> int | None:
        if not condition.startswith(f"{self._column} = "):
            return None
        quoted = condition.removeprefix(f"{self._column} = ")
        return next((at for at, value in enumerate(self._values) if quote_value(value) == quoted), None)


_Run = _Classes | list[Entry]
"""Rows that follow one another."""


class OutlinePanel(Panel):
    def __init__(self, session: Session, query_state: QueryState) -> None:
        super().__init__(
            session.replaced, session.marked, session.edited, session.indexed, query_state.filtered
        )
        self._session = session
        self._query_state = query_state
        self._runs: list[_Run] = []
        self._counts: dict[str, dict[Any, int]] = {}
        self._folded: set[str] = set()
        self._model = RowsModel("Name", "Key", "Count")
        self.list = ListTable(self._model, "Classes, tags and sources", "Nothing is open.")
        self.list.horizontalHeader().hide()
        self.list.setColumnWidth(1, 24)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.column.addWidget(self.list)
        self.list.clicked.connect(self._on_chosen)
        self.list.activated.connect(self._on_chosen)
        session.opened.connect(self._counts.clear)
        query_state.updated.connect(self._count)

    @property
    def current(self) -> Entry | None:
        row = self.list.currentIndex().row()
        return self._entry(row) if 0 <= row < self._model.rowCount() else None

    def refresh(self) -> None:
        self._runs = []
        for group, members in self._groups().items() if self._session.is_open else ():
            if len(members):
                self._runs += [[Entry(group)], [] if group in self._folded else members]
        counts = [entry.count or 0 for run in self._runs if isinstance(run, list) for entry in run]
        counts += [max(each.values(), default=0) for each in self._counts.values()]
        self.list.setColumnWidth(2, self.fontMetrics().horizontalAdvance(f"{max(counts, default=0):,}") + 14)
        self._model.show(sum(map(len, self._runs)), lambda row: self._row(self._entry(row)))
        self.list.clearSelection()
        where = self._query_state.filter.where
        if where and (row := self._row_of(where)) is not None:
            self.list.selectRow(row)

    def _entry(self, row: int) -> Entry:
        for run in self._runs:
            if row < len(run):
                return run[row]
            row -= len(run)
        raise IndexError(row)

    def _row_of(self, condition: str) -> int | None:
        first = 0
        for run in self._runs:
            if isinstance(run, _Classes):
                position = run.position_of(condition)
            else:
                position = next((at for at, entry in enumerate(run) if entry.condition == condition), None)
            if position is not None:
                return first + position
            first += len(run)
        return None

    def _count(self) -> None:
        def count(query: Query) -> dict[str, dict[Any, int]]:
            counts = {
                column: query.counts(column) for column in ("label", class_column(query.snapshot.layout))
            }
            return {column: found for column, found in counts.items() if len(found) <= MOST_CLASSES}

        def show(counts: dict[str, dict[Any, int]]) -> None:
            self._counts.clear()
            self._counts.update(counts)
            self.refresh_soon()

        self._query_state.ask(count, show)

    def _groups(self) -> dict[str, _Run]:
        session = self._session
        layout = self._session.layout
        snapshot = self._session.snapshot
        column = class_column(layout)
        boxes = classes.box_classes(session) if layout.has_box_classes else {}
        states = [("edited", "editor", snapshot.changed), ("dropped", "drop", snapshot.dropped)]
        states.append((REVIEWED, "reviewed", session.document.marks.get(REVIEWED, snapshot.dropped[:0])))
        tags = [
            Entry(name, name, theme.icon(icon), len(records))
            for name, icon, records in states
            if len(records)
        ]
        tags += [
            Entry(tag, f"has_tag({quote_value(tag)})", theme.icon("tag"), len(records))
            for tag, records in sorted(session.document.tags.items())
        ]
        sources = [
            Entry(
                session.document.dataset.name if session.document.imported else _short(source.path.name),
                f"source = {quote_value(source.path.name)}",
                theme.icon("folder"),
                len(source) if source.indexed else None,
                str(source.path),
            )
            for source in session.document.dataset.sources
        ]
        return {
            "Classes": _Classes(column, boxes, self._counts.get(column)),
            "Labels": _Classes("label", classes.labels(session), self._counts.get("label")),
            "Tags": tags,
            "Sources": sources,
        }

    def _row(self, entry: Entry) -> list[Cell]:
        title = (
            entry.title if entry.condition else f"{'▸' if entry.title in self._folded else '▾'} {entry.title}"
        )
        key = (
            Cell()
            if entry.key is None
            else Cell(icon=theme.keycap(str(entry.key)), tip=f"The key {entry.key} sets this")
        )
        return [Cell(title, entry.icon, entry.tip, muted=not entry.condition), key, Cell.count(entry.count)]

    def _on_chosen(self, index: QModelIndex) -> None:
        """A second click takes the filter off again."""
        entry = self._entry(index.row())
        if entry.condition:
            self._query_state.refine(
                where="" if self._query_state.filter.where == entry.condition else entry.condition
            )
        else:
            self._folded ^= {entry.title}
            self.refresh()


def _short(name: str) -> str:
    """Shards share their ending, which would crowd out the number that tells them apart."""
    return re.sub(r"(?<=\d)-of-\d+.*", "", name)
