"""A dialog that stays open, and says why, until what was entered is usable."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QVBoxLayout, QWidget

from curator.errors import CuratorError
from curator.gui.state.remedies import explain
from curator.gui.widgets import plain_text, theme

_Button = QDialogButtonBox.StandardButton


class FormDialog(QDialog):
    """A form with OK and Cancel. A subclass adds rows to `form`, and reads them in `gather`."""

    def __init__(self, parent: QWidget, title: str, verb: str | None = "OK", width: int = 400) -> None:
        """`verb` names the main button. With none, the only button is Close."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.form = QFormLayout()
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.problem = plain_text.label(wrap=True)
        palette = self.problem.palette()
        palette.setColor(QPalette.ColorRole.WindowText, theme.ERROR)
        self.problem.setPalette(palette)
        self.problem.hide()
        self.buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel if verb else _Button.Close)
        self.ok = self.buttons.button(_Button.Ok if verb else _Button.Close)
        self.ok.setText(verb or "Close")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.column = QVBoxLayout(self)
        self.column.setSpacing(10)
        self.column.addLayout(self.form)
        self.column.addWidget(self.problem)
        self.column.addWidget(self.buttons)

    def gather(self) -> None:
        """Read the fields into plain attributes. Raises `CuratorError` if they will not do."""

    def complain(self, text: str) -> None:
        """Show a problem under the form. An empty text hides it."""
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    @contextmanager
    def complaining(self) -> Iterator[None]:
        """Show any `CuratorError` that the block raises under the form."""
        try:
            yield
        except CuratorError as error:
            self.complain(explain(error))

    def accept(self) -> None:
        with self.complaining():
            self.gather()
            super().accept()

    def run(self) -> bool:
        """Show the dialog, and return whether it was accepted. It is deleted afterwards."""
        accepted = self.exec() == QDialog.DialogCode.Accepted
        self.deleteLater()
        return accepted
