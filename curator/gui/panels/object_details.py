"""The selected object's coordinates, in pixels and as stored, and its attributes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from curator.arrays import Array
from curator.gui.render.detail_rows import DetailRow
from curator.gui.render.registry import SHAPE_VIEWS
from curator.gui.state.session import Session
from curator.gui.widgets.tables import Cell
from curator.layouts import Editor, Frame
from curator.layouts.shapes import attributes
from curator.messages import Kind
from curator.messages.values import as_text, parse_value, value_text

_FLAG_PREFIXES = (
    "difficult",
    "truncated",
    "occluded",
    "is_",
    "iscrowd",
    "group_of",
    "depiction",
    "invalid",
    "ignore",
)
"""An attribute that is named so, and holds 0 or 1, gets a check box."""
_MOST_BYTES_IN_PLACE = 200

_Change = Callable[[str, Editor], None]
"""Writes the text that the user typed."""


def detail_rows(session: Session) -> list[list[Cell]]:
    """List the shapes and attributes of the selected object, if there is exactly one."""
    index = session.object_selection.only
    shown = session.shown
    if shown is None or index is None or index >= len(shown.frame.annotation):
        return []
    return _Details(session, shown.frame, index).rows()


class _Details:
    """Makes one object's rows. Each has a name, a value that may be editable, and the value as stored."""

    def __init__(self, session: Session, frame: Frame, index: int) -> None:
        self._session = session
        self._frame = frame
        self._index = index

    def rows(self) -> list[list[Cell]]:
        frame = self._frame
        first_rows: list[list[Cell]] = []
        last_rows: list[list[Cell]] = []
        for view in SHAPE_VIEWS:
            rows = last_rows if view.has_many_rows else first_rows
            rows.extend(map(self._shape_row, view.detail_rows(frame, self._index)))
        names = attributes.attribute_names(frame.layout, frame.record, len(frame.annotation))
        return [*first_rows, *map(self._attribute_row, names), *last_rows]

    def _shape_row(self, row: DetailRow) -> list[Cell]:
        name = Cell(row.name, muted=row.stored is None)
        pixels = Cell(row.pixels, edit=self._edit_with(row.edit_title, row.change))
        stored = Cell("unlabelled", muted=True) if row.stored is None else _stored_cell(row.stored)
        return [name, pixels, stored]

    def _attribute_row(self, name: str) -> list[Cell]:
        feature = self._frame.record[name]
        value = feature.values[self._index]
        short_name = name.rpartition("/")[2]
        title = Cell(short_name, tip=name)
        edit = self._edit_with(f"Set {short_name}", partial(self._set_attribute, name))
        is_flag = feature.kind is Kind.INT and value in (0, 1) and short_name.startswith(_FLAG_PREFIXES)
        if is_flag:
            return [title, Cell(checked=bool(value), tip=short_name, edit=edit), Cell(str(value), muted=True)]
        return [title, Cell(value_text(value), edit=edit if _can_be_typed(value) else None), Cell()]

    def _set_attribute(self, name: str, text: str, editor: Editor) -> None:
        editor.set_value(name, self._index, parse_value(editor.record[name].kind, text))

    def _edit_with(self, title: str, change: _Change) -> Callable[[str], object] | None:
        """Return what a cell does with typed text, or None if the object cannot be edited."""
        session = self._session
        if not session.can_edit or self._index in session.object_selection.locked:
            return None
        return lambda text: session.edit_objects(title, partial(change, text))


def _can_be_typed(value: object) -> bool:
    if not isinstance(value, bytes):
        return True
    return len(value) < _MOST_BYTES_IN_PLACE and as_text(value) is not None


def _stored_cell(stored: Array) -> Cell:
    """Show stored numbers shortened, and exactly in the tooltip."""
    digits = 6 if np.ndim(stored) == 0 else 3
    values = np.atleast_1d(stored)
    short = ", ".join(f"{value:.{digits}g}" for value in values)
    exact = ", ".join(str(np.float32(value)) for value in values)
    return Cell(short, tip=exact, muted=True)
