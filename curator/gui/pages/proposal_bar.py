"""A line under the canvas that says what a detector would change in the record on show."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout

from curator.gui.state.prediction_state import PredictionState
from curator.gui.widgets import controls, plain_text


class ProposalBar(QFrame):
    """One proposal, with the buttons that deal with it. It appears only while predictions are loaded."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.text = plain_text.ElidedLabel()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 0, 6, 0)
        self._row.addWidget(self.text, 1)
        self.hide()

    def add_buttons(self, actions: Mapping[str, QAction]) -> None:
        """Put a button for each action after the message, under a short name."""
        for name, action in actions.items():
            button = controls.action_button(action)
            button.setText(f"{name} ({action.shortcut().toString()})")
            self._row.addWidget(button)

    def show_proposal(self, state: PredictionState) -> None:
        self.setVisible(state.is_active)
        text = "The model proposes no change here at this confidence."
        if not state.has_seen_frame:
            text = "The model has not seen this image as it is now."
        elif state.proposal:
            text = f"{state.position + 1} of {len(state.proposals)}: {state.proposal.message}"
        self.text.setText(text)
        self.text.setToolTip(plain_text.tooltip(text))
