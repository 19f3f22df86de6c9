"""A line under the canvas with the note of the record on show."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel

from curator.gui.state.session import Session
from curator.gui.widgets import plain_text, theme


class NoteLine(QFrame):
    """Appears only for a record that has a note."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._session = session
        self.text = plain_text.ElidedLabel()
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 3, 6, 3)
        row.addWidget(QLabel(pixmap=theme.icon("note").pixmap(16, 16)))
        row.addWidget(self.text, 1)
        session.shown_changed.connect(self.refresh)
        session.marked.connect(self.refresh)

    def refresh(self) -> None:
        shown = self._session.shown
        note = self._session.document.notes.get(shown.number, "") if shown else ""
        self.text.setText(note)
        self.text.setToolTip(plain_text.tooltip(note))
        self.setVisible(bool(note))
