"""The figures of a snapshot's shapes, with its edits in effect."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from curator.arrays import Ints, distinct
from curator.containers import DamagedRecord
from curator.dataset.figures import ShapeFigures, ShapePass, has_shapes, measure_records, shape_features
from curator.dataset.passes import run_pass
from curator.document.edits import Edit
from curator.document.snapshot import Snapshot
from curator.jobs import Progress
from curator.jobs.executors import Executor
from curator.layouts import Layout
from curator.layouts.detection.widening import without_names
from curator.messages import Record
from curator.messages.opaque import PAYLOAD


@dataclass(frozen=True, eq=False)
class MeasuredShapes:
    """Figures, and the snapshot of which they are true."""

    figures: ShapeFigures
    snapshot: Snapshot

    @classmethod
    def of(cls, snapshot: Snapshot, progress: Progress, executor: Executor | None = None) -> MeasuredShapes:
        """Measure every record, or take its figures from the cache. Without shapes, nothing is read."""
        if not has_shapes(snapshot.layout):
            return cls(ShapeFigures.of_rows(), snapshot)
        parts = []
        start = 0
        on_disk = run_pass(ShapePass(), snapshot.dataset, snapshot.layout, progress.part(0, 0.9), executor)
        for count, figures in on_disk:
            parts.append(figures.shift_numbers(start))
            start += count
        history = snapshot.history
        undone, unsaved = history.difference(history.as_saved)
        edited = _reshaped_by([*undone, *unsaved], snapshot.layout)
        due = distinct(edited, history.orphaned, np.arange(start, len(snapshot)))
        return cls(ShapeFigures.concatenate(parts), snapshot)._measured_again(due, progress.part(0.9, 1))

    def can_follow(self, snapshot: Snapshot) -> bool:
        """Whether another snapshot has the same records, in the same layout."""
        ours = self.snapshot
        return (
            snapshot.dataset is ours.dataset
            and snapshot.history.unsaved_additions == ours.history.unsaved_additions
            and without_names(snapshot.layout) == without_names(ours.layout)
        )

    def following(self, snapshot: Snapshot, progress: Progress) -> MeasuredShapes:
        """Bring the figures up to another snapshot of the same records, in the same layout."""
        if snapshot is self.snapshot or not has_shapes(snapshot.layout):
            return self
        undone, made = snapshot.history.difference(self.snapshot.history)
        due = _reshaped_by([*undone, *made], snapshot.layout)
        return MeasuredShapes(self.figures, snapshot)._measured_again(due, progress)

    def _measured_again(self, numbers: Ints, progress: Progress) -> MeasuredShapes:
        snapshot = self.snapshot
        numbers = numbers[numbers < len(snapshot)]
        records = ((number, _read(snapshot, number)) for number in progress.over(numbers.tolist()))
        figures = self.figures.with_records(numbers, measure_records(snapshot.layout, records))
        return MeasuredShapes(figures, snapshot)


def _reshaped_by(edits: list[Edit], layout: Layout) -> Ints:
    """Find the records whose figures these edits may change. Relabelling a million decodes none."""
    coordinates = [name for codec in layout.vector_codecs for name in codec.features]
    names = {*shape_features(layout), *coordinates, *layout.image_features, PAYLOAD}
    steps = (step for edit in edits for step in edit.steps)
    return distinct(*(step.records for step in steps if not names.isdisjoint(step.operation.features)))


def _read(snapshot: Snapshot, number: int) -> Record | None:
    try:
        return snapshot.record(number)
    except DamagedRecord:
        return None
