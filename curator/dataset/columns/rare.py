"""Features that few records have, in a table with a row for each record and feature.

A column takes room in values record, whether it has the feature or not. So only common features get columns
of their own, which makes them *wide*. A feature is wide or rare in all the rows of one `Columns`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa

from curator.arrays import Ints, offsets_of
from curator.dataset.columns import arrow, features
from curator.dataset.columns.arrow import Column, Table
from curator.layouts import Layout
from curator.messages import Kind, Record

ALWAYS_WIDE = 64
"""So many features are wide, however few records have them."""
MAX_WIDE = 1000
_COMMON_SHARE = 1 / 8
NO_ROWS = pa.schema(
    {
        "record": pa.int64(),
        "name": pa.string(),
        "length": pa.int32(),
        Kind.INT.value: pa.list_(pa.int64()),
        Kind.FLOAT.value: pa.list_(pa.float32()),
        Kind.BYTES.value: pa.list_(pa.string()),
    }
).empty_table()
_PARTS = NO_ROWS.column_names[2:]
"""In the order of `features.columns_of`."""


def wide_names(feature_counts: Mapping[str, int], records: int) -> set[str]:
    """Choose the features that get columns, given how many of the records have each."""
    ranked = Counter(feature_counts).most_common(MAX_WIDE)
    common = {name for name, count in ranked if count >= _COMMON_SHARE * records}
    return common | {name for name, _ in ranked[:ALWAYS_WIDE]}


def merge(tables: Sequence[Table]) -> Table:
    """Join rows of different features, in the order of their records."""
    filled = [table for table in tables if len(table)]
    if not filled:
        return NO_ROWS
    return arrow.concatenate([NO_ROWS, *filled]).sort_by("record")


def from_records(numbers: Ints, records: Sequence[Record], wide: Collection[str], layout: Layout) -> Table:
    """Make rows of the decoded features that are not wide."""
    entries = [
        (number, name, feature)
        for number, record in zip(numbers.tolist(), records, strict=True)
        for name, feature in record.items()
        if name not in wide
    ]
    if not entries:
        return NO_ROWS
    owners, names, values = zip(*entries, strict=True)
    limit_of = {name: features.max_values(name, layout) for name in set(names)}
    limits = [limit_of[name] for name in names]
    columns = {
        "record": pa.array(owners, pa.int64()),
        "name": pa.array(map(features.shown_name, names), pa.string()),
        "length": pa.array(map(len, values), pa.int32()),
    }
    for kind in features.LISTED_KINDS:
        columns[kind.value] = features.list_column(values, kind, limits)
    return pa.table(columns)


def from_wide(table: Table, name: str) -> Table:
    """Make rows of a feature's columns."""
    columns = {"record": table["record"], "name": pa.repeat(features.shown_name(name), len(table))}
    for part, column_name in zip(_PARTS, features.columns_of(name), strict=True):
        column = features.column_or_none(table, column_name)
        columns[part] = pa.nulls(len(table), NO_ROWS[part].type) if column is None else column
    rows = pa.table(columns)
    return rows.filter(arrow.is_valid(rows["length"])) if rows["length"].null_count else rows


def as_columns(rows: Table, name: str) -> dict[str, Column]:
    """Name the parts of one feature's rows as its columns would be named."""
    parts = zip(features.columns_of(name), rows.select(_PARTS).columns, strict=True)
    return {column_name: column for column_name, column in parts if column.null_count < len(column)}


def to_wide(rows: Table, name: str, numbers: Ints) -> dict[str, Column]:
    """Spread one feature's rows over the records with these numbers."""
    places = np.full(len(numbers), -1)
    places[np.searchsorted(numbers, arrow.numbers(rows["record"]))] = np.arange(len(rows))
    indices = arrow.nullable(places, places >= 0)
    return {column_name: column.take(indices) for column_name, column in as_columns(rows, name).items()}


def by_name(table: Table) -> dict[str, Table]:
    """Divide rows by their feature."""
    if not len(table):
        return {}
    coded = arrow.unchunk(table["name"].dictionary_encode())
    codes = arrow.numbers(coded.indices)
    ordered = table.drop_columns(["name"]).take(np.argsort(codes, kind="stable"))
    edges = offsets_of(np.bincount(codes)).tolist()
    return {name: ordered[edges[at] : edges[at + 1]] for at, name in enumerate(coded.dictionary.to_pylist())}
