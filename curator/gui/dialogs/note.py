"""Asking for a record's note."""

from PySide6.QtWidgets import QLineEdit, QWidget

from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.text import counted

_ABOUT = "Notes are never written to the data, and travel in a review. An empty note removes it."


class NoteDialog(FormDialog):
    """One line of text, which may be left empty."""

    def __init__(self, parent: QWidget, record_count: int, text: str) -> None:
        super().__init__(parent, f"Note on {counted(record_count, 'record')}", width=520)
        self.text = text
        self._field = controls.named(QLineEdit(text), "Note")
        self._field.selectAll()
        self.form.addRow("Note", self._field)
        self.form.addRow(plain_text.label(_ABOUT, muted=True, wrap=True))
        self._field.setFocus()

    def gather(self) -> None:
        self.text = self._field.text().strip()
