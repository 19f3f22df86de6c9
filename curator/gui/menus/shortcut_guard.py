"""Keys that the focused widget needs do not fire shortcuts. Qt sees to that for text fields only."""

import re

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QComboBox, QWidget

from curator.gui.widgets.retyping import view_edited_by

_COMMAND = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
_NUMBER_STARTS = frozenset("0123456789-.")
_NUMBERS = re.compile(r"(?:[-+.,\d\se]|nan|inf)*")


class KeyGuard(QObject):
    """It watches the focused widget alone: a filter on the application would slow every event."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        if view := view_edited_by(watched):
            if event.matches(QKeySequence.StandardKey.Save):
                view.setFocus()  # That commits what was typed, so that it is saved too.
            return False
        event.setAccepted(_needs(watched, event))
        return event.isAccepted()

    def _watch(self, old: QWidget | None, new: QWidget | None) -> None:
        if old is not None:
            old.removeEventFilter(self)
        if new and (isinstance(new, QAbstractButton | QComboBox | QAbstractItemView) or view_edited_by(new)):
            new.installEventFilter(self)


def _needs(widget: QObject, event: QKeyEvent) -> bool:
    if event.modifiers() & _COMMAND:
        return False
    is_space = event.key() == Qt.Key.Key_Space
    if not isinstance(widget, QAbstractItemView):
        return is_space
    flags = widget.currentIndex().flags()
    if is_space:
        return Qt.ItemFlag.ItemIsUserCheckable in flags
    if Qt.ItemFlag.ItemIsEditable not in flags:
        return False
    if _NUMBERS.fullmatch(str(widget.currentIndex().data(Qt.ItemDataRole.EditRole))):
        return event.text() in _NUMBER_STARTS
    return bool(event.text()) and event.text().isprintable()  # Over a text, any character begins another.
