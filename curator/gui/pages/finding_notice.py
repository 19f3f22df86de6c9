"""A line under the canvas that says what the checks found in the record on show."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel

from curator.gui.state.remedies import explain
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.severity import severity_icon

if TYPE_CHECKING:
    from curator.audit import Finding


class FindingNotice(QFrame):
    """One finding's message, with the buttons that deal with it."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._icon = QLabel()
        self.text = plain_text.ElidedLabel()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 0, 6, 0)
        self._row.addWidget(self._icon)
        self._row.addWidget(self.text, 1)
        self.hide()

    def add_buttons(self, actions: list[QAction]) -> None:
        """Put a button for each action after the message."""
        for action in actions:
            self._row.addWidget(controls.action_button(action))

    def add_suggestion_button(self, action: QAction, keys: str) -> None:
        """Put a button after the message that is there only while the action can be taken."""
        button = controls.action_button(action)
        button.setText(f"Take Suggestion ({keys})")
        self._row.addWidget(button)
        button.setVisible(action.isEnabled())
        action.enabledChanged.connect(button.setVisible)

    def show_finding(self, finding: Finding | None, count: int) -> None:
        """Show one of the record's `count` findings. With none, the notice hides."""
        self.setVisible(finding is not None and finding.record is not None)
        if finding is not None:
            self._icon.setPixmap(severity_icon(finding.severity).pixmap(16, 16))
            self.text.setText(explain(finding.message) + (f"  (one of {count})" if count > 1 else ""))
            self.text.setToolTip(plain_text.tooltip(explain(finding.message)))
