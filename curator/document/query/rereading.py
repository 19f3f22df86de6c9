"""The values that the columns leave out, read from the records when a question needs them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pyarrow as pa

from curator.arrays import Ints, distinct
from curator.dataset.columns import arrow, features
from curator.dataset.columns.arrow import Table
from curator.dataset.columns.scanner import read_features
from curator.document.query.edited import edited_batches
from curator.document.snapshot import Snapshot
from curator.jobs import Progress


def whole_features(
    snapshot: Snapshot, numbers: Ints, names: Collection[str], progress: Progress
) -> Iterator[Table]:
    """Yield `record` and the columns of these features, with nothing left out, a few records at a time."""
    done = 0
    for batch in edited_batches(snapshot, numbers, progress):
        columns = read_features(batch, snapshot.dataset.message, names)
        yield pa.table({"record": numbers[done : done + len(batch)], **columns})
        done += len(batch)
        progress.update(done, len(numbers))


def omitted_rows(
    snapshot: Snapshot, wanted: Mapping[str, Ints], progress: Progress
) -> Iterator[tuple[str, Table]]:
    """Yield each feature's name with whole rows of the records wanted for it. A record is read once."""
    if not wanted:
        return
    for table in whole_features(snapshot, distinct(*wanted.values()), wanted, progress):
        numbers = arrow.numbers(table["record"])
        for name in features.feature_names(table):
            start, stop = np.searchsorted(wanted[name], [numbers[0], numbers[-1] + 1])
            rows = features.of_feature(table, name)
            if stop - start < len(rows):
                rows = rows.filter(np.isin(numbers, wanted[name][start:stop]))
            yield name, rows
