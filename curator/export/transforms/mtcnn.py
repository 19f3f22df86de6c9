"""MTCNN's training crops, drawn from a whole image and its faces as that network's own scripts do."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from PIL import Image

from curator.arrays import Array, Floats, Mask
from curator.dataset.identities import identify
from curator.export.ordering.draws import Purpose, fractions, uniform
from curator.export.plan import MTCNN_KINDS, MTCNN_SIDES, Plan
from curator.geometry import Box, Window, iou, sort_corners
from curator.layouts import Annotation, Frame
from curator.layouts.encoding import mtcnn_record
from curator.layouts.image import pixels
from curator.layouts.markers import SOURCE_PHOTO_MARKER
from curator.layouts.mtcnn_labels import (
    LANDMARK,
    NEGATIVE,
    NEGATIVE_BELOW,
    PART,
    PART_FROM,
    POSITIVE,
    POSITIVE_FROM,
)
from curator.messages import Feature, encode_example

_EACH_FACE = {POSITIVE: 5, PART: 5, LANDMARK: 5, NEGATIVE: 5}
_EACH_IMAGE = 10
"""Negatives from anywhere. With one face, the kinds come 1:1:1:3, as the trainer draws them."""
_SHARED_BY_RATIOS = sum(_EACH_FACE.values()) + _EACH_IMAGE
"""The crops of one face, where the plan gives ratios."""
_NEAR_SHARE = _EACH_FACE[NEGATIVE] / (_EACH_FACE[NEGATIVE] + _EACH_IMAGE)
"""Of the negatives, those from beside a face."""
_TRIES = 100
_TRIES_WITH_RATIOS = 500
_SMALLEST_FACE = 12
_SHORT_BELOW = 0.9
"""A kind with less than this part of its share is reported."""
POINTS = 5


class _Crop(NamedTuple):
    square: Window
    label: int
    truth: Floats | None = None
    """The face's landmarks under that label, and otherwise its box."""


def crops(frame: Frame, plan: Plan, number: int, lost: list[str], drawn: Counter[int]) -> Iterator[bytes]:
    """Draw a frame's training crops, each at all the plan's sizes. A record and seed always give the same.

    `drawn` counts them by label.
    """
    array = frame.image.array()
    if array.dtype.kind in "iu" and array.max() > 255:
        lost.append("The values of pixels beyond 8 bits")
    shown = pixels.for_display(array, frame.image.spec.levels)
    rgb = np.broadcast_to(shown, (*shown.shape[:2], 3)).copy()
    identity = identify(frame.whole, frame.layout)
    source = {SOURCE_PHOTO_MARKER: Feature.of_bytes([f"{identity.name}#{identity.image}"])}
    for crop in _Sampler(frame.annotation, rgb, plan, number).draw():
        drawn[crop.label] += 1
        for side in plan.mtcnn_sides:
            yield encode_example(_record(rgb, crop, side) | source)


def unmet_ratios(ratios: Mapping[str, float], drawn: Counter[int]) -> Iterator[str]:
    """Write a note for each kind of crop that fell short of its share."""
    for kind, ratio in ratios.items():
        wanted = ratio / sum(ratios.values())
        share = drawn[MTCNN_KINDS[kind]] / max(drawn.total(), 1)
        if share < _SHORT_BELOW * wanted:
            yield f"Too few {kind} crops fit: they are {share:.0%} of all, and not {wanted:.0%}."


class _Sampler:
    """Chooses the squares of one image. None is taken twice, since that would be a duplicate."""

    def __init__(self, annotation: Annotation, rgb: Array, plan: Plan, number: int) -> None:
        self._annotation = annotation
        self._rgb = rgb
        self._size = (rgb.shape[1], rgb.shape[0])
        self._faces = sort_corners(annotation.boxes)
        self._known = self._faces[np.isfinite(self._faces).all(axis=1)]
        self._ratios = plan.mtcnn_ratios
        tries = _TRIES_WITH_RATIOS if self._ratios else _TRIES
        self._chance = uniform(plan.seed, number, (len(self._faces) + 1, tries, 3))
        self._rounding = float(fractions(plan.seed, Purpose.ROUNDING, np.array([number]))[0])
        self._taken: set[Window] = set()

    def draw(self) -> list[_Crop]:
        """Choose the negatives from anywhere in the image, and the crops on and beside each face."""
        sides = self._faces[:, 2:] - self._faces[:, :2]
        usable = np.flatnonzero(np.isfinite(sides).all(axis=1) & (sides >= _SMALLEST_FACE).all(axis=1))
        near: list[_Crop] = []
        for position, index in enumerate(usable.tolist()):
            near += self._around_face(index, self._quotas(position))
        wanted = _EACH_IMAGE
        if self._ratios:
            found = sum(crop.label == NEGATIVE for crop in near)
            wanted = self._total("negative", max(len(usable), 1)) - found
        squares = _draw_anywhere(self._chance[::-1].reshape(-1, 3), self._size)
        squares = squares[_inside(squares, self._size)]
        clear = (square for square in squares if _clear_of(square[None], self._known)[0])
        return [*(_Crop(square, NEGATIVE) for square in self._take(clear, wanted)), *near]

    def _total(self, kind: str, faces: float) -> int:
        """Count the crops of a kind for so many faces. Rounding by chance keeps the ratios true overall."""
        share = self._ratios.get(kind, 0) / sum(self._ratios.values())
        return math.floor(_SHARED_BY_RATIOS * share * faces + self._rounding)

    def _quotas(self, position: int) -> dict[int, int]:
        """Return the most crops of each label on and beside the image's face at this position."""
        if not self._ratios:
            return _EACH_FACE
        quotas = {
            label: self._total(kind, position + 1) - self._total(kind, position)
            for kind, label in MTCNN_KINDS.items()
        }
        return quotas | {NEGATIVE: round(quotas[NEGATIVE] * _NEAR_SHARE)}

    def _around_face(self, index: int, quotas: dict[int, int]) -> Iterator[_Crop]:
        face = self._faces[index]
        keypoints = self._annotation.keypoints(index)
        marks = keypoints.points if keypoints is not None and len(keypoints) == POINTS else None
        squares = _draw_around(self._chance[index], face)
        truths = {POSITIVE: face, PART: face, LANDMARK: marks, NEGATIVE: None}
        for label, fits in _kinds(squares, face, _within_reach(self._known, squares), marks).items():
            for square in self._take(squares[fits & _inside(squares, self._size)], quotas[label]):
                yield _Crop(square, label, truths[label])

    def _take(self, squares: Iterable[Array], count: int) -> list[Window]:
        """Take the first squares that are new. One of a single colour would be the same as many others."""
        taken: list[Window] = []
        for square in squares:
            if len(taken) >= count:
                break
            left, top, right, bottom = map(int, square)
            window = (left, top, right, bottom)
            if (
                window not in self._taken
                and np.ptp(_cut(self._rgb, window, MTCNN_SIDES[0]), axis=(0, 1)).any()
            ):
                self._taken.add(window)
                taken.append(window)
        return taken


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
        POSITIVE: is_nearest & (overlap >= POSITIVE_FROM),
        PART: is_nearest & (overlap >= PART_FROM) & (overlap < POSITIVE_FROM),
        NEGATIVE: _clear_of(squares, faces),
    }
    if marks is not None:
        held = (marks > squares[:, None, :2]) & (marks < squares[:, None, 2:])
        kinds[LANDMARK] = kinds[POSITIVE] & held.all(axis=(1, 2))
    return kinds


def _inside(squares: Array, size: tuple[int, int]) -> Mask:
    return np.asarray((squares[:, :2] >= 0).all(axis=1) & (squares[:, 2:] <= size).all(axis=1))


def _clear_of(squares: Array, faces: Floats) -> Mask:
    return np.asarray((_overlaps(squares, faces) < NEGATIVE_BELOW).all(axis=1))


def _overlaps(squares: Array, faces: Floats) -> Floats:
    """Compute the IoU of each square with each face."""
    return iou(squares[:, None], faces[None])


def _cut(rgb: Array, square: Window, side: int) -> Array:
    left, top, right, bottom = square
    cut = Image.fromarray(rgb[top:bottom, left:right])
    return np.asarray(cut.resize((side, side), Image.Resampling.BILINEAR))


def _record(rgb: Array, crop: _Crop, side: int) -> dict[str, Feature]:
    """Cut out one square, with its truth in fractions of it."""
    left, top, right, _ = crop.square
    box = None
    points = None
    if crop.truth is not None:
        within = (crop.truth.reshape(-1, 2) - (left, top)) / (right - left)
        if crop.label == LANDMARK:
            points = within
        else:
            box = Box.of(within)
    return mtcnn_record(_cut(rgb, crop.square, side), crop.label, box, points)
