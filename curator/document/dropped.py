"""Which records are dropped, kept so that the last edit can be taken off again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from curator.arrays import NO_INTS, Ints, Mask, distinct
from curator.document.edits import Edit, Step, in_force


@dataclass(eq=False, slots=True, repr=False)
class _Link:
    edit: Edit
    toggled: Ints
    """The records that the edit dropped and were kept, or restored and were dropped."""
    previous: _Link | None


class DroppedRecords:
    """The dropped records, and a linked list of the edits that dropped, restored or reverted that."""

    def __init__(self, numbers: Ints = NO_INTS, last: _Link | None = None) -> None:
        self.numbers = numbers
        self._last = last

    def plus(self, edit: Edit) -> DroppedRecords:
        """Return the dropped records after one more edit."""
        if edit.cancels is not None and any(each.id == edit.cancels for each in self._newest_first()):
            edits = in_force([edit, *self._newest_first()])
            steps = [step for each in reversed(edits) for step in _drop_steps(each)]
            touched = edit.records
        else:
            steps = _drop_steps(edit)
            if not steps:
                return self
            touched = distinct(*(step.records for step in steps))
        toggled = touched[_end_dropped(touched, steps) != _are_among(touched, self.numbers)]
        return DroppedRecords(_toggle(self.numbers, toggled), _Link(edit, toggled, self._last))

    def without(self, edit: Edit) -> DroppedRecords:
        """Return the dropped records as they were before `edit`, which must be the last one added."""
        if self._last is None or self._last.edit is not edit:
            return self
        return DroppedRecords(_toggle(self.numbers, self._last.toggled), self._last.previous)

    def _newest_first(self) -> Iterator[Edit]:
        link = self._last
        while link:
            yield link.edit
            link = link.previous


def _drop_steps(edit: Edit) -> list[Step]:
    return [step for step in edit.steps if step.operation.drops is not None]


def _end_dropped(records: Ints, steps: Sequence[Step]) -> Mask:
    """Tell for each record whether the last of the steps that touches it drops it."""
    is_dropped = np.zeros(len(records), bool)
    for step in steps:
        wanted = step.records[_are_among(step.records, records)]
        is_dropped[np.searchsorted(records, wanted)] = step.operation.drops
    return is_dropped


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
