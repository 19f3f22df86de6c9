"""Boxes, landmarks and classes out of the columns, as the plain arrays that checks compute with.

The last axis always runs over the objects, since that is the way in which numpy is quick.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Array, Ints, Mask
from curator.audit.findings import Hits
from curator.dataset.columns import Columns, arrow
from curator.dataset.columns.arrow import Column, Table
from curator.document.query.landmark_measures import sets_by_skeleton
from curator.layouts import Label, Layout
from curator.layouts.skeletons import Skeleton
from curator.object_class import ObjectClass

_TOLERANCE = 0.001
"""Of the image's side. Rounding puts many a sound box that far outside."""


@dataclass(frozen=True, eq=False)
class Classes:
    """The class of each record, or of each box, as it is stored."""

    noun: str
    owners: Rows
    codes: Ints
    """Positions in `distinct`, whose first entry stands for no class."""
    distinct: list[ObjectClass]
    names: Mapping[int, str]

    @classmethod
    def of(cls, noun: str, owners: Rows, ids: Column, texts: Column, names: Mapping[int, str]) -> Classes:
        id_codes, all_ids = encode_values(ids)
        text_codes, all_texts = encode_values(texts)
        pairs = id_codes * len(all_texts) + text_codes
        codes, all_pairs = encode_values(arrow.nullable(pairs, pairs != 0))
        places = (divmod(pair or 0, len(all_texts)) for pair in all_pairs)
        return cls(noun, owners, codes, [ObjectClass(all_ids[i], all_texts[t]) for i, t in places], names)

    @cached_property
    def known_texts(self) -> set[str]:
        return set(self.names.values())

    @cached_property
    def counts(self) -> dict[ObjectClass, int]:
        counts = np.bincount(self.codes, minlength=len(self.distinct)).tolist()
        return dict(zip(self.distinct[1:], counts[1:], strict=True))

    def totals(self) -> Counter[Label | None]:
        """Count the uses of each class: by id, or by name where there is no id."""
        totals = Counter[Label | None]()
        for class_, count in self.counts.items():
            totals[class_.key] += count
        return totals

    def have_id(self, id_: int) -> Mask:
        return np.array([class_.id == id_ for class_ in self.distinct])[self.codes]


def encode_values(column: Column) -> tuple[Ints, list[Any]]:
    """Return each value's position in a list of the distinct ones, and that list. Null is at position 0."""
    if column.null_count == len(column):
        return np.zeros(len(column), np.int64), [None]
    encoded = arrow.unchunk(column).dictionary_encode()
    return arrow.numbers(encoded.indices, -1).astype(np.int64) + 1, [None, *encoded.dictionary.to_pylist()]


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows that findings can point to."""

    records: Ints
    within: Mapping[str, Array]
    """`frame` and `object`, if the rows are objects."""

    def hits(self, where: Array, template: str, **columns: ArrayLike) -> Hits:
        """Make findings at the rows that `where` selects."""
        return Hits.at(where, self.records, template, **self.within, **columns)


@dataclass(frozen=True, eq=False)
class Objects(Rows):
    """Rows that are shapes in images."""

    sizes: Array
    """The width and height of each object's image; or 1 and 1, if that is not known."""
    fractions: bool

    @cached_property
    def in_pixels(self) -> Mask:
        return np.asarray((self.sizes[0] > 1) | (not self.fractions))

    def are_outside(self, points: Array) -> Mask:
        """Say which points lie outside their images. The first axis is x and y."""
        bounded = (self.sizes[0] > 1) | self.fractions
        outside = np.zeros(points.shape[1:], bool)
        for along, side in zip(points, self.sizes, strict=True):
            outside |= (along < -_TOLERANCE * side) | ((along > (1 + _TOLERANCE) * side) & bounded)
        return outside


@dataclass(frozen=True, eq=False)
class Boxes(Objects):
    """The boxes of many records."""

    corners: Array
    """Rows of left, top, right and bottom, in pixels."""

    @cached_property
    def sides(self) -> Array:
        return np.asarray(self.corners[2:] - self.corners[:2])

    @classmethod
    def of(cls, table: Table, records: Table, layout: Layout) -> Boxes:
        owners, within = _keys(table)
        sizes = _image_sizes(records, owners)
        later = np.flatnonzero(within["frame"])
        if len(later):  # A later frame may have a size of its own.
            own = np.rint(_stack_columns(table, "cx", "cy") / _stack_columns(table, "rel_x", "rel_y"))[
                :, later
            ]
            sizes[:, later] = np.where(np.isfinite(own), own, sizes[:, later])
        fractions = layout.boxes is None or layout.boxes.units == "fractions"
        return cls(owners, within, sizes, fractions, _stack_columns(table, "xmin", "ymin", "xmax", "ymax"))


@dataclass(frozen=True, eq=False)
class Landmarks(Objects):
    """The sets of each record's first frame that have the usual number of points."""

    points: Array
    """Shape (2, points, sets), in pixels. NaN where unlabelled, and at the padding (0, 0) or (−1, −1)."""
    boxes: Array
    """The corners of each set's box, or NaN."""
    skeletons: list[tuple[Skeleton, Mask]]
    """Each skeleton, and which sets have it."""

    @classmethod
    def of(cls, columns: Columns, boxes: Boxes, layout: Layout) -> Landmarks:
        table = columns.landmarks
        spec = layout.landmarks
        lengths = arrow.list_lengths(table["xy"]) // 2
        count = (spec and spec.count) or int(np.bincount(lengths, minlength=1).argmax())
        usual = (lengths == count) & (arrow.numbers(table["frame"]) == 0)
        if not usual.all():
            table = table.filter(usual)
        owners, within = _keys(table)
        sizes = _image_sizes(columns.records, owners)
        fractions = spec is None or spec.units == "fractions"
        flat = arrow.numbers(arrow.unchunk(table["xy"]).flatten())
        points = np.ascontiguousarray(flat.reshape(len(table), count, 2).T, np.float32)
        minus_one = -sizes[:, None] if fractions else -1
        points[:, (points == 0).all(axis=0) | (points == minus_one).all(axis=0)] = np.nan
        corners = np.full((4, len(owners)), np.nan, np.float32)
        if len(boxes.records):
            rows = (boxes.records.searchsorted(owners) + within["object"]).clip(max=len(boxes.records) - 1)
            own = (boxes.records[rows] == owners) & (boxes.within["object"][rows] == within["object"])
            corners = np.where(own, boxes.corners.take(rows, axis=1), corners)
        return cls(
            owners, within, sizes, fractions, points, corners, sets_by_skeleton(table, columns, spec, count)
        )


def _keys(table: Table) -> tuple[Ints, dict[str, Array]]:
    return arrow.numbers(table["record"]), {name: arrow.numbers(table[name]) for name in ("frame", "object")}


def _stack_columns(table: Table, *names: str) -> Array:
    return np.stack([arrow.numbers(table[name], 1) for name in names], dtype=np.float32, casting="unsafe")


def _image_sizes(records: Table, owners: Ints) -> Array:
    """Return the width and height of each of these records, in two rows."""
    numbers = arrow.numbers(records["record"])
    has_every_record = len(numbers) and numbers[-1] == len(numbers) - 1
    rows = owners if has_every_record else numbers.searchsorted(owners)
    return _stack_columns(records, "width", "height").take(rows, axis=1)
