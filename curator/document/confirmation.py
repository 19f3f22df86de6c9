"""Snapshots whose layout holds for every record, and not only for the first ones."""

from dataclasses import replace

from curator.dataset.confirming import confirm_layout
from curator.document.snapshot import Snapshot
from curator.jobs import SILENT, Progress
from curator.jobs.executors import Executor
from curator.layouts import Layout


def confirmed(snapshot: Snapshot, progress: Progress = SILENT, executor: Executor | None = None) -> Snapshot:
    """Return the snapshot with its layout confirmed or widened. The first call for a dataset scans it."""
    return with_layout(snapshot, confirm_layout(snapshot.dataset, snapshot.layout, progress, executor))


def with_layout(snapshot: Snapshot, layout: Layout | None) -> Snapshot:
    """Return the snapshot with another layout. If that is none or its own, the very same snapshot."""
    return snapshot if layout is None or layout is snapshot.layout else replace(snapshot, layout=layout)
