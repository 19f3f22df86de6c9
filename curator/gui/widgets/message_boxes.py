"""Questions and messages in which text stays text. Qt would otherwise guess at HTML."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from curator.gui.widgets.plain_text import menu_text


def ask(parent: QWidget, question: str, detail: str, *answers: str, refusal: str = "Cancel") -> str | None:
    """Ask a question, and return the chosen answer or None. The first answer is the default."""
    box = _make_box(parent, question, detail)
    buttons = [box.addButton(menu_text(answer), QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(box.addButton(refusal, QMessageBox.ButtonRole.RejectRole))
    box.exec()
    box.deleteLater()
    for answer, button in zip(answers, buttons, strict=True):
        if button is box.clickedButton():
            return answer
    return None


def confirm(parent: QWidget, question: str, detail: str, safe: str, other: str) -> bool:
    """Offer two answers, and return True for the safe one, which Return and Escape both give."""
    box = _make_box(parent, question, detail)
    safe_button = box.addButton(safe, QMessageBox.ButtonRole.AcceptRole)
    other_button = box.addButton(other, QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(safe_button)
    box.setEscapeButton(safe_button)
    box.exec()
    box.deleteLater()
    return box.clickedButton() is not other_button


def tell(parent: QWidget | None, headline: str, detail: str = "", more: str = "") -> None:
    """Show a message. `more` is behind a Show Details button."""
    box = _make_box(parent, headline, detail)
    box.setDetailedText(more)
    box.exec()
    box.deleteLater()


def _make_box(parent: QWidget | None, headline: str, detail: str) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Curator", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.RichText)
    if detail:
        text = f"<p><b>{html.escape(headline)}</b></p><p>{html.escape(detail)}</p>"
    else:
        text = f"<p>{html.escape(headline)}</p>"
    box.setText(text.replace("\n", "<br>"))
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return box
