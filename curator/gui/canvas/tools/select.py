"""What the mouse does on the canvas, and the tool that selects and reshapes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen

from curator.arrays import Floats
from curator.gui.render import gestures, hits
from curator.gui.render.painting import Placement
from curator.gui.state.session import Session
from curator.gui.widgets import theme
from curator.layouts import Annotation
from curator.layouts.shapes.box_conventions import ordered

_Modifier = Qt.KeyboardModifier


@dataclass(frozen=True)
class Pointer:
    at: Floats
    """In image pixels."""
    placement: Placement
    modifiers: Qt.KeyboardModifier
    annotation: Annotation

    @property
    def adds(self) -> bool:
        return bool(self.modifiers & (_Modifier.ShiftModifier | _Modifier.ControlModifier))

    @property
    def detaches(self) -> bool:
        """Many desktops keep Alt-drag for moving windows, so Ctrl does the same."""
        return bool(self.modifiers & (_Modifier.AltModifier | _Modifier.ControlModifier))


class Tool:
    name = ""
    preview: Annotation | None = None
    """What to paint in the place of the record's own objects."""

    def __init__(self, session: Session) -> None:
        self.session = session

    @property
    def hint(self) -> str:
        return ""

    def cursor(self, pointer: Pointer) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor

    def press(self, pointer: Pointer) -> bool:
        """False leaves the drag to pan the view."""
        return True

    def drag(self, pointer: Pointer) -> None: ...

    def release(self, pointer: Pointer, dragged: bool) -> None: ...

    def right_click(self, pointer: Pointer) -> bool:
        """False leaves the click to open the context menu."""
        return False

    def abandon(self) -> bool:
        """Give up the drag under way, and say whether there was one."""
        return False

    def leave(self) -> None:
        """The canvas has put this tool down."""

    def paint(self, painter: QPainter, pointer: Pointer | None, placement: Placement) -> None: ...


class SelectTool(Tool):
    name = "select"

    def __init__(self, session: Session, points_follow: Callable[[], bool]) -> None:
        super().__init__(session)
        self._points_follow = points_follow
        self._gesture: gestures.Reshape | None = None
        self._band: Floats | None = None
        self._on_click: Callable[[], None] = lambda: None

    def cursor(self, pointer: Pointer) -> Qt.CursorShape:
        gesture = self._gesture_at(pointer)
        if isinstance(gesture, gestures.Resize):
            return gesture.handle.cursor
        if isinstance(gesture, gestures.MovePoints):
            return Qt.CursorShape.PointingHandCursor
        return Qt.CursorShape.SizeAllCursor if gesture else Qt.CursorShape.ArrowCursor

    def press(self, pointer: Pointer) -> bool:
        object_selection = self.session.object_selection
        gesture = self._gesture_at(pointer)
        under = self._boxes_at(pointer)
        before = object_selection.selected
        self._on_click = lambda: None
        if pointer.modifiers & _Modifier.ShiftModifier:
            self._band = np.tile(pointer.at, 2)
            gesture = None
        if isinstance(gesture, gestures.MovePoints):
            object_selection.select(gesture.indices, gesture.point)
        elif pointer.adds:
            self._on_click = lambda: object_selection.select(set(before) ^ set(under[:1]))
        elif gesture is None:
            self._on_click = lambda: object_selection.select([])
        elif tuple(gesture.indices) != before or object_selection.point is not None:
            object_selection.select(gesture.indices)
        elif under and not isinstance(gesture, gestures.Resize):  # Clicking again reaches the box beneath.
            following = (
                under[(under.index(before[0]) + 1) % len(under)]
                if object_selection.only in under
                else under[0]
            )
            self._on_click = lambda: object_selection.select([following])
        self._gesture = gesture if self.session.can_edit else None
        return self._gesture is not None or self._band is not None

    def drag(self, pointer: Pointer) -> None:
        if self._band is not None:
            self._band[2:] = pointer.at
        elif gesture := self._gesture:
            if not isinstance(gesture, gestures.MovePoints):
                self.session.object_selection.select(gesture.indices)
            self.preview = gesture.preview(pointer.at, self._points_follow() != pointer.detaches)

    def release(self, pointer: Pointer, dragged: bool) -> None:
        object_selection = self.session.object_selection
        gesture = self._gesture
        band = self._band
        after = self.preview
        on_click = self._on_click
        self.abandon()
        if not dragged:
            on_click()
        elif band is not None:
            object_selection.select(
                [
                    *object_selection.selected,
                    *hits.objects_within(pointer.annotation, ordered(band), self._out_of_reach),
                ]
            )
        elif gesture and after is not None and gesture.before is pointer.annotation:
            flat = (after.boxes[:, 2:] == after.boxes[:, :2]).any(axis=1)
            if not (isinstance(gesture, gestures.Resize) and flat[gesture.indices[0]]):
                self.session.edit_objects(gesture.title, lambda editor: gesture.commit(editor, after))

    def right_click(self, pointer: Pointer) -> bool:
        object_selection = self.session.object_selection
        if point := hits.point_at(pointer.annotation, pointer.at, pointer.placement, self._out_of_reach):
            object_selection.select(point[:1], point[1])
        elif not set(under := self._boxes_at(pointer)) & set(object_selection.selected):
            object_selection.select(under[:1])
        return False

    def abandon(self) -> bool:
        busy = self._gesture is not None or self._band is not None
        self._gesture = self._band = self.preview = None
        self._on_click = lambda: None
        return busy

    def paint(self, painter: QPainter, pointer: Pointer | None, placement: Placement) -> None:
        if self._band is not None:
            accent = theme.colour(theme.Role.Highlight)
            painter.setPen(QPen(accent, 1, Qt.PenStyle.DashLine))
            painter.setBrush(theme.with_alpha(accent, 30))
            painter.drawRect(placement.rect(self._band))

    @property
    def _out_of_reach(self) -> frozenset[int]:
        return self.session.object_selection.hidden | self.session.object_selection.locked

    def _boxes_at(self, pointer: Pointer) -> list[int]:
        return hits.boxes_at(pointer.annotation, pointer.at, pointer.placement, self._out_of_reach)

    def _gesture_at(self, pointer: Pointer) -> gestures.Reshape | None:
        object_selection = self.session.object_selection
        annotation = pointer.annotation
        at = pointer.at
        layout = self.session.layout
        movable = object_selection.movable
        if point := hits.point_at(annotation, at, pointer.placement, self._out_of_reach):
            return gestures.MovePoints(
                annotation, layout, point[:1], at, None if pointer.detaches else point[1]
            )
        under = self._boxes_at(pointer)
        # The selected box has the first claim; then an edge of any box can be grabbed at once.
        for index in [
            *(movable if object_selection.only is not None else []),
            *(under[:1] if len(movable) < 2 else []),
        ]:
            if index < len(annotation.boxes):
                if handle := hits.handle_at(annotation.boxes[index], at, pointer.placement):
                    return gestures.Resize(annotation, layout, [index], at, handle)
                if index in under:
                    break
        if set(under) & set(movable):
            return gestures.Reshape(annotation, layout, movable, at)
        return gestures.Reshape(annotation, layout, under[:1], at) if under else None
