"""Choosing two classes to make one."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from curator.errors import CuratorError
from curator.gui.state import classes
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.layouts import Label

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
        options = {classes.with_id(each, name): each for each, name in known.items()}
        self._old_choice = controls.choice("Merge", options)
        self._new_choice = controls.choice("Into", options)
        controls.choose(self._old_choice, first)
        self._new_choice.setCurrentIndex(1 if self._old_choice.currentIndex() == 0 else 0)
        self.form.addRow("Merge", self._old_choice)
        self.form.addRow("Into", self._new_choice)
        self.form.addRow(plain_text.label(_NOTE, muted=True, wrap=True))
        if has_class_masks:
            self.form.addRow(plain_text.label(_MASKS_NOTE, wrap=True))

    def gather(self) -> None:
        self.old = self._old_choice.currentData()
        self.new = self._new_choice.currentData()
        if self.old == self.new:
            raise CuratorError("Choose two that differ.")
