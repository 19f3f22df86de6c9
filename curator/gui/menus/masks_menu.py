"""The actions that paint masks and change how they are shown."""

from functools import partial

from curator.gui.canvas.tools.masks import BrushTool, EraserTool, FillTool
from curator.gui.commands import masks, viewing
from curator.gui.commands.context import Command
from curator.gui.menus import enabled as can
from curator.gui.menus.action import Action, Menu
from curator.gui.menus.needs import Condition, needs
from curator.gui.state.modes import Mode
from curator.gui.state.tool_state import ToolKind
from curator.gui.state.workspace import Workspace


@needs("a layout with masks")
def _has_masks(workspace: Workspace) -> bool:
    session = workspace.session
    return session.is_open and bool(session.layout.masks.classes or session.layout.masks.instances)


@needs("an image, and a layout with masks: see Record ▸ Add Annotation Features")
def _can_paint(workspace: Workspace) -> bool:
    return _has_masks(workspace) and can.draw(workspace)


@needs("an image, and a layout with a mask for each object")
def _can_add(workspace: Workspace) -> bool:
    return _can_paint(workspace) and bool(workspace.session.layout.masks.instances)


def _tool(kind: ToolKind, text: str, run: Command, keys: str, shown: Condition | None = None) -> Action:
    name = kind.name.lower().replace("_", "-")
    return Action(
        f"tool.{name}", text, run, keys=keys, when=_can_paint, checked=can.uses(kind), icon=name, shown=shown
    )


def _switch(mode: Mode, text: str, keys: str, icon: str, when: Condition) -> Action:
    return Action(
        f"mask.{mode.value}",
        text,
        partial(viewing.toggle_mode, mode=mode),
        keys=keys,
        when=when,
        checked=lambda workspace: workspace.view.modes.is_on(mode),
        icon=icon,
        keeps_tool=True,
    )


def _size_action(id_: str, text: str, by: int, keys: str) -> Action:
    return Action(id_, text, partial(masks.step_size, by=by), keys=keys, when=can.paint, keeps_tool=True)


BRUSH = _tool(ToolKind.BRUSH, "&Brush", partial(masks.use_pixel_tool, kind=BrushTool), "B", _has_masks)
ERASER = _tool(ToolKind.ERASER, "&Eraser", partial(masks.use_pixel_tool, kind=EraserTool), "E")
FILL = _tool(ToolKind.FILL, "&Fill", partial(masks.use_pixel_tool, kind=FillTool), "Shift+F")
PAINT_POLYGON = _tool(
    ToolKind.PAINT_POLYGON, "&Paint by Polygon", partial(masks.use_polygon, erases=False), "Shift+B"
)
ERASE_POLYGON = _tool(
    ToolKind.ERASE_POLYGON, "E&rase by Polygon", partial(masks.use_polygon, erases=True), "Shift+E"
)
NEW_OBJECT = Action(
    "mask.new", "Paint a &New Object", masks.start_object, keys="Shift+N", when=_can_add, icon="add"
)
SMALLER = _size_action("brush.smaller", "&Smaller Brush", -1, "[")
LARGER = _size_action("brush.larger", "&Larger Brush", 1, "]")
SQUARE = _switch(Mode.SQUARE_BRUSH, "S&quare Brush", "", "square-brush", _can_paint)
EXCLUSIVE = _switch(Mode.EXCLUSIVE_MASKS, "&Take Pixels from Other Objects", "", "exclusive", _can_add)
OUTLINES = _switch(Mode.MASK_OUTLINES, "&Outlines Only", "Shift+O", "outline", _has_masks)

TOOLS = [BRUSH, ERASER, FILL, PAINT_POLYGON, ERASE_POLYGON]
MENU = Menu("Mas&ks", [*TOOLS, NEW_OBJECT, EXCLUSIVE, None, SMALLER, LARGER, SQUARE, None, OUTLINES])
