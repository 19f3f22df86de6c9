"""A field for an SQL condition, with completion."""

import re

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

_WORD_AT_END = re.compile(
    r"""
    ^(?: [^'"] | '[^']*' | "[^"]*" )*?    # Whatever comes first, with its quotes closed.
    ( "[^"]* | [A-Za-z_][\w./]* )$        # A quoted name that is still open, or a bare one.
    """,
    re.VERBOSE,
)
_KEYWORDS = ("and", "or", "not", "in", "is")
_SHORTEST_WORD = 2
_CHOOSING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)


class ConditionEdit(QLineEdit):
    """Completes the word before the cursor from `names`."""

    def __init__(self) -> None:
        super().__init__(clearButtonEnabled=True)
        self.names = QStringListModel(self)
        self.completion = QCompleter(self.names, self)
        self.completion.setWidget(self)
        self.completion.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.completion.setFilterMode(Qt.MatchFlag.MatchContains)
        self.completion.activated.connect(self._insert_name)
        self.textEdited.connect(self._offer_names)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completion.popup()
        if popup is None or not popup.isVisible():
            super().keyPressEvent(event)
            return
        key = event.key()
        has_choice = popup.currentIndex().isValid()
        if key == Qt.Key.Key_Escape or (has_choice and key in _CHOOSING_KEYS):
            event.ignore()  # The completer acts on it.
        elif key == Qt.Key.Key_Tab:
            popup.hide()
            self._insert_name(popup.model().index(0, 0).data())
        else:
            popup.setVisible(key not in _CHOOSING_KEYS)
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Keep the focus while names are on offer, so that Tab takes one."""
        popup = self.completion.popup()
        if popup is not None and popup.isVisible():
            return False
        return super().focusNextPrevChild(forward)

    def _word_before_cursor(self) -> str:
        found = _WORD_AT_END.match(self.text()[: self.cursorPosition()])
        return found[1] if found else ""

    def _offer_names(self) -> None:
        word = self._word_before_cursor()
        self.completion.setCompletionPrefix(word)
        is_complete = word in _KEYWORDS or word in self.names.stringList()
        if len(word) >= _SHORTEST_WORD and not is_complete:
            self.completion.complete()
        elif popup := self.completion.popup():
            popup.hide()

    def _insert_name(self, name: str) -> None:
        self.setSelection(self.cursorPosition(), -len(self._word_before_cursor()))
        self.insert(name)
        if name.endswith("')"):  # Leave the cursor between the quotes of has_tag('').
            self.cursorBackward(False, 2)
