"""The unsaved edits one by one: what each changed, and taking any one of them back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import overload

import numpy as np

from curator.arrays import Ints, Mask
from curator.document.edit_list import EditList
from curator.document.edits import Edit, Step
from curator.document.operations import Cancel, Drop
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.layouts import Layout
from curator.messages import Feature, Record, changed, differences


class _EditsAt(Sequence[Edit]):
    """Some of a list's edits, each looked up when it is asked for."""

    def __init__(self, edits: EditList, positions: Ints) -> None:
        self._edits = edits
        self._positions = positions

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, index: int) -> Edit: ...

    @overload
    def __getitem__(self, index: slice) -> _EditsAt: ...

    def __getitem__(self, index: int | slice) -> Edit | _EditsAt:
        if isinstance(index, slice):
            return _EditsAt(self._edits, self._positions[index])
        return self._edits[int(self._positions[index])]


def pending_edits(snapshot: Snapshot) -> Sequence[Edit]:
    """List the edits that the next save would write, oldest first. Reverts are left out."""
    history = snapshot.history
    hidden = [
        *history.edits.revert_positions,
        *history.reverted_since(history.saved),
        *history.layout_choices,
    ]
    positions = np.arange(history.saved, history.cursor, dtype=np.int64)
    return _EditsAt(history.edits, positions[~np.isin(positions, hidden)])


def around(snapshot: Snapshot, edit: Edit) -> tuple[Snapshot, Snapshot]:
    """Return the document just before the edit, and just after it."""
    position = snapshot.history.edits.position_of(edit.id)
    if position is None or position >= snapshot.history.cursor:
        raise CuratorError(f"“{edit.title}” has been undone.")
    before = snapshot.at(position)
    return before, before.at(position + 1)


def revert(snapshot: Snapshot, edit: Edit, progress: Progress = SILENT) -> Edit:
    """Make an edit that takes `edit` back and keeps the later ones.

    A later edit may store whole lists, with this edit's values among them. Those values are put back too.
    """
    title = f"Revert {edit.title.lower()}"
    before, after = around(snapshot, edit)
    layout = _layout_to_restore(edit, before, snapshot)
    steps = [Step(edit.records, Cancel(edit.id))]
    if edit.additions:  # The records keep their numbers until a save, as any dropped ones do.
        steps.append(Step(edit.added_records, Drop()))
    cancelled = snapshot.plus(Edit(title, tuple(steps)))
    edited_later = snapshot.history.edits.records_between(after.history.cursor, snapshot.history.cursor)
    changed_by_it = np.setdiff1d(edit.records, edit.added_records, assume_unique=True)
    for number in progress.over(np.intersect1d(changed_by_it, edited_later, assume_unique=True).tolist()):
        wanted = _take_back(before.record(number), after.record(number), snapshot.record(number))
        record = cancelled.record(number)
        if changes := differences(record, wanted):
            steps.append(Step.changing(number, record, changes))
    return Edit(title, tuple(steps), layout=layout)


def _layout_to_restore(edit: Edit, before: Snapshot, now: Snapshot) -> Layout | None:
    if edit.layout is None:
        return None
    if now.history.layout != edit.layout:
        raise CuratorError("The layout or its classes were changed again later. Undo or revert that first.")
    return before.layout


def _take_back(before: Record, after: Record, now: Record) -> Record:
    """Return `now` without the changes from `before` to `after`, except those that were overwritten since."""
    changes: dict[str, Feature | None] = {}
    for name in differences(before, after):
        old = before.get(name)
        new = after.get(name)
        current = now.get(name)
        if current in (new, old):
            changes[name] = old
        elif old and new and current and _are_parallel(old, new, current):
            is_from_the_edit = _differ(old, new) & ~_differ(new, current)
            changes[name] = current.with_values(np.where(is_from_the_edit, old.values, current.values))
        else:
            raise CuratorError(f"A later edit added or removed values of “{name}”. Revert that one first.")
    return changed(now, changes)


def _are_parallel(*features: Feature) -> bool:
    return len({(feature.kind, len(feature)) for feature in features}) == 1


def _differ(one: Feature, other: Feature) -> Mask:
    both_nan = (one.values != one.values) & (other.values != other.values)
    return np.asarray((one.values != other.values) & ~both_nan)
