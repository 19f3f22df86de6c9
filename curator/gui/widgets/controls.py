"""Small widgets that come with their accessible name."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QDropEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QPushButton, QToolButton, QWidget

from curator.gui.widgets import theme

W = TypeVar("W", bound=QWidget)


def named(widget: W, name: str) -> W:
    """Give a widget the name that screen readers say, and return it."""
    widget.setAccessibleName(name)
    return widget


def icon_button(icon: str, name: str) -> QToolButton:
    """Make a button that shows an icon, with its name as the tooltip."""
    button = named(QToolButton(), name)
    button.setIcon(theme.icon(icon))
    button.setToolTip(name)
    return button


def push_button(text: str, clicked: Callable[[], object]) -> QPushButton:
    """Make a button that Return does not press."""
    button = QPushButton(text, autoDefault=False)
    button.clicked.connect(lambda: clicked())
    return button


def choice(name: str, options: Mapping[str, object]) -> QComboBox:
    """Make a combo box of texts and their values. Long options do not make its form wider."""
    box = named(QComboBox(), name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(10)
    box.setMaxVisibleItems(20)
    for text, value in options.items():
        box.addItem(text, value)
    return box


def choose(box: QComboBox, value: object) -> None:
    """Show the option with this value, or else the first."""
    values = [box.itemData(row) for row in range(box.count())]
    box.setCurrentIndex(values.index(value) if value in values else 0)


def row(*widgets: QWidget, stretched: int | None = 0) -> QWidget:
    """Put widgets side by side. The one at `stretched` takes the spare room; with None, all keep left."""
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    for position, widget in enumerate(widgets):
        layout.addWidget(widget, int(position == stretched))
    if stretched is None:
        layout.addStretch()
    return holder


def accept_files(event: QDropEvent) -> list[Path]:
    """Accept a drag and return its files. It is taken as a copy, so that no file manager deletes them."""
    paths = sorted(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
    event.setDropAction(Qt.DropAction.CopyAction)
    event.setAccepted(bool(paths))
    return paths


def action_button(action: QAction) -> QPushButton:
    """Make a button that triggers an action, and is enabled with it."""
    button = push_button(action.text().replace("&", ""), action.trigger)
    button.setToolTip(action.toolTip())
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the keys with the records.
    button.setEnabled(action.isEnabled())
    action.enabledChanged.connect(button.setEnabled)
    return button
