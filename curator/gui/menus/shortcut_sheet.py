"""The F1 sheet, made from the action table."""

import html
from collections.abc import Sequence

from PySide6.QtWidgets import QTextBrowser, QWidget

from curator.gui.menus.action import Menu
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


def sheet(menus: Sequence[Menu]) -> dict[str, list[tuple[str, str]]]:
    """List, for each menu, what can be done and with which keys."""
    sections = {}
    for menu in menus:
        rows = [action.sheet or (action.title, action.key_text) for action in menu.actions() if action.keys]
        sections[menu.title.replace("&", "")] = [row for row in rows if row[0]]
    return {**sections, "Mouse": list(GESTURES)}


class ShortcutsDialog(FormDialog):
    """Shows every key and gesture, in three columns."""

    def __init__(self, parent: QWidget, menus: Sequence[Menu]) -> None:
        super().__init__(parent, "Keys and Gestures", verb=None)
        sections = sheet(menus)
        groups = (
            ("Objects", "Mouse"),
            ("Record", "Edit"),
            [name for name in sections if name not in ("Objects", "Mouse", "Record", "Edit")],
        )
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
