"""The tables that hold the figures of shapes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Ints
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Table

Row = dict[str, Any]

_KEYS = {"record": pa.int64(), "frame": pa.int32()}
_OBJECTS = {
    "object": pa.int32(),
    "label": pa.int64(),
    "name": pa.string(),
    "kind": pa.string(),  # Of its polygon, or else its mask, or else its rotated box. Null with none.
    "area": pa.float64(),
    "area_share": pa.float64(),
    "vertices": pa.int32(),
    "parts": pa.int32(),
    "box_iou": pa.float64(),  # Of its box with the bounds of its shape, both clipped to the image.
    "box_gap": pa.float64(),  # The furthest that an edge of one is from that of the other.
    "crosses_itself": pa.bool_(),
    "has_flat_part": pa.bool_(),
}
_MASKS = {
    "object": pa.int32(),  # Null for a class mask.
    "width": pa.int64(),
    "height": pa.int64(),
    "image_width": pa.int64(),
    "image_height": pa.int64(),
    "form": pa.string(),
    "is_empty": pa.bool_(),
}
_CLASS_PIXELS = {"value": pa.int64(), "pixels": pa.int64()}
_PROBLEMS = {"reason": pa.string()}
_SCHEMAS = [pa.schema(_KEYS | columns) for columns in (_OBJECTS, _MASKS, _CLASS_PIXELS, _PROBLEMS)]


class ShapeFigures(NamedTuple):
    """What has been measured in some records. Each table is ordered by its columns `record` and `frame`."""

    objects: Table
    """A row for each object of the records that store any shapes, so that they run beside the boxes."""
    masks: Table
    """A row for each stored mask."""
    class_pixels: Table
    """A row for each value in each class mask."""
    problems: Table
    """A row for each reason why something could not be measured."""

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[Row]] = ((), (), (), ())) -> ShapeFigures:
        """Make the tables from the rows of each. What a row leaves out is null."""
        pairs = zip(rows, _SCHEMAS, strict=True)
        return cls(*(pa.Table.from_pylist(list(own), schema) for own, schema in pairs))

    @classmethod
    def concatenate(cls, parts: Sequence[ShapeFigures]) -> ShapeFigures:
        return cls(*(pa.concat_tables(alike) for alike in zip(cls.of_rows(), *parts, strict=True)))

    def shift_numbers(self, by: int) -> ShapeFigures:
        """Return the same rows, with this much added to each record's number."""
        return ShapeFigures(*(table.set_column(0, "record", pc.add(table["record"], by)) for table in self))

    def with_records(self, numbers: Ints, new: ShapeFigures) -> ShapeFigures:
        """Return these figures with other rows for some records."""
        if not len(numbers):
            return self
        pairs = zip(self, new, strict=True)
        return ShapeFigures(*(arrow.replace_records(table, numbers, rows) for table, rows in pairs))
