"""The charts, and the schema: each feature's kind, lengths and missing count."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QStackedWidget, QVBoxLayout

from curator.arrays import Ints
from curator.charts import Bars, Chart, Measure, derived_charts, feature_charts, layout_charts
from curator.gui.state.query_state import QueryState, Subset
from curator.gui.state.session import Session
from curator.gui.widgets import plain_text
from curator.gui.widgets.panel import Panel
from curator.gui.widgets.tables import Cell, ListTable, RowsModel

if TYPE_CHECKING:
    from curator.document.query import FeatureSchema
    from curator.gui.charts.chart_view import ChartView

_SCHEMA = "Schema"
_MISSING_COLUMN = 3
_LIST_WIDTH = 190
_LIST_HEIGHT = 100
_ANY = (1 << 24) - 1
"""Qt's QWIDGETSIZE_MAX."""
_HINT = "Click or drag to filter. Hold Shift to narrow the filter that is set."
_NOT_MEASURED = "The shapes were not measured. Choose another chart, and then this one, to try again."


class ChartsPanel(Panel):
    """A list of charts beside the chosen one. Selecting in a chart filters the records."""

    def __init__(self, session: Session, query_state: QueryState) -> None:
        super().__init__(query_state.updated, query_state.filtered)
        self._session = session
        self._query_state = query_state
        self._measures: dict[str, Measure | None] = {}
        """By title. The schema is listed among them, and has none."""
        self._features: list[FeatureSchema] = []
        self._title = ""
        self._drawn_title = ""
        self._view: ChartView | None = None

        self._title_rows = RowsModel("Chart")
        self.list = ListTable(self._title_rows, "Charts", "")
        self.list.horizontalHeader().hide()
        self.list.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self._schema_rows = RowsModel("Feature", "Kind", "Values in a record", "Missing in")
        self.schema = ListTable(self._schema_rows, "Schema", "The schema appears when the scan has ended.")
        self.schema.setColumnWidth(2, 140)
        self.note = plain_text.ElidedLabel(muted=True)
        self.note.setContentsMargins(8, 2, 8, 2)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.schema)
        self._stack.setMinimumHeight(180)
        self._right = QVBoxLayout()
        self._both = QHBoxLayout()
        self._arrange()
        self.set_narrow(False)

        self.list.selectionModel().currentRowChanged.connect(self._on_chart_chosen)
        query_state.measuring.awaited.connect(lambda: self._say_if_waiting("Measuring the shapes…"))
        query_state.measuring.stopped.connect(lambda: self._say_if_waiting(_NOT_MEASURED))
        self.schema.clicked.connect(self._on_feature_chosen)
        self.schema.activated.connect(self._on_feature_chosen)

    @property
    def view(self) -> ChartView:
        """The plot. It is built when first needed, so that it does not slow the launch."""
        if self._view is None:
            from curator.gui.charts.chart_view import ChartView

            self._view = ChartView()
            self._view.condition_chosen.connect(self._filter_by)
            self._view.records_chosen.connect(self._show_only)
            self._view.hovered.connect(lambda text: self.note.setText(text or self._hint()))
            self._stack.addWidget(self._view)
            self._right.insertWidget(1, self._view.scroller)
        return self._view

    def set_narrow(self, is_narrow: bool) -> None:
        """Put the list above the chart, for a place at the side of the window; or else beside it."""
        directions = QBoxLayout.Direction
        self._both.setDirection(directions.TopToBottom if is_narrow else directions.LeftToRight)
        self.list.setMinimumWidth(0 if is_narrow else _LIST_WIDTH)
        self.list.setMaximumSize(*((_ANY, _LIST_HEIGHT) if is_narrow else (_LIST_WIDTH, _ANY)))

    def showEvent(self, event: QShowEvent) -> None:
        self._query_state.need_columns()
        super().showEvent(event)

    def refresh(self) -> None:
        if self._query_state.query is None:
            self.view.show_chart(None)
            self._schema_rows.show_rows([])
            self.note.setText("Scanning the dataset…" if self._query_state.is_scanning else "")
        else:
            self._query_state.ask(lambda query: query.schema(), self._list_charts)

    def _arrange(self) -> None:
        self._right.setSpacing(0)
        self._right.addWidget(self._stack, 1)
        self._right.addWidget(self.note)
        self._both.setSpacing(1)
        self._both.addWidget(self.list)
        self._both.addLayout(self._right, 1)
        self.column.addLayout(self._both)

    def _list_charts(self, features: list[FeatureSchema]) -> None:
        """List the charts that there are, and draw the one that was chosen before."""
        previous_title = self._title
        self._features = features
        query = self._query_state.query
        derived = derived_charts(query) if query else {}
        self._measures = {**layout_charts(self._session.layout), **derived, _SCHEMA: None}
        histograms = feature_charts(features)
        for title, measure in histograms.items():
            self._measures.setdefault(title, measure)
        titles = list(self._measures)
        self._title_rows.show_rows([[Cell(title, muted=title in histograms)] for title in titles])
        self._schema_rows.show_rows([_schema_row(feature) for feature in features])
        self._title = previous_title if previous_title in titles else titles[0]
        self.list.selectRow(titles.index(self._title))
        self._measure_chosen()

    def _on_chart_chosen(self, index: QModelIndex) -> None:
        if not index.isValid():
            return
        title = list(self._measures)[index.row()]
        if title != self._title:
            self._title = title
            self._query_state.measuring.allow()
            self._measure_chosen()

    def _measure_chosen(self) -> None:
        measure = self._measures[self._title]
        if measure is None:
            self.view.show_chart(None)
            self._stack.setCurrentWidget(self.schema)
            self.note.setText("Click a missing count to see those records.")
            return
        self._stack.setCurrentWidget(self.view)
        where = self._query_state.filter.where
        self._query_state.ask(lambda query: measure(query, where), partial(self._show_chart, self._title))

    def _show_chart(self, title: str, chart: Chart | None) -> None:
        if title == self._title:
            self._drawn_title = title
            self.view.show_chart(chart)
            self.note.setText(self._hint() if chart else "There are no values to chart.")

    def _say_if_waiting(self, note: str) -> None:
        """Take the last chart away, if the chosen one could not be drawn without measuring the shapes."""
        if self._measures.get(self._title) and self._title != self._drawn_title:
            self._drawn_title = ""
            self.view.show_chart(None)
            self.note.setText(note)

    def _hint(self) -> str:
        """Say what the chart leaves out or does not follow, and then how to use it."""
        notes = []
        if subset := self._query_state.filter.subset:
            notes.append(
                f"This chart is not narrowed to “{subset.title}”: it follows only the filter's text."
            )
        chart = self.view.chart
        if isinstance(chart, Bars) and chart.left_out:
            notes.append(f"Without the {chart.left_out:,} rarest classes.")
        return " ".join([*notes, _HINT])

    def _on_feature_chosen(self, index: QModelIndex) -> None:
        feature = self._features[index.row()]
        if index.column() == _MISSING_COLUMN and feature.missing:
            self._filter_by(f"{feature.sql} is null", narrows=False)

    def _filter_by(self, condition: str, narrows: bool) -> None:
        current = self._query_state.filter.where
        if narrows and current:
            condition = _both(current, condition)
        self._query_state.refine(where=condition)

    def _show_only(self, records: Ints) -> None:
        self._query_state.refine(subset=Subset("Chosen landmarks", records))


def _both(first: str, second: str) -> str:
    """Join two conditions with `and`. The first is the user's, and may need brackets."""
    if re.search(r"(?i)\bor\b", first):
        first = f"({first})"
    return f"{first} and {second}"


def _schema_row(feature: FeatureSchema) -> list[Cell]:
    lengths = f"{feature.shortest:,}"
    if feature.longest != feature.shortest:
        lengths += f" to {feature.longest:,}"
    missing = Cell(f"{feature.missing:,}", muted=not feature.missing)
    return [Cell(feature.name), Cell(str(feature.kind)), Cell(lengths), missing]
