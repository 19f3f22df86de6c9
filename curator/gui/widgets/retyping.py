"""Opens a cell's editor again when what was typed there is refused."""

from PySide6.QtCore import QEvent, QObject, QPersistentModelIndex
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLineEdit


def view_edited_by(widget: QObject) -> QAbstractItemView | None:
    """Return the table or tree whose cell this widget edits, if it is such an editor."""
    viewport = widget.parent()
    if viewport is None or not isinstance(widget, QLineEdit):
        return None
    view = viewport.parent()
    return view if isinstance(view, QAbstractItemView) else None


class RefusedCell(QObject):
    """Remembers the cell whose value was refused, and reopens it.

    With its editor closed, typing the value again would run one-key commands.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._view: QAbstractItemView | None = None
        self._index = QPersistentModelIndex()
        self._text = ""
        self._stored = ""

    def note(self) -> None:
        """Remember the cell that is being edited, if any is."""
        editor = QApplication.focusWidget()
        if not isinstance(editor, QLineEdit):
            return
        if view := view_edited_by(editor):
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
        editor = view.indexWidget(self._index)
        if isinstance(editor, QLineEdit):
            self._stored = editor.text()
            editor.setText(self._text)
            editor.selectAll()
            editor.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Restore the stored text if the user leaves the refused one as it is, to avoid a second refusal."""
        if event.type() == QEvent.Type.FocusOut and isinstance(watched, QLineEdit):
            if watched.text() == self._text:
                watched.setText(self._stored)
            watched.removeEventFilter(self)
        return False
