"""A text that is folded away behind its heading."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QToolButton, QVBoxLayout, QWidget

from curator.gui.widgets import controls


class FoldedText(QWidget):
    """A heading that opens and closes the text below it. With no text, neither is shown."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.heading = controls.named(QToolButton(), name)
        self.heading.setCheckable(True)
        self.heading.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.heading.setStyleSheet("QToolButton:checked:!hover { background: none }")
        self.body = controls.named(QPlainTextEdit(readOnly=True), name)
        self.body.setFrameShape(QFrame.Shape.NoFrame)
        self.body.setMinimumHeight(2 * self.fontMetrics().height())
        self._title = ""
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.heading)
        column.addWidget(self.body)
        self.heading.toggled.connect(self._follow_heading)
        self.show_text("", "")

    def text(self) -> str:
        return self.body.toPlainText()

    def show_text(self, title: str, text: str) -> None:
        """Replace the heading and the text, and leave it open or closed as it is."""
        self._title = title
        if text != self.text():
            self.body.setPlainText(text)
        self.setVisible(bool(text))
        self._follow_heading()

    def _follow_heading(self) -> None:
        is_open = self.heading.isChecked()
        self.heading.setText(f"{'▾' if is_open else '▸'} {self._title}")
        self.body.setVisible(is_open)
