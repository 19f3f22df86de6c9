"""From findings to an edit."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Ints, distinct
from curator.audit.checks import CHECKS
from curator.audit.findings import Findings
from curator.audit.fixes.kinds import DROP_LEAKS, KEEP_BEST
from curator.audit.run import Audit
from curator.document import Edit, Snapshot
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress


def fix(
    snapshot: Snapshot,
    findings: Findings,
    check: str,
    fix: int = 0,
    records: ArrayLike | None = None,
    progress: Progress = SILENT,
) -> Edit:
    """Make the edit for one of a check's fixes, for all records or some. Refuse if nothing would change."""
    if not 0 <= fix < len(CHECKS[check].fixes):
        raise CuratorError(f"“{CHECKS[check].title}” has no such fix.")
    chosen = CHECKS[check].fixes[fix]
    numbers = findings.records(check)
    if records is not None:
        numbers = numbers[np.isin(numbers, records)]
    numbers = numbers[~np.isin(numbers, snapshot.dropped)]
    steps = chosen.steps(snapshot, findings.listings[check], numbers, progress) if len(numbers) else []
    if not steps:
        raise CuratorError(f"“{chosen.title}” would change nothing here.")
    return Edit(chosen.title, tuple(steps))


def fix_all(
    snapshot: Snapshot, audit: Audit, progress: Progress = SILENT, dismissed: Mapping[str, Ints] | None = None
) -> list[tuple[str, Edit]]:
    """Make an edit, with its check, of every routine fix that changes something. Each sees the last's result.

    Copies of an image that disagree on its classes all stay: only a person can tell which is right.
    """
    edits = []
    routine = [
        (name, at) for name, check in CHECKS.items() for at, each in enumerate(check.fixes) if each.routine
    ]
    for (name, position), part in progress.parts(routine):
        edit = None
        findings = audit.findings.without(dismissed or {})
        with suppress(CuratorError):
            records = None
            if CHECKS[name].fixes[position] in (KEEP_BEST, DROP_LEAKS) and len(findings.groups(name)):
                records = _in_agreeing_groups(snapshot, findings.groups(name), part.part(0, 0.25))
            edit = fix(snapshot, findings, name, position, records, part.part(0.25, 0.5))
        if edit:
            snapshot = snapshot.plus(edit)
            audit = audit.rechecked(snapshot, edit.records, part.part(0.5, 1))
            edits.append((name, edit))
    return edits


def _in_agreeing_groups(snapshot: Snapshot, groups: Sequence[Ints], progress: Progress) -> Ints:
    """The members of the groups whose best record has every label and class that the others have."""
    agreeing = []
    for group in progress.over(groups):
        best, *others = (_classes(snapshot, number) for number in group.tolist())
        if all(other <= best for other in others):
            agreeing.append(group)
    return distinct(*agreeing)


def _classes(snapshot: Snapshot, number: int) -> set[tuple[str, object]]:
    """A record's label, and the classes of its boxes: by id, or by name where there is none."""
    annotation = snapshot.frame(number).annotation
    pairs = zip(annotation.classes, annotation.names, strict=True)
    found: set[tuple[str, object]] = {("box", name if id_ is None else id_) for id_, name in pairs}
    if annotation.label is not None:
        found.add(("label", annotation.label))
    return found
