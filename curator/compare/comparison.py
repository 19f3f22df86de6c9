"""Two versions of a dataset, compared record by record."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import cached_property

import numpy as np

from curator.arrays import Array, Ints, Mask, distinct
from curator.compare.changes import Part
from curator.compare.clues import is_readable
from curator.compare.object_diff import scaled_to
from curator.compare.pairing import Evidence, Pairing, pair_records, resize
from curator.compare.precision import Precision
from curator.compare.record_diff import RecordDiff
from curator.dataset.ranges import index_dataset
from curator.document import Snapshot
from curator.document.confirmation import confirmed
from curator.jobs import SILENT, Progress
from curator.layouts import Annotation, Frame
from curator.layouts.detection.widening import reading_of
from curator.text import counted

_MEASURES = np.dtype([("parts", "u1"), ("iou", "f4"), ("shift", "f4")])
_NO_DIFFERENCE = np.array((0, 1, 0), _MEASURES)


class Status(StrEnum):
    """What became of a record on the way from our version to theirs."""

    SAME = auto()
    CHANGED = auto()
    ADDED = auto()
    """Only they have it."""
    REMOVED = auto()
    """Only we have it."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """Our version beside theirs. It keeps a few numbers for each record, and reads the details again.

    A dropped record counts as absent. As a layer, it gives their annotation of each of our records.
    """

    ours: Snapshot
    theirs: Snapshot
    annotations_only: bool
    pairing: Pairing
    measures: Array
    """For each of our records: the `parts` that differ, the least `iou`, and the largest `shift`."""
    notes: tuple[str, ...] = ()
    """What could not be compared."""

    @property
    def title(self) -> str:
        return self.theirs.dataset.name

    @cached_property
    def precision(self) -> Precision:
        return Precision.of(self.ours, self.theirs)

    @cached_property
    def is_paired(self) -> Mask:
        """For each of our records, whether both versions have it."""
        partners = self.pairing.partners
        is_paired = (partners >= 0) & ~np.isin(partners, self.theirs.dropped)
        is_paired[self.ours.dropped] = False
        return np.asarray(is_paired)

    @cached_property
    def records(self) -> dict[Status, Ints]:
        """The numbers with each status: theirs for the added, and ours for the others."""
        differs = self.measures["parts"] != 0
        return {
            Status.SAME: np.flatnonzero(self.is_paired & ~differs),
            Status.CHANGED: np.flatnonzero(self.is_paired & differs),
            Status.ADDED: np.setdiff1d(_kept(self.theirs), self.pairing.partners[self.is_paired]),
            Status.REMOVED: np.setdiff1d(np.flatnonzero(~self.is_paired), self.ours.dropped),
        }

    @property
    def counts(self) -> dict[Status, int]:
        return {status: len(numbers) for status, numbers in self.records.items()}

    def differs_in(self, part: Part) -> Mask:
        """Say for each of our records whether that part has changed."""
        return np.asarray(self.is_paired & (self.measures["parts"] & int(part) != 0))

    def partner(self, number: int) -> int | None:
        """Return their record for one of ours, if both versions have it."""
        has_partner = number < len(self.is_paired) and self.is_paired[number]
        return int(self.pairing.partners[number]) if has_partner else None

    def record_diff(self, number: int) -> RecordDiff:
        """Read a paired record of ours, and its partner."""
        theirs = self.theirs.frame(int(self.pairing.partners[number]))
        return RecordDiff(self.ours.frame(number), theirs, self.precision, self.annotations_only)

    def annotation(self, number: int, frame: Frame) -> Annotation | None:
        """Read their annotation of one of our frames, in its pixels."""
        partner = self.partner(number)
        theirs = None if partner is None else self.theirs.frame(partner, frame.number)
        if theirs is None or theirs.number != frame.number:
            return None
        return scaled_to(theirs.annotation, frame.annotation.size)

    @cached_property
    def evidence_counts(self) -> dict[Evidence, int]:
        """How many pairs rest on each kind of evidence."""
        counts = np.bincount(self.pairing.evidence[self.is_paired])
        return {Evidence(code): count for code, count in enumerate(counts.tolist()) if count}

    @property
    def guessed_count(self) -> int:
        return int(np.count_nonzero(self.pairing.guessed & self.is_paired))

    def explain(self) -> list[str]:
        """Say in sentences how the records were paired, and what limits the comparison."""
        kinds = [f"{count:,} by {evidence.title}" for evidence, count in self.evidence_counts.items()]
        sentences = [f"Paired {', '.join(kinds)}." if kinds else "No records could be paired."]
        if self.guessed_count:
            sentences.append(f"Guessed: {counted(self.guessed_count, 'pair')}.")
        if self.precision.rounds_boxes:
            sentences.append("One format holds whole pixels, so boxes may be half a pixel apart.")
        return [*sentences, *self.notes]

    def updated(self, ours: Snapshot, edited: Ints, progress: Progress = SILENT) -> Comparison:
        """Follow edits to these of our records. The pairs stay, and added records look for partners."""
        new = np.arange(len(self.ours), len(ours))
        pairing = pair_records(
            ours, self.theirs, new, _kept(self.theirs), self.pairing, progress.part(0, 0.3)
        )
        measures = resize(self.measures, len(ours), _NO_DIFFERENCE)
        moved = replace(self, ours=ours, pairing=pairing, measures=measures)
        return moved._measured(distinct(edited[edited < len(ours)], new), progress.part(0.3, 1))

    def _measured(self, numbers: Ints, progress: Progress) -> Comparison:
        measures = self.measures.copy()
        for number in progress.over(numbers[self.pairing.partners[numbers] >= 0].tolist()):
            diff = self.record_diff(number)
            measures[number] = _measure(diff) if diff.parts else _NO_DIFFERENCE
        return replace(self, measures=measures)


def compare(
    ours: Snapshot, theirs: Snapshot, annotations_only: bool = False, progress: Progress = SILENT
) -> Comparison:
    """Pair the records of two versions, and find what differs in each pair."""
    ours = _complete(ours, progress.part(0, 0.1))
    theirs = _complete(theirs, progress.part(0.1, 0.2))
    pairing = pair_records(ours, theirs, _kept(ours), _kept(theirs), Pairing.empty(), progress.part(0.2, 0.6))
    # A dropped record may come back, but must not take the partner of a copy that is kept.
    pairing = pair_records(ours, theirs, ours.dropped, _kept(theirs), pairing, progress.part(0.6, 0.6))
    notes = (
        *_damage_notes(ours, np.flatnonzero(pairing.partners < 0), progress.part(0.6, 0.6)),
        *_damage_notes(theirs, pairing.free_among(_kept(theirs)), progress.part(0.6, 0.6)),
    )
    unmeasured = Comparison(
        ours, theirs, annotations_only, pairing, np.full(len(ours), _NO_DIFFERENCE), notes
    )
    return unmeasured._measured(_in_doubt(ours, theirs, pairing), progress.part(0.6, 1))


def are_stored_alike(ours: Snapshot, theirs: Snapshot) -> bool:
    """Whether a record of theirs, as it is, would mean the same in our dataset."""
    is_same_message = ours.dataset.message.cache_key == theirs.dataset.message.cache_key
    return is_same_message and _storage(ours) == _storage(theirs)


def _storage(snapshot: Snapshot) -> object:
    layout = reading_of(snapshot.layout)
    shapes = layout.masks, layout.polygons, layout.rotated
    return layout.image, layout.label, layout.boxes, layout.landmarks, shapes


def _complete(snapshot: Snapshot, progress: Progress) -> Snapshot:
    index_dataset(snapshot.dataset, progress.part(0, 0.3))
    return confirmed(snapshot, progress.part(0.3, 1))


def _kept(snapshot: Snapshot) -> Ints:
    return np.delete(np.arange(len(snapshot)), snapshot.dropped)


def _in_doubt(ours: Snapshot, theirs: Snapshot, pairing: Pairing) -> Ints:
    """Find our records that must be read. Equal features that neither side has edited need not be."""
    if not are_stored_alike(ours, theirs) or _names_conflict(ours, theirs):
        return np.arange(len(ours))
    is_equal = pairing.evidence == Evidence.ALL_FEATURES
    is_equal &= ~np.isin(pairing.partners, theirs.history.touched)
    return distinct(np.flatnonzero(~is_equal), ours.history.touched)


def _names_conflict(ours: Snapshot, theirs: Snapshot) -> bool:
    """Whether the label maps give one id two names."""
    their_names = theirs.layout.class_names
    return any(their_names.get(id_, name) != name for id_, name in ours.layout.class_names.items())


def _measure(diff: RecordDiff) -> tuple[int, float, float]:
    objects = [frame.objects for frame in diff.frames]
    least_overlap = min(each.least_overlap for each in objects)
    return int(diff.parts), least_overlap, min(max(each.largest_shift for each in objects), 1e30)


def _damage_notes(snapshot: Snapshot, unpaired: Ints, progress: Progress) -> list[str]:
    name = snapshot.dataset.name
    notes = []
    if count := sum(not is_readable(snapshot, number) for number in progress.over(unpaired.tolist())):
        notes.append(f"{name} has {counted(count, 'damaged record')}, which cannot be paired.")
    if snapshot.dataset.damage:
        notes.append(f"{name} has damaged stretches, and any records in them are not counted.")
    return notes
