"""The selected object's coordinates, in pixels and as stored, and its attributes."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from curator.arrays import Array
from curator.errors import CuratorError
from curator.gui.state.session import Session
from curator.gui.widgets.tables import Cell
from curator.layouts import HIDDEN, UNLABELLED, Editor, Frame
from curator.layouts.shapes import attributes
from curator.layouts.shapes.box_conventions import ordered
from curator.layouts.shapes.coordinates import Cells, box_index, point_index
from curator.layouts.skeletons import skeleton_of
from curator.messages import Kind
from curator.messages.values import as_text, parse_numbers, parse_value, value_text

_EDGES = ("Left", "Top", "Right", "Bottom")
_STORED_AS = {"yxyx": [1, 0, 3, 2], "xxyy": [0, 2, 1, 3]}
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

    return [
        *_box_rows(frame, index, editable),
        *_attribute_rows(frame, index, editable),
        *_point_rows(frame, index, editable),
    ]


def _pixels(values: Array, digits: int) -> str:
    return ", ".join(f"{round(value, digits):g}" for value in np.atleast_1d(values).tolist())


def _stored(values: Array) -> Cell:
    exact = ", ".join(str(np.float32(value)) for value in np.atleast_1d(values))
    short = ", ".join(f"{value:.{6 if np.ndim(values) == 0 else 3}g}" for value in np.atleast_1d(values))
    return Cell(short, tip=exact, muted=True)


def _coordinates(text: str, count: int) -> list[float]:
    numbers = parse_numbers(Kind.FLOAT, text)
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise CuratorError(
            "Type one number of pixels." if count == 1 else "Type x and y in pixels, such as 12, 30.5."
        )
    return numbers


def _box_rows(frame: Frame, index: int, editable: _Editable) -> list[list[Cell]]:
    spec = frame.layout.boxes
    annotation = frame.annotation
    if spec is None or index >= len(annotation.boxes):
        return []
    cells = Cells(frame.record, spec)
    stored = cells.values[box_index(spec, cells)[index]][_STORED_AS.get(spec.convention, slice(None))]

    def move(edge: int, text: str, editor: Editor) -> None:
        corners = editor.annotation.boxes[index].copy()
        (corners[edge],) = _coordinates(text, 1)
        editor.move_box(index, corners if np.isnan(corners).any() else ordered(corners))

    return [
        [
            Cell(name),
            Cell(_pixels(annotation.boxes[index, edge], 2), edit=editable("Resize box", partial(move, edge))),
            _stored(stored[edge]),
        ]
        for edge, name in enumerate(_EDGES)
    ]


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


def _point_rows(frame: Frame, index: int, editable: _Editable) -> list[list[Cell]]:
    spec = frame.layout.landmarks
    annotation = frame.annotation
    if spec is None or index >= len(annotation.points):
        return []
    cells = Cells(frame.record, spec)
    count = annotation.points.shape[1]
    stored = cells.values[point_index(spec, cells, len(annotation.boxes))[index]]

    def move(point: int, text: str, editor: Editor) -> None:
        editor.move_landmark(index * count + point, _coordinates(text, 2) if text.strip() else [np.nan] * 2)

    rows = []
    for point, name in enumerate(skeleton_of(spec, count).points):
        state = annotation.visibility[index, point]
        place = "" if state == UNLABELLED else _pixels(annotation.points[index, point], 1)
        rows.append(
            [
                Cell(name + (" (hidden)" if state == HIDDEN else ""), muted=state == UNLABELLED),
                Cell(place, edit=editable("Move landmark", partial(move, point))),
                Cell("unlabelled", muted=True) if state == UNLABELLED else _stored(stored[point, :2]),
            ]
        )
    return rows
