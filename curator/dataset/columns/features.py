"""Features as columns.

A feature is the column `length:NAME`, which is null where a record lacks it, and a column of lists for
each kind that it has: `int64:NAME`, `float:NAME` or `bytes:NAME`. Pixels and very long lists are kept as
empty lists, and bytes that are not short text as nulls. `cut_short` and `incomplete` say where that is.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import NO_INTS, Array, Ints, Mask, offsets_of
from curator.dataset.columns import arrow
from curator.dataset.columns.arrow import Column, Table, lists_of, nullable
from curator.dataset.columns.protobuf import lockstep
from curator.dataset.columns.protobuf.locating import Found, Located
from curator.layouts import Layout
from curator.messages import Feature, Kind, Record
from curator.messages.values import as_text

MAX_VALUES = 512
MAX_TEXT_BYTES = 1024
_NO_LIMIT = (1 << 31) - 1
LISTED_KINDS = (Kind.INT, Kind.FLOAT, Kind.BYTES)
_LENGTH = "length:"
_IS_CONTROL = np.array([as_text(bytes([byte & 0x7F])) is None and byte < 0x80 for byte in range(256)])


def shown_name(name: str) -> str:
    """Arrow wants valid UTF-8 and no NUL, which a feature's name need not be."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace").replace("\0", "\\x00")


def length_column(name: str) -> str:
    return _LENGTH + shown_name(name)


def values_column(name: str, kind: Kind) -> str:
    return f"{kind}:{shown_name(name)}"


def columns_of(name: str) -> list[str]:
    return [length_column(name), *(values_column(name, kind) for kind in LISTED_KINDS)]


def feature_columns(table: Table) -> list[str]:
    """The names of all the columns that belong to features. No other has a colon."""
    return [name for name in table.column_names if ":" in name]


def feature_names(table: Table) -> list[str]:
    return [name.removeprefix(_LENGTH) for name in table.column_names if name.startswith(_LENGTH)]


def column_or_none(table: Table, name: str) -> Column | None:
    return table[name] if table.schema.get_field_index(name) >= 0 else None


def lists_by_kind(table: Table, name: str) -> dict[Kind, Column]:
    """The kinds that some record has, the commonest first."""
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
    if texts is None or not (values := pc.list_flatten(texts)).null_count:
        return numbers
    owners = np.repeat(arrow.numbers(table["record"]), arrow.list_lengths(texts))
    return np.union1d(numbers, owners[~arrow.is_valid(values)])


def pixel_features(layout: Layout) -> set[str]:
    return set() if layout.image.encoding == "path" else {layout.image.feature, *layout.image.others}


def _limit(name: str, layout: Layout | None) -> int:
    if layout is None:
        return _NO_LIMIT
    return 0 if name in pixel_features(layout) else MAX_VALUES


def from_records(
    records: Sequence[Record], layout: Layout | None, names: Collection[str]
) -> dict[str, Column]:
    """Make the columns of these features. Without a layout, nothing is left out."""
    columns = {}
    for name in dict.fromkeys(name for record in records for name in record if name in names):
        features = [record.get(name) for record in records]
        columns[length_column(name)] = pa.array([f if f is None else len(f) for f in features], pa.int32())
        limits = [_limit(name, layout)] * len(features)
        for kind in {feature.kind for feature in features if feature is not None} - {Kind.NONE}:
            columns[values_column(name, kind)] = listed(features, kind, limits, layout is None)
    return columns


def listed(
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
        to_text = _any_text if all_bytes else _short_text
        values = pa.array([to_text(value) for each in kept for value in each], pa.string())
    else:
        values = pa.array(np.concatenate([np.empty(0, np.int64 if kind is Kind.INT else np.float32), *kept]))
    return lists_of(values, lengths, is_held)


def _short_text(value: bytes) -> str | None:
    return as_text(value) if len(value) <= MAX_TEXT_BYTES else None


def _any_text(value: bytes) -> str:
    """Bytes that are not text become one character each, so that they can be compared and counted."""
    return as_text(value) or value.decode("latin-1")


def from_wire(located: Located, layout: Layout | None) -> dict[str, Column]:
    """Make the columns of located features. Without a layout, lists of any length are kept.

    Records whose values are malformed are added to `odd`.
    """
    data, features, odd = located
    columns: dict[str, Column] = {}
    totals: dict[str, tuple[Array, Mask]] = {}
    for found in features:
        held = np.zeros(len(odd), bool)
        held[found.holders] = True
        limit = _limit(found.name, layout)
        lengths, values = _READERS[found.kind](data, found, odd, limit)
        before, held_before = totals.get(found.name, (0, False))
        totals[found.name] = lengths + before, held | held_before
        columns[length_column(found.name)] = nullable(*totals[found.name])
        if found.kind is not Kind.NONE:
            kept = lengths * (lengths <= limit)
            columns[values_column(found.name, found.kind)] = lists_of(values, kept, held)
    return columns


def _lengths(found: Found, counts: Array | None, records: int) -> Array:
    return np.bincount(found.stretches.owners, counts, records).astype(np.int32)


def _floats(data: Array, found: Found, odd: Mask, limit: int) -> tuple[Array, Column]:
    owners, _, starts, ends = found.stretches
    sizes = ends - starts
    odd[owners[sizes & 3 != 0]] = True
    lengths = _lengths(found, sizes >> 2, len(odd))
    kept = (sizes & ~3) * (lengths[owners] <= limit)
    return lengths, pa.array(lockstep.packed(data, starts, kept).view("<f4"))


def _integers(data: Array, found: Found, odd: Mask, limit: int) -> tuple[Array, Column]:
    owners, _, starts, ends = found.stretches
    if (unended := (ends > starts) & (data.take(ends - 1, mode="clip") > 0x7F)).any():
        odd[owners[unended]] = True
        ends = np.where(unended, starts, ends)
    values, value_ends = lockstep.varints(lockstep.packed(data, starts, ends - starts))
    edges = offsets_of(ends - starts)
    too_long = value_ends[np.diff(value_ends, prepend=0) > lockstep.MAX_VARINT_BYTES]
    odd[owners[np.searchsorted(edges, too_long) - 1]] = True
    one_each = np.array_equal(value_ends, edges[1:])
    counts = None if one_each else np.diff(np.searchsorted(value_ends, edges, "right"))
    lengths = _lengths(found, counts, len(odd))
    if lengths.max() > limit:
        values = values[np.repeat(lengths <= limit, lengths)]
    return lengths, pa.array(values.astype(found.width, copy=False).astype(np.int64, copy=False))


def _texts(data: Array, found: Found, odd: Mask, limit: int) -> tuple[Array, Column]:
    lengths = _lengths(found, None, len(odd))
    _, _, starts, ends = found.stretches.at(lengths[found.stretches.owners] <= limit)
    if not len(starts):
        return lengths, pa.array([], pa.string())
    is_text = ends - starts <= MAX_TEXT_BYTES
    ends = np.where(is_text, ends, starts)
    values = lockstep.gathered(data, starts, ends)
    controls = np.flatnonzero(_IS_CONTROL.take(lockstep.bytes_of(values)))
    is_text[np.searchsorted(offsets_of(ends - starts), controls, "right") - 1] = False
    if not is_text.all():
        values = pc.if_else(is_text, values, None)
    try:
        return lengths, values.cast(pa.string())
    except pa.ArrowInvalid:
        return lengths, pa.array([None if v is None else as_text(v) for v in values.to_pylist()], pa.string())


def _nothing(data: Array, found: Found, odd: Mask, limit: int) -> tuple[Array, Column]:
    return np.zeros(len(odd), np.int32), None


_READERS = {Kind.FLOAT: _floats, Kind.INT: _integers, Kind.BYTES: _texts, Kind.NONE: _nothing}
