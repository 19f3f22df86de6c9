"""Columns as a document's pending edits make them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from curator.arrays import NO_INTS, Ints, distinct
from curator.containers import Batch
from curator.containers.source import BATCH_BYTES
from curator.dataset.columns import Columns, arrow
from curator.dataset.columns.scanner import Scanner
from curator.dataset.columns.tables import without_names
from curator.document.edits import Edit, Rename, SetFeatures, Step
from curator.document.history import shared_length
from curator.document.overlay import in_force
from curator.document.query.bulk import applied
from curator.document.snapshot import Snapshot
from curator.jobs import Progress

BULK_RECORDS = 256
"""From this many records on, a step is applied to the columns without reading the records."""
_BATCH_RECORDS = 4096


@dataclass(frozen=True)
class _State:
    """Columns in which these edits are in effect, except in the `stale` records."""

    columns: Columns
    done: Sequence[Edit]
    stale: Ints


def edited_columns(on_disk: Columns, snapshot: Snapshot, progress: Progress) -> Columns:
    history = snapshot.history
    done = in_force(history.done)
    latest = on_disk.memo.get(_State)
    saved = _State(on_disk, in_force(history.edits[: history.saved]), history.orphaned)
    states = [saved, latest] if latest else [saved]
    plans = [(state.columns, *_plan(state, done)) for state in states]
    columns, steps, stale = min(plans, key=lambda plan: len(plan[2]) + BULK_RECORDS * len(plan[1]))
    if _names(columns) != (snapshot.layout.label.names, snapshot.layout.objects.names):
        columns = columns.with_class_names(snapshot.layout)
    for step, part in progress.part(0, 0.5).parts(steps):
        columns, left = applied(columns, step, snapshot, part)
        stale = distinct(stale, left)
    stale = stale[stale < len(columns)]
    if len(stale := stale[arrow.numbers(columns.records["intact"].take(stale))]):
        scanner = Scanner(snapshot.dataset.message, without_names(snapshot.layout))
        rest = progress.part(0.5, 1)
        rows = scanner.scan(edited_batches(snapshot, stale, rest), stale, snapshot.payload, rest)
        columns = columns.with_rows(rows)
    if columns is not on_disk:  # They would keep themselves alive.
        on_disk.memo[_State] = _State(columns, done, NO_INTS)
    return columns


def _names(columns: Columns) -> object:
    return columns.layout and (columns.layout.label.names, columns.layout.objects.names)


def _plan(state: _State, done: Sequence[Edit]) -> tuple[list[Step], Ints]:
    """The bulk steps to apply, and then the records to read again."""
    shared = shared_length(state.done, done)
    bulk = []
    stale = [state.stale, *(step.records for step in _rewrites(state.done[shared:]))]
    for step in _rewrites(done[shared:]):
        if len(step.records) >= BULK_RECORDS:
            bulk.append(step)
        else:
            stale.append(step.records)
    return bulk, distinct(*stale)


def _rewrites(edits: Sequence[Edit]) -> Iterator[Step]:
    return (step for edit in edits for step in edit.steps if isinstance(step.operation, SetFeatures | Rename))


def edited_batches(snapshot: Snapshot, numbers: Ints, progress: Progress) -> Iterator[Batch]:
    """Read these records with the edits in effect."""
    payloads = list[bytes]()
    size = 0
    for number in map(int, numbers):
        progress.check()
        payloads.append(snapshot.payload(number))
        size += len(payloads[-1])
        if size > BATCH_BYTES or len(payloads) == _BATCH_RECORDS:
            yield Batch.of(0, payloads)
            payloads = []
            size = 0
    if payloads:
        yield Batch.of(0, payloads)
