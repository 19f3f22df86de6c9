"""The values of located features, as the columns that `columns.features` describes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import NO_INTS, Array, Ints, Mask, offsets_of
from curator.byte_ranges import bytes_of, concatenate_ranges, gather
from curator.dataset.columns import arrow, features
from curator.dataset.columns.arrow import Column
from curator.dataset.columns.headers import Headers, ImageBytes, read_headers
from curator.dataset.columns.protobuf import lockstep
from curator.dataset.columns.protobuf.locating import READABLE_BYTES, LocatedFeature
from curator.layouts import Layout
from curator.messages import Kind
from curator.messages.values import as_text

_IS_CONTROL = np.array([byte < 0x80 and as_text(bytes([byte])) is None for byte in range(256)])


class _Values(NamedTuple):
    lengths: Array
    """How many values each record has."""
    values: Column
    """End to end, but for those of the lists that are longer than the limit."""
    malformed: Ints = NO_INTS
    """Records that need decoding."""


def read_columns(
    data: Array, located: Iterable[LocatedFeature], record_count: int, layout: Layout | None
) -> tuple[dict[str, Column], Mask]:
    """Make the columns of these features. Return too which records need decoding.

    Without a layout, lists of any length are kept.
    """
    columns: dict[str, Column] = {}
    needs_decoding = np.zeros(record_count, bool)
    of_all_kinds: dict[str, tuple[Array, Mask]] = {}
    for feature in located:
        limit = features.max_values(feature.name, layout)
        lengths, values, malformed = _READERS[feature.kind](data, feature, record_count, limit)
        needs_decoding[malformed] = True
        is_present = np.zeros(record_count, bool)
        is_present[feature.records] = True
        earlier_lengths, was_present = of_all_kinds.get(feature.name, (0, False))
        of_all_kinds[feature.name] = lengths + earlier_lengths, is_present | was_present
        columns[features.length_column(feature.name)] = arrow.nullable(*of_all_kinds[feature.name])
        if feature.kind is not Kind.NONE:
            lists = arrow.lists_of(values, lengths * (lengths <= limit), is_present)
            columns[features.values_column(feature.name, feature.kind)] = lists
    return columns, needs_decoding


def read_image_headers(data: Array, located: Iterable[LocatedFeature], record_count: int) -> Headers:
    """Read the headers of the images in one feature, which is located once for each of its kinds."""
    images = ImageBytes(NO_INTS, NO_INTS, NO_INTS, NO_INTS)
    for feature in located:
        if feature.kind is Kind.BYTES:
            records, _, starts, ends = feature.spans
            readable_ends = np.where(feature.is_cut, starts + READABLE_BYTES, ends)
            images = ImageBytes(records, starts, readable_ends, ends - starts)
    return read_headers(data, images, record_count)


def _sum_by_record(feature: LocatedFeature, counts: Array | None, record_count: int) -> Array:
    """Add up the values in each record's spans. Without `counts`, each span holds one."""
    return np.bincount(feature.spans.owners, counts, record_count).astype(np.int32)


def _read_floats(data: Array, feature: LocatedFeature, record_count: int, limit: int) -> _Values:
    owners, _, starts, ends = feature.spans
    sizes = ends - starts
    counts = sizes >> 2
    lengths = _sum_by_record(feature, counts, record_count)
    kept_sizes = (counts << 2) * (lengths[owners] <= limit)
    values = concatenate_ranges(data, starts, kept_sizes).view("<f4")
    return _Values(lengths, pa.array(values), owners[sizes & 3 != 0])


def _read_integers(data: Array, feature: LocatedFeature, record_count: int, limit: int) -> _Values:
    owners, _, starts, ends = feature.spans
    last_bytes = data.take(ends - 1, mode="clip")
    if (ends - starts == 1).all() and (last_bytes < 0x80).all():  # As most labels and sizes are.
        lengths = _sum_by_record(feature, None, record_count)
        return _Values(lengths, pa.array(last_bytes[lengths[owners] <= limit].astype(np.int64)))
    is_unfinished = (ends > starts) & (last_bytes > 0x7F)
    if is_unfinished.any():
        ends = np.where(is_unfinished, starts, ends)
    values, value_ends = lockstep.read_varints(concatenate_ranges(data, starts, ends - starts))
    span_edges = offsets_of(ends - starts)
    overlong_ends = value_ends[np.diff(value_ends, prepend=0) > lockstep.MAX_VARINT_BYTES]
    with_overlong = owners[np.searchsorted(span_edges, overlong_ends) - 1]

    counts = None
    if not np.array_equal(value_ends, span_edges[1:]):
        counts = np.diff(np.searchsorted(value_ends, span_edges, "right"))
    lengths = _sum_by_record(feature, counts, record_count)
    if lengths.max() > limit:
        values = values[np.repeat(lengths <= limit, lengths)]
    values = values.astype(feature.integer_type, copy=False).astype(np.int64, copy=False)
    return _Values(lengths, pa.array(values), np.concatenate([owners[is_unfinished], with_overlong]))


def _read_texts(data: Array, feature: LocatedFeature, record_count: int, limit: int) -> _Values:
    """Read bytes values. One that is not short text becomes null."""
    lengths = _sum_by_record(feature, None, record_count)
    _, _, starts, ends = feature.spans.at(lengths[feature.spans.owners] <= limit)
    if not len(starts):
        return _Values(lengths, pa.array([], pa.string()))
    is_text = ends - starts <= features.MAX_TEXT_BYTES
    ends = np.where(is_text, ends, starts)
    values = gather(data, starts, ends)
    controls = np.flatnonzero(_IS_CONTROL.take(bytes_of(values)))
    is_text[np.searchsorted(offsets_of(ends - starts), controls, "right") - 1] = False
    if not is_text.all():
        values = pc.if_else(is_text, values, None)
    try:
        return _Values(lengths, values.cast(pa.string()))
    except pa.ArrowInvalid:  # Some value is not UTF-8.
        texts = [None if value is None else as_text(value) for value in values.to_pylist()]
        return _Values(lengths, pa.array(texts, pa.string()))


def _read_nothing(data: Array, feature: LocatedFeature, record_count: int, limit: int) -> _Values:
    return _Values(np.zeros(record_count, np.int32), None)


_READERS = {
    Kind.FLOAT: _read_floats,
    Kind.INT: _read_integers,
    Kind.BYTES: _read_texts,
    Kind.NONE: _read_nothing,
}
