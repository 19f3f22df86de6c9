"""The tables whose columns a filter names with a dot, as in `box.width`.

Each kind of shape is one. Values that are worked out beside the dataset, such as a comparison's, are
others: the parser and the query know a scope only by this interface.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from curator.arrays import Array
from curator.dataset.columns import Columns
from curator.dataset.columns.arrow import Column, Table
from curator.dataset.columns.shapes import BOXES, LANDMARKS, SHAPE_KINDS, ShapeKind
from curator.document.query.box_measures import BOX_MEASURES
from curator.document.query.figure_scopes import FigureScope, figure_scopes
from curator.document.query.landmark_measures import (
    POINT_PARTS,
    LandmarkSets,
    measures_for,
    own_skeletons,
    point_names,
    sets_by_skeleton,
)
from curator.layouts import Layout
from curator.layouts.skeletons import Skeleton


class Values(NamedTuple):
    """What one name stands for, in all the records."""

    column: Column
    lengths: Array | None = None
    """How many of the values each record has, unless each has one."""


class Scope(Protocol):
    """A table that a filter can name."""

    @property
    def names(self) -> Sequence[str]:
        """What may follow the dot, in lower case."""

    def has(self, name: str) -> bool:
        """Say whether a name may follow the dot. Other spellings than those in `names` may."""

    def values(self, columns: Columns, name: str) -> Values:
        """Return the values of one name, given the dataset's columns with the edits in effect."""


Scopes = Mapping[str, Scope | FigureScope]
"""By what precedes the dot, in lower case."""


@dataclass(frozen=True, eq=False)
class SideTable:
    """Derived columns, with a row for each record. Records beyond its end have no values yet."""

    table: Table
    charted: Sequence[str] = ()
    """The columns that are worth a chart."""

    @property
    def names(self) -> Sequence[str]:
        return list(self.table.column_names)

    def has(self, name: str) -> bool:
        return name in self.names

    def values(self, columns: Columns, name: str) -> Values:
        known = self.table[name][: len(columns)]
        unknown = pa.nulls(len(columns) - len(known), known.type)
        return Values(pa.chunked_array([*known.chunks, unknown]))

    def emptied(self) -> SideTable:
        """Return the same columns without values, to stand in while they are worked out again."""
        return SideTable(self.table[:0], self.charted)

    def holds_text(self, name: str) -> bool:
        return bool(pa.types.is_string(self.table[name].type))


@dataclass(frozen=True)
class _ShapeScope:
    kind: ShapeKind

    @property
    def names(self) -> Sequence[str]:
        return self.kind.measures

    def has(self, name: str) -> bool:
        return name in self.names

    def values(self, columns: Columns, name: str) -> Values:
        table = columns.shapes[self.kind.name]
        return Values(table[name], self.kind.rows_per_record(columns.records, table))


class _BoxScope(_ShapeScope):
    """The columns that the scan keeps, and those that are worked out from them."""

    @property
    def names(self) -> Sequence[str]:
        return (*self.kind.measures, *BOX_MEASURES)

    def values(self, columns: Columns, name: str) -> Values:
        if name not in BOX_MEASURES:
            return super().values(columns, name)
        with np.errstate(all="ignore"):
            measured = BOX_MEASURES[name](columns)
        return Values(pa.array(measured), self.kind.rows_per_record(columns.records, columns.boxes))


class _LandmarkScope:
    """The landmarks' columns. Where classes have their own skeletons, a name is null for the others."""

    def __init__(self, layout: Layout) -> None:
        assert layout.landmarks is not None
        self._spec = layout.landmarks
        skeletons = own_skeletons(self._spec, self._spec.count)
        self._parts = [_SkeletonColumns(skeleton, layout.boxes is not None) for skeleton in skeletons]

    @property
    def names(self) -> Sequence[str]:
        return list(dict.fromkeys(name for part in self._parts for name in part.names))

    def has(self, name: str) -> bool:
        return any(part.has(name) for part in self._parts)

    def values(self, columns: Columns, name: str) -> Values:
        owners = sets_by_skeleton(columns.landmarks, columns, self._spec, self._spec.count)
        measured: Array = np.zeros(len(columns.landmarks), np.int64)
        is_known = np.zeros(len(measured), bool)
        for part, (_, is_own) in zip(self._parts, owners, strict=True):
            if part.has(name):
                measured = np.where(is_own, part.values(columns, name), measured)
                is_known |= is_own
        column = pa.array(measured, mask=~is_known)
        return Values(column, LANDMARKS.rows_per_record(columns.records, columns.landmarks))


class _SkeletonColumns:
    """Measures of each object's landmarks, and each point's own values, as in `landmark.nose.x`."""

    def __init__(self, skeleton: Skeleton, has_boxes: bool) -> None:
        self._skeleton = skeleton
        self._points = point_names(self._skeleton)
        self._measures = measures_for(self._skeleton, has_boxes)

    @property
    def names(self) -> Sequence[str]:
        return [*self._measures, *(f"{point}.{part}" for point in self._points for part in POINT_PARTS)]

    def has(self, name: str) -> bool:
        point, _, part = name.partition(".")
        return name in self._measures or (part in POINT_PARTS and self._number(point) is not None)

    def values(self, columns: Columns, name: str) -> Array:
        with np.errstate(all="ignore"):
            return self._measure(LandmarkSets(columns, self._skeleton), name)

    def _measure(self, sets: LandmarkSets, name: str) -> Array:
        if name in self._measures:
            return self._measures[name](sets)
        point, _, part = name.partition(".")
        number = self._number(point)
        assert number is not None
        return sets.visibility(number) if part == "visibility" else sets.point(number)[:, "xy".index(part)]

    def _number(self, point: str) -> int | None:
        """Find a point by its name or number. Where sets have no stated length, any number will do."""
        if point in self._points:
            return self._points.index(point)
        if not re.fullmatch(r"[0-9]{1,6}", point):
            return None
        return int(point) if int(point) < len(self._points) or not self._points else None


def shape_scopes(layout: Layout | None = None) -> Scopes:
    """Make a scope of each kind of shape that has measures. All but the boxes' depend on the layout."""
    scopes: dict[str, Scope] = {
        name: _ShapeScope(kind) for name, kind in SHAPE_KINDS.items() if kind.measures
    }
    scopes[BOXES.name] = _BoxScope(BOXES)
    if layout and layout.landmarks:
        scopes[LANDMARKS.name] = _LandmarkScope(layout)
    return {**scopes, **figure_scopes(layout)} if layout else scopes
