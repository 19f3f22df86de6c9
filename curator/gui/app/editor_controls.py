"""The buttons and keys of the editor page, which it gets when it is built."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QMenu

from curator.gui.menus import button_rows, context_menus, embeddings_menu, masks_menu, predictions_menu
from curator.gui.menus.action import Actions
from curator.gui.menus.toolbars import OptionalButtons
from curator.gui.state.workspace import Workspace

if TYPE_CHECKING:
    from curator.gui.pages.editor import EditorPage


class EditorControls(QObject):
    """Places the window's actions on the editor page, and keeps its strips true to the workspace."""

    def __init__(self, editor: EditorPage, workspace: Workspace, commands: Actions) -> None:
        super().__init__(editor)
        self._editor = editor
        self._workspace = workspace
        self._commands = commands
        self._place_actions()
        self._tool_buttons = OptionalButtons(editor.tools, workspace, commands)
        editor.canvas.menu_wanted.connect(self._show_canvas_menu)
        workspace.changed.connect(self._refresh)
        self._refresh()

    def _place_actions(self) -> None:
        editor = self._editor
        commands = self._commands
        editor.canvas.addActions([commands[spec] for spec in commands.specs.values() if spec.on_canvas])
        commands.fill(editor.tools, button_rows.EDITOR)
        editor.tools.addWidget(editor.tone)
        editor.tools.addWidget(editor.filmstrip_button)
        editor.mask_bar.add_buttons(
            commands.listed(button_rows.MASK_TOOLS),
            commands[masks_menu.SQUARE],
            commands[masks_menu.OUTLINES],
        )
        editor.notice.add_suggestion_button(
            commands[embeddings_menu.TAKE_SUGGESTION], commands[predictions_menu.ACCEPT].shortcut().toString()
        )
        editor.notice.add_buttons(commands.listed(button_rows.FINDING_NOTICE))
        editor.proposal.add_buttons(
            {name: commands[action] for name, action in predictions_menu.BUTTONS.items()}
        )

    def _refresh(self) -> None:
        self._tool_buttons.refresh()
        self._editor.show_advice(self._workspace.finding_selection, self._workspace.prediction_state)

    def _show_canvas_menu(self, at: QPoint) -> None:
        menu = QMenu(self._editor.window())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        entries = [
            each for each in context_menus.CANVAS if not (each and each.shown) or each.shown(self._workspace)
        ]
        self._commands.fill(menu, entries)
        menu.popup(at)
