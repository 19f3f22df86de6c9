"""Labels and tooltips in which text stays text. Qt would otherwise guess at HTML."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QLabel, QSizePolicy

_LONGEST_TOOLTIP = 2000


def label(text: str = "", *, muted: bool = False, wrap: bool = False) -> QLabel:
    """Make a label that shows its text literally."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    if muted:
        widget.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return widget


class ElidedLabel(QLabel):
    """A one-line label that never makes the window wider. What does not fit is in its tooltip."""

    def __init__(self, *, muted: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        if muted:
            self.setForegroundRole(QPalette.ColorRole.PlaceholderText)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        fitting = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        self.setToolTip("" if fitting == self.text() else tooltip(self.text()))
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), fitting)


def tooltip(text: str) -> str:
    """Escape a text for a tooltip, which has no plain mode."""
    if not text:
        return ""
    escaped = html.escape(text[:_LONGEST_TOOLTIP]).replace("\n", "<br>")
    return f"<qt>{escaped}</qt>"


def menu_text(text: str) -> str:
    """Escape a text for a menu or button, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")
