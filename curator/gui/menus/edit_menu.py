"""The Edit menu: undo, the clipboard and selection."""

from curator.gui.commands import (
    adding,
    object_grid,
    objects,
    tool_steps,
    viewing,
)
from curator.gui.commands.object_grid import by_page
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action, Menu

UNDO = Action("undo", "&Undo", tool_steps.undo, keys="Ctrl+Z", when=can.undo, icon="undo", keeps_tool=True)
REDO = Action(
    "redo", "&Redo", tool_steps.redo, keys="Ctrl+Shift+Z Ctrl+Y", when=can.redo, icon="redo", keeps_tool=True
)
COPY = Action(
    "copy", "&Copy", adding.on_record_pages(adding.copy_records, objects.copy), keys="Ctrl+C", when=can.copy
)
PASTE = Action(
    "paste",
    "&Paste",
    adding.on_record_pages(adding.paste_records, objects.paste),
    keys="Ctrl+V",
    when=can.paste,
)
COPY_RECORDS = Action(
    "copy.records", "C&opy Records", adding.copy_records, keys="Ctrl+Shift+C", when=can.have_record
)
PASTE_RECORDS = Action(
    "paste.records", "Pa&ste Records", adding.paste_records, keys="Ctrl+Shift+V", when=can.restructure
)
DUPLICATE = Action("duplicate", "Dup&licate Objects", objects.duplicate, keys="Ctrl+D", when=can.edit_objects)
DELETE = Action(
    "delete",
    "&Delete Objects",
    by_page(object_grid.delete, objects.delete),
    keys="Del Backspace",
    when=can.delete,
    icon="delete",
    keeps_tool=True,
)
SELECT_ALL = Action("select.all", "Select &All", viewing.select_all, keys="Ctrl+A", when=can.browse)
ESCAPE = Action(
    "escape",
    "Cancel, deselect, or go back to the grid",
    viewing.escape,
    keys="Esc",
    when=can.browse,
    sheet=("Cancel, deselect, or go back to the grid", "Esc"),
    keeps_tool=True,
)

MENU = Menu(
    "&Edit",
    [
        UNDO,
        REDO,
        None,
        COPY,
        PASTE,
        DUPLICATE,
        DELETE,
        None,
        COPY_RECORDS,
        PASTE_RECORDS,
        None,
        SELECT_ALL,
        ESCAPE,
    ],
)
