"""Choosing two classes to make one."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from curator.errors import CuratorError
from curator.gui.state import classes
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.layouts import Label

_NOTE = "This covers the whole dataset, as one undo step. No other class changes its id."


class MergeDialog(FormDialog):
    def __init__(self, parent: QWidget, title: str, known: Mapping[Label, str], first: Label | None) -> None:
        super().__init__(parent, title, "Merge")
        self.old: Label = 0
        self.new: Label = 0
        options = {classes.with_id(each, name): each for each, name in known.items()}
        self._old = controls.choice("Merge", options)
        self._new = controls.choice("Into", options)
        controls.choose(self._old, first)
        self._new.setCurrentIndex(int(self._old.currentIndex() == 0))
        self.form.addRow("Merge", self._old)
        self.form.addRow("Into", self._new)
        self.form.addRow(plain_text.label(_NOTE, muted=True, wrap=True))

    def gather(self) -> None:
        self.old, self.new = self._old.currentData(), self._new.currentData()
        if self.old == self.new:
            raise CuratorError("Choose two that differ.")
