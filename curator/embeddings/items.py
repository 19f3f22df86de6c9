"""The records or boxes that rows speak of, as the columns now have them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from curator.arrays import Array, Floats, Ints, spread
from curator.dataset.columns import Columns, arrow
from curator.dataset.columns.arrow import Column
from curator.document.attachments import GONE
from curator.document.query.scopes import Values
from curator.geometry import iou, sort_corners
from curator.object_class import ObjectClass

NO_CLASS = -1
_SAME_PLACE = 0.01
"""In pixels."""
_LEAST_IOU = 0.7
"""A box that has moved further shows something else than what was embedded."""


@dataclass(frozen=True, eq=False)
class Items:
    """Every record, or every box. Each is known by its position in its table."""

    columns: Columns
    are_boxes: bool

    def __len__(self) -> int:
        return len(self.columns.boxes) if self.are_boxes else len(self.columns)

    @cached_property
    def records(self) -> Ints:
        return arrow.numbers(self.columns.boxes["record"]) if self.are_boxes else np.arange(len(self))

    @cached_property
    def objects(self) -> Ints:
        """Each box's position in its frame."""
        return arrow.numbers(self.columns.boxes["object"])

    @cached_property
    def first_frame(self) -> Ints:
        """The boxes that can have a row."""
        return np.flatnonzero(arrow.numbers(self.columns.boxes["frame"]) == 0)

    def corners(self, positions: Ints) -> Floats:
        sides = ("xmin", "ymin", "xmax", "ymax")
        return np.stack([arrow.numbers(self.columns.boxes[side])[positions] for side in sides], axis=1)

    @cached_property
    def classes(self) -> tuple[list[ObjectClass], Ints]:
        """The classes that occur, and each item's position among them, or `NO_CLASS`."""
        if self.are_boxes:
            return _encode_classes(self.columns.boxes["label"], self.columns.boxes["name"])
        table = self.columns.records
        return _encode_classes(table["label_number"], pc.coalesce(table["label_text"], table["label_name"]))

    def locate(self, records: Ints, boxes: Floats | None) -> Ints:
        """Find the item of each row, or `GONE`."""
        if boxes is None:
            return np.where(records < len(self), records, GONE)
        found = np.full(len(records), GONE)
        found[self._match_in_order(records, boxes, found)] = GONE
        self._match_by_overlap(records, boxes, found)
        return found

    def values(self, positions: Ints, column: Column) -> Values:
        """Make a filter's column of values for some items. The others have null."""
        sources = np.full(len(self), GONE)
        sources[positions] = np.arange(len(positions))
        lengths = arrow.numbers(self.columns.records["boxes"]) if self.are_boxes else None
        return Values(column.take(arrow.nullable(sources, sources != GONE)), lengths)

    def _match_in_order(self, records: Ints, boxes: Floats, found: Ints) -> Array:
        """Pair each record's rows with its boxes in turn. Return the rows for which that is wrong."""
        if not len(self.first_frame):
            return np.ones(len(records), bool)
        order = np.argsort(records, kind="stable")
        ordered = records[order]
        ranks = np.arange(len(order)) - np.searchsorted(ordered, ordered)
        places = np.searchsorted(self.records[self.first_frame], ordered) + ranks
        found[order] = self.first_frame.take(places, mode="clip")
        with np.errstate(invalid="ignore"):
            shifts = np.abs(sort_corners(self.corners(found)) - sort_corners(boxes))
        is_right = (self.records[found] == records) & (shifts < _SAME_PLACE).all(axis=1)
        is_right[order] &= places < len(self.first_frame)
        return np.asarray(~is_right)

    def _match_by_overlap(self, records: Ints, boxes: Floats, found: Ints) -> None:
        """Give the rows that are left the free boxes of their records, the greatest overlap first."""
        rows = np.flatnonzero(found == GONE)
        free = self.first_frame[~np.isin(self.first_frame, found)]
        starts = np.searchsorted(self.records[free], records[rows])
        owners, offsets = spread(np.searchsorted(self.records[free], records[rows], "right") - starts)
        rows = rows[owners]
        candidates = free[starts[owners] + offsets]
        with np.errstate(all="ignore"):
            overlaps = iou(sort_corners(boxes[rows]), sort_corners(self.corners(candidates)))
        close = np.flatnonzero(overlaps >= _LEAST_IOU)
        taken = set()
        for pair in close[np.argsort(-overlaps[close], kind="stable")]:
            if found[rows[pair]] == GONE and candidates[pair] not in taken:
                found[rows[pair]] = candidates[pair]
                taken.add(candidates[pair])


def class_title(class_: ObjectClass) -> str:
    return class_.name or str(class_.id)


def _encode_classes(ids: Column, names: Column) -> tuple[list[ObjectClass], Ints]:
    """Tell classes apart by id, and by name where there is no id."""
    id_codes = arrow.unchunk(ids).dictionary_encode()
    name_codes = arrow.numbers(arrow.unchunk(names).dictionary_encode().indices, NO_CLASS)
    keys = np.where(name_codes == NO_CLASS, NO_CLASS, name_codes + len(id_codes.dictionary))
    keys = np.where(arrow.is_valid(ids), arrow.numbers(id_codes.indices), keys)
    classed = np.flatnonzero(keys != NO_CLASS)
    _, firsts, inverse = np.unique(keys[classed], return_index=True, return_inverse=True)
    codes = np.full(len(keys), NO_CLASS)
    codes[classed] = inverse
    pairs = zip(ids.take(classed[firsts]).to_pylist(), names.take(classed[firsts]).to_pylist(), strict=True)
    return [ObjectClass(*pair) for pair in pairs], codes
