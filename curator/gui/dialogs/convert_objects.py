"""Choosing another kind of shape for some objects, and seeing what that loses."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QWidget

from curator.errors import CuratorError
from curator.geometry import NOUNS, REGION_KINDS, Box, Shape
from curator.geometry.conversions import convert
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.layouts import Annotation
from curator.text import counted

_KINDS: tuple[type[Shape], ...] = (*REGION_KINDS.values(), Box)
_MOST_LINES = 8


class ConvertDialog(FormDialog):
    """Gathers `old_kind` and `kind`, and the `indices` of the objects that have a shape of the first."""

    def __init__(self, parent: QWidget, annotation: Annotation, selected: Sequence[int]) -> None:
        instances = {index: annotation.whole_instance(index) for index in selected}
        held = [kind for kind in _KINDS if any(each.shape(kind) for each in instances.values())]
        if not held:
            raise CuratorError("Landmarks cannot be converted. Select a box, polygon, mask or rotated box.")
        title = "Convert Object" if len(selected) == 1 else f"Convert {len(selected):,} Objects"
        super().__init__(parent, title, "Convert", width=460)
        self._instances = instances
        self._size = annotation.size
        self.old_kind = held[0]
        self.kind = _KINDS[0]
        self.indices: list[int] = []
        self._from = controls.named(QComboBox(), "From")
        self._to = controls.named(QComboBox(), "Into")
        _offer(self._from, held)
        self._losses = plain_text.label(wrap=True)
        self.form.addRow("&From", self._from)
        self.form.addRow("&Into", self._to)
        self.form.addRow(self._losses)
        self._offer_targets()
        self._from.currentIndexChanged.connect(self._offer_targets)
        self._to.currentIndexChanged.connect(self._preview)
        self._to.setFocus()

    def gather(self) -> None:
        self.old_kind = _KINDS[self._from.currentData()]
        self.kind = _KINDS[self._to.currentData()]
        self.indices = [index for index, each in self._instances.items() if each.shape(self.old_kind)]
        lines = [line for index in self.indices for line in self._describe(index)]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [f"And {len(lines) - _MOST_LINES:,} more like these."]
        lines = lines or ["Nothing is lost."]
        if self.old_kind is Box:
            lines.append("The box stays, and follows the new shape from now on.")
        if skipped := len(self._instances) - len(self.indices):
            lines.append(f"Left as they are: {counted(skipped, 'object')} with no {NOUNS[self.old_kind]}.")
        self._losses.setText("\n".join(lines))

    def _describe(self, index: int) -> list[str]:
        """Say what one object loses."""
        instance = self._instances[index]
        old = instance.shape(self.old_kind)
        assert old is not None
        losses = list(convert(old, self.kind, self._size).losses)
        if self.kind is not Box and instance.shape(self.kind):
            losses.append(f"The {NOUNS[self.kind]} that it had is replaced.")
        if len(self._instances) == 1 or not losses:
            return losses
        return [f"Object {index}: {' '.join(losses)}"]

    def _offer_targets(self) -> None:
        old_kind = _KINDS[self._from.currentData()]
        self._to.blockSignals(True)
        _offer(self._to, [kind for kind in _KINDS if kind is not old_kind])
        self._to.blockSignals(False)
        self._preview()

    def _preview(self) -> None:
        self.complain("")
        self._losses.clear()
        with self.complaining():
            self.gather()
        self.adjustSize()


def _offer(choice: QComboBox, kinds: Sequence[type[Shape]]) -> None:
    choice.clear()
    for kind in kinds:
        choice.addItem(NOUNS[kind].capitalize(), _KINDS.index(kind))
