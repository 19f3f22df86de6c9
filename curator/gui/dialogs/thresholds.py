"""The thresholds of the checks, as they declare them."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QScrollArea, QWidget

from curator.audit import CHECKS, THRESHOLDS, read_thresholds
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog

_NOTE = "They hold for every dataset that you check in the window. An empty field has its default."


class ThresholdsDialog(FormDialog):
    """Gathers the `thresholds` that differ from their defaults. The check named `first` is on top."""

    def __init__(self, parent: QWidget, thresholds: Mapping[str, float], first: str | None) -> None:
        super().__init__(parent, "Thresholds", width=720)
        self.thresholds = dict(thresholds)
        self._fields: dict[str, QLineEdit] = {}
        page = QWidget()
        self._grid = QGridLayout(page)
        self._grid.setColumnStretch(1, 1)
        for check in sorted(CHECKS.values(), key=lambda each: each.name != first):
            if check.thresholds:
                self._add_heading(check.title)
            for name in check.thresholds:
                self._add_field(name)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(page)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.form.addRow(plain_text.label(_NOTE, muted=True, wrap=True))
        self.column.insertWidget(1, scroller, 1)
        restore = controls.push_button("Restore Defaults", self._clear_fields)
        self.buttons.addButton(restore, self.buttons.ButtonRole.ResetRole)
        next(iter(self._fields.values())).setFocus()
        self.resize(780, 560)

    def gather(self) -> None:
        texts = {name: field.text().strip() for name, field in self._fields.items()}
        values = read_thresholds({name: text for name, text in texts.items() if text})
        self.thresholds = {name: value for name, value in values.items() if value != THRESHOLDS[name].default}

    def _add_heading(self, title: str) -> None:
        heading = plain_text.label(title)
        font = heading.font()
        font.setBold(True)
        heading.setFont(font)
        self._grid.addWidget(heading, self._grid.rowCount(), 0, 1, 3)

    def _add_field(self, name: str) -> None:
        threshold = THRESHOLDS[name]
        field = controls.named(QLineEdit(placeholderText=f"{threshold.default:g}"), name)
        field.setToolTip(threshold.span)
        field.setFixedWidth(70)
        if name in self.thresholds:
            field.setText(f"{self.thresholds[name]:g}")
        self._fields[name] = field
        row = self._grid.rowCount()
        self._grid.addWidget(field, row, 0)
        self._grid.addWidget(plain_text.label(threshold.meaning, wrap=True), row, 1)
        self._grid.addWidget(plain_text.label(name, muted=True), row, 2)

    def _clear_fields(self) -> None:
        for field in self._fields.values():
            field.clear()
