"""Opens a cell's editor again when what was typed there is refused."""

from PySide6.QtCore import QEvent, QObject, QPersistentModelIndex
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLineEdit

from curator.gui.menus.shortcut_guard import view_edited_by


class RefusedCell(QObject):
    """With the editor closed, typing the value again would run one-key commands."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._view: QAbstractItemView | None = None
        self._index = QPersistentModelIndex()
        self._text = ""
        self._stored = ""

    def note(self) -> None:
        """Remember the cell that is being edited, if any is."""
        editor = QApplication.focusWidget()
        if isinstance(editor, QLineEdit) and (view := view_edited_by(editor)):
            self._view = view
            self._index = QPersistentModelIndex(view.currentIndex())
            self._text = editor.text()

    def reopen(self) -> None:
        """Edit that cell again, with the refused text selected."""
        view = self._view
        self._view = None
        if view is None or not self._index.isValid() or not view.isVisible():
            return
        view.setFocus()
        view.setCurrentIndex(self._index)
        if view.state() != QAbstractItemView.State.EditingState:
            view.edit(self._index)
        if isinstance(editor := view.indexWidget(self._index), QLineEdit):
            self._stored = editor.text()
            editor.setText(self._text)
            editor.selectAll()
            editor.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Leaving the refused text as it is gives it up, and brings no second refusal."""
        if event.type() == QEvent.Type.FocusOut and isinstance(watched, QLineEdit):
            if watched.text() == self._text:
                watched.setText(self._stored)
            watched.removeEventFilter(self)
        return False
