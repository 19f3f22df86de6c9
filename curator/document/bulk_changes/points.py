"""Reordering or reducing the landmarks of many records."""

from dataclasses import dataclass

import numpy as np

from curator.arrays import Ints, distinct
from curator.document.bulk_changes.change import BulkChange, collect_steps
from curator.document.edits import Edit, Step
from curator.document.snapshot import Snapshot
from curator.errors import CuratorError, Remedy
from curator.jobs import Progress
from curator.layouts import Layout
from curator.layouts.point_orders import parse_order
from curator.layouts.reordering import Reordering
from curator.layouts.skeletons import skeleton_of
from curator.messages import changed, differences
from curator.text import counted


@dataclass(frozen=True)
class ReorderPoints(BulkChange):
    """Give each object's landmarks a new order. With another number or skeleton, the layout changes too."""

    title = "Reorder points"
    order: str
    """As `parse_order` reads it."""
    skeleton: str | None = None

    def covered(self, snapshot: Snapshot, records: Ints) -> Ints:
        if self._reordering(snapshot.layout).layout is snapshot.layout:
            return records
        others = len(snapshot) - len(distinct(records, snapshot.dropped))
        if others or not snapshot.dataset.indexed:
            raise CuratorError(
                "A dataset has one skeleton, so it can only change in all records at once: the "
                f"{counted(others, 'other record')} would be misread. Choose all records, or export these "
                "and change the copy."
            )
        return np.arange(len(snapshot))

    def _edit(self, snapshot: Snapshot, records: Ints, progress: Progress) -> Edit:
        reordering = self._reordering(snapshot.layout)
        can_mark = snapshot.dataset.message.has_free_features

        def steps_of(number: int) -> list[Step]:
            record = snapshot.record(number)
            marker = reordering.marker_changes(record) if can_mark else {}
            changes = differences(record, changed(record, {**reordering.changes(record), **marker}))
            return [Step.changing(number, record, changes)] if changes else []

        steps = tuple(collect_steps(snapshot, records, steps_of, progress))
        layout = reordering.layout
        if layout is snapshot.layout:
            return Edit(self.title, steps)
        assert layout.landmarks is not None
        return Edit(f"Change to {counted(layout.landmarks.count, 'point')}", steps, layout=layout)

    def _reordering(self, layout: Layout) -> Reordering:
        spec = layout.landmarks
        if spec is None or not spec.count:
            raise CuratorError(
                "The layout has no landmarks with a stated number of points. Choose one that does.",
                remedy=Remedy.CHOOSE_LAYOUT,
            )
        return Reordering(layout, parse_order(self.order, skeleton_of(spec, spec.count)), self.skeleton)
