"""Every action, in menu order. Menus, toolbars, tooltips and the F1 sheet are all made from this."""

from curator.gui.menus import edit_menu, file_menu, view_menu

MENUS = (
    file_menu.FILE,
    edit_menu.EDIT,
    file_menu.RECORD,
    edit_menu.OBJECTS,
    file_menu.CHECK,
    view_menu.VIEW,
    view_menu.HELP,
)

TOOLBAR = (
    "open save export | undo redo | page.grid page.objects page.table page.editor page.blobs page.scalars"
)
TOOLBAR_END = "check panel.charts layout"
FINDING_BUTTONS = ("fix.all check.leaks check.report", "compare fix dismiss finding.next")
NOTICE_BUTTONS = "fix dismiss"
OUTLINE_MENU = "class.merge | filter.clear"
CROP_MENU = "class delete | drop reviewed"
EDITOR_TOOLBAR = (
    "previous next | tool.select tool.box tool.landmarks | mirror drop reviewed | zoom.out zoom.in zoom.fit"
)
RECORD_MENU = "page.editor | label drop reviewed tag | similar mirror image.save"
CANVAS_MENU = "class visibility | duplicate copy paste delete | hide lock | tool.box tool.landmarks"
FEATURE_MENU = "feature.edit feature.rename feature.remove | feature.add | image.replace image.save"
