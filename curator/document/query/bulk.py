"""One operation on very many records, applied to their columns instead of their payloads."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Ints, Mask, distinct
from curator.dataset.columns import Columns, arrow, features
from curator.dataset.columns.annotations import can_vectorise, derive_columns, features_read
from curator.dataset.columns.arrow import Column, Table
from curator.dataset.columns.headers import Headers
from curator.dataset.columns.lists import FeatureTable
from curator.document.edits import Step
from curator.document.operations import Operation, SetFeatures
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError
from curator.jobs import Progress
from curator.layouts import Layout
from curator.messages import changed

_ROWS_AT_ONCE = 1 << 16


def apply_step(columns: Columns, step: Step, snapshot: Snapshot, progress: Progress) -> tuple[Columns, Ints]:
    """Apply a step to the columns. Return too the records that must be read, since only that can tell."""
    operation = step.operation
    layout = snapshot.layout
    table = columns.records
    wanted = np.zeros(len(table), bool)
    wanted[step.records[step.records < len(table)]] = True
    chosen = wanted & arrow.numbers(table["sound"])
    if not chosen.any() or not _is_literal(operation, snapshot, int(chosen.argmax())):
        return columns, step.records
    names = set(operation.features)
    columns = columns.with_wide(names | features_read(layout))
    table = _set_features(columns.records, chosen, operation, layout)
    for old_name, new_name in operation.renames.items():
        table = _rename(table, chosen, old_name, new_name)
    columns = replace(columns, records=table)
    is_vectorised = arrow.numbers(table["vectorised"])
    if not names & features_read(layout):
        # In a sequence or a blob, other features than the layout's own decide what the frames are.
        message = snapshot.dataset.message
        is_done = is_vectorised if message.has_steps or message.holds_blobs else chosen
        return columns, np.flatnonzero(wanted & ~is_done)
    is_derivable = is_vectorised & can_vectorise(layout)
    columns, unread = _derive_rows(columns, np.flatnonzero(wanted & is_derivable), layout, progress)
    return columns, distinct(np.flatnonzero(wanted & ~is_derivable), unread)


def _derive_rows(columns: Columns, rows: Ints, layout: Layout, progress: Progress) -> tuple[Columns, Ints]:
    """Work out these records' sizes, labels and shapes again. Return too those that need decoding."""
    if not len(rows):
        return columns, rows
    parts = []
    unread = []
    for start, _ in progress.parts(range(0, len(rows), _ROWS_AT_ONCE)):
        chunk = rows[start : start + _ROWS_AT_ONCE]
        part, needs_decoding = _derive_chunk(columns.records, chunk, layout)
        parts.append(part.tables)
        unread.append(chunk[needs_decoding])
    derived = Columns.from_tables([arrow.concatenate(alike) for alike in zip(*parts, strict=True)])
    own_rare = columns.rare.filter(np.isin(arrow.numbers(columns.rare["record"]), rows))
    return columns.with_rows(replace(derived, rare=own_rare)), np.concatenate(unread)


def _is_literal(operation: Operation, snapshot: Snapshot, example: int) -> bool:
    """Say whether an operation does just what it says, and puts no unseen pixels in place.

    A message may store a value otherwise than it was given, so the operation is tried on one record.
    """
    pixels = {*features.embedded_image_features(snapshot.layout), "image/encoded"}
    if not operation.is_uniform:
        return False
    for old, new in operation.renames.items():
        if new in pixels or old in pixels - {snapshot.layout.image.feature}:
            return False
    changes = operation.written
    if not changes:
        return True
    if any(each is not None and (name in pixels or each.steps is not None) for name, each in changes.items()):
        return False
    message = snapshot.dataset.message
    payload = snapshot.stored(example)
    try:
        after = message.decode(SetFeatures(changes).apply(message, payload))
        return after == changed(message.decode(payload), changes)
    except CuratorError:
        return False


def _set_features(table: Table, chosen: Mask, operation: Operation, layout: Layout) -> Table:
    for name, feature in operation.written.items():
        where = chosen & (FeatureTable(table).lengths(name) == 0) if operation.only_missing else chosen
        new = features.from_records([{} if feature is None else {name: feature}], layout, [name])
        for column in features.columns_of(name):
            table = _put(table, column, where, new[column][0] if column in new else None)
    return table


def _rename(table: Table, chosen: Mask, old_name: str, new_name: str) -> Table:
    lengths = features.column_or_none(table, features.length_column(old_name))
    if lengths is None or old_name == new_name:
        return table
    where = chosen & arrow.is_valid(lengths)
    for old, new in zip(features.columns_of(old_name), features.columns_of(new_name), strict=True):
        table = _put(table, new, where, features.column_or_none(table, old))
        table = _put(table, old, where, None)
    return table


def _put(table: Table, name: str, where: Mask, new: Column | None) -> Table:
    """Overwrite some rows of a column. `new` is a column, or one value for all."""
    old = features.column_or_none(table, name)
    if old is None and new is None:
        return table
    if old is not None and new is not None and old.type != new.type:
        old, new = (each.cast(pa.list_(pa.float64())) for each in (old, new))
    return arrow.with_columns(table, {name: pc.if_else(where, new, old)})


def _derive_chunk(table: Table, rows: Ints, layout: Layout) -> tuple[Columns, Mask]:
    """Work out these rows again from their features. Return too which of them need decoding."""
    own = table[rows[0] : rows[-1] + 1].drop_columns(["source"])
    own = own if len(own) == len(rows) else own.take(rows - rows[0])
    is_file = arrow.numbers(own["from_header"])
    formats = arrow.unchunk(own["image_format"]).dictionary_encode()
    headers = Headers(
        arrow.numbers(own["image_bytes"]),
        ((arrow.numbers(formats.indices) + 1) * is_file).astype(np.int8),
        formats.dictionary.to_pylist(),
        np.array([arrow.numbers(own[side]) for side in ("height", "width", "channels")]) * is_file,
    )
    listed = {name: own[name] for name in features.feature_columns(own)}
    return derive_columns(rows, listed, headers, layout)
