"""Edits, indexed by the records that they touch.

Steps lie in linked lists, newest first, which an overlay shares with those before it. So adding an
edit, reverting one or taking the last one back costs the same however many there are.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from curator.arrays import holds
from curator.document.dropped import DroppedRecords
from curator.document.edits import Edit, Step
from curator.document.operations import Operation
from curator.document.recent_payloads import RecentPayloads
from curator.messages import Message

_BUCKETS = 256
_FEW_RECORDS = 32
"""A step on no more than these is listed under each of them."""
_MANY_STEPS = 16
"""A record's payload is cached once it takes this many steps to work out."""
_SLOW_STEP_SECONDS = 0.01
"""Or once one step takes this long, as it does on a record with thousands of features."""


@dataclass(eq=False, slots=True, repr=False)
class _StepLink:
    position: int
    step: Step
    edit_id: int
    previous: _StepLink | None


@dataclass(eq=False, slots=True, repr=False)
class _EditLink:
    edit: Edit
    previous: _EditLink | None


_Bucket = dict[int, _StepLink | None]


class _RecordIndex:
    """Each record's newest step. A copy shares the buckets that it does not change."""

    def __init__(self, buckets: dict[int, _Bucket] | None = None) -> None:
        self._buckets = dict(buckets or {})
        self._own: set[int] = set()

    def copy(self) -> _RecordIndex:
        return _RecordIndex(self._buckets)

    def get(self, number: int) -> _StepLink | None:
        bucket = self._buckets.get(number % _BUCKETS)
        return bucket.get(number) if bucket else None

    def put(self, number: int, link: _StepLink | None) -> None:
        key = number % _BUCKETS
        if key not in self._own:
            self._buckets[key] = self._buckets.get(key, {}).copy()
            self._own.add(key)
        self._buckets[key][number] = link


@dataclass(frozen=True, eq=False)
class Overlay:
    """Finds the steps of one record, and replays them on its payload."""

    dropped: DroppedRecords = field(default_factory=DroppedRecords)
    _by_record: _RecordIndex = field(default_factory=_RecordIndex)
    _bulk: _StepLink | None = None
    """The newest of the steps on many records."""
    _last: _EditLink | None = None
    _next_position: int = 0
    _cache: RecentPayloads = field(default_factory=RecentPayloads)

    @classmethod
    def of(cls, edits: Sequence[Edit]) -> Overlay:
        return cls().plus(edits)

    def __reduce__(self) -> tuple[Any, ...]:
        """Send a worker process the edits, because pickling a long linked list overflows the stack."""
        edits = []
        link = self._last
        while link:
            edits.append(link.edit)
            link = link.previous
        return Overlay.of, (edits[::-1],)

    def plus(self, edits: Sequence[Edit]) -> Overlay:
        """Return the overlay with these edits after its own."""
        by_record = self._by_record.copy()
        bulk = self._bulk
        last = self._last
        dropped = self.dropped
        position = self._next_position
        for edit in edits:
            for step in _indexed_steps(edit):
                if len(step.records) > _FEW_RECORDS:
                    bulk = _StepLink(position, step, edit.id, bulk)
                else:
                    for number in step.records.tolist():
                        by_record.put(number, _StepLink(position, step, edit.id, by_record.get(number)))
                position += 1
            last = _EditLink(edit, last)
            dropped = dropped.plus(edit)
        return Overlay(dropped, by_record, bulk, last, position, self._cache)

    def without_last(self, count: int) -> Overlay:
        """Return the overlay as it was before its last `count` edits were added."""
        by_record = self._by_record.copy()
        bulk = self._bulk
        last = self._last
        dropped = self.dropped
        for _ in range(count):
            assert last is not None
            for step in _indexed_steps(last.edit):
                if len(step.records) > _FEW_RECORDS:
                    bulk = _previous(bulk)
                else:
                    for number in step.records.tolist():
                        by_record.put(number, _previous(by_record.get(number)))
            dropped = dropped.without(last.edit)
            last = last.previous
        return Overlay(dropped, by_record, bulk, last, self._next_position, self._cache)

    def replay(self, message: Message, number: int, origin: bytes) -> bytes:
        """Return a record's payload after its steps. Only those since its last cached payload are applied."""
        cached = None
        reverted: set[int] = set()
        due: list[tuple[_StepLink, bool]] = []
        for link in self._newest_first(number):
            if link.edit_id in reverted:
                continue
            # Before a revert, a cached payload may hold the edit that was reverted.
            may_cache = not reverted
            cached = self._cache.get((number, link)) if may_cache else None
            if cached is not None:
                break
            due.append((link, may_cache))
            if link.step.operation.cancels is not None:
                reverted.add(link.step.operation.cancels)

        is_worth_caching = cached is not None or len(due) >= _MANY_STEPS
        payload = origin if cached is None else cached
        for link, may_cache in reversed(due):
            started = time.perf_counter()
            payload = link.step.operation.apply(message, payload)
            was_slow = time.perf_counter() - started > _SLOW_STEP_SECONDS
            if may_cache and (is_worth_caching or was_slow):
                self._cache.put((number, link), payload)
        return payload

    def operations(self, number: int) -> list[Operation]:
        """List what is done to a record's payload, in order, without the edits that were reverted."""
        reverted: set[int] = set()
        operations = []
        for link in self._newest_first(number):
            operation = link.step.operation
            if link.edit_id in reverted:
                continue
            if operation.cancels is None:
                operations.append(operation)
            else:
                reverted.add(operation.cancels)
        return operations[::-1]

    def _newest_first(self, number: int) -> Iterator[_StepLink]:
        own = self._by_record.get(number)
        bulk = self._bulk
        while own or bulk:
            if bulk and (own is None or bulk.position > own.position):
                if holds(bulk.step.records, number):
                    yield bulk
                bulk = bulk.previous
            elif own:
                yield own
                own = own.previous


def _indexed_steps(edit: Edit) -> list[Step]:
    """Return the steps that bear on a payload."""
    return [step for step in edit.steps if step.operation.rewrites or step.operation.cancels is not None]


def _previous(link: _StepLink | None) -> _StepLink | None:
    assert link is not None
    return link.previous
