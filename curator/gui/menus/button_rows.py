"""The actions of each toolbar and row of buttons. None is a separator."""

from curator.gui.menus import (
    check_menu,
    compare_menu,
    edit_menu,
    file_menu,
    masks_menu,
    mode_actions,
    objects_menu,
    outlines_menu,
    record_menu,
    view_menu,
)

TOOLBAR_LEFT = [
    file_menu.OPEN,
    file_menu.SAVE,
    file_menu.EXPORT,
    None,
    edit_menu.UNDO,
    edit_menu.REDO,
    None,
    view_menu.PAGE_GRID,
    view_menu.PAGE_OBJECTS,
    view_menu.PAGE_TABLE,
    view_menu.PAGE_EDITOR,
    view_menu.PAGE_MAP,
    view_menu.PAGE_BLOBS,
    view_menu.PAGE_SCALARS,
    compare_menu.PAGE,
]
TOOLBAR_RIGHT = [check_menu.CHECK, view_menu.PANEL_CHARTS, file_menu.LAYOUT]
EDITOR = [
    record_menu.PREVIOUS,
    record_menu.NEXT,
    None,
    objects_menu.TOOL_SELECT,
    objects_menu.TOOL_BOX,
    objects_menu.TOOL_LANDMARKS,
    outlines_menu.TOOL_POLYGON,
    outlines_menu.TOOL_ROTATED,
    masks_menu.BRUSH,
    None,
    record_menu.MIRROR,
    record_menu.DROP,
    record_menu.REVIEWED,
    mode_actions.ADVANCE,
    None,
    view_menu.ZOOM_OUT,
    view_menu.ZOOM_IN,
    view_menu.ZOOM_FIT,
    view_menu.ZOOM_OBJECT,
]
MASK_TOOLS = [*masks_menu.TOOLS, masks_menu.NEW_OBJECT, masks_menu.EXCLUSIVE]
FINDINGS = [check_menu.FINDING_NEXT, check_menu.FIX_ALL, check_menu.FIX, check_menu.DISMISS]
FINDINGS_OCCASIONAL = [check_menu.COMPARE]
FINDING_NOTICE = [check_menu.FIX, check_menu.DISMISS]
WELCOME = [file_menu.OPEN, file_menu.OPEN_FOLDER, file_menu.NEW, file_menu.OPEN_SAMPLE]
CHANGES = [file_menu.EDITS_APPLY, file_menu.EDITS_EXPORT]
