"""Taking up the tools that paint masks, and storing what they paint."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from curator.arrays import Floats
from curator.document import Edit
from curator.errors import CuratorError
from curator.geometry import Mask, Polygon
from curator.geometry.filling import fill
from curator.gui.canvas.tools.masks import (
    BrushTool,
    ErasePolygonTool,
    FillTool,
    PaintPolygonTool,
)
from curator.gui.canvas.tools.tool import CanvasTool
from curator.gui.commands import drawing, objects, viewing
from curator.gui.commands.context import Context
from curator.gui.state.modes import Mode
from curator.gui.state.session import Session
from curator.gui.state.view_state import Page
from curator.layouts import Editor, painting


def use_pixel_tool(context: Context, kind: type[BrushTool | FillTool]) -> None:
    """Take up the brush, the eraser or the fill. It stays on, from record to record."""
    _take_up(context, kind(context.session, context.view, partial(paint, context)))


def use_polygon(context: Context, erases: bool) -> None:
    """Take up the tool that paints, or erases, all that a polygon encloses."""

    def drawn(ring: Floats) -> bool:
        shown = context.session.shown
        if shown is None:
            return False
        return paint(context, fill(Polygon.of(ring), shown.frame.annotation.size), erases)

    kind = ErasePolygonTool if erases else PaintPolygonTool
    _take_up(context, kind(context.session, context.view, context.parent, drawn))


def start_object(context: Context) -> None:
    """Have the next stroke begin a new object."""
    context.view.brush.choose_class_value(None)
    context.session.object_selection.select([])
    if not context.view.tools.current.paints_masks:
        use_pixel_tool(context, BrushTool)


def step_size(context: Context, by: int) -> None:
    """Make the brush wider or narrower."""
    context.view.brush.step_size(by)


def paint(context: Context, area: Mask, erases: bool) -> bool:
    """Paint the chosen class, the selected object or a new one, as one undo step. False if it is refused."""
    session = context.session
    selection = session.object_selection
    value = context.view.brush.class_value
    title = "Erase mask" if erases else "Paint mask"
    if not area.inside.any():
        return True
    with session.reporting_errors():
        if value is not None:
            _store(session, title, partial(painting.paint_class, area=area, value=0 if erases else value))
        elif selection.selected and not selection.movable:
            raise CuratorError("This object is locked or hidden, so its mask cannot be painted.")
        elif erases:
            indices = selection.movable or _unselected(session)
            _store(session, title, partial(painting.erase_objects, indices=indices, area=area))
        elif not selection.selected:
            return _add_object(context, area)
        elif selection.only is None:
            raise CuratorError("Several objects are selected. Select the one whose mask is to be painted.")
        else:
            _store(session, title, partial(_extend, context, selection.only, area))
        return True
    return False


def _take_up(context: Context, tool: CanvasTool) -> None:
    selection = context.session.object_selection
    viewing.show_page(context, Page.EDITOR)
    context.view.brush.suggest_class_value()
    context.view.tools.use(tool)
    if len(selection.selected) > 1:
        selection.select(selection.selected[:1])


def _store(session: Session, title: str, change: Callable[[Editor], list[painting.Stroke]]) -> None:
    shown = session.shown
    if shown is None or shown.origin is None:
        raise CuratorError("This record cannot be read, so it can only be dropped.")
    editor = Editor(shown.frame)
    strokes = change(editor)
    edit = Edit.of_editor(title, shown.number, editor, strokes)
    if not edit.is_empty:
        session.apply(edit)


def _extend(context: Context, index: int, area: Mask, editor: Editor) -> list[painting.Stroke]:
    strokes = painting.paint_object(editor, index, area)
    return strokes + painting.erase_objects(editor, giving_way(context), area)


def _add_object(context: Context, mask: Mask) -> bool:
    goes_on, class_ = drawing.choose_new_class(context, "object")

    def change(editor: Editor) -> list[int]:
        index = editor.add_object(mask, class_)
        painting.erase_objects(editor, giving_way(context), mask)  # The editor holds all the masks by now.
        return [index]

    return goes_on and objects.add(context.session, "Add mask", change)


def giving_way(context: Context) -> list[int]:
    """List the objects that lose the pixels that another gains."""
    return _unselected(context.session) if context.view.modes.is_on(Mode.EXCLUSIVE_MASKS) else []


def _unselected(session: Session) -> list[int]:
    """List the objects that are not selected, locked or hidden."""
    count = len(session.shown.frame.annotation) if session.shown else 0
    spared = session.object_selection.out_of_reach.union(session.object_selection.selected)
    return [index for index in range(count) if index not in spared]
