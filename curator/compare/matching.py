"""Matching the objects of two annotations of one image, by intersection over union."""

from typing import NamedTuple

import numpy as np

from curator.arrays import NO_INTS, Floats, Ints
from curator.geometry import iou, sort_corners
from curator.layouts import Annotation

_PADDING = 0.01
"""In pixels. With it, a box that has no area still overlaps its copy."""
_SAME_CLASS_BONUS = 1e-3
_PAIRS_AT_ONCE = 1 << 20


class ObjectMatches(NamedTuple):
    """Pairs of objects, in the order of ours. No object is in two pairs."""

    ours: Ints
    theirs: Ints
    overlaps: Floats
    """The intersection over union of each pair."""
    only_ours: Ints
    only_theirs: Ints


def match_objects(ours: Annotation, theirs: Annotation, min_iou: float) -> ObjectMatches:
    """Match greedily, the greatest overlap first. Among equals the class decides, and then the order.

    An object without a box is matched by the box around its other shapes.
    """
    rows, columns, overlaps = _candidates(object_bounds(ours), object_bounds(theirs), min_iou)
    pairs = list(zip(rows.tolist(), columns.tolist(), strict=True))
    is_same_class = np.array([ours.caption(row) == theirs.caption(column) for row, column in pairs], bool)
    scores = overlaps + _SAME_CLASS_BONUS * is_same_class
    is_ours_free = np.ones(len(ours), bool)
    is_theirs_free = np.ones(len(theirs), bool)
    accepted = np.zeros(len(pairs), bool)
    for candidate in np.lexsort((columns, rows, -scores)).tolist():
        row, column = pairs[candidate]
        if is_ours_free[row] and is_theirs_free[column]:
            is_ours_free[row] = False
            is_theirs_free[column] = False
            accepted[candidate] = True
    return ObjectMatches(
        rows[accepted],
        columns[accepted],
        overlaps[accepted],
        np.flatnonzero(is_ours_free),
        np.flatnonzero(is_theirs_free),
    )


def object_bounds(annotation: Annotation) -> Floats:
    """Return each object's box with its corners in order, or else its bounds. NaN if it is nowhere."""
    bounds = np.full((len(annotation), 4), np.nan)
    bounds[: len(annotation.boxes)] = sort_corners(annotation.boxes)
    for index in range(len(annotation.boxes), len(annotation)):
        bounds[index] = annotation.instance(index).bounds() or np.nan
    return bounds


def _candidates(ours: Floats, theirs: Floats, min_iou: float) -> tuple[Ints, Ints, Floats]:
    """List the pairs that overlap enough. A few rows are judged at a time, so that memory is bounded."""
    ours = _padded(ours)
    theirs = _padded(theirs)
    rows = [NO_INTS]
    columns = [NO_INTS]
    overlaps = [np.empty(0)]
    step = max(_PAIRS_AT_ONCE // max(len(theirs), 1), 1)
    for start in range(0, len(ours), step):
        table = iou(ours[start : start + step, None], theirs[None])
        own_rows, own_columns = np.nonzero(table >= min_iou)
        rows.append(own_rows + start)
        columns.append(own_columns)
        overlaps.append(table[own_rows, own_columns])
    return np.concatenate(rows), np.concatenate(columns), np.concatenate(overlaps)


def _padded(boxes: Floats) -> Floats:
    finite = sort_corners(np.nan_to_num(boxes, posinf=0, neginf=0))
    return np.asarray(finite + np.array([-1, -1, 1, 1]) * _PADDING)
