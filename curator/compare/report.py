"""A comparison as plain values, for the command line and for Python."""

from collections.abc import Iterator
from dataclasses import dataclass

from curator.compare.clues import name_of
from curator.compare.comparison import Comparison, Status
from curator.compare.pairing import Evidence
from curator.jobs import SILENT, Progress


@dataclass(frozen=True)
class Difference:
    """One thing that differs in a record, with its value in each dataset as text."""

    part: str
    subject: str
    a: str
    b: str


@dataclass(frozen=True)
class DifferingRecord:
    """A record that was changed, added or removed."""

    status: str
    a: int | None
    b: int | None
    """Its number in each dataset that has it."""
    name: str
    """Its file name or key, if it has one."""
    paired_by: str | None = None
    guessed: bool = False
    parts: tuple[str, ...] = ()
    differences: tuple[Difference, ...] = ()


@dataclass(frozen=True)
class Diff:
    """How dataset B differs from dataset A."""

    same: int
    changed: int
    added: int
    """Only in B."""
    removed: int
    """Only in A."""
    paired_by: dict[str, int]
    guessed: int
    notes: tuple[str, ...]
    records: tuple[DifferingRecord, ...]

    @property
    def differs(self) -> bool:
        return bool(self.changed or self.added or self.removed)


def report(comparison: Comparison, progress: Progress = SILENT) -> Diff:
    """Read the details of every record that differs."""
    counts = comparison.counts
    return Diff(
        same=counts[Status.SAME],
        changed=counts[Status.CHANGED],
        added=counts[Status.ADDED],
        removed=counts[Status.REMOVED],
        paired_by={evidence.title: count for evidence, count in comparison.evidence_counts.items()},
        guessed=comparison.guessed_count,
        notes=tuple(comparison.explain()),
        records=tuple(_differing_records(comparison, progress)),
    )


def _differing_records(comparison: Comparison, progress: Progress) -> Iterator[DifferingRecord]:
    records = comparison.records
    for number in progress.part(0, 0.8).over(records[Status.CHANGED].tolist()):
        yield _changed_record(comparison, number)
    for number in progress.part(0.8, 0.9).over(records[Status.REMOVED].tolist()):
        yield DifferingRecord(Status.REMOVED.value, number, None, name_of(comparison.ours, number))
    for number in progress.part(0.9, 1).over(records[Status.ADDED].tolist()):
        yield DifferingRecord(Status.ADDED.value, None, number, name_of(comparison.theirs, number))


def _changed_record(comparison: Comparison, number: int) -> DifferingRecord:
    diff = comparison.record_diff(number)
    return DifferingRecord(
        Status.CHANGED.value,
        number,
        comparison.partner(number),
        name_of(comparison.ours, number),
        paired_by=Evidence(comparison.pairing.evidence[number]).title,
        guessed=bool(comparison.pairing.guessed[number]),
        parts=tuple(diff.parts.names),
        differences=tuple(
            Difference(change.part.names[0], change.subject, change.ours, change.theirs)
            for change in diff.changes
        ),
    )
