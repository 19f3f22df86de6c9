"""What a kind of shape must say in order to be scanned, filtered, sorted and charted."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from curator.arrays import Array, Floats, Ints, Mask
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Column, Table
from curator.dataset.columns.lists import FeatureTable
from curator.layouts import Annotation, Layout
from curator.layouts.layout import Coordinates


class FrameAnnotation(NamedTuple):
    """The annotation of one frame of one record."""

    record: int
    frame: int
    annotation: Annotation


class RecordArrays(NamedTuple):
    """What a vectorised reader is given about many records, each of one frame."""

    numbers: Ints
    features: FeatureTable
    image_sizes: Floats
    """A row of width and height for each record."""
    columns: dict[str, Column]
    """The record columns that are known so far: of the image, the label, and earlier kinds of shape."""

    def label_verdicts(self, spec: Coordinates) -> tuple[Mask, Mask]:
        """Return where the label decides whether the coordinates are real, and where they may be real."""
        has_number = arrow.is_valid(self.columns["label_number"])
        has_label = has_number | arrow.is_valid(self.columns["label_text"])
        label_decides = has_label & bool(spec.when_label)
        labels = arrow.numbers(self.columns["label_number"])
        is_allowed = np.zeros(len(labels), bool)
        for label in spec.when_label:
            is_allowed |= labels == label
        return label_decides, ~label_decides | (is_allowed & has_number)


class ShapeRows(NamedTuple):
    """What a vectorised reader returns."""

    table: Table
    counts: Array
    """For each record, the value of the kind's `count_column`."""
    needs_decoding: Mask
    """The records that it could not read. Their rows mean nothing."""


VectorisedReader = Callable[[RecordArrays], ShapeRows]


class ShapeKind(ABC):
    """How one kind of shape becomes a table, with a row for each shape.

    The table begins with `key_columns`. If it has `stored_label` and `stored_name`, then `label` and `name`
    are added from the layout's class names.
    """

    name: str
    """The table's key in `Columns.shapes`, and the first half of a name such as `box.width` in a filter."""
    count_column: str
    """The column of the records that sums `count` over their frames."""
    measures: tuple[str, ...] = ()
    """The columns of the table that a filter may name."""

    @abstractmethod
    def is_used(self, layout: Layout) -> bool:
        """Say whether the layout has such shapes. If not, this kind costs the scan nothing."""

    @abstractmethod
    def count(self, annotation: Annotation) -> int:
        """Return what one frame adds to `count_column`."""

    @abstractmethod
    def from_annotations(self, frames: Sequence[FrameAnnotation]) -> Table:
        """Make the table from decoded records."""

    def vectorised_reader(self, layout: Layout) -> VectorisedReader | None:
        """Return a quick twin of `from_annotations`. With None, a set that has such shapes is decoded."""
        return None

    def rows_per_record(self, records: Table, shapes: Table) -> Array:
        """Count the rows of `shapes` that belong to each record of a whole dataset."""
        return np.bincount(arrow.numbers(shapes["record"]), minlength=len(records))

    @cached_property
    def empty_table(self) -> Table:
        return self.from_annotations([])


def key_columns(records: Ints, frames: Ints, objects: Ints) -> dict[str, Array]:
    """Make the columns that say whose each shape is."""
    return {"record": records, "frame": frames.astype(np.int32), "object": objects.astype(np.int32)}


def keys_of_frames(frames: Sequence[FrameAnnotation], counts: Sequence[int]) -> dict[str, Array]:
    """Make the `key_columns` for frames that have so many shapes each."""
    keys = [
        (each.record, each.frame, index)
        for each, count in zip(frames, counts, strict=True)
        for index in range(count)
    ]
    return key_columns(*np.array(keys, np.int64).reshape(-1, 3).T.copy())
