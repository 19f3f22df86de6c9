"""The rows of records that were added, and are not on disk yet."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from curator.dataset.columns import Columns, arrow, features
from curator.dataset.columns.scanner import Scanner
from curator.document.edits import Edit
from curator.document.snapshot import Snapshot
from curator.jobs import Progress
from curator.layouts.detection.widening import without_names


@dataclass(frozen=True)
class _Lengthened:
    """Columns that end with the records of these edits."""

    additions: tuple[Edit, ...]
    columns: Columns


def with_added_rows(on_disk: Columns, snapshot: Snapshot, progress: Progress) -> Columns:
    """Return the columns with a row for each added record, as it was before any edit of it."""
    if not snapshot.added_count:
        return on_disk
    additions = snapshot.history.unsaved_additions
    latest: _Lengthened | None = on_disk.memo.get(_Lengthened)
    if latest is None or latest.additions != additions:
        latest = _Lengthened(additions, _lengthen(on_disk, snapshot, progress))
        on_disk.memo[_Lengthened] = latest
    return latest.columns


def _lengthen(on_disk: Columns, snapshot: Snapshot, progress: Progress) -> Columns:
    added = snapshot.added
    scanner = Scanner(snapshot.dataset.message, without_names(snapshot.layout))
    rows = scanner.scan(added.batches(), np.arange(len(on_disk), len(snapshot)), snapshot.stored, progress)
    # Names are applied again to the whole, since the type of `label` depends on all of its values.
    unnamed = replace(on_disk, records=on_disk.records.drop_columns(["source", "label"]))
    named_rows = rows.with_class_names(snapshot.layout)
    joined = Columns.concatenate(
        [unnamed, replace(named_rows, records=named_rows.records.drop_columns("label"))]
    )
    host = pa.array([features.shown_name(added.path.name)] * len(added)).dictionary_encode()
    sources = pa.concat_arrays([arrow.unchunk(on_disk.records["source"]), host])
    records = joined.records.append_column("source", sources)
    return replace(joined, records=records, damage=on_disk.damage).with_class_names(snapshot.layout)
