"""The actions of each right-click menu. None is a separator."""

from curator.gui.menus import (
    check_menu,
    edit_menu,
    objects_menu,
    outlines_menu,
    record_menu,
    view_menu,
)

OUTLINE = [objects_menu.CLASS_RENAME, objects_menu.CLASS_MERGE, None, view_menu.FILTER_CLEAR]
OBJECT_GRID = [objects_menu.CLASS, edit_menu.DELETE, None, record_menu.DROP, record_menu.REVIEWED]
RECORDS = [
    view_menu.PAGE_EDITOR,
    None,
    record_menu.LABEL,
    record_menu.DROP,
    record_menu.REVIEWED,
    record_menu.TAG,
    record_menu.NOTE,
    None,
    check_menu.SIMILAR,
    record_menu.MIRROR,
    record_menu.IMAGE_SAVE,
]
CANVAS = [
    objects_menu.CLASS,
    objects_menu.VISIBILITY,
    outlines_menu.CONVERT,
    None,
    outlines_menu.ADD_AREA,
    outlines_menu.REMOVE_AREA,
    outlines_menu.CUT,
    outlines_menu.JOIN,
    outlines_menu.SIMPLIFY,
    None,
    edit_menu.DUPLICATE,
    edit_menu.COPY,
    edit_menu.PASTE,
    edit_menu.DELETE,
    None,
    objects_menu.HIDE,
    objects_menu.HIDE_CLASS,
    objects_menu.LOCK,
    None,
    objects_menu.TOOL_BOX,
    objects_menu.TOOL_LANDMARKS,
    outlines_menu.TOOL_POLYGON,
    outlines_menu.TOOL_ROTATED,
    objects_menu.FIT_SHAPE,
]
FEATURES = [
    record_menu.FEATURE_EDIT,
    record_menu.FEATURE_RENAME,
    record_menu.FEATURE_REMOVE,
    None,
    record_menu.FEATURE_ADD,
    None,
    record_menu.IMAGE_REPLACE,
    record_menu.IMAGE_SAVE,
]
