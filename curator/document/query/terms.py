"""The values of what a condition names: one for each record, or any number, as of boxes and lists."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Ints, offsets_of
from curator.dataset.columns import arrow, features
from curator.dataset.columns.arrow import Column, Table
from curator.document.query.conditions import Term
from curator.document.query.scopes import Values
from curator.errors import CuratorError
from curator.messages import Kind

_TEXTS = pa.list_(pa.string())
_LARGEST_EXACT_FLOAT32 = 1 << 24


class Items(NamedTuple):
    """A row for each position in a record's boxes and lists, and one for each record that has none."""

    table: Table
    records: Ints
    positioned: int
    """How many rows are of the first sort. They come first, in order."""


class FeatureType(NamedTuple):
    """How a feature is seen, which must be the same in all records."""

    lists: Any
    """An Arrow type."""
    is_list: bool
    """Whether any record has several values."""

    @property
    def is_text(self) -> bool:
        return bool(self.lists == _TEXTS)

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """Those whose values can be seen so."""
        return features.LISTED_KINDS if self.is_text else (Kind.INT, Kind.FLOAT)


def feature_type(table: Table, name: str) -> FeatureType:
    """Decide how a feature is seen.

    Integers and floats together are floats. Of text and numbers, the commoner decides.
    """
    kinds = features.lists_by_kind(table, name)
    is_list = (pc.max(table[features.length_column(name)]).as_py() or 0) > 1
    if next(iter(kinds), None) is Kind.BYTES:
        return FeatureType(_TEXTS, is_list)
    if Kind.FLOAT not in kinds:
        return FeatureType(pa.list_(pa.int64()), is_list)
    if Kind.INT in kinds:
        extremes = pc.min_max(pc.list_flatten(kinds[Kind.INT])).as_py().values()
        if any(abs(extreme or 0) > _LARGEST_EXACT_FLOAT32 for extreme in extremes):
            return FeatureType(pa.list_(pa.float64()), is_list)
    return FeatureType(kinds[Kind.FLOAT].type, is_list)


def feature_lists(table: Table, name: str, seen_as: FeatureType) -> Column:
    """Return a feature's lists in one type. Text among numbers is left out."""
    held = features.lists_by_kind(table, name)
    columns = [lists.cast(seen_as.lists, safe=False) for kind, lists in held.items() if kind in seen_as.kinds]
    if not columns:
        return pa.nulls(len(table), seen_as.lists)
    return columns[0] if len(columns) == 1 else pc.coalesce(*columns)


def needs_values(term: Term, seen_as: FeatureType) -> bool:
    """Whether a feature's lengths are not enough for this term."""
    if term.form == "len":
        return seen_as.is_text and not seen_as.is_list
    return term.form != "count" and not (term.form == "null" and seen_as.is_text)


def derived_values(values: Values, term: Term) -> Values:
    """Return the values of a column that is no feature, in the form that the term asks for."""
    if term.form in ("list", "count"):
        raise CuratorError(f"{term} is not a feature, and so not a list.")
    return _in_form(values, term)


def feature_values(table: Table, term: Term, seen_as: FeatureType) -> Values:
    """Return the values of a feature, from a table that holds its columns."""
    if needs_values(term, seen_as):
        lists = feature_lists(table, term.name, seen_as)
    else:
        counts = table[features.length_column(term.name)].fill_null(0)
        if term.form != "null":
            return Values(counts)
        lists = arrow.lists_of(pa.repeat("", pc.sum(counts).as_py()), arrow.numbers(counts))
    items = pc.list_flatten(lists)
    lengths = arrow.list_lengths(lists)
    if term.form == "list":
        if (clean := without_nan(items)) is items:
            return Values(lists)
        return Values(arrow.lists_of(arrow.unchunk(clean), lengths, arrow.is_valid(lists)))
    if seen_as.is_list:
        return _in_form(Values(items, lengths), term)
    if len(items) < len(table):
        items = items.take(arrow.nullable(offsets_of(lengths)[:-1], lengths > 0))
    return _in_form(Values(items), term)


def of_records(values: Values, numbers: Ints) -> Values:
    """Return the values of only these records, which are in order."""
    start = int(numbers[0])
    stop = int(numbers[-1]) + 1
    if values.lengths is None:
        return Values(values.column[start:stop].take(numbers - start))
    lengths = values.lengths[start:stop]
    is_chosen = np.zeros(len(lengths), bool)
    is_chosen[numbers - start] = True
    items = values.column.slice(int(values.lengths[:start].sum()), int(lengths.sum()))
    return Values(items.filter(np.repeat(is_chosen, lengths)), lengths[is_chosen])


def _in_form(values: Values, term: Term) -> Values:
    column = values.column
    if term.form == "len":
        column = pc.utf8_length(column.cast(pa.string()))
    return values._replace(column=column if term.form == "nan" else without_nan(column))


def without_nan(column: Column) -> Column:
    """Turn NaN into null, which passes no comparison. To DuckDB, NaN is greater than any number."""
    if not pa.types.is_floating(column.type):
        return column
    is_nan = pc.is_nan(column)
    return pc.if_else(is_nan, None, column) if pc.any(is_nan).as_py() else column


def sort_keys(values: Values, descending: bool) -> Column:
    """Return one key for each record: of several values, the one that would come first."""
    column, lengths = values
    if lengths is None:
        return column
    if column.type == pa.string():
        coded = arrow.unchunk(column).dictionary_encode()
        column = pc.rank(coded.dictionary).take(coded.indices)
    if column.null_count:
        valid_before = offsets_of(arrow.is_valid(column))
        lengths = np.diff(valid_before[offsets_of(lengths)])
        column = column.drop_null()
    numbers = arrow.numbers(column)
    has_any = lengths > 0
    keys = np.zeros(len(lengths), numbers.dtype)
    pick = np.maximum if descending else np.minimum
    keys[has_any] = pick.reduceat(numbers, offsets_of(lengths)[:-1][has_any])
    return arrow.nullable(keys, has_any)


def align(values: Mapping[str, Values], count: int) -> Items:
    """Put values side by side in one table, since the lists of a record's objects run parallel."""
    list_lengths = [each.lengths for each in values.values() if each.lengths is not None]
    if not list_lengths:
        columns = {alias: each.column for alias, each in values.items()}
        return Items(pa.table(columns or {"nothing": pa.nulls(count, pa.bool_())}), np.arange(count), 0)
    longest = np.maximum.reduce(list_lengths)
    owners = np.repeat(np.arange(count), longest)
    without_items = np.flatnonzero(longest == 0)
    records = np.concatenate([owners, without_items])
    columns = {}
    for alias, (column, lengths) in values.items():
        if lengths is None:
            columns[alias] = column.take(records)
            continue
        if len(column) < len(owners):
            positions = np.arange(len(owners)) - offsets_of(longest)[owners]
            places = offsets_of(lengths)[owners] + positions
            column = column.take(arrow.nullable(places, positions < lengths[owners]))
        chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
        columns[alias] = pa.chunked_array([*chunks, pa.nulls(len(without_items), column.type)])
    return Items(pa.table(columns), records, len(owners))
