"""The records that a plan takes from a snapshot, and the split of each."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from curator.arrays import Ints, find_leaders
from curator.dataset.ranges import index_dataset
from curator.document import Snapshot
from curator.errors import CuratorError, Remedy
from curator.export.ordering import splitting
from curator.export.transforms import RewriteSpec
from curator.jobs import Progress
from curator.jobs.executors import Executor
from curator.layouts.markers import SOURCE_PHOTO_MARKER
from curator.save.copying import DamageFound, RecordStream
from curator.save.side_files.dragon import note_count
from curator.text import counted

_PROBED_RECORDS = 32
Groups = Sequence[Ints]
"""Sets of record numbers that must not be parted by a split."""


@dataclass(frozen=True, eq=False)
class ChosenRecords:
    """The records to export and the split of each, with notes on what was left out."""

    numbers: Ints
    """In the dataset's order."""
    splits: Ints
    """For each, the position of its split in the plan."""
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class KeptSplits:
    """The splits that the exported records are in."""

    sizes: dict[str, int]
    """By a name that is safe for files."""
    positions: Ints
    """In `sizes`, for every record that may be exported."""
    notes: tuple[str, ...]


def choose_records(
    snapshot: Snapshot,
    spec: RewriteSpec,
    progress: Progress,
    records: Ints | None,
    groups: Groups | None,
    executor: Executor | None = None,
    kept_splits: KeptSplits | None = None,
) -> ChosenRecords:
    """Filter, sample and split `records`, or all records, as the plan says."""
    plan = spec.plan
    dataset = snapshot.dataset
    if plan.group_duplicates and groups is None:
        raise CuratorError(
            "Keeping duplicates in one split needs the groups that the duplicate search finds."
        )
    index_dataset(dataset, progress.part(0, 0.2), executor)
    if dataset.damage and not plan.skip_damaged:
        raise DamageFound.at(dataset.damage[0])
    stream = RecordStream.of(snapshot, records, plan.skip_damaged)
    notes = [f"Left out: {damage}." for damage in dataset.damage]
    if spec.rewrites or plan.shuffle or plan.is_sharded:
        notes += _leave_out_dragon_entries(stream)
    classes = _filter_and_classify(stream, spec, progress.part(0.2, 0.6), executor)
    if plan.skip_damaged:
        notes += _leave_out_damaged(stream, progress.part(0.6, 0.8))
    numbers = np.flatnonzero(stream.wanted)
    if classes is not None and plan.samples:
        numbers = numbers[splitting.sample(numbers, classes[numbers], plan)]
    if plan.diverse is not None:
        from curator.export.ordering import meaning

        numbers = meaning.diverse_records(snapshot, numbers, plan.diverse, progress.part(0.8, 0.85))
    if kept_splits:
        return ChosenRecords(numbers, kept_splits.positions[numbers], (*notes, *kept_splits.notes))
    if not plan.split:
        return ChosenRecords(numbers, np.zeros(len(numbers), np.int64), tuple(notes))
    group_by = plan.group_by
    if not group_by and _has_source_photos(snapshot, numbers):
        group_by = SOURCE_PHOTO_MARKER
        notes.append(f"The crops of each photo stay in one split, by “{SOURCE_PHOTO_MARKER}”.")
    groups = groups if plan.group_duplicates else None
    if plan.group_scenes is not None:
        from curator.export.ordering import meaning

        scenes, note = meaning.scenes(snapshot, numbers, plan.group_scenes, progress.part(0.85, 0.95))
        groups = [*(groups or ()), *scenes]
        notes.append(note)
    leaders = _group_leaders(stream, group_by, groups, progress.part(0.95, 1))
    splits = splitting.assign_splits(
        numbers,
        classes[numbers] if classes is not None and plan.stratify else None,
        None if leaders is None else leaders[numbers],
        plan,
    )
    counts = np.bincount(splits, minlength=len(plan.split))
    notes += [
        f"The split “{name}” is empty." for name, count in zip(plan.split, counts, strict=True) if not count
    ]
    return ChosenRecords(numbers, splits, tuple(notes))


def _filter_and_classify(
    stream: RecordStream, spec: RewriteSpec, progress: Progress, executor: Executor | None
) -> Ints | None:
    """Narrow the stream by the plan's condition. Returns every record's class, if the plan needs it."""
    plan = spec.plan
    if not (plan.where or plan.samples or plan.stratify):
        return None
    from curator.document.query import query_for
    from curator.export.ordering.traits import classes_of

    query = query_for(stream.snapshot, progress.part(0, 0.9), executor)
    if plan.where:
        matching = query.select(plan.where, progress=progress.part(0.9, 1))
        stream.wanted &= np.bincount(matching, minlength=len(stream.wanted)) > 0
    if not (plan.samples or plan.stratify):
        return None
    classes = classes_of(query, plan)
    if (plan.stratify or plan.balance or plan.per_class) and len(classes) and not classes.any():
        raise CuratorError(
            f"No record of {spec.name} has a class, so it cannot be stratified or balanced. "
            "Choose a layout that names its label.",
            remedy=Remedy.CHOOSE_LAYOUT,
        )
    return classes


def _leave_out_damaged(stream: RecordStream, progress: Progress) -> list[str]:
    """Take out damaged records now, so that ratios and shards count only what is written."""
    sound = np.zeros_like(stream.wanted)
    for position, part in progress.parts(stream.positions):
        for start, _, rows in stream.batches(position, part):
            sound[start + rows] = True
    stream.wanted = sound
    return [f"Left out {counted(stream.skipped, 'damaged record')}."] if stream.skipped else []


def _leave_out_dragon_entries(stream: RecordStream) -> list[str]:
    """Take out the entries in which the Dragon framework keeps an LMDB's size."""
    dataset = stream.snapshot.dataset
    notes = []
    for first, source in zip(dataset.firsts, dataset.sources, strict=True):
        if count := note_count(source):
            stream.wanted[first + len(source) - count : first + len(source)] = False
            notes.append(
                f"Left out the entries “size” and “zfill” of {source.path.name}, which are no records."
            )
    return notes


def _has_source_photos(snapshot: Snapshot, numbers: Ints) -> bool:
    """Whether these are crops that say which photo they were cut from. Some from all over are read."""
    is_sampled = any(SOURCE_PHOTO_MARKER in record for record in snapshot.dataset.sample().records)
    if not (is_sampled or snapshot.layout.traits.holds_crops):
        return False
    for number in numbers[:: max(len(numbers) // _PROBED_RECORDS, 1)].tolist():
        with suppress(CuratorError):
            if snapshot.record(number).get(SOURCE_PHOTO_MARKER):
                return True
    return False


def _group_leaders(
    stream: RecordStream, feature: str | None, groups: Groups | None, progress: Progress
) -> Ints | None:
    """For each record, the lowest one that must share its split. None if the plan groups nothing."""
    if not feature and groups is None:
        return None
    firsts = np.arange(len(stream.wanted))
    if feature:
        from curator.export.ordering.traits import firsts_sharing

        firsts = firsts_sharing(stream, feature, progress)
    return find_leaders(firsts, groups or ())
