"""Features as columns.

A feature is the column `length:NAME`, which is null where a record lacks it, and a column of lists for
each kind that it has: `int64:NAME`, `float:NAME` or `bytes:NAME`. Pixels, vertices and very long lists are
kept as empty lists, and bytes that are not short text as nulls. `cut_short` and `incomplete` say where.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import NO_INTS, Ints
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Column, Table, lists_of
from curator.layouts import Layout
from curator.layouts.shapes.attributes import holds_vertices
from curator.messages import Feature, Kind, Record
from curator.messages.values import as_text

MAX_VALUES = 512
MAX_TEXT_BYTES = 1024
_NO_LIMIT = (1 << 31) - 1
LISTED_KINDS = (Kind.INT, Kind.FLOAT, Kind.BYTES)
_LENGTH = "length:"


def shown_name(name: str) -> str:
    """Spell a feature's name as Arrow wants it: as valid UTF-8, with no NUL."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace").replace("\0", "\\x00")


def length_column(name: str) -> str:
    """Name the column that holds a feature's lengths."""
    return _LENGTH + shown_name(name)


def values_column(name: str, kind: Kind) -> str:
    """Name the column that holds a feature's values of one kind."""
    return f"{kind}:{shown_name(name)}"


def columns_of(name: str) -> list[str]:
    """Name every column that a feature may have."""
    return [length_column(name), *(values_column(name, kind) for kind in LISTED_KINDS)]


def feature_columns(table: Table) -> list[str]:
    """Name a table's columns that belong to features. No other has a colon."""
    return [name for name in table.column_names if ":" in name]


def feature_names(table: Table) -> list[str]:
    """Name the features that have columns in a table."""
    return [name.removeprefix(_LENGTH) for name in table.column_names if name.startswith(_LENGTH)]


def column_or_none(table: Table, name: str) -> Column | None:
    return table[name] if table.schema.get_field_index(name) >= 0 else None


def lists_by_kind(table: Table, name: str) -> dict[Kind, Column]:
    """Return a feature's column for each kind that some record has, the commonest first."""
    columns = {kind: column_or_none(table, values_column(name, kind)) for kind in LISTED_KINDS}
    present = [(kind, column) for kind, column in columns.items() if column is not None]
    held = [(kind, column) for kind, column in present if column.null_count < len(column)]
    return dict(sorted(held, key=lambda item: item[1].null_count))


def of_feature(table: Table, name: str) -> Table:
    """Select `record` and one feature's columns."""
    columns = {each: column_or_none(table, each) for each in ("record", *columns_of(name))}
    return pa.table({each: column for each, column in columns.items() if column is not None})


def cut_short(table: Table, name: str, kinds: Collection[Kind] = LISTED_KINDS) -> Ints:
    """Find the records whose list of one of these kinds was left out, being long or pixels."""
    held = lists_by_kind(table, name)
    kept = sum(len(pc.list_flatten(lists)) for lists in held.values())
    if not held or kept == pc.sum(table[length_column(name)]).as_py():
        return NO_INTS
    lengths = arrow.numbers(table[length_column(name)])
    is_cut = np.zeros(len(table), bool)
    for kind, lists in held.items():
        if kind in kinds:
            is_cut |= arrow.is_valid(lists) & (arrow.list_lengths(lists) < lengths)
    return arrow.numbers(table["record"].filter(is_cut))


def incomplete(table: Table, name: str) -> Ints:
    """Find the records of which any value was left out: those cut short, and those with long bytes."""
    numbers = cut_short(table, name)
    texts = column_or_none(table, values_column(name, Kind.BYTES))
    if texts is None:
        return numbers
    values = pc.list_flatten(texts)
    if not values.null_count:
        return numbers
    owners = np.repeat(arrow.numbers(table["record"]), arrow.list_lengths(texts))
    return np.union1d(numbers, owners[~arrow.is_valid(values)])


def embedded_image_features(layout: Layout) -> frozenset[str]:
    """Name the features that hold the images themselves, and not their paths. The columns leave them out."""
    if layout.image.encoding == "path":
        return frozenset()
    return layout.pixel_features & layout.image_features


def max_values(name: str, layout: Layout | None) -> int:
    """Return the length above which a feature's lists are left out. Without a layout, none is."""
    if layout is None:
        return _NO_LIMIT
    if holds_vertices(layout, name):
        return 0
    return 0 if name in embedded_image_features(layout) else MAX_VALUES


def from_records(
    records: Sequence[Record], layout: Layout | None, names: Collection[str]
) -> dict[str, Column]:
    """Make the columns of these features. Without a layout, nothing is left out."""
    columns = {}
    for name in dict.fromkeys(name for record in records for name in record if name in names):
        features = [record.get(name) for record in records]
        lengths = [None if feature is None else len(feature) for feature in features]
        columns[length_column(name)] = pa.array(lengths, pa.int32())
        limits = [max_values(name, layout)] * len(features)
        for kind in {feature.kind for feature in features if feature is not None} - {Kind.NONE}:
            columns[values_column(name, kind)] = list_column(features, kind, limits, layout is None)
    return columns


def list_column(
    features: Sequence[Feature | None], kind: Kind, limits: Sequence[int], all_bytes: bool = False
) -> Column:
    """Make a column of the features of one kind. A list that is longer than its limit is left empty."""
    is_held = np.zeros(len(features), bool)
    lengths = np.zeros(len(features), np.int64)
    kept = []
    for row, feature in enumerate(features):
        if feature is not None and feature.kind is kind:
            is_held[row] = True
            if 0 < len(feature) <= limits[row]:
                lengths[row] = len(feature)
                kept.append(feature.values)
    if kind is Kind.BYTES:
        to_text = _any_text if all_bytes else short_text
        values = pa.array([to_text(value) for each in kept for value in each], pa.string())
    else:
        values = pa.array(np.concatenate([np.empty(0, np.int64 if kind is Kind.INT else np.float32), *kept]))
    return lists_of(values, lengths, is_held)


def short_text(value: bytes) -> str | None:
    """Return the value as a column holds it: as text, or as None if it is long or binary."""
    return as_text(value) if len(value) <= MAX_TEXT_BYTES else None


def _any_text(value: bytes) -> str:
    """Bytes that are not text become one character each, so that they can be compared and counted."""
    return as_text(value) or value.decode("latin-1")
