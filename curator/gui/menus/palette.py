"""The searchable list of commands, made from the action table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from curator.errors import CuratorError
from curator.gui.menus.action import Action, Menu
from curator.gui.menus.needs import why_disabled
from curator.gui.state.workspace import Workspace
from curator.gui.widgets import plain_text, theme
from curator.gui.widgets.form_dialog import FormDialog
from curator.gui.widgets.search_field import SearchField
from curator.gui.widgets.tables import Cell, ListTable, RowsModel


@dataclass(frozen=True)
class Entry:
    """A command, as it stood when the list opened."""

    action: Action
    menu: str
    """Where it is in the menu bar, such as "File ▸ Add"."""
    is_enabled: bool
    is_checked: bool


def list_entries(menus: Sequence[Menu], workspace: Workspace, above: str = "") -> Iterator[Entry]:
    """Yield every command that has a menu entry, in the order of the menus."""
    for menu in menus:
        path = above + menu.title.replace("&", "")
        for item in menu.items:
            if isinstance(item, Menu):
                yield from list_entries([item], workspace, f"{path} ▸ ")
            elif item is not None and item.sheet is None:
                yield Entry(item, path, item.when(workspace), bool(item.checked and item.checked(workspace)))


def find_entries(entries: Sequence[Entry], typed: str) -> list[Entry]:
    """Return the entries whose name, menu, keys or purpose hold every typed word, with the best first.

    A full name or key comes first even if it is disabled, so that Enter never runs another in its place.
    """
    words = typed.casefold().split()
    phrase = " ".join(words)

    def matches(entry: Entry) -> bool:
        action = entry.action
        text = f"{action.title} {entry.menu} {action.key_text} {action.purpose}".casefold()
        return all(word in text for word in words)

    def rank(entry: Entry) -> tuple[bool, ...]:
        title = entry.action.title.casefold()
        return (
            title == phrase,
            phrase in entry.action.keys.casefold().split(),
            all(word in title for word in words),
            entry.is_enabled,
            title.startswith(phrase),
        )

    return sorted(filter(matches, entries), key=rank, reverse=True)


class CommandPalette(FormDialog):
    """Gathers the `chosen` action. A disabled one is listed in grey, and says what it needs."""

    def __init__(self, parent: QWidget, menus: Sequence[Menu], workspace: Workspace) -> None:
        super().__init__(parent, "Find a Command", verb="Run")
        self.chosen: Action | None = None
        self._workspace = workspace
        self._entries = list(list_entries(menus, workspace))
        self._found: list[Entry] = []
        self._model = RowsModel("Command", "Menu", "Keys")
        self.list = ListTable(self._model, "Commands", "No command has these words.")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setColumnWidth(1, 250)
        self.list.setColumnWidth(2, 160)
        self.search = SearchField(self.list, "Command", "Type part of a name, a menu or a key")
        self.reason = plain_text.ElidedLabel(muted=True)
        self.form.addRow(self.search)
        self.form.addRow(self.list)
        self.form.addRow(self.reason)
        self.resize(min(760, parent.width()), min(480, parent.height()))

        self.search.textChanged.connect(self._list_matches)
        self.list.selectionModel().selectionChanged.connect(self._describe_current)
        self.list.doubleClicked.connect(self.ok.click)
        self.search.setFocus()
        self._list_matches()

    def gather(self) -> None:
        entry = self._current
        if entry is None or not entry.action.when(self._workspace):
            raise CuratorError("That command is no longer available.")
        self.chosen = entry.action

    @property
    def _current(self) -> Entry | None:
        row = self.list.currentIndex().row()
        return self._found[row] if 0 <= row < len(self._found) else None

    def _list_matches(self) -> None:
        self._found = find_entries(self._entries, self.search.text())
        self._model.show(len(self._found), lambda row: _cells(self._found[row]))
        self.list.selectRow(0)
        self._describe_current()

    def _describe_current(self) -> None:
        entry = self._current
        self.complain("")
        self.ok.setEnabled(entry is not None and entry.is_enabled)
        reason = entry.action.purpose if entry else ""
        if entry and not entry.is_enabled:
            reason = why_disabled(entry.action.when, self._workspace)
        self.reason.setText(reason)
        self.search.setAccessibleDescription(reason)


def _cells(entry: Entry) -> list[Cell]:
    action = entry.action
    name = action.text.replace("&", "")
    if not entry.is_enabled:
        name += "  (unavailable)"
    elif entry.is_checked:
        name += "  ✓"
    icon = theme.icon(action.icon) if action.icon else theme.blank_icon()
    return [
        Cell(name, icon, muted=not entry.is_enabled),
        Cell(entry.menu, muted=True),
        Cell(action.key_text, muted=not entry.is_enabled),
    ]
