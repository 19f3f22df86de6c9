"""The columns of features, read as arrays of numbers or of text."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from curator.arrays import Array, Ints, Mask, offsets_of
from curator.dataset.columns import arrow, features
from curator.dataset.columns.arrow import Column, Table
from curator.messages import Kind

NUMERIC = (Kind.INT, Kind.FLOAT)


class Lists(NamedTuple):
    """One feature of many records."""

    lengths: Ints
    starts: Ints
    values: Column

    @property
    def numbers(self) -> Array:
        return arrow.numbers(self.values)

    @property
    def are_text(self) -> bool:
        return bool(self.values.type == pa.string())

    def at(self, rows: Ints, positions: Ints | int) -> Column:
        """Null where a list is too short."""
        there = positions < self.lengths[rows]
        if not there.any():
            return pa.nulls(len(rows), self.values.type)
        return self.values.take(arrow.nullable(self.starts[rows] + positions, there))


class Reader:
    """Whatever cannot be read as asked counts as empty, and makes its record `odd`."""

    def __init__(self, table: Table, odd: Mask) -> None:
        self.table = table
        self.odd = odd
        self.rows = np.arange(len(odd))

    def lengths(self, name: str | None) -> Ints:
        column = features.column_or_none(self.table, features.length_column(name)) if name else None
        return np.zeros(len(self.odd), np.int64) if column is None else arrow.numbers(column).astype(np.int64)

    def has_kind(self, name: str, kind: Kind) -> Mask:
        column = features.column_or_none(self.table, features.values_column(name, kind))
        return np.zeros(len(self.odd), bool) if column is None else arrow.is_valid(column)

    def lists(self, name: str | None, kinds: tuple[Kind, ...] = NUMERIC) -> Lists:
        """Of the commonest of these kinds."""
        lengths = self.lengths(name)
        held = features.lists_by_kind(self.table, name) if name else {}
        if (column := next((held[kind] for kind in held if kind in kinds), None)) is None:
            self.odd |= lengths > 0
            none = np.zeros_like(lengths)
            return Lists(none, none, pa.nulls(0, pa.string() if kinds == (Kind.BYTES,) else pa.int64()))
        column = arrow.whole(column)
        kept = arrow.list_lengths(column).astype(np.int64)
        values = column.flatten()
        self.odd |= kept != lengths
        offsets = offsets_of(kept)
        if values.null_count:
            self.odd[np.searchsorted(offsets, np.flatnonzero(~arrow.is_valid(values)), "right") - 1] = True
        return Lists(kept, offsets[:-1], values)

    def integers(self, values: Column, rows: Ints) -> Column:
        """A record is odd if its value is a float that is no ordinary integer."""
        if values.type == pa.int64():
            return values
        floats = arrow.numbers(values)
        with np.errstate(invalid="ignore"):
            whole = (np.abs(floats) < 1 << 53) & (floats == np.rint(floats))
        self.odd[rows[~whole]] = True
        return arrow.nullable(np.where(whole, floats, 0).astype(np.int64), arrow.is_valid(values))
