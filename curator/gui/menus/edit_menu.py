"""The menus for objects."""

from functools import partial

from curator.gui.commands import drawing, merge_classes, object_grid, objects, tool_steps, viewing
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action as A
from curator.gui.menus.action import Menu, Run
from curator.gui.state.tool_state import ToolKind
from curator.gui.state.view_state import Page

_NO_ROW = ("", "")
_ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
_NUDGES = {"": (1, "Nudge by 1 px"), "Shift+": (10, "Nudge by 10 px"), "Alt+": (0.1, "Nudge by 0.1 px")}


def _by_page(for_crops: Run, otherwise: Run) -> Run:
    """The object grid selects boxes across records, and so has commands of its own."""
    return lambda w: (for_crops if w.view.page is Page.OBJECTS else otherwise)(w)


EDIT = Menu(
    "&Edit",
    (
        A("undo", "&Undo", tool_steps.undo, "Ctrl+Z", can.undo, icon="undo"),
        A("redo", "&Redo", tool_steps.redo, "Ctrl+Shift+Z Ctrl+Y", can.redo, icon="redo"),
        None,
        A("copy", "&Copy Objects", objects.copy, "Ctrl+C", can.have_objects),
        A("paste", "&Paste Objects", objects.paste, "Ctrl+V", can.paste),
        A("duplicate", "Dup&licate Objects", objects.duplicate, "Ctrl+D", can.edit_objects),
        A(
            "delete",
            "&Delete Objects",
            _by_page(object_grid.delete, objects.delete),
            "Del Backspace",
            can.delete,
            icon="delete",
        ),
        None,
        A("select.all", "Select &All", viewing.select_all, "Ctrl+A", can.browse),
        A(
            "escape",
            "Cancel, deselect, or go back to the grid",
            viewing.escape,
            "Esc",
            can.browse,
            sheet=("Cancel, deselect, or go back to the grid", "Esc"),
        ),
    ),
)

OBJECTS = Menu(
    "&Objects",
    (
        A(
            "tool.select",
            "&Select and Move",
            drawing.select,
            "V",
            can.have_record,
            can.uses(ToolKind.SELECT),
            "select",
        ),
        A("tool.box", "Draw &Box", drawing.draw_box, "R N", can.draw, can.uses(ToolKind.BOX), "box"),
        A(
            "tool.landmarks",
            "&Place Landmarks",
            drawing.place_landmarks,
            "P",
            can.draw,
            can.uses(ToolKind.LANDMARKS),
            "landmarks",
        ),
        A(
            "place.skip",
            "Skip",
            tool_steps.skip,
            "S",
            can.take_steps,
            sheet=("Skip this landmark", "S"),
        ),
        A(
            "place.finish",
            "Finish",
            tool_steps.finish,
            "Return Enter",
            can.take_steps,
            on_canvas=True,
            sheet=("Skip the remaining landmarks", "Enter"),
        ),
        None,
        A(
            "class",
            "Set &Class…",
            _by_page(object_grid.choose_class, objects.choose_class),
            "C Ctrl+E",
            can.reclassify,
        ),
        A("class.merge", "Mer&ge Classes…", merge_classes.merge, when=can.merge_classes),
        *(
            A(
                f"digit.{digit}",
                "Class",
                _by_page(
                    partial(object_grid.press_digit, digit=digit), partial(objects.press_digit, digit=digit)
                ),
                str(digit),
                can.edit_records,
                sheet=("Set the class, or with no box selected the label", "1 … 9, 0")
                if digit == 1
                else _NO_ROW,
            )
            for digit in range(10)
        ),
        A("visibility", "Landmark &Visible or Hidden", objects.toggle_visibility, "Q", can.edit_landmark),
        A("swap", "S&wap Left and Right", objects.swap_sides, when=can.edit_objects),
        A(
            "follow",
            "Landmarks &Follow Their Box",
            objects.toggle_following,
            checked=lambda w: w.view.points_follow,
        ),
        *(
            A(
                f"nudge.{held}{key}",
                "Nudge",
                partial(objects.nudge, x=x * size, y=y * size),
                held + key,
                can.edit_objects,
                on_canvas=True,
                sheet=(text, f"{held}Arrows") if key == "Left" else _NO_ROW,
            )
            for held, (size, text) in _NUDGES.items()
            for key, (x, y) in _ARROWS.items()
        ),
        None,
        A("object.next", "&Next Object", partial(objects.step, by=1), "Tab", can.see_objects, on_canvas=True),
        A(
            "object.previous",
            "P&revious Object",
            partial(objects.step, by=-1),
            "Shift+Tab",
            can.see_objects,
            on_canvas=True,
        ),
        A("point.next", "Next Land&mark", objects.next_landmark, "K", can.see_objects),
        A("hide", "&Hide or Show", objects.toggle_hidden, "H", can.have_objects, icon="eye-off"),
        A("lock", "&Lock or Unlock", objects.toggle_locked, "L", can.have_objects, icon="lock"),
        A("hide.all", "Hide &All", objects.toggle_all, "T", can.browse, lambda w: not w.view.shows_objects),
    ),
)
