"""The unsaved edits one by one: what each changed, and taking any one of them back."""

import numpy as np

from curator.arrays import distinct
from curator.document.edits import Cancel, Edit, SetFeatures, Step
from curator.document.overlay import in_force
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.messages import Feature, Record, changed, differences


def pending_edits(snapshot: Snapshot) -> list[Edit]:
    history = snapshot.history
    unsaved = {edit.id for edit in history.edits[history.saved : history.cursor]}
    return [edit for edit in in_force(history.done) if edit.id in unsaved and edit.cancels is None]


def around(snapshot: Snapshot, edit: Edit) -> tuple[Snapshot, Snapshot]:
    """The document just before the edit, and just after it."""
    before = snapshot.at(snapshot.history.edits.index(edit))
    return before, before.plus(edit)


def revert(snapshot: Snapshot, edit: Edit, progress: Progress = SILENT) -> Edit:
    """An edit that takes `edit` back and keeps the later ones.

    A later edit stores whole lists, with this edit's values among them. Those values are put back too.
    """
    cancel = Edit(f"Revert {edit.title.lower()}", (Step(edit.records, Cancel(edit.id)),))
    before, after = around(snapshot, edit)
    later = distinct(*(each.records for each in snapshot.history.done[after.history.cursor :]))
    without = snapshot.plus(cancel)
    steps = list(cancel.steps)
    for number in progress.over(np.intersect1d(edit.records, later, assume_unique=True).tolist()):
        wanted = _taken_back(before.record(number), after.record(number), snapshot.record(number))
        if changes := differences(without.record(number), wanted):
            steps.append(Step.on(number, SetFeatures(changes)))
    return Edit(cancel.title, tuple(steps))


def _taken_back(before: Record, after: Record, now: Record) -> Record:
    changes: dict[str, Feature | None] = {}
    for name in differences(before, after):
        old = before.get(name)
        new = after.get(name)
        current = now.get(name)
        if current in (new, old):
            changes[name] = old
        elif old and new and current and len({(each.kind, len(each)) for each in (old, new, current)}) == 1:
            ours = _differ(old, new) & ~_differ(new, current)
            changes[name] = current.with_values(np.where(ours, old.values, current.values))
        else:
            raise CuratorError(f"A later edit added or removed values of “{name}”. Revert that one first.")
    return changed(now, changes)


def _differ(one: Feature, other: Feature) -> np.ndarray:
    both_nan = (one.values != one.values) & (other.values != other.values)
    return np.asarray((one.values != other.values) & ~both_nan)
