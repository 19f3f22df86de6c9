"""The column reader for Examples and sequences, and for messages that have a descriptor, such as Datums."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from curator.arrays import Array, Ints, Mask
from curator.containers import Batch
from curator.containers.source import BATCH_BYTES
from curator.dataset.columns import features, rare
from curator.dataset.columns.annotations import can_vectorise, derive_columns, features_read
from curator.dataset.columns.arrow import Column, Table
from curator.dataset.columns.protobuf import frames, groups, locating, sequences, uniform, values
from curator.dataset.columns.protobuf.locating import Located, LocatedFeature
from curator.dataset.columns.protobuf.outline import (
    Outline,
    concatenate_outlines,
    read_outline,
    read_short_outline,
)
from curator.dataset.columns.reader import Chunk, ColumnReader
from curator.dataset.columns.tables import Columns
from curator.layouts import Layout
from curator.messages import Kind, Message
from curator.messages.described import Described
from curator.messages.message import WireLayout

_LARGE_RECORD_BYTES = 16 << 10
_Derive = Callable[[Ints, dict[str, Column], Layout], tuple[Columns, Mask]]
"""Makes the rows of some located records from the columns of their features, as `derive_columns` does."""


class ProtobufReader(ColumnReader):
    """Reads thousands of payloads at once, without decoding any."""

    def reads_message(self, message: Message) -> bool:
        return message.wire_layout in (WireLayout.FEATURE_MAP, WireLayout.FEATURE_LISTS, WireLayout.FIELDS)

    def reads_layout(self, layout: Layout) -> bool:
        return can_vectorise(layout)

    def read(
        self, batches: Iterable[Batch], numbers: Ints, message: Message, layout: Layout
    ) -> Iterator[Chunk]:
        done = 0
        for located, derive in _locate_with_derivation(batches, message):
            count = len(located.needs_decoding)
            yield _read_chunk(located, derive, numbers[done : done + count], layout)
            done += count

    def read_features(
        self, batch: Batch, message: Message, names: Collection[str]
    ) -> dict[str, Column] | None:
        if message.wire_layout is WireLayout.FEATURE_LISTS:
            located = sequences.locate(batch).whole
        else:
            located = _locate(read_outline(batch, message.wire_layout is WireLayout.FEATURE_MAP), message)
        wanted = [feature for feature in located.features if features.shown_name(feature.name) in names]
        if located.needs_decoding.any() or any(feature.kind is Kind.BYTES for feature in wanted):
            return None
        columns, needs_decoding = values.read_columns(located.data, wanted, len(batch), None)
        return None if needs_decoding.any() else columns


def _locate_with_derivation(batches: Iterable[Batch], message: Message) -> Iterator[tuple[Located, _Derive]]:
    if message.wire_layout is WireLayout.FEATURE_LISTS:
        for found in map(sequences.locate, batches):
            yield found.whole, partial(frames.derive_from_frames, found)
    else:
        for located in _locate_in_batches(batches, message):
            yield located, partial(_derive_from_features, located)


def _locate_in_batches(batches: Iterable[Batch], message: Message) -> Iterator[Located]:
    """Locate the features, batch by batch. A batch holds few large records, so such batches are pooled."""
    are_examples = message.wire_layout is WireLayout.FEATURE_MAP
    can_shorten = not _has_nested_messages(message)  # Fields that follow a nested image would be lost.
    pooled: list[Outline] = []
    for batch in batches:
        is_large = can_shorten and batch.sizes.mean() > _LARGE_RECORD_BYTES
        if is_large:
            pooled.append(read_short_outline(batch, are_examples))
        if pooled and (not is_large or sum(len(each.data) for each in pooled) > BATCH_BYTES):
            yield _locate(concatenate_outlines(pooled), message)
            pooled = []
        if not is_large:
            located = uniform.locate(batch) if are_examples else None
            yield located or _locate(read_outline(batch, are_examples), message)
    if pooled:
        yield _locate(concatenate_outlines(pooled), message)


def _has_nested_messages(message: Message) -> bool:
    return isinstance(message, Described) and any(field.message_type for field in message.descriptor.fields)


def _locate(outline: Outline, message: Message) -> Located:
    if not isinstance(message, Described):
        return locating.locate_in_examples(outline)
    if message.object_groups:
        return groups.locate(outline, message, message.object_groups)
    return locating.locate_in_messages(outline, message.descriptor, message.required_fields)


def _read_chunk(located: Located, derive: _Derive, numbers: Ints, layout: Layout) -> Chunk:
    feature_counts = Counter[str]()
    for feature in located.features:
        feature_counts[feature.name] += len(feature.records)
    wide = rare.wide_names(feature_counts, len(numbers)) | features_read(layout)

    wide_features = [feature for feature in located.features if feature.name in wide]
    wide_columns, malformed = values.read_columns(located.data, wide_features, len(numbers), layout)
    columns, not_derived = derive(numbers, wide_columns, layout)
    needs_decoding = located.needs_decoding | malformed | not_derived

    rare_tables = []
    for feature in located.features:
        if feature.name not in wide:
            rows, unread = _read_rare_feature(located.data, feature, numbers, layout)
            rare_tables.append(rows)
            needs_decoding[unread] = True
    return Chunk(Columns(columns.records, columns.shapes, rare.merge(rare_tables)), numbers[needs_decoding])


def _derive_from_features(
    located: Located, numbers: Ints, feature_columns: dict[str, Column], layout: Layout
) -> tuple[Columns, Mask]:
    images = [feature for feature in located.features if feature.name == layout.image.feature]
    headers = values.read_image_headers(located.data, images, len(numbers))
    return derive_columns(numbers, feature_columns, headers, layout)


def _read_rare_feature(
    data: Array, feature: LocatedFeature, numbers: Ints, layout: Layout
) -> tuple[Table, Ints]:
    """Make a row for each record that has the feature. Return too those records that need decoding."""
    records = np.unique(feature.records)
    spans = feature.spans._replace(owners=np.searchsorted(records, feature.spans.owners))
    renumbered = feature._replace(records=np.arange(len(records)), spans=spans)
    columns, needs_decoding = values.read_columns(data, [renumbered], len(records), layout)
    rows = rare.from_wide(pa.table({"record": numbers[records], **columns}), feature.name)
    return rows, records[needs_decoding]
