"""Answers real modal dialogs from a script, so that an unexpected one fails a test and cannot hang it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QMessageBox, QWidget


def named(parent, name):
    """The visible widget that a screen reader would call this."""
    (found,) = [w for w in parent.findChildren(QWidget) if w.accessibleName() == name and w.isVisible()]
    return found


def press_button(parent, text):
    buttons = {b.text().replace("&", ""): b for b in parent.findChildren(QAbstractButton) if b.isVisible()}
    assert text in buttons, f"No button “{text}” among {list(buttons)}"
    near_left = QPoint(8, buttons[text].height() // 2)  # A check box is wider than its text.
    QTest.mouseClick(buttons[text], Qt.MouseButton.LeftButton, pos=near_left)


def fill(dialog, name, text):
    """Type into a field, in the place of what it holds; or choose the entry that starts so."""
    field = named(dialog, name)
    if (
        hasattr(field, "findText")
        and field.isEditable()
        and field.findText(text, Qt.MatchFlag.MatchStartsWith) < 0
    ):
        field = field.lineEdit()
    if hasattr(field, "findText"):
        at = field.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert at >= 0, f"“{name}” does not offer “{text}”"
        field.setCurrentIndex(at)
        return
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    for number, line in enumerate(text.split("\n")):
        if number:
            QTest.keyClick(field, Qt.Key.Key_Return)
        QTest.keyClicks(field, line)


def form(fields=None):
    """An answer that fills in these fields and presses the dialog's main button."""

    def answer(dialog):
        for name, text in (fields or {}).items():
            fill(dialog, name, text)
        QTest.mouseClick(dialog.ok, Qt.MouseButton.LeftButton)

    return answer


def text_of(dialog):
    if isinstance(dialog, QMessageBox):
        return QTextDocumentFragment.fromHtml(dialog.text()).toPlainText()
    labels = [label.text() for label in dialog.findChildren(QLabel) if label.isVisible()]
    return "\n".join([dialog.windowTitle(), *labels])


class Script:
    """An answer is a button's text, a `Path` for a file dialog, or a function of the dialog."""

    def __init__(self):
        self.answers = []
        self.messages = []
        """The text of each dialog so far."""
        self.failures = []
        self.otherwise = None
        """Answers whatever `answers` does not."""
        self._open = []
        self._watch = QTimer(interval=2)
        self._watch.timeout.connect(self._look)
        self._watch.start()

    def stop(self):
        self._watch.stop()

    def _look(self):
        dialog = QApplication.activeModalWidget()
        if dialog is not None and dialog not in self._open:
            self._open.append(dialog)
            # A timer does not fire inside its own slot, and an answer may open another dialog.
            QTimer.singleShot(0, partial(self._answer, dialog))

    def _answer(self, dialog):
        self.messages.append(text_of(dialog))
        try:
            answer = self.answers.pop(0) if self.answers else self.otherwise
            assert answer, f"Unexpected dialog: {self.messages[-1]}"
            if isinstance(answer, str):
                press_button(dialog, answer)
            elif isinstance(answer, Path):
                field = dialog.findChild(QLineEdit, "fileNameEdit")
                field.setText(str(answer))
                QTest.keyClick(field, Qt.Key.Key_Return)
            else:
                answer(dialog)
            assert not dialog.isVisible(), f"The dialog stayed open: {text_of(dialog)}"
        except Exception as error:
            self.failures.append(error)
            dialog.done(0)
        self._open.remove(dialog)
