"""MTCNN's training crops, drawn from a whole image and its faces as that network's own scripts do."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from curator.arrays import Array, Floats, Mask
from curator.export.ordering.draws import uniform
from curator.layouts import Frame
from curator.layouts.image import pixels
from curator.layouts.shapes import box_conventions
from curator.messages import Feature, encode_example

POSITIVE = 1
NEGATIVE = 0
PART = -1
LANDMARK = -2
_POSITIVE_FROM = 0.65
_PART_FROM = 0.4
_NEGATIVE_BELOW = 0.3
_EACH_FACE = {POSITIVE: 5, PART: 5, LANDMARK: 5, NEGATIVE: 5}
_EACH_IMAGE = 10
"""Negatives from anywhere. With one face, the kinds come 1:1:1:3, as the trainer draws them."""
_TRIES = 100
_SMALLEST_FACE = 12
POINTS = 5


def crops(frame: Frame, side: int, seed: int, number: int, lost: list[str]) -> Iterator[bytes]:
    """The same record and seed always give the same crops."""
    array = frame.image.array()
    if array.dtype.kind in "iu" and array.max() > 255:
        lost.append("The values of pixels beyond 8 bits")
    shown = pixels.for_display(array, frame.image.spec.levels)
    image = Image.fromarray(np.broadcast_to(shown, (*shown.shape[:2], 3)).copy())
    faces = box_conventions.ordered(frame.annotation.boxes)
    points = frame.annotation.points
    known = faces[np.isfinite(faces).all(axis=1)]
    chance = uniform(seed, number, (len(faces) + 1, _TRIES, 3))
    squares = _anywhere(chance[-1], image.size)
    for square in squares[_inside(squares, image.size) & _clear_of(squares, known)][:_EACH_IMAGE]:
        yield _record(image, square, side, NEGATIVE)
    for index, face in enumerate(faces):
        if not np.isfinite(face).all() or min(face[2:] - face[:2]) < _SMALLEST_FACE:
            continue
        marks = points[index] if index < len(points) and points.shape[1] == POINTS else None
        squares = _around(chance[index], face)
        truths = {POSITIVE: face, PART: face, LANDMARK: marks, NEGATIVE: None}
        for label, fits in _kinds(squares, face, _within_reach(known, squares), marks).items():
            found = squares[fits & _inside(squares, image.size)]
            for square in found[:: -1 if label == LANDMARK else 1][: _EACH_FACE[label]]:
                yield _record(image, square, side, label, truths[label])


def _anywhere(chance: Floats, size: tuple[int, int]) -> Array:
    sides = _SMALLEST_FACE + chance[:, :1] * max(min(size) / 2 - _SMALLEST_FACE, 0)
    return _squares(chance[:, 1:] * (np.array(size) - sides), sides)


def _around(chance: Floats, face: Floats) -> Array:
    """Most lie close to the face. Every fifth strays far enough to be a hard negative."""
    extent = face[2:] - face[:2]
    sides = 0.8 * extent.min() + chance[:, :1] * (1.25 * extent.max() - 0.8 * extent.min())
    reach = np.where(np.arange(len(chance)) % 5 == 4, 1.0, 0.2)[:, None]
    return _squares((face[:2] + face[2:] - sides) / 2 + (2 * chance[:, 1:] - 1) * reach * extent, sides)


def _squares(corners: Floats, sides: Floats) -> Array:
    return np.hstack([corners.round(), corners.round() + sides.round()])


def _within_reach(faces: Floats, squares: Array) -> Floats:
    """The faces that any of the squares may overlap."""
    starts_before = (faces[:, :2] < squares[:, 2:].max(axis=0)).all(axis=1)
    ends_after = (faces[:, 2:] > squares[:, :2].min(axis=0)).all(axis=1)
    return np.asarray(faces[starts_before & ends_after])


def _kinds(squares: Array, face: Floats, faces: Floats, marks: Floats | None) -> dict[int, Mask]:
    overlap = _overlaps(squares, face[None])[:, 0]
    is_nearest = overlap >= _overlaps(squares, faces).max(axis=1, initial=0)
    kinds = {
        POSITIVE: is_nearest & (overlap >= _POSITIVE_FROM),
        PART: is_nearest & (overlap >= _PART_FROM) & (overlap < _POSITIVE_FROM),
        NEGATIVE: _clear_of(squares, faces),
    }
    if marks is not None:
        held = (marks > squares[:, None, :2]) & (marks < squares[:, None, 2:])
        kinds[LANDMARK] = kinds[POSITIVE] & held.all(axis=(1, 2))
    return kinds


def _inside(squares: Array, size: tuple[int, int]) -> Mask:
    return np.asarray((squares[:, :2] >= 0).all(axis=1) & (squares[:, 2:] <= size).all(axis=1))


def _clear_of(squares: Array, faces: Floats) -> Mask:
    return np.asarray((_overlaps(squares, faces) < _NEGATIVE_BELOW).all(axis=1))


def _overlaps(squares: Array, faces: Floats) -> Floats:
    """Intersection over union, of each square with each face."""
    one = squares[:, None]
    other = faces[None]
    shared = np.minimum(one[..., 2:], other[..., 2:]) - np.maximum(one[..., :2], other[..., :2])
    common = shared.clip(0).prod(axis=2)
    areas = [(boxes[..., 2:] - boxes[..., :2]).prod(axis=2) for boxes in (one, other)]
    return np.asarray(common / (areas[0] + areas[1] - common))


def _record(image: Image.Image, square: Array, side: int, label: int, truth: Floats | None = None) -> bytes:
    left, top, right, bottom = map(int, square)
    crop = image.crop((left, top, right, bottom)).resize((side, side), Image.Resampling.BILINEAR)
    roi = np.zeros(4)
    marks = np.zeros((POINTS, 2))
    if truth is not None and label == LANDMARK:
        marks = (truth - square[:2]) / (right - left)
    elif truth is not None:
        roi = (truth - square) / (right - left)
    return encode_example(
        {
            "image/encoded": Feature.of_bytes([np.asarray(crop)[..., ::-1].tobytes()]),
            "image/label": Feature.of_ints([label]),
            "image/roi": Feature.of_floats(roi),
            "image/landmark": Feature.of_floats(marks),
        }
    )
