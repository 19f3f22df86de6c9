"""Columns straight from those of a Parquet or Arrow table. No payload is made, and no image is read whole."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import NO_INTS, Ints, Mask, offsets_of
from curator.containers import Source
from curator.containers.columnar.leaves import BINARY, NULL, NULL_INTEGER, TEXT, Leaf
from curator.containers.columnar.source import ColumnarSource, FieldPath, Run
from curator.containers.revisions import Reader
from curator.dataset.columns import arrow, features
from curator.dataset.columns.annotations import can_vectorise, derive_columns
from curator.dataset.columns.arrow import Column
from curator.dataset.columns.headers import Headers, ImageBytes, read_headers
from curator.dataset.columns.reader import Chunk
from curator.dataset.columns.tables import Columns
from curator.layouts import Layout
from curator.messages import Kind, Message
from curator.messages.rows import TableRow, kind_of

_HEAD_BYTES = features.MAX_TEXT_BYTES + 1
"""Enough for the header of a usual image, and to tell that a value is no short text."""
_LONG_HEAD_BYTES = 80 << 10
"""Enough for a JPEG that has a thumbnail in its EXIF data."""
_POOLED_BYTES = 8 << 20
_JPEG_START = b"\xff\xd8"
_JPEG_SCAN = b"\xff\xda"
_NO_BYTES = np.zeros(1, np.uint8)
"""An empty array cannot be indexed."""
_CONTROL_CHARACTERS = r"[\x00-\x08\x0b\x0c\x0e-\x1f]"


class _Flat(NamedTuple):
    """One leaf of many rows, with its values end to end."""

    values: Column
    lengths: Ints
    is_present: Mask
    item_counts: Ints
    item_lengths: Ints
    """How many items each row's outer list has, and how many values each of those."""
    needs_decoding: Mask


def read_table(source: Source, message: Message, layout: Layout) -> Iterator[Chunk] | None:
    """Make the rows of all a source's records. None if it is no table, or the layout needs its payloads."""
    if not isinstance(source, ColumnarSource) or not isinstance(message, TableRow):
        return None
    if set(source.leaves) != set(message.leaves) or not can_vectorise(layout):
        return None
    image = next((leaf for leaf in source.leaves if leaf.name == layout.image.feature), None)
    if image and (image.dtype != BINARY or image.sizes):
        return None
    return _chunks(source, layout, image)


def _chunks(source: ColumnarSource, layout: Layout, image: Leaf | None) -> Iterator[Chunk]:
    field: FieldPath = tuple(map(str, image.steps)) if image else ()
    spec = layout.image
    states_size = isinstance(spec.width, str) and isinstance(spec.height, str)
    is_file = spec.encoding in ("auto", "encoded")
    first = 0
    for run in _pooled(source.sketches(_read_head, field if states_size and is_file else ())):
        numbers = np.arange(first, first + len(run.sound))
        first += len(numbers)
        yield _chunk_of(source, run, numbers, layout, field)


def _pooled(runs: Iterable[Run]) -> Iterator[Run]:
    """Join runs that were read alike. Starting on one costs as much as a thousand rows."""
    for _, alike in itertools.groupby(runs, lambda run: (run.rows is None, run.spared, set(run.sizes))):
        pool: list[Run] = []
        size = 0
        for run in alike:
            pool.append(run)
            size += _POOLED_BYTES if run.rows is None else run.rows.nbytes
            if size >= _POOLED_BYTES:
                yield _joined(pool)
                pool = []
                size = 0
        if pool:
            yield _joined(pool)


def _joined(runs: list[Run]) -> Run:
    if len(runs) == 1:
        return runs[0]
    (rows,) = pa.Table.from_batches([run.rows for run in runs]).combine_chunks().to_batches()
    sizes = {field: np.concatenate([run.sizes[field] for run in runs]) for field in runs[0].sizes}
    return runs[-1]._replace(rows=rows, sound=np.concatenate([run.sound for run in runs]), sizes=sizes)


def _read_head(read: Reader, start: int, size: int) -> bytes:
    head = bytes(read(start, min(size, _HEAD_BYTES)))
    if head.startswith(_JPEG_START) and (_JPEG_SCAN not in head or b"Exif" in head[:64]):
        return bytes(read(start, min(size, _LONG_HEAD_BYTES)))
    return head


def _chunk_of(source: ColumnarSource, run: Run, numbers: Ints, layout: Layout, image: FieldPath) -> Chunk:
    feature_columns: dict[str, Column] = {}
    needs_decoding = ~run.sound
    headers = read_headers(_NO_BYTES, ImageBytes(NO_INTS, NO_INTS, NO_INTS, NO_INTS), len(numbers))
    for leaf in source.leaves if run.rows is not None else ():
        flat = _flatten(source.converter.plain_column(run.rows, str(leaf.steps[0])), leaf)
        needs_decoding = needs_decoding | flat.needs_decoding
        if not flat.is_present.any():
            continue
        if leaf.steps == image:
            headers = _read_headers(flat, run.sizes.get(image))
        feature_columns |= _columns_of(leaf.name, leaf.dtype, flat, layout)
        if leaf.lengths_name:
            lengths = flat._replace(values=pa.array(flat.item_lengths), lengths=flat.item_counts)
            feature_columns |= _columns_of(leaf.lengths_name, "int64", lengths, layout)
    columns, not_derived = derive_columns(numbers, feature_columns, headers, layout)
    if run.spared:
        records = arrow.with_columns(columns.records, {"image_bytes": pa.nulls(len(numbers), pa.int64())})
        columns = Columns(records, columns.shapes)
        not_derived |= ~arrow.is_valid(records["width"])
    return Chunk(columns, numbers[needs_decoding | not_derived])


def _flatten(column: Column, leaf: Leaf) -> _Flat:
    """Follow a leaf's steps through a column, as `Leaf.nested` and `Leaf.flat` do for one row."""
    count = len(column)
    is_present = None
    needs_decoding = np.zeros(count, bool)
    edges = np.arange(count + 1)
    item_counts = NO_INTS
    item_edges = NO_INTS
    for step in leaf.steps[1:]:
        if isinstance(step, str):
            column = column.flatten()[column.type.get_field_index(step)]
            continue
        offsets = offsets_of(arrow.list_lengths(column))
        if is_present is None:
            is_present = arrow.is_valid(column)
            item_counts = np.diff(offsets)
            item_edges = np.arange(offsets[-1] + 1)
        else:
            item_edges = offsets[item_edges]
            needs_decoding |= np.diff(offsets_of(~arrow.is_valid(column))[edges]) > 0
        edges = offsets[edges]
        column = column.flatten()
    if is_present is None:
        is_present = arrow.is_valid(column)
        edges = offsets_of(is_present)
        column = column.drop_null() if column.null_count else column
    return _Flat(column, np.diff(edges), is_present, item_counts, np.diff(item_edges), needs_decoding)


def _columns_of(name: str, dtype: str, flat: _Flat, layout: Layout) -> dict[str, Column]:
    is_kept = flat.lengths <= features.max_values(name, layout)
    values = flat.values if is_kept.all() else flat.values.filter(np.repeat(is_kept, flat.lengths))
    lists = arrow.lists_of(_shown_values(values, dtype), flat.lengths * is_kept, flat.is_present)
    return {
        features.length_column(name): arrow.nullable(flat.lengths.astype(np.int32), flat.is_present),
        features.values_column(name, kind_of(dtype)): lists,
    }


def _shown_values(values: Column, dtype: str) -> Column:
    """Convert values to those of a feature's column, with the stand-ins for nulls."""
    if dtype == TEXT:
        texts = values.fill_null("")
        is_long = pc.greater(pc.binary_length(texts), features.MAX_TEXT_BYTES)
        is_left_out = pc.or_(is_long, pc.match_substring_regex(texts, _CONTROL_CHARACTERS))
        return pc.if_else(is_left_out, None, texts).cast(pa.string())
    if dtype in (BINARY, NULL):
        return pa.array([features.short_text(value or b"") for value in values.to_pylist()], pa.string())
    if kind_of(dtype) is Kind.FLOAT:
        return values.fill_null(np.nan)
    return values.cast(pa.int64(), safe=False).fill_null(NULL_INTEGER)


def _read_headers(flat: _Flat, sizes: Ints | None) -> Headers:
    """Read the headers of the images. `sizes` has each row's true size, if its image was cut."""
    images = flat.values.cast(pa.large_binary())
    _, offset_buffer, data_buffer = images.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(images) + 1, images.offset * 8)
    data = np.frombuffer(data_buffer, np.uint8) if data_buffer else _NO_BYTES
    true_sizes = np.diff(offsets) if sizes is None else sizes[flat.is_present]
    places = ImageBytes(np.flatnonzero(flat.is_present), offsets[:-1], offsets[1:], true_sizes)
    return read_headers(data, places, len(flat.is_present))
