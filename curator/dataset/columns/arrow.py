"""Between numpy and Arrow, without copying where that is possible."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Array, Ints, Mask, offsets_of, runs

Table = Any
Column = Any
"""An array, chunked or not. Like `Table`, it has no published type."""
_MAX_SLICES = 64
_MAX_CHUNKS = 1024
_SHARED_LENGTHS = range(1 << 12, 1 << 17)


def nullable(values: Array, valid: Mask) -> Column:
    """Make an Arrow array that is null where `valid` is false."""
    if _is_uniform(values):
        values = _shared_progression(values[0], step=0)[: len(values)]
    values = np.ascontiguousarray(values)
    return pa.Array.from_buffers(
        pa.from_numpy_dtype(values.dtype), len(values), [_bitmap(valid), pa.py_buffer(values)]
    )


def lists_of(values: Column, lengths: Array, valid: Mask | None = None) -> Column:
    """Cut values into lists of these lengths."""
    if _is_uniform(lengths):
        offsets = _shared_progression(np.int32(0), step=int(lengths[0]))[: len(lengths) + 1]
    else:
        offsets = offsets_of(lengths).astype(np.int32)
    buffers = [None if valid is None else _bitmap(valid), pa.py_buffer(offsets)]
    return pa.Array.from_buffers(pa.list_(values.type), len(lengths), buffers, children=[values])


def _is_uniform(values: Array) -> bool:
    """Say whether these are many integers, all the same, as the sizes of crops are."""
    is_worthwhile = values.dtype.kind == "i" and len(values) in _SHARED_LENGTHS
    return is_worthwhile and bool((values == values[0]).all())


@functools.lru_cache(maxsize=32, typed=True)
def _shared_progression(first: np.integer[Any], step: int) -> Array:
    """Return first, first + step and so on, in memory that all such columns share."""
    values: Array = (first + step * np.arange(_SHARED_LENGTHS.stop)).astype(first.dtype)
    values.flags.writeable = False
    return values


def _bitmap(valid: Mask) -> Any:
    return None if valid.all() else pa.py_buffer(np.packbits(valid, bitorder="little"))


def unchunk(column: Column) -> Column:
    """Return a column as one array, whatever its chunks."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def numbers(column: Column, null: object = 0) -> Array:
    """Return a column as a numpy array, with `null` in place of nulls."""
    filled: Array = unchunk(column.fill_null(null) if column.null_count else column).to_numpy(False)
    return filled


def is_valid(column: Column) -> Mask:
    """Say which values are not null."""
    if column.null_count in (0, len(column)):
        return np.full(len(column), not column.null_count)
    return numbers(column.is_valid())


def list_lengths(column: Column) -> Array:
    """Return each list's length. A null list has none."""
    return numbers(pc.list_value_length(column))


def int64_or_none(number: int | None) -> int | None:
    """Return a number if it fits a column of integers."""
    return number if number is not None and -(1 << 63) <= number < 1 << 63 else None


def concatenate(tables: Sequence[Table]) -> Table:
    """Put tables end to end. A column that some lack is null there."""
    return pa.concat_tables(tables, promote_options="permissive")


def with_columns(table: Table, columns: dict[str, Column]) -> Table:
    """Return a table with these columns added or replaced."""
    return pa.table({**dict(zip(table.column_names, table.columns, strict=True)), **columns})


def replace_records(table: Table, records: Ints, rows: Table) -> Table:
    """Return `table`, which is ordered by `record`, with `rows` instead of the rows of these records."""
    owners = numbers(table["record"])
    new_owners = numbers(rows["record"])
    both = concatenate([table, rows])
    if np.count_nonzero(np.diff(records) != 1) >= _MAX_SLICES:
        kept = np.flatnonzero(~np.isin(owners, records))
        order = np.argsort(np.concatenate([owners[kept], new_owners]), kind="stable")
        return both.take(np.concatenate([kept, np.arange(len(table), len(both))])[order])
    # A few runs of records are spliced in, which copies nothing.
    slices: list[pa.Table] = []
    done = 0
    for stretch in runs(records):
        start, stop = np.searchsorted(owners, stretch).tolist()
        new_start, new_stop = (np.searchsorted(new_owners, stretch) + len(table)).tolist()
        slices += both[done:start], both[new_start:new_stop]
        done = stop
    result = pa.concat_tables([*filter(len, slices), both[done : len(table)]])
    return result.combine_chunks() if result["record"].num_chunks > _MAX_CHUNKS else result
