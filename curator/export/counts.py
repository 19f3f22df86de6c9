"""What an export would write, counted by dataset, split and class."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from curator.arrays import Ints
from curator.errors import CuratorError
from curator.export.ordering.choice import ChosenRecords
from curator.export.ordering.sharding import Shard
from curator.export.resolved_plan import ResolvedPlan
from curator.jobs import Progress


@dataclass(frozen=True)
class Counts:
    """Rows of counts. Each row has one number for each of `splits`."""

    splits: Sequence[str | None]
    datasets: Sequence[tuple[str, Sequence[int]]]
    """The records that come from each dataset."""
    classes: Mapping[str, Sequence[int]]
    class_unit: str
    """What `classes` counts, such as "Boxes"."""


def count_output(
    resolved: ResolvedPlan,
    chosen: ChosenRecords,
    copies: Ints,
    shards: Sequence[Shard],
    datasets: Sequence[tuple[str, int]],
    progress: Progress,
) -> Counts:
    """Count the output of a plan. `datasets` gives the name and length of each part of the snapshot."""
    from curator.document.query import query_for  # DuckDB and Arrow are slow to load.
    from curator.export.class_counts import count_classes

    plan = resolved.plan
    layout = resolved.snapshot.layout
    splits = list(dict.fromkeys(shard.split for shard in shards))
    ends = np.cumsum([length for _, length in datasets])
    records = np.zeros((len(datasets), len(splits)), np.int64)
    np.add.at(records, (np.searchsorted(ends[:-1], chosen.numbers, "right"), chosen.splits), copies)
    classes: dict[str, Counter[int]] = {}
    if layout.has_box_classes or layout.label.feature:
        with suppress(CuratorError):  # Records that cannot be scanned can still be copied.
            classes = count_classes(query_for(resolved.snapshot, progress), plan, chosen, copies)
    unit = "Boxes" if layout.has_box_classes else "Labels"
    return Counts(
        splits=splits,
        datasets=[(name, row) for (name, _), row in zip(datasets, records.tolist(), strict=True)],
        classes={name: [found[at] for at in range(len(splits))] for name, found in classes.items()},
        class_unit=f"{unit} before cropping" if plan.crop_objects or plan.mtcnn_crops else unit,
    )
