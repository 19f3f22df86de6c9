"""Columns of the landmarks, with a value for each object. They are worked out when a question names them."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from curator.arrays import Array, Floats, Ints, Mask, offsets_of
from curator.dataset.columns import Columns, arrow
from curator.document.query.box_measures import box_corners, image_sizes
from curator.geometry import HIDDEN, UNLABELLED, sort_corners
from curator.layouts.skeletons import Skeleton, skeleton_of, skeletons_in
from curator.layouts.specs import LandmarkSpec

POINT_PARTS = ("x", "y", "visibility")
_NOSE_TIPS = ("nose", "nose_tip", "nose_bridge_4")


def point_names(skeleton: Skeleton) -> list[str]:
    """Spell each point as a filter does: by its name if that is a word of its own, or else by its number."""
    words = [re.sub(r"\W+", "_", point.lower()) for point in skeleton.points]
    is_usable = [bool(skeleton.name) and words.count(word) == 1 and word[:1].isalpha() for word in words]
    return [word if is_usable[number] else str(number) for number, word in enumerate(words)]


def own_skeletons(spec: LandmarkSpec | None, count: int) -> tuple[Skeleton, ...]:
    """List the classes' own skeletons, or else the one of all sets of `count` points."""
    stated = skeletons_in(spec)
    return stated if stated and stated[0].classes else (skeleton_of(spec, count),)


def sets_by_skeleton(
    sets: arrow.Table, columns: Columns, spec: LandmarkSpec | None, count: int
) -> list[tuple[Skeleton, Mask]]:
    """Say for each skeleton which of these sets have it, by the class of their box."""
    skeletons = own_skeletons(spec, count)
    if not skeletons[0].classes:
        return [(skeletons[0], np.ones(len(sets), bool))]
    rows, has_box = _box_rows(sets, columns.boxes)
    classes = np.full(len(sets), -1)
    classes[has_box] = arrow.numbers(columns.boxes["stored_label"], -1)[rows[has_box]]
    return [(skeleton, np.isin(classes, skeleton.classes)) for skeleton in skeletons]


class LandmarkSets:
    """Every object's landmarks. A measure is NaN where a point that it needs is missing."""

    def __init__(self, columns: Columns, skeleton: Skeleton) -> None:
        self._columns = columns
        self._table = columns.landmarks
        self._skeleton = skeleton
        self._lengths = arrow.list_lengths(self._table["visibility"])
        self._starts = offsets_of(self._lengths)[:-1]

    def point(self, number: int) -> Floats:
        """Return one point of every set, as rows of x and y."""
        has_it = self._lengths > number
        xy = np.full((len(self._table), 2), np.nan)
        xy[has_it] = self._xy[self._starts[has_it] + number]
        return xy

    def visibility(self, number: int) -> Ints:
        has_it = self._lengths > number
        states = np.full(len(self._table), UNLABELLED, np.int64)
        states[has_it] = self._states[self._starts[has_it] + number]
        return states

    def objects(self) -> Array:
        return arrow.numbers(self._table["object"])

    def labelled(self) -> Ints:
        return self._count(self._states != UNLABELLED)

    def missing(self) -> Ints:
        """Count the unlabelled points, and those that a short set lacks."""
        count = len(self._skeleton.points)
        expected = count if self._skeleton.classes else np.maximum(self._lengths, count)
        return np.asarray(np.maximum(expected - self.labelled(), 0))

    def hidden(self) -> Ints:
        return self._count(self._states == HIDDEN)

    def outside(self) -> Floats:
        """Count the points that lie outside the image."""
        sizes = image_sizes(self._columns, self._table)
        return self._count_outside(np.hstack([np.zeros_like(sizes), sizes]))

    def outside_box(self) -> Floats:
        """Count the points that lie outside their object's box."""
        rows, has_box = _box_rows(self._table, self._columns.boxes)
        own = np.full((len(rows), 4), np.nan)
        own[has_box] = sort_corners(box_corners(self._columns)[rows[has_box]])
        return self._count_outside(own)

    def width(self) -> Floats:
        return self._extent(self._xy[:, 0])

    def height(self) -> Floats:
        return self._extent(self._xy[:, 1])

    def eye_distance(self) -> Floats:
        left, right = self._eyes
        return np.asarray(np.hypot(*(right - left).T))

    def roll(self) -> Floats:
        """Measure the tilt of the eyes' line in degrees, clockwise from level."""
        left, right = self._eyes
        across, down = (right - left).T
        return np.asarray(np.degrees(np.arctan2(down, across)))

    def nose_offset(self) -> Floats:
        """Measure how far the nose lies from midway between the eyes, along their line, in eye distances."""
        left, right = self._eyes
        line = right - left
        nose = self.point(_nose_points(self._skeleton)[0]) - (left + right) / 2
        return np.asarray((nose * line).sum(axis=1) / (line * line).sum(axis=1))

    @cached_property
    def _xy(self) -> Floats:
        return arrow.numbers(pc.list_flatten(self._table["xy"])).reshape(-1, 2)

    @cached_property
    def _states(self) -> Array:
        return arrow.numbers(pc.list_flatten(self._table["visibility"]))

    @cached_property
    def _eyes(self) -> list[Floats]:
        """The centres of the eyes, first the one that lies on the image's left in an upright face."""
        sides = ("right", "left") if self._skeleton.left == "subject" else ("left", "right")
        groups = [_eye_points(self._skeleton, side) for side in sides]
        return [np.mean([self.point(number) for number in group], axis=0) for group in groups]

    def _count(self, holds: Mask) -> Ints:
        before = offsets_of(holds)
        return np.asarray(before[self._starts + self._lengths] - before[self._starts])

    def _count_outside(self, boxes: Floats) -> Floats:
        """Count each set's points that lie outside its row of `boxes`."""
        limits = np.repeat(boxes, self._lengths, axis=0)
        is_outside = ((self._xy < limits[:, :2]) | (self._xy > limits[:, 2:])).any(axis=1)
        return np.where(np.isnan(boxes).any(axis=1), np.nan, self._count(np.asarray(is_outside)))

    def _extent(self, coordinates: Floats) -> Floats:
        has_points = self._lengths > 0
        starts = self._starts[has_points]
        extents = np.full(len(self._table), np.nan)
        extents[has_points] = np.fmax.reduceat(coordinates, starts) - np.fmin.reduceat(coordinates, starts)
        return extents


Measure = Callable[[LandmarkSets], Array]


def measures_for(skeleton: Skeleton, has_boxes: bool) -> dict[str, Measure]:
    """Name the measures that make sense for a skeleton."""
    measures: dict[str, Measure] = {
        "object": LandmarkSets.objects,
        "labelled": LandmarkSets.labelled,
        "missing": LandmarkSets.missing,
        "hidden": LandmarkSets.hidden,
        "outside": LandmarkSets.outside,
        "width": LandmarkSets.width,
        "height": LandmarkSets.height,
    }
    if has_boxes:
        measures["outside_box"] = LandmarkSets.outside_box
    if _eye_points(skeleton, "left") and _eye_points(skeleton, "right"):
        measures["eye_distance"] = LandmarkSets.eye_distance
        measures["roll"] = LandmarkSets.roll
        if _nose_points(skeleton):
            measures["nose_offset"] = LandmarkSets.nose_offset
    return measures


def _eye_points(skeleton: Skeleton, side: str) -> list[int]:
    pattern = re.compile(rf"({side}_?eye|eye_?{side})(_?\d+)?")
    return [number for number, name in enumerate(point_names(skeleton)) if pattern.fullmatch(name)]


def _nose_points(skeleton: Skeleton) -> list[int]:
    return [number for number, name in enumerate(point_names(skeleton)) if name in _NOSE_TIPS]


def _box_rows(sets: arrow.Table, boxes: arrow.Table) -> tuple[Ints, Mask]:
    """Find the row of each set's box, and say which sets have one."""
    objects = arrow.numbers(sets["object"])
    rows = np.searchsorted(_frame_keys(boxes), _frame_keys(sets)) + objects
    has_box = rows < len(boxes)
    has_box[has_box] = arrow.numbers(boxes["record"])[rows[has_box]] == arrow.numbers(sets["record"])[has_box]
    has_box[has_box] = arrow.numbers(boxes["object"])[rows[has_box]] == objects[has_box]
    return rows, has_box


def _frame_keys(shapes: arrow.Table) -> Ints:
    """Give each shape a number that sorts by record, and then by frame."""
    return np.asarray(arrow.numbers(shapes["record"]) << 24 | arrow.numbers(shapes["frame"]))
