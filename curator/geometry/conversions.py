"""Turning a shape into one of another kind, and saying what that loses."""

import math
from typing import NamedTuple

import numpy as np

from curator.arrays import Floats
from curator.errors import CuratorError
from curator.geometry.affine import Size
from curator.geometry.box import Box
from curator.geometry.filling import fill, trace
from curator.geometry.keypoints import Keypoints
from curator.geometry.mask import Mask
from curator.geometry.polygon import Polygon
from curator.geometry.rotated_box import RotatedBox
from curator.geometry.shape import Shape

REGION_KINDS: dict[str, type[Shape]] = {"polygon": Polygon, "mask": Mask, "rotated": RotatedBox}
"""The kinds that say more closely than a box what an object covers, by their names in files and filters."""
NOUNS: dict[type, str] = {
    Box: "box",
    Keypoints: "set of landmarks",
    Polygon: "polygon",
    Mask: "mask",
    RotatedBox: "rotated box",
}


class Conversion(NamedTuple):
    """A shape in its new kind."""

    shape: Shape
    losses: tuple[str, ...]
    """Whole sentences. With none, the new shape covers just what the old one did."""


def convert(shape: Shape, kind: type[Shape], size: Size) -> Conversion:
    """Convert between boxes, rotated boxes, polygons and masks, in an image of this size."""
    bounds = shape.bounds()
    if bounds is None:
        raise CuratorError(f"This {NOUNS[type(shape)]} is empty, so it cannot be converted.")
    if isinstance(shape, kind):
        return Conversion(shape, ())
    if kind is Mask:
        return _to_mask(outline_of(shape), size)
    if kind is Polygon:
        return _to_polygon(shape, size)
    if kind is RotatedBox:
        return _enclosed_by(smallest_rotated_box(shape), shape)
    if kind is Box:
        return _enclosed_by(bounds, shape)
    raise CuratorError(f"A {NOUNS[type(shape)]} cannot become a {NOUNS[kind]}.")


def outline_of(shape: Shape) -> Polygon:
    """Outline a box, rotated box, polygon or mask. A mask's holes are left out."""
    if isinstance(shape, Polygon):
        return shape
    if isinstance(shape, RotatedBox):
        return Polygon.of(shape.corners)
    if isinstance(shape, Mask):
        return trace(shape)
    if isinstance(shape, Box):
        left, top, right, bottom = shape
        return Polygon.of([left, top, right, top, right, bottom, left, bottom])
    raise CuratorError(f"A {NOUNS[type(shape)]} has no outline.")


def smallest_rotated_box(shape: Shape) -> RotatedBox:
    """Find the rectangle of least area around a shape, at an angle of no more than 45 degrees either way."""
    import shapely

    points = _pixel_corners(shape) if isinstance(shape, Mask) else outline_of(shape).vertices
    envelope = shapely.oriented_envelope(shapely.multipoints(points[np.isfinite(points).all(axis=1)]))
    if not isinstance(envelope, shapely.Polygon) or envelope.is_empty:
        raise CuratorError(f"This {NOUNS[type(shape)]} has no area, so it has no rotated box.")
    found = RotatedBox.of(shapely.get_coordinates(envelope)[:4])
    quarter_turns = math.floor(found.angle / 90 + 0.5)
    width, height = (found.height, found.width) if quarter_turns % 2 else (found.width, found.height)
    return RotatedBox.from_centre(found.centre, width, height, found.angle - 90 * quarter_turns)


def _pixel_corners(mask: Mask) -> Floats:
    """List the outer corners of the first and the last pixel in each row."""
    rows = np.flatnonzero(mask.inside.any(axis=1))
    firsts = mask.inside[rows].argmax(axis=1)
    ends = mask.inside.shape[1] - mask.inside[rows, ::-1].argmax(axis=1)
    corners = [np.column_stack([x, y]) for x in (firsts, ends) for y in (rows, rows + 1)]
    return np.asarray(np.concatenate(corners) + np.array([mask.left, mask.top]), np.float64)


def _to_mask(outline: Polygon, size: Size) -> Conversion:
    mask = fill(outline, size)
    if not mask.area():
        raise CuratorError("This shape covers no pixel's centre, so its mask would be empty.")
    vertices = outline.vertices
    losses = [f"Its {len(vertices):,} corners are lost, and its edge is rounded to whole pixels."]
    if ((vertices < 0) | (vertices > size)).any():
        losses.append("What lies outside the image is lost.")
    return Conversion(mask, tuple(losses))


def _to_polygon(shape: Shape, size: Size) -> Conversion:
    outline = outline_of(shape)
    if isinstance(shape, RotatedBox):
        return Conversion(outline, ("Its angle is lost. Its corners stay where they are.",))
    gained = int(fill(outline, size).without(shape).area()) if isinstance(shape, Mask) else 0
    pixels = "1 pixel" if gained == 1 else f"{gained:,} pixels"
    losses = (f"Its holes are filled, which adds {pixels}.",) if gained else ()
    return Conversion(outline, losses)


def _enclosed_by(box: Box | RotatedBox, shape: Shape) -> Conversion:
    if math.isclose(box.area(), shape.area(), rel_tol=1e-6):
        return Conversion(box, ())
    lost = "angle" if isinstance(shape, RotatedBox) else "outline"
    share = shape.area() / box.area()
    return Conversion(box, (f"Its {lost} is lost: it fills {share:.0%} of the {NOUNS[type(box)]}.",))
