"""Asking for one value."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QCompleter, QLineEdit, QSpinBox, QWidget

from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog


class _Prompt(FormDialog):
    """A dialog for one value, which stays open while `use` refuses it.

    If it closed, typing the value again would run one-key commands.
    """

    def __init__(self, parent: QWidget, title: str, use: Callable[[], object], width: int = 400) -> None:
        super().__init__(parent, title, width=width)
        self._use = use

    def gather(self) -> None:
        self._use()

    def complain(self, text: str) -> None:
        super().complain(text)
        if field := self.findChild(QLineEdit):
            field.setFocus()
            field.selectAll()


def ask_text(
    parent: QWidget,
    title: str,
    name: str,
    text: str = "",
    note: str = "",
    known: Sequence[str] = (),
    use: Callable[[str], object] = lambda text: None,
) -> str:
    """Ask for a text, and hand it to `use` unless it is empty. Returns it, or "" if the user cancels."""
    field = controls.named(QLineEdit(text), name)

    def use_unless_empty() -> None:
        if entered := field.text().strip():
            use(entered)

    dialog = _Prompt(parent, title, use_unless_empty)
    field.setCompleter(QCompleter(list(known), field))
    field.selectAll()
    dialog.form.addRow(plain_text.label(name), field)
    if note:
        dialog.form.addRow(plain_text.label(note, muted=True, wrap=True))
    field.setFocus()
    return field.text().strip() if dialog.run() else ""


def ask_number(
    parent: QWidget, title: str, name: str, value: int, most: int, use: Callable[[int], object]
) -> None:
    """Ask for a number, and hand it to `use`."""
    field = controls.named(QSpinBox(maximum=most), name)
    dialog = _Prompt(parent, title, lambda: use(field.value()), width=280)
    field.setValue(value)
    field.selectAll()
    dialog.form.addRow(name, field)
    field.setFocus()
    dialog.run()
