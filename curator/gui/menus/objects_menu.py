"""The Objects menu: the tools, and changing the selected objects."""

from functools import partial

from curator.gui.commands import (
    drawing,
    landmarks,
    merge_classes,
    object_grid,
    objects,
    rename_class,
    tool_steps,
)
from curator.gui.commands.context import Context
from curator.gui.commands.object_grid import by_page
from curator.gui.menus import enabled as can
from curator.gui.menus import masks_menu, mode_actions, outlines_menu
from curator.gui.menus.action import Action, Menu
from curator.gui.state.tool_state import ToolKind

_NO_ROW = ("", "")
_ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
_NUDGE_PIXELS = {"": 1, "Shift+": 10, "Alt+": 0.1}


def _digit_action(digit: int) -> Action:
    """Make a digit's action. One row of the F1 sheet stands for all ten."""
    row = ("Set the class, or with no box selected the label", "1 … 9, 0")
    press = by_page(partial(object_grid.press_digit, digit=digit), partial(objects.press_digit, digit=digit))

    def run(context: Context) -> None:
        tool = context.view.tools.current
        if tool.goes_on_after_digit or tool.may_stop():
            press(context)

    return Action(
        f"digit.{digit}",
        "Class",
        run,
        keys=str(digit),
        when=can.edit_records,
        sheet=row if digit == 1 else _NO_ROW,
        keeps_tool=True,
    )


def _nudge_action(modifier: str, arrow: str) -> Action:
    """Make an arrow key's action. One row of the F1 sheet stands for all four."""
    pixels = _NUDGE_PIXELS[modifier]
    x, y = _ARROWS[arrow]
    row = (f"Nudge by {pixels} px", f"{modifier}Arrows")
    run = partial(objects.nudge, x=x * pixels, y=y * pixels)
    return Action(
        f"nudge.{modifier}{arrow}",
        "Nudge",
        run,
        keys=modifier + arrow,
        when=can.edit_objects,
        on_canvas=True,
        sheet=row if arrow == "Left" else _NO_ROW,
    )


DIGITS = [_digit_action(digit) for digit in range(10)]
NUDGES = [_nudge_action(modifier, arrow) for modifier in _NUDGE_PIXELS for arrow in _ARROWS]
TOOL_SELECT = Action(
    "tool.select",
    "&Select and Move",
    drawing.select,
    keys="V",
    when=can.have_record,
    checked=can.uses(ToolKind.SELECT),
    icon="select",
)
TOOL_BOX = Action(
    "tool.box",
    "Draw &Box",
    drawing.draw_box,
    keys="R N",
    when=can.draw,
    checked=can.uses(ToolKind.BOX),
    icon="box",
)
TOOL_LANDMARKS = Action(
    "tool.landmarks",
    "&Place Landmarks",
    landmarks.place,
    keys="P",
    when=can.draw,
    checked=can.uses(ToolKind.LANDMARKS),
    icon="landmarks",
)
FIT_SHAPE = Action(
    "fit.shape",
    "Fi&t Mean Shape",
    landmarks.fit_mean_shape,
    keys="Shift+P",
    when=can.fit_landmarks,
    keeps_tool=True,
)
PLACE_SKIP = Action(
    "place.skip",
    "Skip",
    tool_steps.skip,
    keys="S",
    when=can.take_steps,
    sheet=("Skip this landmark", "S"),
    keeps_tool=True,
)
PLACE_FINISH = Action(
    "place.finish",
    "Finish",
    tool_steps.finish,
    keys="Return Enter",
    when=can.take_steps,
    on_canvas=True,
    sheet=("Finish a polygon, or skip the remaining landmarks", "Enter"),
    keeps_tool=True,
)
CLASS = Action(
    "class",
    "Set &Class…",
    by_page(object_grid.choose_class, objects.choose_class),
    keys="C Ctrl+E",
    when=can.reclassify,
)
CLASS_MERGE = Action("class.merge", "Mer&ge Classes…", merge_classes.merge, when=can.merge_classes)
CLASS_RENAME = Action("class.rename", "Rename Class…", rename_class.rename, when=can.merge_classes)
VISIBILITY = Action(
    "visibility", "Landmark &Visible or Hidden", objects.toggle_visibility, keys="Q", when=can.edit_landmark
)
SWAP = Action("swap", "S&wap Left and Right", objects.swap_sides, when=can.edit_objects)
OBJECT_NEXT = Action(
    "object.next",
    "&Next Object",
    partial(objects.step, by=1),
    keys="Tab",
    when=can.see_objects,
    on_canvas=True,
)
OBJECT_PREVIOUS = Action(
    "object.previous",
    "P&revious Object",
    partial(objects.step, by=-1),
    keys="Shift+Tab",
    when=can.see_objects,
    on_canvas=True,
)
POINT_NEXT = Action("point.next", "Next Land&mark", objects.next_landmark, keys="K", when=can.see_objects)
HIDE = Action("hide", "&Hide or Show", objects.toggle_hidden, keys="H", when=can.have_objects, icon="eye-off")
LOCK = Action("lock", "&Lock or Unlock", objects.toggle_locked, keys="L", when=can.have_objects, icon="lock")
HIDE_CLASS = Action("hide.class", "Hi&de Class", objects.hide_class, keys="Shift+H", when=can.have_objects)
SHOW_CLASSES = Action("show.classes", "Sh&ow All Classes", objects.show_classes, when=can.show_classes)
HIDE_ALL = Action(
    "hide.all",
    "Hide &All",
    objects.toggle_all,
    keys="T",
    when=can.browse,
    checked=lambda workspace: not workspace.view.shows_objects,
    keeps_tool=True,
)

MENU = Menu(
    "&Objects",
    [
        TOOL_SELECT,
        TOOL_BOX,
        TOOL_LANDMARKS,
        FIT_SHAPE,
        mode_actions.BOX_THEN_POINTS,
        PLACE_SKIP,
        PLACE_FINISH,
        outlines_menu.MENU,
        masks_menu.MENU,
        None,
        CLASS,
        CLASS_RENAME,
        CLASS_MERGE,
        outlines_menu.CONVERT,
        *DIGITS,
        VISIBILITY,
        SWAP,
        mode_actions.POINTS_FOLLOW,
        *NUDGES,
        None,
        OBJECT_NEXT,
        OBJECT_PREVIOUS,
        POINT_NEXT,
        HIDE,
        LOCK,
        HIDE_CLASS,
        SHOW_CLASSES,
        HIDE_ALL,
    ],
)
