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

_FLAGS = (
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
_Change = Callable[[str, Editor], None]
_Editable = Callable[[str, _Change], Callable[[str], object] | None]


def detail_rows(session: Session) -> list[list[Cell]]:
    index = session.object_selection.only
    if session.shown is None or index is None or index >= len(session.shown.frame.annotation):
        return []
    frame = session.shown.frame

    def editable(title: str, change: _Change) -> Callable[[str], object] | None:
        usable = session.can_edit and index not in session.object_selection.locked
        return (lambda text: session.edit_objects(title, partial(change, text))) if usable else None

    first_rows: list[list[Cell]] = []
    last_rows: list[list[Cell]] = []
    for view in SHAPE_VIEWS:
        rows = last_rows if view.has_many_rows else first_rows
        rows.extend(_shape_cells(row, editable) for row in view.detail_rows(frame, index))
    return first_rows + _attribute_rows(frame, index, editable) + last_rows


def _shape_cells(row: DetailRow, editable: _Editable) -> list[Cell]:
    name = Cell(row.name, muted=row.stored is None)
    pixels = Cell(row.pixels, edit=editable(row.edit_title, row.change))
    stored = Cell("unlabelled", muted=True) if row.stored is None else _stored(row.stored)
    return [name, pixels, stored]


def _stored(values: Array) -> Cell:
    exact = ", ".join(str(np.float32(value)) for value in np.atleast_1d(values))
    short = ", ".join(f"{value:.{6 if np.ndim(values) == 0 else 3}g}" for value in np.atleast_1d(values))
    return Cell(short, tip=exact, muted=True)


def _attribute_rows(frame: Frame, index: int, editable: _Editable) -> list[list[Cell]]:
    def change(name: str, text: str, editor: Editor) -> None:
        editor.set_value(name, index, parse_value(editor.record[name].kind, text))

    rows = []
    for name in attributes.attribute_names(frame.layout, frame.record, len(frame.annotation)):
        value = frame.record[name].values[index]
        leaf = name.rpartition("/")[2]
        is_text = not isinstance(value, bytes) or (len(value) < 200 and as_text(value) is not None)
        edit = editable(f"Set {leaf}", partial(change, name)) if is_text else None
        is_flag = frame.record[name].kind is Kind.INT and value in (0, 1) and leaf.startswith(_FLAGS)
        cell = (
            Cell(checked=bool(value), tip=leaf, edit=edit) if is_flag else Cell(value_text(value), edit=edit)
        )
        rows.append([Cell(leaf, tip=name), cell, Cell(str(value) if is_flag else "", muted=True)])
    return rows
