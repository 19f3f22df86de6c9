"""What each point of the map stands for, and its value in a column."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Array, Ints, offsets_of
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Column
from curator.document import Snapshot
from curator.document.attachments import GONE
from curator.document.query import Query
from curator.document.query.scopes import Values
from curator.document.query.terms import sort_keys
from curator.embeddings.items import Items
from curator.embeddings.vectors import Embeddings
from curator.jobs import Progress

WHOLE_RECORD = -1


@dataclass(frozen=True, eq=False)
class Points:
    """The arrays have an item for each point."""

    places: Array
    records: Ints
    objects: Ints
    """The object's index in its record, or `WHOLE_RECORD`."""
    box_rows: Ints | None = None
    """For objects: their rows in the table of boxes."""

    @classmethod
    def of_records(cls, embeddings: Embeddings, places: Array, snapshot: Snapshot) -> Points:
        rows = _shuffled_rows(embeddings, snapshot)
        return cls(places[rows], embeddings.records[rows], np.full(len(rows), WHOLE_RECORD))

    @classmethod
    def of_objects(cls, embeddings: Embeddings, places: Array, query: Query, progress: Progress) -> Points:
        """An object that was deleted, or moved far from where it was embedded, has no point."""
        assert embeddings.boxes is not None
        items = Items(query.current(progress), are_boxes=True)
        found = items.locate(embeddings.records, embeddings.boxes)
        rows = _shuffled_rows(embeddings, query.snapshot)
        rows = rows[found[rows] != GONE]
        objects = items.objects[found[rows]].astype(np.int64)
        return cls(places[rows], embeddings.records[rows], objects, found[rows])

    def __len__(self) -> int:
        return len(self.records)

    def values(self, query: Query, column: str, progress: Progress) -> Column:
        """Return a value for each point. Of a record's several, that is the largest number or the first."""
        values = query.values_of(column, progress)
        if self.box_rows is not None and values.lengths is not None:
            box_counts = arrow.numbers(query.current().records["boxes"])
            if np.array_equal(values.lengths, box_counts):
                return _take(values.column, self.box_rows)
        is_number = pa.types.is_floating(values.column.type) or pa.types.is_integer(values.column.type)
        if is_number and column != "box.label":
            return _take(sort_keys(values, descending=True), self.records)
        return _take(_firsts(values), self.records)


def _shuffled_rows(embeddings: Embeddings, snapshot: Snapshot) -> Ints:
    """Leave out what is dropped, and shuffle the rest: no class should hide another by coming later."""
    shuffled = np.random.default_rng(0).permutation(len(embeddings.records))
    is_live = np.zeros(len(shuffled), bool)
    is_live[embeddings.live_rows(snapshot)] = True
    return shuffled[is_live[shuffled]]


def _firsts(values: Values) -> Column:
    if values.lengths is None:
        return values.column
    return values.column.take(arrow.nullable(offsets_of(values.lengths)[:-1], values.lengths > 0))


def _take(column: Column, rows: Ints) -> Column:
    return arrow.unchunk(pc.take(column, arrow.nullable(rows, rows < len(column))))
