"""Questions and messages in which text stays text. Qt would otherwise guess at HTML."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from curator.gui.widgets.plain_text import menu_text


def ask(parent: QWidget, question: str, detail: str, *answers: str, refusal: str = "Cancel") -> str | None:
    """The answer that was chosen, or None. The first is the default."""
    box = _box(parent, question, detail)
    buttons = [box.addButton(menu_text(answer), QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(box.addButton(refusal, QMessageBox.ButtonRole.RejectRole))
    box.exec()
    chosen = next(
        (answer for answer, button in zip(answers, buttons, strict=True) if button is box.clickedButton()),
        None,
    )
    box.deleteLater()
    return chosen


def confirm(parent: QWidget, question: str, detail: str, safe: str, other: str) -> bool:
    """True for the safe answer, which Return and Escape both give."""
    box = _box(parent, question, detail)
    safe_button = box.addButton(safe, QMessageBox.ButtonRole.AcceptRole)
    other_button = box.addButton(other, QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(safe_button)
    box.setEscapeButton(safe_button)
    box.exec()
    box.deleteLater()
    return box.clickedButton() is not other_button


def tell(parent: QWidget | None, headline: str, detail: str = "", more: str = "") -> None:
    box = _box(parent, headline, detail)
    box.setDetailedText(more)
    box.exec()
    box.deleteLater()


def _box(parent: QWidget | None, headline: str, detail: str) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Curator", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.RichText)
    parts = [f"<b>{html.escape(headline)}</b>" if detail else html.escape(headline), html.escape(detail)]
    box.setText("".join(f"<p>{part}</p>" for part in parts if part).replace("\n", "<br>"))
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return box
