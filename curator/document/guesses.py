"""Which objects are a model's. Each is known by its place, because edits change its position in the record.

Like tags, the places live in the journal and in reviews, and never in the data.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from curator.arrays import NO_INTS, Floats, holds
from curator.document.attachments import GONE, NewNumbers
from curator.document.tags import MODEL_LABELLED, Marks
from curator.geometry import Box, iou
from curator.layouts import Annotation, Editor, Frame

Place = tuple[float, ...]
"""A frame's number, and the left, top, right and bottom of an object in it."""
Guesses = Mapping[int, Floats]
"""By the id of the edit that accepted them. A row is a record's number, followed by a `Place`."""
ROW_LENGTH = 6
_SAME_OBJECT_IOU = 0.7


def corners_of(annotation: Annotation, index: int) -> Box:
    """Return an object's box, or else the bounds of its shapes."""
    shape = annotation.box(index) or annotation.whole_instance(index)
    return shape.bounds() or Box(0, 0, 0, 0)


def places_of(editor: Editor, objects: Iterable[int]) -> tuple[Place, ...]:
    """Say where these objects are, with the editor's changes."""
    return tuple((editor.frame.number, *map(float, corners_of(editor.annotation, at))) for at in objects)


def guess_rows(rows: Iterable[tuple[float, ...]]) -> Floats:
    return np.array(list(rows), np.float64).reshape(-1, ROW_LENGTH)


def model_objects(guesses: Guesses, marks: Marks, number: int, frame: Frame) -> list[int]:
    """List a frame's objects that came from a model. Taking the tag off their record clears them all."""
    if not guesses or not holds(marks.get(MODEL_LABELLED, NO_INTS), number):
        return []
    return objects_at(np.concatenate([rows[rows[:, 0] == number] for rows in guesses.values()]), frame)


def split_by_record(guesses: Guesses) -> dict[int, Floats]:
    """Gather the rows of each record."""
    if not guesses:
        return {}
    rows = np.concatenate(list(guesses.values()))
    rows = rows[rows[:, 0].argsort()]
    records, starts = np.unique(rows[:, 0].astype(np.int64), return_index=True)
    return dict(zip(records.tolist(), np.split(rows, starts[1:]), strict=True))


def objects_at(rows: Floats, frame: Frame) -> list[int]:
    """List the objects of a frame that lie at the places in some rows of its record."""
    accepted = rows[rows[:, 1] == frame.number, 2:]
    annotation = frame.annotation
    corners = np.reshape([corners_of(annotation, at) for at in range(len(annotation))], (-1, 4))
    overlaps = (iou(each, corners) for each in accepted)
    return sorted({int(each.argmax()) for each in overlaps if each.max(initial=0) >= _SAME_OBJECT_IOU})


def renumber_guesses(guesses: Guesses, new_numbers: NewNumbers) -> Guesses:
    renumbered = {}
    for edit_id, rows in guesses.items():
        records = new_numbers(rows[:, 0].astype(np.int64))
        if (records != GONE).any():
            renumbered[edit_id] = np.column_stack([records, rows[:, 1:]])[records != GONE]
    return renumbered
