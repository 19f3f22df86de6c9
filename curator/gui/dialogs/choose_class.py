"""Choosing a class or label by typing, or adding a new one."""

import re
from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from curator.errors import CuratorError
from curator.gui.widgets import controls, theme
from curator.gui.widgets.form_dialog import FormDialog
from curator.gui.widgets.tables import Cell, ListTable, RowsModel
from curator.layouts import Label

_STEPS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class ClassDialog(FormDialog):
    def __init__(self, parent: QWidget, title: str, known: Mapping[Label, str], needs_id: bool) -> None:
        super().__init__(parent, title, width=340)
        self.chosen: Label = 0
        self.new_name = ""
        self._known = known
        self._needs_id = needs_id
        self._offered: list[Label | None] = []
        """None stands for adding what was typed."""
        self.search = QLineEdit(
            placeholderText="Type to find or add" + (", or type an id" if needs_id else "")
        )
        self.search.setAccessibleName("Class")
        self._model = RowsModel("Class", "Id")
        self.list = ListTable(
            self._model,
            "Classes",
            "Type a name or an id to add the first." if needs_id else "Type a name to add the first.",
        )
        self.list.horizontalHeader().hide()
        self.list.setColumnWidth(1, 60)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._id = controls.named(QSpinBox(minimum=-(2**31), maximum=2**31 - 1), "Id of the new class")
        self._id.setValue(min(max([0, *(each for each in known if isinstance(each, int))]) + 1, 2**31 - 1))
        self.form.addRow(self.search)
        self.form.addRow(self.list)
        self.form.addRow("Id of the new class", self._id)
        self.search.installEventFilter(self)
        self.search.textChanged.connect(self._offer)
        self.list.selectionModel().selectionChanged.connect(self._show_id)
        self.list.doubleClicked.connect(self.accept)
        self.search.setFocus()
        self._offer()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _STEPS:
            self.list.selectRow(max(self.list.currentIndex().row() + _STEPS[event.key()], 0))
            return True
        return False

    def gather(self) -> None:
        if not self._offered:
            raise CuratorError("Type a name first.")
        if (class_ := self._offered[self.list.currentIndex().row()]) is not None:
            self.chosen = class_
        elif self._needs_id and self._id.value() in self._known:
            raise CuratorError(f"The id {self._id.value()} belongs to “{self._known[self._id.value()]}”.")
        else:
            self.new_name = self.search.text().strip()
            self.chosen = self._id.value() if self._needs_id else self.new_name

    def _offer(self) -> None:
        typed = self.search.text().strip()
        wanted = typed.casefold()
        found = [class_ for class_, name in self._known.items() if wanted in name.casefold()]
        found.sort(
            key=lambda c: (
                self._known[c].casefold() != wanted,
                not self._known[c].casefold().startswith(wanted),
            )
        )
        offered: list[Label | None] = list(found)
        if self._needs_id and re.fullmatch(r"-?\d{1,18}", typed):
            offered = [int(typed), *(class_ for class_ in found if class_ != int(typed))]
        elif typed and typed not in self._known.values():
            offered.append(None)
        self._offered = offered

        def row(at: int) -> list[Cell]:
            if (class_ := offered[at]) is None:
                return [Cell(f"Add “{typed}”", theme.icon("add")), Cell()]
            id_ = str(class_) if isinstance(class_, int) else ""
            return [Cell(self._known.get(class_, id_), theme.class_swatch(class_)), Cell(id_, muted=True)]

        self._model.show(len(offered), row)
        self.list.selectRow(0)
        self._show_id()

    def _show_id(self) -> None:
        row = self.list.currentIndex().row()
        self.form.setRowVisible(
            self._id, self._needs_id and 0 <= row < len(self._offered) and self._offered[row] is None
        )
