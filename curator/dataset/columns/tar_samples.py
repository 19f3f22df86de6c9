"""The column reader for WebDataset samples. JSON's values go into columns without becoming features first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa

from curator.arrays import Ints
from curator.containers import Batch
from curator.dataset.columns import features, rare
from curator.dataset.columns.annotations import derive_columns
from curator.dataset.columns.arrow import Column, lists_of
from curator.dataset.columns.decoded import RECORDS_AT_ONCE
from curator.dataset.columns.derived import DerivingReader, chunk_of, headers_of
from curator.dataset.columns.reader import Chunk
from curator.dataset.columns.tables import Columns
from curator.errors import Malformed
from curator.layouts import Layout
from curator.messages import Kind, Message, WireLayout
from curator.messages.webdataset import plain_record
from curator.messages.webdataset.json_values import Json, as_bytes, to_feature
from curator.messages.webdataset.parsing import PlainFeature, PlainRecord

_TYPES: dict[Kind, set[type]] = {
    Kind.INT: {int, bool},
    Kind.FLOAT: {int, bool, float},
    Kind.BYTES: {str, bytes},
}
"""The values that are sure to make a feature of the kind that is usual for it."""
_SURELY_SHORT = features.MAX_TEXT_BYTES // 4


class TarSampleReader(DerivingReader):
    """Reads a feature of hundreds of samples at once, where they agree on its kind."""

    def reads_message(self, message: Message) -> bool:
        return message.wire_layout is WireLayout.TAR_MEMBERS

    def read(
        self, batches: Iterable[Batch], numbers: Ints, message: Message, layout: Layout
    ) -> Iterator[Chunk]:
        done = 0
        for batch in batches:
            for start in range(0, len(batch), RECORDS_AT_ONCE):
                rows = range(start, min(start + RECORDS_AT_ONCE, len(batch)))
                records = [_plain_or_empty(message, batch.payload(row)) for row in rows]
                yield _read_chunk(records, numbers[done : done + len(rows)], layout)
                done += len(rows)


def _plain_or_empty(message: Message, payload: bytes) -> PlainRecord:
    try:
        return plain_record(message, payload)
    except Malformed:
        return {}


def _read_chunk(records: Sequence[PlainRecord], numbers: Ints, layout: Layout) -> Chunk:
    names = dict.fromkeys(chain.from_iterable(records))
    if len(names) > rare.ALWAYS_WIDE:
        decoded = [{name: to_feature(*each) for name, each in record.items()} or None for record in records]
        return chunk_of(decoded, numbers, layout)
    feature_columns: dict[str, Column] = {}
    for name in names:
        feature_columns |= _columns_of(name, [record.get(name) for record in records], layout)
    stored = {row: record.get(layout.image.feature) for row, record in enumerate(records)}
    firsts = {row: each[0][0] for row, each in stored.items() if each and each[0]}
    images = {row: as_bytes(first) for row, first in firsts.items() if isinstance(first, bytes | str)}
    columns, needs_decoding = derive_columns(
        numbers, feature_columns, headers_of(images, len(records)), layout
    )
    needs_decoding |= np.array([not record for record in records])
    return Chunk(Columns(columns.records, columns.shapes, rare.NO_ROWS), numbers[needs_decoding])


def _columns_of(name: str, plain: Sequence[PlainFeature | None], layout: Layout) -> dict[str, Column]:
    limit = features.max_values(name, layout)
    present = [each for each in plain if each is not None]
    kind = present[0][1]
    types = set(map(type, chain.from_iterable(values for values, _ in present)))
    is_uniform = all(usual is kind for _, usual in present) and types <= _TYPES.get(kind, set())
    kept = [value for values, _ in present if len(values) <= limit for value in values]
    column = _values_column(kept, kind) if is_uniform else None
    if column is None:
        records = [{} if each is None else {name: to_feature(*each)} for each in plain]
        return features.from_records(records, layout, [name])
    is_held = np.array([each is not None for each in plain])
    lengths = np.array([0 if each is None else len(each[0]) for each in plain], np.int32)
    columns = {features.length_column(name): pa.array(lengths, mask=~is_held)}
    if kind is not Kind.NONE:
        columns[features.values_column(name, kind)] = lists_of(column, lengths * (lengths <= limit), is_held)
    return columns


def _values_column(values: list[Json], kind: Kind) -> Column | None:
    """Make one column of the values of many records. None if a number is too large."""
    if kind is Kind.BYTES:
        return pa.array(map(_short_text, values), pa.string(), size=len(values))
    try:
        return pa.array(np.array(values, np.float64 if kind is Kind.FLOAT else np.int64))
    except OverflowError:
        return None


def _short_text(value: str | bytes) -> str | None:
    if isinstance(value, str) and len(value) <= _SURELY_SHORT and value.isprintable():
        return value
    return features.short_text(as_bytes(value))
