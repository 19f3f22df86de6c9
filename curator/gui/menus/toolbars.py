"""The main toolbar."""

import textwrap

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from curator.gui.menus import menu_bar
from curator.gui.menus.action import Actions
from curator.gui.state.remedies import explain
from curator.gui.state.session import Session
from curator.gui.widgets import plain_text

_ONLY_WHEN_USABLE = ("page.objects", "page.blobs", "page.scalars")
_ICON_ONLY = ("undo", "redo")


class Toolbar(QToolBar):
    def __init__(self, session: Session, commands: Actions) -> None:
        super().__init__("Main", movable=False, iconSize=QSize(18, 18))
        self.setObjectName("main")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._session = session
        self._commands = commands
        commands.fill(self, menu_bar.TOOLBAR)
        middle = QWidget()
        middle.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(middle)
        commands.fill(self, menu_bar.TOOLBAR_END)
        for id_ in _ICON_ONLY:
            button = self.widgetForAction(commands[id_])
            assert isinstance(button, QToolButton)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def refresh(self) -> None:
        session = self._session
        commands = self._commands
        for id_ in _ONLY_WHEN_USABLE:
            commands[id_].setVisible(bool(commands.specs[id_].when(commands.context)))
        document = session.document if session.is_open else None
        for id_, edit in (
            ("undo", document and document.next_undo),
            ("redo", document and document.next_redo),
        ):
            commands[id_].setText(
                f"&{id_.title()} {plain_text.menu_text(edit.title[:40]) if edit else ''}".rstrip()
            )
        layout = document and document.layout
        commands["layout"].setIconText(
            plain_text.menu_text(
                f"Layout: {textwrap.shorten(layout.title or layout.name, 24, placeholder='…')}"
            )
            if layout
            else "Layout"
        )
        reasons = ["The layout in use. Click to change it.", *map(explain, layout.evidence if layout else ())]
        commands["layout"].setToolTip(plain_text.tooltip("\n".join(reasons)))
