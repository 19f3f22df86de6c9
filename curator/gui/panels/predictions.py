"""How a detector fares against the labels. A click on a class or a confusion shows its records."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QHeaderView, QTabWidget

from curator.arrays import Ints, distinct
from curator.gui.panels.confusion_matrix import ConfusionModel, confusion_view
from curator.gui.state.prediction_state import PredictionState
from curator.gui.state.query_state import QueryState, Subset
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.confidence_slider import ConfidenceSlider
from curator.gui.widgets.panel import Panel
from curator.gui.widgets.tables import Cell, Index, ListTable, RowsModel

if TYPE_CHECKING:
    from curator.predictions.evaluation import ClassFigures, Evaluation

_ORDERS = {
    "Show records with…": None,
    "Most doubt about a box": ("eval.doubt > 0", "eval.doubt", True),
    "Most false positives": ("eval.false_positives > 0", "eval.false_positives", True),
    "Most misses": ("eval.misses > 0", "eval.misses", True),
    "Most true positives": ("eval.true_positives > 0", "eval.true_positives", True),
    "Lowest IoU": ("prediction.iou >= 0", "prediction.iou", False),
    "Lowest confidence": ("prediction.score >= 0", "prediction.score", False),
}
"""The condition, the sort, and whether it descends."""


class PredictionsPanel(Panel):
    """mAP and the confidence slider, above the figures of each class and the confusion matrix."""

    def __init__(self, state: PredictionState, query_state: QueryState) -> None:
        super().__init__(state.changed, state.evaluated, query_state.updated)
        self._state = state
        self._query_state = query_state
        self._shown: Evaluation | None = None
        self.summary = plain_text.label(wrap=True)
        self.summary.setContentsMargins(6, 3, 6, 0)
        self.confidence = ConfidenceSlider("Confidence")
        self.order = controls.choice("Records to show", dict.fromkeys(_ORDERS))
        self._class_rows = RowsModel("Class", "AP", "TP", "FP", "Miss")
        self.classes = ListTable(self._class_rows, "Figures for each class", "")
        for column in range(1, 5):
            self.classes.setColumnWidth(column, self.fontMetrics().horizontalAdvance("0.000") + 8)
        self._confusions = ConfusionModel()
        self.matrix = confusion_view(self._confusions)
        self._mix_ups: list[Index] = []
        self._mix_up_rows = RowsModel("Labelled", "Predicted", "Boxes")
        self.mix_ups = ListTable(self._mix_up_rows, "Commonest confusions", "No class is taken for another.")
        self.mix_ups.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.mix_ups.setColumnWidth(2, self.fontMetrics().horizontalAdvance("000,000"))
        self.tabs = controls.named(QTabWidget(documentMode=True), "Figures")
        self.tabs.addTab(self.classes, "Classes")
        self.tabs.addTab(self.mix_ups, "Confusions")
        self.tabs.addTab(self.matrix, "Matrix")
        self.tabs.setTabToolTip(2, "A row is what was labelled, and a column what was predicted")
        for widget in (self.summary, self.confidence, self.order):
            self.column.addWidget(widget)
        self.column.addWidget(self.tabs, 1)
        self.confidence.chosen.connect(state.set_confidence)
        self.order.textActivated.connect(self._on_order_chosen)
        for view, show in (
            (self.classes, self._show_class),
            (self.mix_ups, self._show_mix_up),
            (self.matrix, self._show_confusion),
        ):
            view.clicked.connect(show)
            view.activated.connect(show)

    def refresh(self) -> None:
        self._state.evaluate()
        predictions = self._state.predictions
        evaluation = self._state.evaluation
        for widget in (self.confidence, self.order, self.tabs):
            widget.setEnabled(predictions is not None)
        self.confidence.show_confidence(predictions.confidence if predictions else 0)
        if evaluation:
            self.summary.setText(_summary(evaluation))
        else:
            self.summary.setText(
                "Evaluating…" if predictions else "Drop a detector's predictions on the window."
            )
        if evaluation is not self._shown:
            self._shown = evaluation
            classes = evaluation.classes if evaluation else []
            self._class_rows.show(len(classes), lambda row: _class_row(classes[row]))
            self._confusions.show(evaluation)
            self._mix_ups = self._confusions.mix_ups()
            self._mix_up_rows.show(len(self._mix_ups), self._mix_up_row)

    def _mix_up_row(self, row: int) -> list[Cell]:
        cell = self._mix_ups[row]
        return [*map(Cell, self._confusions.names(cell)), Cell.count(len(self._confusions.records(cell)))]

    def _on_order_chosen(self, text: str) -> None:
        self.order.setCurrentIndex(0)
        if order := _ORDERS[text]:
            where, order_by, descending = order
            self._query_state.refine(where=where, order_by=order_by, descending=descending, subset=None)

    def _show_class(self, index: QModelIndex) -> None:
        assert self._shown is not None
        cases = [records for cell, records in self._shown.confusions.items() if index.row() in cell]
        self._show_records(f"Labelled or predicted {self._shown.classes[index.row()].name}", distinct(*cases))

    def _show_mix_up(self, index: QModelIndex) -> None:
        self._show_confusion(self._mix_ups[index.row()])

    def _show_confusion(self, index: Index) -> None:
        self._show_records(self._confusions.describe(index), distinct(self._confusions.records(index)))

    def _show_records(self, title: str, records: Ints) -> None:
        if len(records):
            self._query_state.refine(where="", order_by=None, descending=False, subset=Subset(title, records))


def _summary(evaluation: Evaluation) -> str:
    from curator.predictions.evaluation import figure_text

    return f"mAP {figure_text(evaluation.map)}, mAP50 {figure_text(evaluation.map50)}"


def _class_row(figures: ClassFigures) -> list[Cell]:
    from curator.predictions.evaluation import figure_text

    shares = {"AP50": figures.ap50, "precision": figures.precision, "recall": figures.recall}
    tip = ", ".join(f"{name} {figure_text(share)}" for name, share in shares.items())
    counts = (figures.true_positives, figures.false_positives, figures.misses)
    return [Cell(figures.name), Cell(figure_text(figures.ap), tip=tip), *map(Cell.count, counts)]
