"""MTCNN's training crops, drawn from a whole image and its faces as that network's own scripts do."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from curator.arrays import Array, Floats, Mask
from curator.export.ordering.draws import uniform
from curator.geometry import Box, iou, sort_corners
from curator.layouts import Frame
from curator.layouts.encoding import mtcnn_record
from curator.layouts.image import pixels
from curator.messages import encode_example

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
    """Draw a frame's training crops. The same record and seed always give the same ones."""
    array = frame.image.array()
    if array.dtype.kind in "iu" and array.max() > 255:
        lost.append("The values of pixels beyond 8 bits")
    shown = pixels.for_display(array, frame.image.spec.levels)
    rgb = np.broadcast_to(shown, (*shown.shape[:2], 3)).copy()
    size = (rgb.shape[1], rgb.shape[0])
    faces = sort_corners(frame.annotation.boxes)
    known = faces[np.isfinite(faces).all(axis=1)]
    chance = uniform(seed, number, (len(faces) + 1, _TRIES, 3))
    squares = _draw_anywhere(chance[-1], size)
    for square in squares[_inside(squares, size) & _clear_of(squares, known)][:_EACH_IMAGE]:
        yield _record(rgb, square, side, NEGATIVE)
    for index, face in enumerate(faces):
        if not np.isfinite(face).all() or min(face[2:] - face[:2]) < _SMALLEST_FACE:
            continue
        keypoints = frame.annotation.keypoints(index)
        marks = keypoints.points if keypoints is not None and len(keypoints) == POINTS else None
        squares = _draw_around(chance[index], face)
        truths = {POSITIVE: face, PART: face, LANDMARK: marks, NEGATIVE: None}
        for label, fits in _kinds(squares, face, _within_reach(known, squares), marks).items():
            found = squares[fits & _inside(squares, size)]
            if label == LANDMARK:  # Take other squares than the positives did.
                found = found[::-1]
            for square in found[: _EACH_FACE[label]]:
                yield _record(rgb, square, side, label, truths[label])


def _draw_anywhere(chance: Floats, size: tuple[int, int]) -> Array:
    sides = _SMALLEST_FACE + chance[:, :1] * max(min(size) / 2 - _SMALLEST_FACE, 0)
    return _squares(chance[:, 1:] * (np.array(size) - sides), sides)


def _draw_around(chance: Floats, face: Floats) -> Array:
    """Draw squares close to a face. Every fifth strays far enough to be a hard negative."""
    extent = face[2:] - face[:2]
    sides = 0.8 * extent.min() + chance[:, :1] * (1.25 * extent.max() - 0.8 * extent.min())
    reach = np.where(np.arange(len(chance)) % 5 == 4, 1.0, 0.2)[:, None]
    return _squares((face[:2] + face[2:] - sides) / 2 + (2 * chance[:, 1:] - 1) * reach * extent, sides)


def _squares(corners: Floats, sides: Floats) -> Array:
    return np.hstack([corners.round(), corners.round() + sides.round()])


def _within_reach(faces: Floats, squares: Array) -> Floats:
    """Pick the faces that any of the squares may overlap."""
    starts_before = (faces[:, :2] < squares[:, 2:].max(axis=0)).all(axis=1)
    ends_after = (faces[:, 2:] > squares[:, :2].min(axis=0)).all(axis=1)
    return np.asarray(faces[starts_before & ends_after])


def _kinds(squares: Array, face: Floats, faces: Floats, marks: Floats | None) -> dict[int, Mask]:
    """Tell, for each label, which of the squares around a face may have it."""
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
    """Compute the IoU of each square with each face."""
    return iou(squares[:, None], faces[None])


def _record(rgb: Array, square: Array, side: int, label: int, truth: Floats | None = None) -> bytes:
    """Cut out one square. `truth` is the face's landmarks under that label, and otherwise its box."""
    left, top, right, bottom = map(int, square)
    crop = Image.fromarray(rgb[top:bottom, left:right]).resize((side, side), Image.Resampling.BILINEAR)
    box = None
    points = None
    if truth is not None:
        fractions = (truth.reshape(-1, 2) - (left, top)) / (right - left)
        if label == LANDMARK:
            points = fractions
        else:
            box = Box.of(fractions)
    return encode_example(mtcnn_record(np.asarray(crop), label, box, points))
