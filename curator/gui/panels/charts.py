"""The charts, and the schema: each feature's kind, lengths and missing count."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QVBoxLayout

from curator.arrays import Ints
from curator.charts import measures
from curator.charts.measures import Chart, Measure
from curator.gui.state.query_state import QueryState, Subset
from curator.gui.state.session import Session
from curator.gui.widgets import plain_text
from curator.gui.widgets.tables import Cell, ListTable, Panel, RowsModel
from curator.layouts.skeletons import skeleton_of

if TYPE_CHECKING:
    from curator.document.query import FeatureSchema
    from curator.gui.charts.chart_view import ChartView

_SCHEMA = "Schema"
_HINT = "Click or drag to filter. Hold Shift to narrow the filter that is set."


class ChartsPanel(Panel):
    def __init__(self, session: Session, query_state: QueryState) -> None:
        super().__init__(query_state.updated, query_state.filtered)
        self._session = session
        self._query_state = query_state
        self._measures: dict[str, Measure | None] = {}
        self._features: list[FeatureSchema] = []
        self._chosen = ""
        self._view: ChartView | None = None
        self._titles = RowsModel("Chart")
        self._schema = RowsModel("Feature", "Kind", "Values in a record", "Missing in")
        self.list = ListTable(self._titles, "Charts", "")
        self.list.horizontalHeader().hide()
        self.list.setFixedWidth(190)
        self.list.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.schema = ListTable(self._schema, "Schema", "The schema appears when the scan has ended.")
        self.schema.setColumnWidth(2, 140)
        self.note = plain_text.ElidedLabel(muted=True)
        self.note.setContentsMargins(8, 2, 8, 2)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.schema)
        self._stack.setMinimumHeight(180)
        right = QVBoxLayout()
        right.addWidget(self._stack, 1)
        right.addWidget(self.note)
        both = QHBoxLayout()
        both.setSpacing(1)
        both.addWidget(self.list)
        both.addLayout(right, 1)
        self.column.addLayout(both)
        self.list.selectionModel().currentRowChanged.connect(self._on_chart_chosen)
        self.schema.clicked.connect(self._on_feature_chosen)
        self.schema.activated.connect(self._on_feature_chosen)

    @property
    def view(self) -> ChartView:
        """Built when first needed, so that it does not slow the launch."""
        if self._view is None:
            from curator.gui.charts.chart_view import ChartView

            self._view = ChartView()
            self._view.condition_chosen.connect(self._filter)
            self._view.records_chosen.connect(self._pin)
            self._view.hovered.connect(lambda text: self.note.setText(text or _HINT))
            self._stack.addWidget(self._view)
        return self._view

    def showEvent(self, event: QShowEvent) -> None:
        self._query_state.need_columns()
        super().showEvent(event)

    def choose(self, title: str) -> None:
        self.list.selectRow(list(self._measures).index(title))

    def refresh(self) -> None:
        if self._query_state.query is None:
            self.view.show_chart(None, [])
            self._schema.show_rows([])
            self.note.setText("Scanning the dataset…" if self._query_state.is_scanning else "")
        else:
            self._query_state.ask(lambda query: query.schema(), self._show_schema)

    def _show_schema(self, features: list[FeatureSchema]) -> None:
        self._features, chosen = features, self._chosen
        numeric = {
            each.name: partial(measures.histogram, each.sql)
            for each in features
            if each.kind in ("float", "int64")
        }
        self._measures = {**measures.measures_for(self._session.layout), _SCHEMA: None}
        self._measures |= {name: measure for name, measure in numeric.items() if name not in self._measures}
        self._titles.show_rows([[Cell(title, muted=title in numeric)] for title in self._measures])
        self._schema.show_rows([_schema_row(feature) for feature in features])
        self._chosen = chosen if chosen in self._measures else next(iter(self._measures))
        self.choose(self._chosen)
        self._draw()

    def _on_chart_chosen(self, index: QModelIndex) -> None:
        if index.isValid() and (title := list(self._measures)[index.row()]) != self._chosen:
            self._chosen = title
            self._draw()

    def _draw(self) -> None:
        measure = self._measures[self._chosen]
        title = self._chosen
        where = self._query_state.filter.where
        self._stack.setCurrentWidget(self.view if measure else self.schema)
        if measure is None:
            self.note.setText("Click a missing count to see those records.")
        else:
            self._query_state.ask(lambda query: measure(query, where), partial(self._show_chart, title))

    def _show_chart(self, title: str, chart: Chart | None) -> None:
        if title == self._chosen:
            spec = self._session.layout.landmarks
            self.view.show_chart(chart, skeleton_of(spec, spec.count).sides if spec else [])
            self.note.setText(_HINT if chart else "There are no values to chart.")

    def _on_feature_chosen(self, index: QModelIndex) -> None:
        if index.column() == 3 and (feature := self._features[index.row()]).missing:
            self._filter(f"{feature.sql} is null", narrows=False)

    def _filter(self, condition: str, narrows: bool) -> None:
        old = self._query_state.filter.where
        old = f"({old})" if " or " in old.lower() else old
        self._query_state.refine(where=f"{old} and {condition}" if narrows and old else condition)

    def _pin(self, records: Ints) -> None:
        self._query_state.refine(subset=Subset("Chosen landmarks", records))


def _schema_row(feature: FeatureSchema) -> list[Cell]:
    lengths = f"{feature.shortest:,}" + (
        "" if feature.shortest == feature.longest else f" to {feature.longest:,}"
    )
    missing = Cell(f"{feature.missing:,}", muted=not feature.missing)
    return [Cell(feature.name), Cell(str(feature.kind)), Cell(lengths), missing]
