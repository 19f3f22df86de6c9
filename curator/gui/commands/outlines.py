"""Drawing and reshaping polygons and rotated boxes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from curator.arrays import Floats
from curator.errors import CuratorError
from curator.geometry import Keypoints, Mask, Polygon, RotatedBox, Shape, outlines, reshaping
from curator.gui.canvas.tools.polygon import CutOutTool, CutTool, PartTool, PolygonTool
from curator.gui.canvas.tools.rotated_box import RotatedBoxTool, box_through
from curator.gui.canvas.tools.tool import CanvasTool
from curator.gui.commands import drawing, objects, viewing
from curator.gui.commands.annotation_features import add_features_for
from curator.gui.commands.context import Context
from curator.gui.state.session import Session
from curator.gui.state.view_state import Page
from curator.gui.widgets import message_boxes
from curator.layouts import Annotation, Editor
from curator.layouts.shapes.codec import S
from curator.text import counted

_PLURALS: dict[type, str] = {Polygon: "polygons", RotatedBox: "rotated boxes", Mask: "masks"}
_SIMPLIFY_TOLERANCE = 1.5
"""In screen pixels, so that the zoom decides how much detail goes."""


def with_place_for(context: Context, kind: type[Shape], then: Callable[[], None]) -> None:
    """Go on once the records can store a kind of shape. If they cannot yet, offer to add its features."""
    if context.session.layout.codec_of(kind) is None:
        add_features_for(context, _PLURALS.get(kind, "boxes"), then)
    else:
        then()


def shapes_of(session: Session, kind: type[S], indices: Iterable[int] | None = None) -> dict[int, S]:
    """Find the shapes of a kind that these objects have; by default, the selected and movable objects."""
    if session.shown is None:
        return {}
    annotation = session.shown.frame.annotation
    wanted = session.object_selection.movable if indices is None else indices
    found = {index: annotation.shape(index, kind) for index in wanted}
    return {index: shape for index, shape in found.items() if shape is not None}


# New objects


def draw_polygon(context: Context) -> None:
    """Take up the polygon tool. It stays on, from object to object and from record to record."""

    def drawn(vertices: Floats) -> bool:
        return _add_object(context, "polygon", _enclosing(vertices))

    tool = PolygonTool(context.session, context.view, context.parent, drawn)
    with_place_for(context, Polygon, partial(_start_drawing, context, tool))


def draw_rotated_box(context: Context) -> None:
    """Take up the tool for rotated boxes. It stays on too."""

    def drawn(points: Floats) -> bool:
        return _add_object(context, "rotated box", box_through(points))

    tool = RotatedBoxTool(context.session, context.view, context.parent, drawn)
    with_place_for(context, RotatedBox, partial(_start_drawing, context, tool))


def _take_up(context: Context, tool: CanvasTool) -> None:
    viewing.show_page(context, Page.EDITOR)
    context.view.tools.use(tool)


def _start_drawing(context: Context, tool: CanvasTool) -> None:
    _take_up(context, tool)
    context.session.object_selection.select([])  # So that a digit is for the next object.


def _enclosing(vertices: Floats) -> Polygon:
    polygon = Polygon.of(vertices)
    if not polygon.area():
        raise CuratorError("These vertices lie on one line, so they enclose nothing.")
    return polygon


def _add_object(context: Context, noun: str, shape: Shape) -> bool:
    is_chosen, class_ = drawing.choose_new_class(context, noun)
    return is_chosen and objects.add(
        context.session, f"Add {noun}", lambda editor: [editor.add_object(shape, class_)]
    )


# Parts


def add_area(context: Context) -> None:
    """Take a ring that becomes the selected object's polygon, or a part of it."""
    drawn = partial(_change_area, context, "Add to polygon", reshaping.add_area)
    tool = PartTool(context.session, context.view, context.parent, drawn)
    selected = context.session.object_selection.selected

    def start() -> None:
        context.session.object_selection.select(selected)
        _take_up(context, tool)

    with_place_for(context, Polygon, start)


def remove_area(context: Context) -> None:
    """Take a ring that is cut out of the selected polygon."""
    drawn = partial(_change_area, context, "Cut out of polygon", reshaping.remove_area)
    _take_up(context, CutOutTool(context.session, context.view, context.parent, drawn))


def _change_area(
    context: Context, title: str, combine: Callable[[Polygon, Polygon], Polygon], vertices: Floats
) -> bool:
    session = context.session
    index = session.object_selection.only
    if index is None or not session.object_selection.movable:
        raise CuratorError("Select one object in the Objects panel, and press Enter on the image.")
    old = shapes_of(session, Polygon).get(index, Polygon())
    new = combine(old, _enclosing(vertices))
    if new is old:
        session.status_message.emit("That ring does not meet the polygon, so nothing is cut out.")
        return True
    if not new.parts:
        session.refused.emit("That ring covers the whole polygon. To remove the object, press Del.")
        return True
    return session.edit_objects(title, lambda editor: editor.set_shape(index, new))


def cut(context: Context) -> None:
    """Take a line that cuts polygons into several objects: the selected ones, or else any that it crosses."""
    _take_up(context, CutTool(context.session, context.view, context.parent, partial(_cut_along, context)))


def _cut_along(context: Context, line: Floats) -> bool:
    session = context.session
    assert session.shown is not None
    in_reach = set(range(len(session.shown.frame.annotation))) - session.object_selection.out_of_reach
    polygons = shapes_of(session, Polygon) or shapes_of(session, Polygon, sorted(in_reach))
    results = {index: reshaping.cut_off(polygon, line) for index, polygon in polygons.items()}
    divided = {index: [kept, *pieces] for index, (kept, pieces) in results.items() if pieces}
    if divided:
        objects.add(session, "Cut polygon", partial(_divide, divided))
    else:
        session.status_message.emit("Nothing was cut. The line must begin and end outside the polygon.")
    return True


def separate(context: Context) -> None:
    """Make an object of each part of the selected polygons."""
    polygons = shapes_of(context.session, Polygon)
    divided = {
        index: sorted((Polygon((part,)) for part in polygon.parts), key=Polygon.area, reverse=True)
        for index, polygon in polygons.items()
        if len(polygon.parts) > 1
    }
    objects.add(context.session, "Separate parts", partial(_divide, divided))


def _divide(divided: dict[int, list[Polygon]], editor: Editor) -> list[int]:
    """Leave each object its first piece. The others become new objects of its class."""
    added = []
    for index, (first, *others) in divided.items():
        instance = editor.annotation.instance(index)
        editor.set_shape(index, first)
        added += [editor.add_object(piece, instance.class_id, instance.name) for piece in others]
    return added


def join(context: Context) -> None:
    """Make the selected polygons one object, which is the first of them."""
    session = context.session
    assert session.shown is not None
    polygons = shapes_of(session, Polygon)
    first, *others = polygons
    losses = _lost_by_joining(session.shown.frame.annotation, first, others)
    if losses and not message_boxes.ask(context.parent, "Join these objects?", " ".join(losses), "Join"):
        return

    def change(editor: Editor) -> list[int]:
        editor.set_shape(first, outlines.join(*polygons.values()))
        editor.delete(others)
        return [first]

    if objects.add(session, f"Join {counted(len(polygons), 'polygon')}", change):
        session.status_message.emit("Joined. The object keeps the attributes of the first in the list.")


def _lost_by_joining(annotation: Annotation, first: int, others: list[int]) -> list[str]:
    losses = []
    if any(annotation.caption(index) != annotation.caption(first) for index in others):
        losses.append(f"Their classes differ. The joined object is “{annotation.caption(first)}”.")
    for kind, plural in ((Keypoints, "landmarks"), (Mask, "masks"), (RotatedBox, "rotated boxes")):
        shapes = (annotation.shape(index, kind) for index in others)
        if any(shape is not None and shape.bounds() for shape in shapes):
            losses.append(f"The {plural} of all but the first are lost.")
    return losses


# Whole shapes


def simplify(context: Context) -> None:
    """Remove the vertices of the selected polygons that make no difference at this zoom."""
    session = context.session
    tolerance = _SIMPLIFY_TOLERANCE / context.shell.zoom_scale()
    polygons = shapes_of(session, Polygon)
    simpler = {index: outlines.simplify(polygon, tolerance) for index, polygon in polygons.items()}
    removed = {index: len(polygons[index].vertices) - len(simpler[index].vertices) for index in polygons}

    def change(editor: Editor) -> None:
        for index, polygon in simpler.items():
            if removed[index]:
                editor.set_shape(index, polygon)

    if session.edit_objects("Simplify polygon", change):
        total = sum(len(polygon.vertices) for polygon in polygons.values())
        session.status_message.emit(
            f"Removed {sum(removed.values()):,} of {total:,} vertices, within {tolerance:.2g} px. "
            "Zoom out to remove more."
        )


def turn(context: Context, degrees: float) -> None:
    """Turn the selected rotated boxes clockwise, each about its own centre."""
    boxes = shapes_of(context.session, RotatedBox)

    def change(editor: Editor) -> None:
        for index, box in boxes.items():
            if box.bounds():
                editor.set_shape(index, box.turned(degrees))

    context.view.nudges.extend("Turn rotated box", change)
