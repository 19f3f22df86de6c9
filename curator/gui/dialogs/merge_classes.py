"""Choosing two classes to make one."""

import itertools
from collections.abc import Mapping

from PySide6.QtWidgets import QComboBox, QWidget

from curator.errors import CuratorError
from curator.gui.state import classes
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.layouts import Label

_MOST_OFFERED = 1000
_NOTE = "This covers the whole dataset, as one undo step. No other class changes its id."
_MASKS_NOTE = "Class masks keep their values. To change those too, use “Remap or merge” in Export."


class MergeDialog(FormDialog):
    """Gathers an `old` class, and the `new` one that takes its objects. `first` is offered as the old."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        known: Mapping[Label, str],
        first: Label | None,
        has_class_masks: bool = False,
    ) -> None:
        super().__init__(parent, title, "Merge")
        self.old: Label = 0
        self.new: Label = 0
        self._known = known
        offered = list(itertools.islice(known, _MOST_OFFERED))
        if first is not None and first in known and first not in offered:
            offered.insert(0, first)
        self._options = {classes.with_id(each, known[each]): each for each in offered}
        self._old_choice = controls.choice("Merge", self._options)
        self._new_choice = controls.choice("Into", self._options)
        controls.choose(self._old_choice, first)
        self._new_choice.setCurrentIndex(1 if self._old_choice.currentIndex() == 0 else 0)
        for choice in (self._old_choice, self._new_choice):
            choice.setEditable(len(known) > _MOST_OFFERED)
            choice.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.form.addRow("Merge", self._old_choice)
        self.form.addRow("Into", self._new_choice)
        if len(known) > _MOST_OFFERED:
            hint = (
                f"The lists hold {_MOST_OFFERED:,} of {len(known):,}. Type the name or the id of any other."
            )
            self.form.addRow(plain_text.label(hint, wrap=True))
        self.form.addRow(plain_text.label(_NOTE, muted=True, wrap=True))
        if has_class_masks:
            self.form.addRow(plain_text.label(_MASKS_NOTE, wrap=True))

    def gather(self) -> None:
        self.old = self._class_of(self._old_choice.currentText())
        self.new = self._class_of(self._new_choice.currentText())
        if self.old == self.new:
            raise CuratorError("Choose two that differ.")

    def _class_of(self, text: str) -> Label:
        """Find the class that an option, an id or a name stands for."""
        if text in self._options:
            return self._options[text]
        for class_, name in self._known.items():
            if text.strip() in (str(class_), name):
                return class_
        raise CuratorError(f"No class has the name or the id “{text}”.")
