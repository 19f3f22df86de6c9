"""The main toolbar, and the editor's buttons that come and go."""

import textwrap

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from curator.document import Edit
from curator.gui.menus import button_rows, compare_menu, edit_menu, file_menu, view_menu
from curator.gui.menus.action import Action, Actions
from curator.gui.state.workspace import Workspace
from curator.gui.widgets import plain_text
from curator.layouts import Layout

_ONLY_WHEN_USABLE = (
    view_menu.PAGE_OBJECTS,
    view_menu.PAGE_MAP,
    view_menu.PAGE_BLOBS,
    view_menu.PAGE_SCALARS,
    compare_menu.PAGE,
)
_ICON_ONLY = (edit_menu.UNDO, edit_menu.REDO)


class Toolbar(QToolBar):
    """Shows the usual actions, and keeps the wording of Undo, Redo and Layout up to date."""

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__("Main", movable=False, iconSize=QSize(18, 18))
        self.setObjectName("main")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._workspace = workspace
        self._commands = commands
        commands.fill(self, button_rows.TOOLBAR_LEFT)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        commands.fill(self, button_rows.TOOLBAR_RIGHT)
        for action in _ICON_ONLY:
            button = self.widgetForAction(commands[action])
            assert isinstance(button, QToolButton)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def refresh(self) -> None:
        """Follow the workspace."""
        for action in _ONLY_WHEN_USABLE:
            self._commands[action].setVisible(action.when(self._workspace))
        session = self._workspace.session
        document = session.document if session.is_open else None
        self._name_edit(edit_menu.UNDO, document.next_undo if document else None)
        self._name_edit(edit_menu.REDO, document.next_redo if document else None)
        self._name_layout(document.layout if document else None)

    def _name_edit(self, action: Action, edit: Edit | None) -> None:
        text = action.text
        if edit:
            text += " " + plain_text.menu_text(edit.title[:40])
        self._commands[action].setText(text)

    def _name_layout(self, layout: Layout | None) -> None:
        text = "Layout"
        tip = ["The layout in use. Click to change it."]
        if layout:
            text += ": " + textwrap.shorten(layout.title or layout.name, 24, placeholder="…")
            tip += layout.evidence
        button = self._commands[file_menu.LAYOUT]
        button.setIconText(plain_text.menu_text(text))
        button.setToolTip(plain_text.tooltip("\n".join(tip)))


class OptionalButtons:
    """Keeps out of a filled toolbar the actions whose `shown` condition does not hold."""

    def __init__(self, bar: QToolBar, workspace: Workspace, commands: Actions) -> None:
        self._bar = bar
        self._workspace = workspace
        self._row = bar.actions()
        self._conditions = {commands[spec]: spec.shown for spec in commands.specs.values() if spec.shown}

    def refresh(self) -> None:
        """Follow the workspace."""
        present = self._bar.actions()
        following: QAction = self._row[-1]
        for action in reversed(self._row):
            condition = self._conditions.get(action)
            if condition is None or condition(self._workspace):
                if action not in present:
                    self._bar.insertAction(following, action)
                following = action
            elif action in present:
                self._bar.removeAction(action)
