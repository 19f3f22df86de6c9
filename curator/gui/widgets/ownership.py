"""Ending the life of widgets that have no parent."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget


def delete_with(owner: QObject, *widgets: QWidget) -> None:
    """Delete these widgets when `owner` is deleted.

    pyqtgraph makes its menus and dialogs without a parent, so they would outlive their window.
    """
    for widget in widgets:
        owner.destroyed.connect(widget.deleteLater)
