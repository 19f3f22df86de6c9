"""The F1 sheet, made from the action table."""

import html
from collections.abc import Iterator, Sequence

from PySide6.QtWidgets import QTextBrowser, QWidget

from curator.gui.menus.action import Action, Menu
from curator.gui.widgets import controls
from curator.gui.widgets.form_dialog import FormDialog

GESTURES = (
    ("Select; again for the box beneath", "Click"),
    ("Add objects or points to the selection", "Shift+click, Shift+drag"),
    ("Move a box, an edge, a landmark or a vertex", "Drag"),
    ("Move a box without its landmarks", "Alt+drag, Ctrl+drag"),
    ("Move all of an object's landmarks", "Alt+drag or Ctrl+drag one"),
    ("Insert a vertex in the selected polygon", "Click a side"),
    ("Pan", "Right-drag"),
    ("Zoom", "Wheel"),
    ("Open a record in the editor", "Double-click, Enter"),
)
_COLUMNS = (("Objects", "Mouse"), ("Record", "Edit", "File"), ("View", "Check", "Model", "Help"))
"""The sections at the top. Those of submenus, which fewer datasets need, go below them."""


def sheet(menus: Sequence[Menu]) -> dict[str, list[tuple[str, str]]]:
    """List, for each menu and submenu, what can be done and with which keys."""
    return {**dict(_sections(menus)), "Mouse": list(GESTURES)}


def _sections(menus: Sequence[Menu]) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    for menu in menus:
        keyed = [item for item in menu.items if isinstance(item, Action) and item.keys]
        rows = [action.sheet or (action.title, action.key_text) for action in keyed]
        if rows:
            yield menu.title.replace("&", ""), [row for row in rows if row[0]]
        yield from _sections([item for item in menu.items if isinstance(item, Menu)])


class ShortcutsDialog(FormDialog):
    """Shows every key and gesture, in three columns."""

    def __init__(self, parent: QWidget, menus: Sequence[Menu]) -> None:
        super().__init__(parent, "Keys and Gestures", verb=None)
        sections = sheet(menus)
        groups = [list(names) for names in _COLUMNS]
        for name in sections:
            if not any(name in group for group in groups):
                min(groups, key=lambda group: sum(len(sections[each]) for each in group)).append(name)
        columns = ["".join(_section(name, sections[name]) for name in group) for group in groups]
        self.text = controls.named(QTextBrowser(), "Keys and gestures")
        cells = "".join(f"<td><table cellspacing=3>{column}</table></td>" for column in columns)
        self.text.setHtml(f"<table width=100% cellpadding=6><tr>{cells}</tr></table>")
        self.form.addRow(self.text)
        self.resize(min(1120, parent.width()), min(700, parent.height()))


def _section(title: str, rows: list[tuple[str, str]]) -> str:
    lines = (
        f"<tr><td>{html.escape(text)}&nbsp;&nbsp;</td><td><b>{html.escape(keys)}</b></td></tr>"
        for text, keys in rows
    )
    return f"<tr><td colspan=2><h3>{title}</h3></td></tr>{''.join(lines)}<tr><td>&nbsp;</td></tr>"
