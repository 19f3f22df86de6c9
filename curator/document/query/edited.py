"""Columns as a document's pending edits make them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from curator.arrays import NO_INTS, Ints, distinct
from curator.containers import Batch
from curator.containers.source import BATCH_BYTES
from curator.dataset.columns import Columns, arrow
from curator.dataset.columns.scanner import Scanner
from curator.document.edits import Edit, Step
from curator.document.history import History
from curator.document.query.added import with_added_rows
from curator.document.query.bulk import apply_step
from curator.document.snapshot import Snapshot
from curator.jobs import Progress
from curator.layouts.detection.widening import without_names

BULK_RECORDS = 256
"""From this many records on, a step is apply_step to the columns without reading the records."""
_BATCH_RECORDS = 4096


@dataclass(frozen=True)
class _State:
    """Columns in which these edits are in effect, except in the `stale` records."""

    columns: Columns
    history: History
    stale: Ints


@dataclass(frozen=True)
class _Plan:
    """The way from some columns to the wanted ones: bulk steps to apply, then records to read again."""

    columns: Columns
    steps: list[Step]
    stale: Ints

    @property
    def cost(self) -> int:
        return len(self.stale) + BULK_RECORDS * len(self.steps)


def edited_columns(on_disk: Columns, snapshot: Snapshot, progress: Progress) -> Columns:
    """Lay a snapshot's edits over the columns on disk.

    The result is kept in their memo, so that the next edit costs only its own records.
    """
    history = snapshot.history
    on_disk = with_added_rows(on_disk, snapshot, progress.part(0, 0))
    plan = _cheapest_plan(on_disk, history)
    columns = plan.columns
    stale = plan.stale
    if _applied_class_names(columns) != (snapshot.layout.label.names, snapshot.layout.objects.names):
        columns = columns.with_class_names(snapshot.layout)
    for step, part in progress.part(0, 0.5).parts(plan.steps):
        columns, unread = apply_step(columns, step, snapshot, part)
        stale = distinct(stale, unread)
    stale = stale[stale < len(columns)]
    stale = stale[arrow.numbers(columns.records["intact"].take(stale))]
    if len(stale):
        scanner = Scanner(snapshot.dataset.message, without_names(snapshot.layout))
        rest = progress.part(0.5, 1)
        rows = scanner.scan(edited_batches(snapshot, stale, rest), stale, snapshot.payload, rest)
        columns = columns.with_rows(rows)
    if columns is not on_disk:  # They would keep themselves alive.
        on_disk.memo[_State] = _State(columns, history, NO_INTS)
    return columns


def _applied_class_names(columns: Columns) -> object:
    return columns.layout and (columns.layout.label.names, columns.layout.objects.names)


def _cheapest_plan(on_disk: Columns, history: History) -> _Plan:
    """Go on from the columns that were made last, unless starting from the disk is less work."""
    latest = on_disk.memo.get(_State)
    from_latest = _plan(latest, history) if latest else None
    # Planning from the disk walks all unsaved edits, so it is not even tried for a small change.
    if from_latest and from_latest.cost < BULK_RECORDS and history.is_modified:
        return from_latest
    from_disk = _plan(_State(on_disk, history.as_saved, history.orphaned), history)
    return from_latest if from_latest and from_latest.cost < from_disk.cost else from_disk


def _plan(state: _State, history: History) -> _Plan:
    removed, added = history.difference(state.history)
    bulk = []
    stale = [state.stale, *(step.records for step in _rewriting_steps(removed))]
    for step in _rewriting_steps(added):
        if len(step.records) >= BULK_RECORDS:
            bulk.append(step)
        else:
            stale.append(step.records)
    return _Plan(state.columns, bulk, distinct(*stale))


def _rewriting_steps(edits: Sequence[Edit]) -> Iterator[Step]:
    return (step for edit in edits for step in edit.steps if step.operation.rewrites)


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
