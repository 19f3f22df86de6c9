"""The submenu of polygons and rotated boxes. Their buttons show only where the layout stores them."""

from functools import partial

from curator.geometry import Polygon, RotatedBox
from curator.gui.commands import converting, outlines
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action, Menu
from curator.gui.menus.needs import needs
from curator.gui.state.tool_state import ToolKind
from curator.gui.state.workspace import Workspace

_TURN_DEGREES = {"Ctrl+": 1, "Ctrl+Shift+": 15}
_TURN_SIGNS = {"Left": -1, "Right": 1}


def _stores_polygons(workspace: Workspace) -> bool:
    return workspace.session.is_open and workspace.session.layout.polygons is not None


def _stores_rotated_boxes(workspace: Workspace) -> bool:
    return workspace.session.is_open and workspace.session.layout.rotated is not None


def _stores_regions(workspace: Workspace) -> bool:
    stores_masks = workspace.session.is_open and bool(workspace.session.layout.masks.instances)
    return stores_masks or _stores_polygons(workspace) or _stores_rotated_boxes(workspace)


def _selected_polygons(workspace: Workspace) -> list[Polygon]:
    if not (_stores_polygons(workspace) and can.edit_objects(workspace)):
        return []
    return list(outlines.shapes_of(workspace.session, Polygon).values())


@needs("one selected object")
def _can_add_area(workspace: Workspace) -> bool:
    return can.edit_objects(workspace) and workspace.session.object_selection.only is not None


@needs("one selected polygon")
def _can_remove_area(workspace: Workspace) -> bool:
    return _can_add_area(workspace) and bool(_selected_polygons(workspace))


@needs("an image, and a layout with polygons")
def _can_cut(workspace: Workspace) -> bool:
    return _stores_polygons(workspace) and can.draw(workspace)


@needs("several selected polygons")
def _can_join(workspace: Workspace) -> bool:
    return len(_selected_polygons(workspace)) > 1


@needs("a selected polygon of several parts")
def _can_separate(workspace: Workspace) -> bool:
    return any(len(polygon.parts) > 1 for polygon in _selected_polygons(workspace))


@needs("a selected polygon")
def _can_simplify(workspace: Workspace) -> bool:
    return bool(_selected_polygons(workspace))


def _can_turn(workspace: Workspace) -> bool:
    if not (_stores_rotated_boxes(workspace) and can.edit_objects(workspace)):
        return False
    return bool(outlines.shapes_of(workspace.session, RotatedBox))


def _turn_action(modifier: str, arrow: str) -> Action:
    """Make an arrow key's action. One row of the F1 sheet stands for both."""
    degrees = _TURN_DEGREES[modifier]
    row = (f"Turn a rotated box by {degrees}°", f"{modifier}Left, Right")
    return Action(
        f"turn.{modifier}{arrow}",
        "Turn",
        partial(outlines.turn, degrees=degrees * _TURN_SIGNS[arrow]),
        keys=modifier + arrow,
        when=_can_turn,
        on_canvas=True,
        sheet=row if arrow == "Left" else ("", ""),
    )


TURNS = [_turn_action(modifier, arrow) for modifier in _TURN_DEGREES for arrow in _TURN_SIGNS]
TOOL_POLYGON = Action(
    "tool.polygon",
    "Draw &Polygon",
    outlines.draw_polygon,
    keys="G",
    when=can.draw,
    checked=can.uses(ToolKind.POLYGON),
    icon="polygon",
    shown=_stores_polygons,
)
TOOL_ROTATED = Action(
    "tool.rotated",
    "Draw &Rotated Box",
    outlines.draw_rotated_box,
    keys="O",
    when=can.draw,
    checked=can.uses(ToolKind.ROTATED_BOX),
    icon="rotated-box",
    shown=_stores_rotated_boxes,
)
ADD_AREA = Action(
    "polygon.add",
    "&Add to Polygon",
    outlines.add_area,
    keys="Shift+G",
    when=_can_add_area,
    shown=_stores_polygons,
)
REMOVE_AREA = Action(
    "polygon.remove",
    "Cut &Out of Polygon",
    outlines.remove_area,
    keys="Ctrl+Shift+G",
    when=_can_remove_area,
    shown=_stores_polygons,
)
CUT = Action(
    "polygon.cut",
    "C&ut Along a Line",
    outlines.cut,
    keys="U",
    when=_can_cut,
    checked=can.uses(ToolKind.CUT),
    shown=_stores_polygons,
)
JOIN = Action(
    "polygon.join",
    "&Join Polygons",
    outlines.join,
    keys="Shift+U",
    when=_can_join,
    shown=_stores_polygons,
)
SEPARATE = Action(
    "polygon.separate",
    "S&eparate Parts",
    outlines.separate,
    when=_can_separate,
    shown=_stores_polygons,
)
SIMPLIFY = Action(
    "polygon.simplify",
    "&Simplify Polygon",
    outlines.simplify,
    keys="Shift+S",
    when=_can_simplify,
    shown=_stores_polygons,
)
CONVERT = Action(
    "convert",
    "Conv&ert Object…",
    converting.convert_objects,
    keys="Shift+C",
    when=can.edit_objects,
    shown=_stores_regions,
)

MENU = Menu(
    "Pol&ygons and Rotated Boxes",
    [TOOL_POLYGON, ADD_AREA, REMOVE_AREA, CUT, JOIN, SEPARATE, SIMPLIFY, None, TOOL_ROTATED, *TURNS],
)
