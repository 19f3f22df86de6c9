"""Choosing a class or label by typing, or adding a new one."""

import re
from collections.abc import Mapping
from functools import cached_property

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSpinBox, QWidget

from curator.errors import CuratorError
from curator.gui.widgets import controls, theme
from curator.gui.widgets.form_dialog import FormDialog
from curator.gui.widgets.search_field import SearchField
from curator.gui.widgets.tables import Cell, ListTable, RowsModel
from curator.layouts import Label

_LARGEST_ID = 2**31 - 1


class ClassDialog(FormDialog):
    """Gathers the `chosen` class, and its `new_name` if it is not among the known ones.

    With `needs_id`, classes are stored as numbers, so a new one needs an id as well as a name.
    """

    def __init__(self, parent: QWidget, title: str, known: Mapping[Label, str], needs_id: bool) -> None:
        super().__init__(parent, title, width=340)
        self.chosen: Label = 0
        self.new_name = ""
        self._known = known
        self._needs_id = needs_id
        self._offered: list[Label | None] = []
        """None stands for adding what was typed."""

        hint = "Type to find or add, or type an id" if needs_id else "Type to find or add"
        self._model = RowsModel("Class", "Id")
        empty_text = f"Type {'a name or an id' if needs_id else 'a name'} to add the first."
        self.list = ListTable(self._model, "Classes", empty_text)
        self.list.horizontalHeader().hide()
        self.list.setColumnWidth(1, 60)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.search = SearchField(self.list, "Class", hint)
        self._id = controls.named(QSpinBox(minimum=-(2**31), maximum=_LARGEST_ID), "Id of the new class")
        highest_id = max([0, *(class_ for class_ in known if isinstance(class_, int))])
        self._id.setValue(min(highest_id + 1, _LARGEST_ID))
        self.form.addRow(self.search)
        self.form.addRow(self.list)
        self.form.addRow("Id of the new class", self._id)

        self.search.textChanged.connect(self._list_matches)
        self.list.selectionModel().selectionChanged.connect(self._show_id_if_adding)
        self.list.doubleClicked.connect(self.accept)
        self.search.setFocus()
        self._list_matches()

    def gather(self) -> None:
        if not self._offered:
            raise CuratorError("Type a name first.")
        class_ = self._offered[self.list.currentIndex().row()]
        if class_ is not None:
            self.chosen = class_
            return
        new_id = self._id.value()
        if self._needs_id and new_id in self._known:
            raise CuratorError(f"The id {new_id} belongs to “{self._known[new_id]}”.")
        self.new_name = self.search.text().strip()
        self.chosen = new_id if self._needs_id else self.new_name

    def _list_matches(self) -> None:
        typed = self.search.text().strip()
        offered: list[Label | None] = list(self._find_classes(typed) if typed else self._known)
        if self._needs_id and re.fullmatch(r"-?\d{1,18}", typed):
            typed_id = int(typed)
            offered = [typed_id, *(class_ for class_ in offered if class_ != typed_id)]
        elif typed and typed not in self._known.values():
            offered.append(None)
        self._offered = offered
        self._model.show(len(offered), lambda row: self._row(offered[row], typed))
        self.list.selectRow(0)
        self._show_id_if_adding()

    def _row(self, class_: Label | None, typed: str) -> list[Cell]:
        if class_ is None:
            return [Cell(f"Add “{typed}”", theme.icon("add")), Cell()]
        id_text = str(class_) if isinstance(class_, int) else ""
        return [Cell(self._known.get(class_, id_text), theme.class_swatch(class_)), Cell(id_text, muted=True)]

    def _show_id_if_adding(self) -> None:
        row = self.list.currentIndex().row()
        is_adding = 0 <= row < len(self._offered) and self._offered[row] is None
        self.form.setRowVisible(self._id, self._needs_id and is_adding)

    def _find_classes(self, typed: str) -> list[Label]:
        """Return the classes whose names hold the text: an exact match, then those that begin with it."""
        wanted = typed.casefold()
        found = [(class_, name) for class_, name in self._folded_names.items() if wanted in name]
        exact = [class_ for class_, name in found if name == wanted]
        beginning = [class_ for class_, name in found if name != wanted and name.startswith(wanted)]
        return exact + beginning + [class_ for class_, name in found if not name.startswith(wanted)]

    @cached_property
    def _folded_names(self) -> dict[Label, str]:
        return dict(zip(self._known, map(str.casefold, self._known.values()), strict=True))
