"""Turns the action table into menus, toolbars, tooltips and shortcuts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from curator.gui.commands import tool_steps
from curator.gui.commands.context import Context
from curator.gui.menus.shortcut_guard import KeyGuard
from curator.gui.widgets import theme

Run = Callable[[Context], object]


@dataclass(frozen=True)
class Action:
    id: str
    text: str
    run: Callable[[Context], object]
    keys: str = ""
    """Shortcuts, separated by spaces."""
    when: Callable[[Context], object] = lambda context: True
    checked: Callable[[Context], object] | None = None
    icon: str = ""
    on_canvas: bool = False
    """Its keys work only while the canvas has the focus, because other widgets need them too."""
    sheet: tuple[str, str] | None = None
    """For a key that has no menu entry: its text and keys on the F1 sheet, or two empty strings for none."""

    @property
    def title(self) -> str:
        return self.text.replace("&", "").rstrip("…")

    @property
    def key_text(self) -> str:
        native = QKeySequence.SequenceFormat.NativeText
        return ", ".join(QKeySequence(key).toString(native) for key in self.keys.split())


@dataclass(frozen=True)
class Menu:
    title: str
    items: Sequence[Action | Menu | None] = ()
    """None is a separator."""
    fill: Callable[[Context, QMenu], None] | None = None
    """Makes the entries anew each time the menu opens."""

    def actions(self) -> Iterator[Action]:
        for item in self.items:
            if isinstance(item, Menu):
                yield from item.actions()
            elif item is not None:
                yield item


class Actions:
    def __init__(self, window: QMainWindow, canvas: QWidget, context: Context, menus: Sequence[Menu]) -> None:
        self.context = context
        self._canvas = canvas
        self.window = window
        self._guard = KeyGuard(window)
        self.menus = menus
        self.specs = {action.id: action for menu in menus for action in menu.actions()}
        self._actions = {id_: self._create(spec) for id_, spec in self.specs.items()}
        for menu in menus:
            window.menuBar().addMenu(self._build_menu(menu))

    def __getitem__(self, id_: str) -> QAction:
        return self._actions[id_]

    def fill(self, holder: QWidget, ids: str) -> None:
        """`ids` are separated by spaces, with | for a separator."""
        for id_ in ids.split():
            action = QAction(holder) if id_ == "|" else self[id_]
            action.setSeparator(id_ == "|")
            holder.addAction(action)

    def update(self) -> None:
        for id_, spec in self.specs.items():
            self[id_].setEnabled(bool(spec.when(self.context)))
            if spec.checked:
                self[id_].setChecked(bool(spec.checked(self.context)))

    def _create(self, spec: Action) -> QAction:
        action = QAction(spec.text, self.window, checkable=spec.checked is not None)
        action.setIconText(spec.title)
        action.setToolTip(f"{spec.title} ({spec.key_text})" if spec.keys else spec.title)
        action.setShortcuts([QKeySequence(key) for key in spec.keys.split()])
        if spec.icon:
            action.setIcon(theme.icon(spec.icon))
        if spec.on_canvas:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        (self._canvas if spec.on_canvas else self.window).addAction(action)
        action.triggered.connect(partial(self._run, spec))
        return action

    def _run(self, spec: Action, _checked: bool = False) -> None:
        if tool_steps.may_run(self.context, spec.id) and spec.when(self.context):
            with self.context.session.reporting_errors():
                spec.run(self.context)
        self.update()

    def _build_menu(self, menu: Menu) -> QMenu:
        widget = QMenu(menu.title, self.window)
        if fill := menu.fill:
            widget.aboutToShow.connect(lambda: fill(self.context, widget))
        for item in menu.items:
            if item is None:
                widget.addSeparator()
            elif isinstance(item, Menu):
                widget.addMenu(self._build_menu(item))
            elif item.sheet is None:
                widget.addAction(self[item.id])
        return widget
