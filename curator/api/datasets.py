"""Opening and starting a dataset, and what takes several."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from curator.api.exporting import plan_of, run_export
from curator.api.records import Records
from curator.api.refusals import naming_keywords
from curator.api.shared import PathLike, Shared
from curator.batch.jobs import plan_jobs
from curator.document import (
    Drop,
    Edit,
)
from curator.errors import CuratorError
from curator.export import Report
from curator.layouts import Layout
from curator.remote import locate

if TYPE_CHECKING:
    from curator.compare.report import Diff
    from curator.document import Snapshot


@naming_keywords()
def open(
    paths: PathLike | Sequence[PathLike],
    layout: PathLike | Layout | None = None,
    label_map: PathLike | None = None,
    proto: PathLike | None = None,
    yolo_lines: str | None = None,
) -> Records:
    """Open files, folders, globs or annotation sets as one dataset. Nothing is written until `save`."""
    paths = [paths] if isinstance(paths, str | Path) else paths
    names = locate(label_map) if label_map else None
    return Records(Shared(paths, layout, names, Path(proto) if proto else None, yolo_lines))


@naming_keywords()
def new(
    path: PathLike,
    layout: PathLike | Layout = "object-detection",
    classes: Sequence[str] = (),
    skeleton: str | None = None,
) -> Records:
    """Write an empty dataset, and open it: an LMDB for one of Caffe's layouts, and else a TFRecord file."""
    from curator.adding.creating import create_empty, starting_layout

    chosen = create_empty(locate(path), starting_layout(layout, classes, skeleton))
    records = open(path, chosen)
    records._shared.document.adopt_layout(chosen)
    return records


@naming_keywords()
def export_all(
    datasets: Sequence[Records], out: PathLike, merge: bool = False, **options: Any
) -> list[Report]:
    """Export each dataset into the folder `out`, under its own name. With `merge`, write all to `out`."""
    if not datasets:
        raise CuratorError("There are no datasets to export.")
    queue = [records._queued() for records in datasets]
    return [run_export(job) for job in plan_jobs(queue, locate(out), plan_of(options), merge)]


@naming_keywords()
def diff(a: Records | PathLike, b: Records | PathLike, annotations_only: bool = False) -> Diff:
    """Compare two versions, with their edits so far, whatever their order or format."""
    from curator.compare.comparison import compare
    from curator.compare.report import report

    with ExitStack() as opened:
        sides = [side if isinstance(side, Records) else opened.enter_context(open(side)) for side in (a, b)]
        ours, theirs = map(_snapshot_of, sides)
        return report(compare(ours, theirs, annotations_only))


def _snapshot_of(records: Records) -> Snapshot:
    """Return a snapshot in which all but these records are dropped."""
    snapshot = records._shared.document.snapshot
    others = np.setdiff1d(np.arange(len(snapshot)), records.numbers)
    return snapshot.plus(Edit.on("Leave out", others, Drop())) if len(others) else snapshot
