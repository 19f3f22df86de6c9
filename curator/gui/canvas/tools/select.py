"""The tool that selects, moves and reshapes objects."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen

from curator.arrays import Floats
from curator.geometry import sort_corners
from curator.gui.canvas.tools.tool import CanvasTool, Pointer
from curator.gui.render import objects
from curator.gui.render.drag import Drag
from curator.gui.render.layer import Layer
from curator.gui.state.modes import Mode
from curator.gui.state.session import Session
from curator.gui.state.view_state import ViewState
from curator.gui.widgets import theme
from curator.layouts import Annotation


class SelectTool(CanvasTool):
    """Knows no kind of shape: the shape views say what is under the pointer, and what dragging it does."""

    usual_cursor = Qt.CursorShape.ArrowCursor
    paints_at_pointer = False
    drags_handles = True

    def __init__(self, session: Session, view: ViewState) -> None:
        super().__init__(session, view)
        self._selection = session.object_selection
        self._start: Floats = np.zeros(2)
        self._drag: Drag | None = None
        self._band: Floats | None = None
        """The corners of the rubber band."""
        self._click_selects: Collection[int] | None = None
        """What becomes the selection if the button is released without a drag."""
        self._click_points: Collection[int] = ()
        self._click_vertices: Collection[int] = ()

    def cursor(self, pointer: Pointer) -> Qt.CursorShape:
        drag = self._grab_point(pointer) or self._grab_object(pointer)
        return drag.cursor if drag else self.usual_cursor

    def press(self, pointer: Pointer) -> bool:
        self.abandon_drag()
        if not self.view.shows_objects:
            return False
        self._start = pointer.at
        was_selected = self._selection.selected
        drag: Drag | None = None
        if pointer.starts_rubber_band:
            self._band = np.tile(pointer.at, 2)
            if not (self._choose_another_point(pointer) or self._choose_another_vertex(pointer)):
                self._choose_objects(pointer, None)
        elif drag := self._grab_point(pointer):
            self._choose_points(pointer, drag)
        else:
            drag = self._grab_object(pointer)
            self._choose_objects(pointer, drag)
        if self.session.can_edit:
            self._drag = drag
            if drag and drag.acts_on_click and drag.indices == was_selected and not pointer.toggles_selection:
                self.preview = drag.preview(np.zeros(2), points_follow=False)
        return self._is_dragging

    def drag(self, pointer: Pointer) -> None:
        if self._band is not None:
            self._band[2:] = pointer.at
        elif drag := self._drag:
            self._selection.select(drag.indices, drag.points, drag.vertices)
            points_follow = self.view.modes.is_on(Mode.POINTS_FOLLOW) != pointer.detaches
            self.preview = drag.preview(pointer.at - self._start, points_follow)

    def release(self, pointer: Pointer, dragged: bool) -> None:
        drag = self._drag
        band = self._band
        after = self.preview
        click_selects = self._click_selects
        click_points = self._click_points
        click_vertices = self._click_vertices
        annotation = pointer.layer.annotation
        self.abandon_drag()
        if not dragged and after is None:
            if click_selects is not None:
                self._selection.select(click_selects, click_points, click_vertices)
        elif band is not None:
            self._select_within(annotation, sort_corners(band))
        elif drag and after is not None and drag.before is annotation and drag.is_storable(after):
            self._store(drag, after)

    def right_click(self, pointer: Pointer) -> bool:
        """Select what the context menu will act on."""
        under = self._objects_under(pointer)
        drag = self._grab_point(pointer) or self._grab_object(pointer)
        if drag and (drag.points or self._holds_shown_vertices(drag)):
            self._selection.select(drag.indices, drag.points, drag.vertices)
        elif set(under).isdisjoint(self._selection.selected):
            self._selection.select(under[:1])
        return False

    def abandon_drag(self) -> bool:
        was_dragging = self._is_dragging
        self._drag = None
        self._band = None
        self._click_selects = None
        self._click_points = ()
        self._click_vertices = ()
        self.preview = None
        return was_dragging

    def cancel(self) -> bool:
        """Give up the drag under way. This tool itself is never put down."""
        return self._is_dragging and super().cancel()

    def paint(self, painter: QPainter, layer: Layer, pointer: Pointer | None) -> None:
        if self._band is not None:
            accent = theme.colour(theme.Role.Highlight)
            painter.setPen(QPen(accent, 1, Qt.PenStyle.DashLine))
            painter.setBrush(theme.with_alpha(accent, 30))
            painter.drawRect(layer.placement.rect(self._band))

    @property
    def _is_dragging(self) -> bool:
        return self._drag is not None or self._band is not None

    def _store(self, drag: Drag, after: Annotation) -> None:
        is_stored = self.session.edit_objects(
            drag.title, lambda editor: objects.store_drag(editor, drag, after)
        )
        if is_stored and drag.vertices:
            self._selection.select(drag.indices, vertices=drag.vertices)

    def _holds_shown_vertices(self, drag: Drag) -> bool:
        """Say whether a drag has vertices that are on show already: those of the selected object."""
        return bool(drag.vertices) and not drag.acts_on_click and drag.indices == self._selection.selected

    def _objects_under(self, pointer: Pointer) -> list[int]:
        return objects.objects_at(pointer.layer, pointer.at, self._selection.out_of_reach)

    def _point_under(self, pointer: Pointer) -> Drag | None:
        return objects.grab_point(pointer.layer, pointer.at, self._selection.out_of_reach)

    def _select_within(self, annotation: Annotation, area: Floats) -> None:
        """Add the objects in a rubber band to the selection; or its points, if it holds a part of one."""
        selection = self._selection
        enclosed = objects.objects_within(annotation, area) - selection.out_of_reach
        points = objects.points_within(annotation, area)
        only = selection.only
        if only is not None and only in selection.movable and only not in points and not enclosed:
            vertices = objects.vertices_within(annotation, only, area)
            if vertices:
                selection.select([only], vertices=[*selection.vertices, *vertices])
                return
        owners = points.keys() - selection.out_of_reach
        if selection.only in owners:
            owners = {selection.only}
        if len(owners) == 1 and enclosed <= owners:
            (index,) = owners
            labelled_count = np.isfinite(annotation.points[index]).all(axis=1).sum()
            is_whole = annotation.box(index) is not None or len(points[index]) == labelled_count
            if not (enclosed and is_whole):
                selection.select([index], [*self._selected_points(index), *points[index]])
                return
        if enclosed:
            selection.select(enclosed.union(selection.selected))

    def _selected_points(self, index: int) -> set[int]:
        return set(self._selection.points) if self._selection.only == index else set()

    def _choose_another_point(self, pointer: Pointer) -> bool:
        """Have a click add a point of the selected object, or take it out. Returns whether one is there."""
        under = self._point_under(pointer)
        if under is None or self._selection.selected not in ((), under.indices):
            return False
        self._click_selects = under.indices
        self._click_points = self._selected_points(under.indices[0]) ^ set(under.points)
        return True

    def _choose_another_vertex(self, pointer: Pointer) -> bool:
        """Have a click add a vertex of the selected object, or take it out. Returns whether one is there."""
        movable = self._selection.movable
        under = objects.grab_handle(pointer.layer, pointer.at, movable[0]) if movable else None
        if under is None or not self._holds_shown_vertices(under):
            return False
        self._click_selects = under.indices
        self._click_vertices = set(self._selection.vertices) ^ set(under.vertices)
        return True

    def _choose_points(self, pointer: Pointer, drag: Drag) -> None:
        """Select the points that have been grabbed. A mere click on one of several will select it alone."""
        if pointer.toggles_selection and self._choose_another_point(pointer):
            return
        self._selection.select(drag.indices, drag.points)
        under = self._point_under(pointer)
        if under and drag.points:
            self._click_selects = under.indices
            self._click_points = under.points

    def _choose_objects(self, pointer: Pointer, drag: Drag | None) -> None:
        """Select what has been grabbed. Any other change of the selection waits to see if this is a click."""
        selection = self._selection
        under = self._objects_under(pointer)
        vertices = drag.vertices if drag and self._holds_shown_vertices(drag) else ()
        if pointer.toggles_selection:
            if not self._choose_another_vertex(pointer):
                self._click_selects = set(selection.selected) ^ set(under[:1])
        elif drag is None:
            self._click_selects = []
        elif drag.indices != selection.selected or selection.points or vertices != selection.vertices:
            selection.select(drag.indices, vertices=vertices)
        elif drag.moves_whole_objects:
            self._click_selects = [_next_beneath(under, selection.only)]

    def _grab_point(self, pointer: Pointer) -> Drag | None:
        """Begin to drag the point under the pointer, with the other selected ones if it is among them."""
        skip = self._selection.out_of_reach
        drag = objects.grab_point(pointer.layer, pointer.at, skip, whole=pointer.detaches)
        if drag and drag.points and self._selected_points(drag.indices[0]).issuperset(drag.points):
            drag.points = self._selection.points
        return drag

    def _grab_object(self, pointer: Pointer) -> Drag | None:
        """Begin to drag a handle or whole objects. The selection comes before what else is there."""
        layer = pointer.layer
        movable = self._selection.movable
        under = self._objects_under(pointer)
        if movable and self._selection.only is not None:
            if drag := objects.grab_handle(layer, pointer.at, movable[0]):
                if self._holds_shown_vertices(drag) and set(self._selection.vertices) >= set(drag.vertices):
                    drag.vertices = self._selection.vertices
                return drag
            if movable[0] in under:
                return objects.MoveObjects(layer.annotation, layer.layout, movable)
        if not under:
            return None
        # An object can be reshaped without selecting it first, unless several are being moved.
        drag = objects.grab_handle(layer, pointer.at, under[0], is_selected=False)
        if drag and len(movable) < 2:
            return drag
        moving = under[:1] if set(under).isdisjoint(movable) else movable
        return objects.MoveObjects(layer.annotation, layer.layout, moving)


def _next_beneath(under: list[int], current: int | None) -> int:
    """Return the object after `current` among those under the pointer, going round."""
    if current is None or current not in under:
        return under[0]
    return under[(under.index(current) + 1) % len(under)]
