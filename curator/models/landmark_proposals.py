"""Proposing an object's landmarks from the objects that have them already."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image

from curator.arrays import Array, Floats, Pixels
from curator.document import Snapshot
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.layouts import Annotation, Frame
from curator.layouts.mean_shapes import enclosing_box, mean_shape
from curator.models.catalogue import Model
from curator.models.landmark_matching import MARGIN, match_landmarks, warp_towards
from curator.models.pictures import rgb_image
from curator.models.worker import Worker

_REACH = 200
"""How many records on either side are searched for examples."""
_ENOUGH_FOR_MEAN = 30
_EXAMPLES_SHOWN = 6
"""The model looks at this many, and more if some landmark is labelled in none of them."""
_CROP_SIDE = 224


@dataclass(frozen=True, eq=False)
class Example:
    """An object that has landmarks."""

    frame: Frame
    index: int
    points: Floats
    """As fractions of its box, and NaN where unlabelled."""


@dataclass(frozen=True, eq=False)
class Guess:
    """Where an object's landmarks may be."""

    shape: Floats
    """As fractions of its box."""
    example_count: int


def find_examples(
    snapshot: Snapshot,
    number: int,
    frame: Frame,
    index: int,
    count: int,
    guessed: Collection[int] = (),
    progress: Progress = SILENT,
) -> list[Example]:
    """List objects of the same class that have any of their first `count` landmarks, the nearest first.

    The records in `guessed` hold a model's work, so they come last.
    """
    class_id = frame.annotation.class_id(index)
    nearby = range(max(number - _REACH, 0), min(number + _REACH + 1, len(snapshot)))
    examples: list[Example] = []
    for other in progress.over(sorted(nearby, key=lambda each: (each in guessed, abs(each - number)))):
        if snapshot.is_dropped(other):
            continue
        with suppress(CuratorError):  # A record that cannot be read has nothing to add.
            source = frame if other == number else snapshot.frame(other)
            for example in _examples_in(source, count):
                is_itself = other == number and example.index == index
                if not is_itself and source.annotation.class_id(example.index) == class_id:
                    examples.append(example)
        if len(examples) >= _ENOUGH_FOR_MEAN and _mean_of(examples) is not None:
            break
    return examples


def propose_landmarks(
    worker: Worker,
    model: Model,
    frame: Frame,
    index: int,
    examples: Sequence[Example],
    progress: Progress = SILENT,
) -> Guess:
    """Guess an object's landmarks. If it has only some, those pull the others along."""
    mean = _mean_of(examples)
    if mean is None:
        raise CuratorError(
            "No objects of this class nearby show all the landmarks. Place every landmark of one first."
        )

    def describe(crop: Pixels) -> Array:
        answer = worker.call(
            "patches.describe", Progress(cancelled=progress.cancelled), folder=model.folder, crop=crop
        )
        return np.asarray(answer["patches"])

    placed = _relative_points(frame.annotation, index, len(mean))
    if placed is None:
        raise CuratorError("This box has no area, so no landmarks can be proposed for it.")
    if np.isfinite(placed).all():
        placed = np.full_like(placed, np.nan)
    patches = describe(_crop(frame, index))
    described = [(describe(crop), points) for (crop, points), _ in progress.parts(_choose(examples))]
    if not described:
        raise CuratorError("The images of the objects that have landmarks cannot be read.")
    return Guess(warp_towards(mean, match_landmarks(patches, described, mean), placed), len(described))


def _mean_of(examples: Sequence[Example]) -> Floats | None:
    return mean_shape([example.points for example in examples])


def _examples_in(frame: Frame, count: int) -> Iterator[Example]:
    for index in range(len(frame.annotation.points)):
        points = _relative_points(frame.annotation, index, count)
        if points is not None and np.isfinite(points).any():
            yield Example(frame, index, points)


def _relative_points(annotation: Annotation, index: int, count: int) -> Floats | None:
    """Give an object's landmarks as fractions of its box, or None if that has no area."""
    low, high = enclosing_box(annotation, index).reshape(2, 2)
    if not (np.isfinite(high - low) & (high > low)).all():
        return None
    if index >= len(annotation.points) or annotation.points.shape[1] < count:
        return np.full((count, 2), np.nan)
    return np.asarray((annotation.points[index, :count] - low) / (high - low))


def _choose(examples: Sequence[Example]) -> list[tuple[Pixels, Floats]]:
    """Crop the first few examples, and any later one that shows a landmark which those lack."""
    chosen: list[tuple[Pixels, Floats]] = []
    is_lacking = np.ones(len(examples[0].points), bool)
    for example in examples:
        is_labelled = np.isfinite(example.points).all(axis=1)
        if len(chosen) < _EXAMPLES_SHOWN or (is_labelled & is_lacking).any():
            with suppress(CuratorError):
                chosen.append((_crop(example.frame, example.index), example.points))
                is_lacking &= ~is_labelled
    return chosen


def _crop(frame: Frame, index: int) -> Pixels:
    """Cut out a box with its margin, stretched to a square. What lies outside the image is black."""
    image = rgb_image(frame.image.pixels())
    low, high = enclosing_box(frame.annotation, index).reshape(2, 2) / frame.annotation.size
    margin = MARGIN * (high - low)
    # The transform does not average, so a large box is first brought to about the crop's size.
    factors = np.floor((high - low + 2 * margin) * image.size / _CROP_SIDE).clip(1, image.size).astype(int)
    extent = np.array([low - margin, high + margin]) * image.size / factors
    crop = image.reduce(tuple(factors.tolist())).transform(
        (_CROP_SIDE, _CROP_SIDE), Image.Transform.EXTENT, extent.ravel().tolist(), Image.Resampling.BICUBIC
    )
    return np.asarray(crop)
