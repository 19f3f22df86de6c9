"""The Help menu: commands, keys, the desktop entry and the version."""

from curator import desktop
from curator.gui.commands import (
    viewing,
)
from curator.gui.menus.action import Action, Menu

HELP_COMMANDS = Action(
    "help.commands",
    "Find a &Command…",
    lambda context: context.shell.show_commands(),
    keys="Ctrl+Shift+P",
    keeps_tool=True,
)
HELP_KEYS = Action(
    "help.keys",
    "&Keys and Gestures",
    lambda context: context.shell.show_shortcuts(),
    keys="F1",
    keeps_tool=True,
)
HELP_DESKTOP = Action(
    "help.desktop",
    "Show in the Applications &Menu",
    viewing.toggle_desktop_entry,
    when=lambda workspace: desktop.is_supported(),
    checked=lambda workspace: desktop.is_installed(),
    keeps_tool=True,
)
HELP_ABOUT = Action("help.about", "&About Curator", viewing.about, keeps_tool=True)

MENU = Menu("&Help", [HELP_COMMANDS, HELP_KEYS, HELP_DESKTOP, HELP_ABOUT])
