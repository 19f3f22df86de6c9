"""The colour in the middle of a few of an image's objects, which its signature keeps.

A patch is known by its place and not by its object's number, so it stays true when objects are edited.
"""

import numpy as np
from PIL import Image

from curator.arrays import Array, Floats
from curator.geometry import box_areas
from curator.layouts import Annotation, Frame

PATCH = np.dtype([("centre", "f2", 2), ("colour", "u1", 3)])
"""The centre is in fractions of the image. An unused patch is black."""
MOST_PATCHES = 4
_WHOLE_IMAGE = np.array([[0.0, 0.0, 1.0, 1.0]])


def measure_patches(frame: Frame, picture: Image.Image) -> Array:
    """Average the middle half of the largest objects, or of a whole crop. `picture` may be reduced."""
    patches = np.zeros(MOST_PATCHES, PATCH)
    layout = frame.layout
    if picture.mode != "RGB" or not (layout.boxes or layout.landmarks):
        return patches
    regions = _WHOLE_IMAGE if layout.holds_crops else _largest_objects(frame.annotation)
    width, height = picture.size
    for place, (left, top, right, bottom) in enumerate(regions.tolist()):
        inset_x = (right - left) / 4
        inset_y = (bottom - top) / 4
        x0, x1 = (round(min(max(x, 0), 1) * width) for x in (left + inset_x, right - inset_x))
        y0, y1 = (round(min(max(y, 0), 1) * height) for y in (top + inset_y, bottom - inset_y))
        if x1 - x0 > 1 and y1 - y0 > 1:
            mean = picture.reduce((x1 - x0, y1 - y0), (x0, y0, x1, y1)).getpixel((0, 0))
            patches[place] = (((x0 + x1) / 2 / width, (y0 + y1) / 2 / height), mean)
    return patches


def _largest_objects(annotation: Annotation) -> Floats:
    """Choose the largest object of each class, and then the next largest. Return corners as fractions."""
    corners = annotation.boxes
    points = annotation.points
    if not len(corners) and points.size:
        corners = np.hstack([np.fmin.reduce(points, axis=1), np.fmax.reduce(points, axis=1)])
    areas = box_areas(corners)
    order = [index for index in np.argsort(-areas).tolist() if np.isfinite(areas[index])]
    leaders: dict[str | None, int] = {}
    for index in order:
        leaders.setdefault(annotation.caption(index), index)
    chosen = list(dict.fromkeys([*leaders.values(), *order]))[:MOST_PATCHES]
    return np.asarray(corners[chosen] / np.maximum(annotation.size * 2, 1))
