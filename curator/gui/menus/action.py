"""Turns the action table into menus, toolbars, tooltips and shortcuts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from curator.gui.commands.context import Command, Context
from curator.gui.menus.shortcut_guard import KeyGuard
from curator.gui.state.workspace import Workspace
from curator.gui.widgets import theme


@dataclass(frozen=True)
class Action:
    """A command with its name and keys, and the conditions under which it is enabled or checked."""

    id: str
    text: str
    run: Command
    keys: str = ""
    """Shortcuts, separated by spaces."""
    when: Callable[[Workspace], bool] = lambda workspace: True
    checked: Callable[[Workspace], bool] | None = None
    icon: str = ""
    shown: Callable[[Workspace], bool] | None = None
    """It is in the editor's toolbar and context menu only while this holds, and always in the menu bar."""
    on_canvas: bool = False
    """Its keys work only while the canvas has the focus, because other widgets need them too."""
    keeps_tool: bool = False
    """It is part of drawing, or only changes the view. Any other first has the tool store its work."""
    sheet: tuple[str, str] | None = None
    """For a key that has no menu entry: its text and keys on the F1 sheet, or two empty strings for none."""
    purpose: str = ""
    """What its name does not tell. The list of commands shows this, and searches it."""

    @property
    def title(self) -> str:
        return self.text.replace("&", "").rstrip("…")

    @property
    def key_text(self) -> str:
        native = QKeySequence.SequenceFormat.NativeText
        return ", ".join(QKeySequence(key).toString(native) for key in self.keys.split())

    def perform(self, context: Context) -> None:
        """Run the command if it is enabled, and show the user any refusal."""
        if not self.keeps_tool and not context.view.tools.current.may_stop():
            return
        if self.when(context.workspace):
            with context.session.reporting_errors():
                self.run(context)


@dataclass(frozen=True)
class Menu:
    """A titled list of actions and submenus."""

    title: str
    items: Sequence[Action | Menu | None] = ()
    """None is a separator."""
    fill: Callable[[Context, QMenu], None] | None = None
    """Makes the entries anew each time the menu opens."""

    def actions(self) -> Iterator[Action]:
        """Yield every action, those of submenus too."""
        for item in self.items:
            if isinstance(item, Menu):
                yield from item.actions()
            elif item is not None:
                yield item


class Actions:
    """One window's `QAction`s, and its menu bar."""

    def __init__(self, window: QMainWindow, context: Context, menus: Sequence[Menu]) -> None:
        self._context = context
        self._window = window
        self._guard = KeyGuard(window)
        self._running = 0
        """How many commands are under way. One may start another."""
        self.specs = {action.id: action for menu in menus for action in menu.actions()}
        self._actions = {id_: self._create(spec) for id_, spec in self.specs.items()}
        for menu in menus:
            window.menuBar().addMenu(self._build_menu(menu))

    def __getitem__(self, action: Action | str) -> QAction:
        """Return the `QAction` of an action, or of an action's id."""
        return self._actions[action if isinstance(action, str) else action.id]

    def listed(self, actions: Sequence[Action]) -> list[QAction]:
        """Return the `QAction` of each action."""
        return [self[action] for action in actions]

    def fill(self, holder: QWidget, actions: Sequence[Action | None]) -> None:
        """Add actions to a menu, a toolbar or any other widget. None is a separator."""
        for action in actions:
            if action is None:
                separator = QAction(holder)
                separator.setSeparator(True)
                holder.addAction(separator)
            else:
                holder.addAction(self[action])

    def update(self) -> None:
        """Enable and check each action, as the workspace now stands.

        A command changes the workspace many times, so while one runs this waits for its end.
        """
        if self._running:
            return
        workspace = self._context.workspace
        for id_, spec in self.specs.items():
            action = self._actions[id_]
            action.setEnabled(spec.when(workspace))
            if spec.checked:
                action.setChecked(spec.checked(workspace))

    def _create(self, spec: Action) -> QAction:
        action = QAction(spec.text, self._window, checkable=spec.checked is not None)
        action.setIconText(spec.title)
        action.setToolTip(f"{spec.title} ({spec.key_text})" if spec.keys else spec.title)
        action.setShortcuts([QKeySequence(key) for key in spec.keys.split()])
        if spec.icon:
            action.setIcon(theme.icon(spec.icon))
        if spec.on_canvas:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        else:
            self._window.addAction(action)
        action.triggered.connect(partial(self._run, spec))
        return action

    def _run(self, spec: Action, _checked: bool = False) -> None:
        self._running += 1
        try:
            spec.perform(self._context)
        finally:
            self._running -= 1
        self.update()

    def _build_menu(self, menu: Menu) -> QMenu:
        widget = QMenu(menu.title, self._window)
        fill = menu.fill
        if fill:
            widget.aboutToShow.connect(lambda: fill(self._context, widget))
        for item in menu.items:
            if item is None:
                widget.addSeparator()
            elif isinstance(item, Menu):
                widget.addMenu(self._build_menu(item))
            elif item.sheet is None:
                widget.addAction(self[item.id])
        return widget
