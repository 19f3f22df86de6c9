"""The columns of features, read as arrays of numbers or of text."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Array, Ints, Mask, offsets_of
from curator.dataset.columns import arrow, features
from curator.dataset.columns.arrow import Column, Table
from curator.messages import Kind

NUMERIC = (Kind.INT, Kind.FLOAT)
TEXT = (Kind.BYTES,)
_LARGEST_EXACT_DOUBLE = 1 << 53


class Lists(NamedTuple):
    """One feature of many records, with their values end to end."""

    lengths: Ints
    starts: Ints
    values: Column
    needs_decoding: Mask
    """The records whose values are not all here: they are of another kind, or were left out."""

    @property
    def numbers(self) -> Array:
        return arrow.numbers(self.values)

    @property
    def are_text(self) -> bool:
        return bool(self.values.type == pa.string())

    def at(self, rows: Ints, positions: Ints | int) -> Column:
        """Return one value of each of these lists, or null where the list is too short."""
        if len(rows) == len(self.lengths) == len(self.values) and self._is_every_value(rows, positions):
            return self.values
        exists = positions < self.lengths[rows]
        if not exists.any():
            return pa.nulls(len(rows), self.values.type)
        return self.values.take(arrow.nullable(self.starts[rows] + positions, exists))

    def _is_every_value(self, rows: Ints, positions: Ints | int) -> bool:
        """Say whether each list has one value, and all of those are asked for in order."""
        return not np.any(positions) and bool((self.lengths == 1).all() and (rows == self.starts).all())

    def texts_at(self, rows: Ints, positions: Ints | int) -> Column:
        """Do as `at` does, with null for an empty text."""
        texts = self.at(rows, positions)
        if texts.null_count == len(texts):
            return texts
        return pc.if_else(pc.equal(texts, ""), None, texts)

    def integers_at(self, rows: Ints, positions: Ints | int) -> tuple[Column, Mask]:
        """Do as `at` does, as integers. Return too `needs_decoding`, with the records that hold fractions."""
        values = self.at(rows, positions)
        if values.type == pa.int64():
            return values, self.needs_decoding
        floats = arrow.numbers(values)
        with np.errstate(invalid="ignore"):
            is_integer = (np.abs(floats) < _LARGEST_EXACT_DOUBLE) & (floats == np.rint(floats))
        needs_decoding = self.needs_decoding.copy()
        needs_decoding[rows[~is_integer]] = True
        integers = np.where(is_integer, floats, 0).astype(np.int64)
        return arrow.nullable(integers, arrow.is_valid(values)), needs_decoding


class FeatureTable:
    """Reads features by name from a table that has their columns. A name of None is a feature of nobody."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.rows = np.arange(len(table))

    def lengths(self, name: str | None) -> Ints:
        """Return how many values each record has."""
        column = features.column_or_none(self._table, features.length_column(name)) if name else None
        if column is None:
            return np.zeros(len(self.rows), np.int64)
        return arrow.numbers(column).astype(np.int64)

    def has_kind(self, name: str, kind: Kind) -> Mask:
        """Return which records have the feature, of this kind."""
        column = features.column_or_none(self._table, features.values_column(name, kind))
        if column is None:
            return np.zeros(len(self.rows), bool)
        return arrow.is_valid(column)

    def lists(self, name: str | None, kinds: tuple[Kind, ...] = NUMERIC) -> Lists:
        """Return the values of the commonest of these kinds. A list of any other kind counts as empty."""
        true_lengths = self.lengths(name)
        by_kind = features.lists_by_kind(self._table, name) if name else {}
        columns = [column for kind, column in by_kind.items() if kind in kinds]
        if not columns:
            zeros = np.zeros_like(true_lengths)
            no_values = pa.nulls(0, pa.string() if kinds == TEXT else pa.int64())
            return Lists(zeros, zeros, no_values, true_lengths > 0)
        column = arrow.unchunk(columns[0])
        lengths = arrow.list_lengths(column).astype(np.int64)
        offsets = offsets_of(lengths)
        values = column.flatten()
        needs_decoding = lengths != true_lengths
        if values.null_count:
            left_out = np.flatnonzero(~arrow.is_valid(values))
            needs_decoding[np.searchsorted(offsets, left_out, "right") - 1] = True
        return Lists(lengths, offsets[:-1], values, needs_decoding)
