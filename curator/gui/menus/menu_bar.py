"""Every menu, in order. Shortcuts, tooltips, the palette and the F1 sheet are made from these."""

from curator.gui.menus import (
    check_menu,
    edit_menu,
    file_menu,
    help_menu,
    model_menu,
    objects_menu,
    record_menu,
    view_menu,
)

MENUS = [
    file_menu.MENU,
    edit_menu.MENU,
    record_menu.MENU,
    objects_menu.MENU,
    check_menu.MENU,
    model_menu.MENU,
    view_menu.MENU,
    help_menu.MENU,
]
