"""Where landmarks usually lie in their box, and putting that shape into another box."""

from collections.abc import Collection

import numpy as np

from curator.arrays import Array, Floats
from curator.geometry import UNLABELLED, VISIBLE, sort_corners
from curator.layouts.annotation import Annotation
from curator.layouts.editor import Editor


def enclosing_box(annotation: Annotation, index: int) -> Floats:
    """Return the corners of an object's box; or of the image, if it has none, as in a crop of a face."""
    if index < len(annotation.boxes):
        return sort_corners(annotation.boxes[index])
    return np.array([0, 0, *annotation.size], float)


def relative_sets(annotation: Annotation, count: int, classes: Collection[int] = ()) -> list[Floats]:
    """List the sets of `count` landmarks of which any is labelled, as fractions of their boxes.

    If `classes` are given, only theirs count, and they may have room for more points.
    """
    room = annotation.points.shape[1]
    if room < count or (room > count and not classes):
        return []
    sets = []
    for index, points in enumerate(annotation.points[:, :count]):
        if classes and annotation.class_id(index) not in classes:
            continue
        low, high = enclosing_box(annotation, index).reshape(2, 2)
        if (high > low).all() and np.isfinite(points).any():
            sets.append((points - low) / (high - low))
    return sets


def mean_shape(sets: list[Floats]) -> Floats | None:
    """Average sets of landmarks, or return None if some point is labelled in none of them.

    It takes the median, so that a few mirrored or misplaced sets do not bend the shape.
    """
    if not sets or not np.isfinite(sets).any(axis=0).all():
        return None
    return np.asarray(np.nanmedian(np.where(np.isfinite(sets), sets, np.nan), axis=0))


def shape_in_box(annotation: Annotation, index: int, shape: Array) -> Floats:
    """Return where a shape's points lie in an object's box, in pixels."""
    low, high = enclosing_box(annotation, index).reshape(2, 2)
    return np.asarray(low + shape * (high - low))


def fit_shape(editor: Editor, index: int, shape: Array) -> None:
    """Put a shape into an object's box: its unlabelled points, or all of them if none is unlabelled."""
    points = shape_in_box(editor.annotation, index, shape)
    old = editor.annotation.keypoints(index)
    if old is None:
        spec = editor.layout.landmarks
        spare = max(spec.count - len(points), 0) if spec else 0
        editor.set_points(index, np.vstack([points, np.full((spare, 2), np.nan)]))
        return
    is_missing = ~np.isfinite(old.points[: len(shape)]).all(axis=1)  # A class may have fewer points.
    fitted = np.flatnonzero(is_missing) if is_missing.any() else np.arange(len(shape))
    new = old.points.copy()
    new[fitted] = points[fitted]
    visibility = old.visibility.copy()
    visibility[fitted] = np.where(visibility[fitted] == UNLABELLED, VISIBLE, visibility[fitted])
    editor.set_points(index, new, visibility)
