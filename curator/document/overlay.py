"""Edits, indexed by the records that they touch.

Steps lie in linked lists, newest first, which an overlay shares with those before it. So adding an
edit or taking the last one back costs the same however many there are.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from curator.arrays import NO_INTS, Ints, Mask, distinct, holds
from curator.document.edits import Cancel, Drop, Edit, Step, rewritten
from curator.document.recent_payloads import RecentPayloads
from curator.messages import Message

_BUCKETS = 256
_FEW_RECORDS = 32
"""A step on no more than these is listed under each of them."""
_MANY_STEPS = 16
"""A record's payload is cached once it takes this many steps to work out."""


@dataclass(eq=False, slots=True, repr=False)
class _StepLink:
    position: int
    step: Step
    previous: _StepLink | None


@dataclass(eq=False, slots=True, repr=False)
class _EditLink:
    edit: Edit
    toggled: Ints
    """The records that the edit dropped or restored."""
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
    dropped: Ints = field(default_factory=lambda: NO_INTS)
    _by_record: _RecordIndex = field(default_factory=_RecordIndex)
    _bulk: _StepLink | None = None
    _last: _EditLink | None = None
    _next_position: int = 0
    _cache: RecentPayloads = field(default_factory=RecentPayloads)

    @classmethod
    def of(cls, edits: Sequence[Edit]) -> Overlay:
        return cls().plus(in_force(edits))

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process gets the edits, because pickling a long linked list overflows the stack."""
        edits = []
        link = self._last
        while link:
            edits.append(link.edit)
            link = link.previous
        return Overlay.of, (edits[::-1],)

    def plus(self, edits: Sequence[Edit]) -> Overlay:
        by_record = self._by_record.copy()
        bulk = self._bulk
        last = self._last
        dropped = self.dropped
        position = self._next_position
        for edit in edits:
            for step in _rewriting_steps(edit):
                if len(step.records) > _FEW_RECORDS:
                    bulk = _StepLink(position, step, bulk)
                else:
                    for number in step.records.tolist():
                        by_record.put(number, _StepLink(position, step, by_record.get(number)))
                position += 1
            last = _EditLink(edit, _toggled_by(edit, dropped), last)
            dropped = _toggle(dropped, last.toggled)
        return Overlay(dropped, by_record, bulk, last, position, self._cache)

    def without_last(self) -> Overlay:
        """The overlay as it was before its last edit was added."""
        assert self._last is not None
        by_record = self._by_record.copy()
        bulk = self._bulk
        for step in _rewriting_steps(self._last.edit):
            if len(step.records) > _FEW_RECORDS:
                assert bulk is not None
                bulk = bulk.previous
            else:
                for number in step.records.tolist():
                    link = by_record.get(number)
                    assert link is not None
                    by_record.put(number, link.previous)
        dropped = _toggle(self.dropped, self._last.toggled)
        return Overlay(dropped, by_record, bulk, self._last.previous, self._next_position, self._cache)

    def edited(self, message: Message, number: int, origin: bytes) -> bytes:
        """A record's payload after its steps. Only those since its last cached payload are replayed."""
        payload = origin
        due = []
        was_cached = False
        for link in self._newest_first(number):
            cached = self._cache.get((number, link))
            if cached is not None:
                payload = cached
                was_cached = True
                break
            due.append(link)
        is_worth_caching = was_cached or len(due) >= _MANY_STEPS
        for link in reversed(due):
            payload = rewritten(message, payload, link.step.operation)
            if is_worth_caching:
                self._cache.put((number, link), payload)
        return payload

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


def in_force(edits: Sequence[Edit]) -> list[Edit]:
    """The edits that no later one has reverted."""
    cancelled = {edit.cancels for edit in edits}
    return [edit for edit in edits if edit.id not in cancelled]


def _rewriting_steps(edit: Edit) -> list[Step]:
    return [step for step in edit.steps if not isinstance(step.operation, Drop | Cancel)]


def _toggled_by(edit: Edit, dropped: Ints) -> Ints:
    """The records that the edit drops and were kept, or restores and were dropped."""
    steps = [step for step in edit.steps if isinstance(step.operation, Drop)]
    if not steps:
        return NO_INTS
    touched = distinct(*(step.records for step in steps))
    ends_dropped = np.zeros(len(touched), bool)
    for step in steps:
        ends_dropped[np.searchsorted(touched, step.records)] = step.operation == Drop()
    toggled: Ints = touched[ends_dropped != _are_among(touched, dropped)]
    return toggled


def _toggle(dropped: Ints, numbers: Ints) -> Ints:
    if not len(numbers):
        return dropped
    is_restored = _are_among(numbers, dropped)
    kept = np.delete(dropped, np.searchsorted(dropped, numbers[is_restored]))
    added = numbers[~is_restored]
    return np.insert(kept, np.searchsorted(kept, added), added)


def _are_among(numbers: Ints, ordered: Ints) -> Mask:
    found: Mask = np.searchsorted(ordered, numbers, "right") > np.searchsorted(ordered, numbers, "left")
    return found
