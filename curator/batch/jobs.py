"""The jobs of a batch export: one for each output."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from curator import export
from curator.arrays import Ints
from curator.batch.queue import QueuedDataset
from curator.document import Snapshot
from curator.document.merging import merge_snapshots
from curator.errors import CuratorError
from curator.export import Plan
from curator.export.formats import container_for
from curator.jobs import SILENT, Progress
from curator.jobs.cluster import cluster_at
from curator.jobs.executors import Executor

_FILE_SUFFIXES = {"mean": ".binaryproto", "npy": ".npy", "csv": ".csv", "parquet": ".parquet"}
"""Of the formats that write one file and are no containers."""
_BARE_SHARD_NAME = "train-00000-of-00002"


@dataclass(frozen=True)
class ExportJob:
    """Some datasets, merged into one output."""

    parts: Sequence[QueuedDataset]
    out: Path
    plan: Plan

    def preview(self, progress: Progress) -> export.Preview:
        """Work out what `run` would write, and write nothing."""
        snapshot, records, groups = self._prepare(progress.part(0, 0.3))
        datasets = [(part.snapshot.dataset.name, len(part.snapshot)) for part in self.parts]
        return export.preview(
            snapshot, self.out, self.plan, progress.part(0.3, 1), records, groups, count_by=datasets
        )

    def run(self, scheduler: str = "", progress: Progress = SILENT) -> export.Report:
        """Write the output, on the Dask cluster at `scheduler` if one is given."""
        cluster = cluster_at(scheduler)
        share = 0.4 if self.plan.group_duplicates else 0.02
        snapshot, records, groups = self._prepare(progress.part(0, share), cluster)
        return export.export(snapshot, self.out, self.plan, progress.part(share, 1), records, groups, cluster)

    def release(self) -> None:
        """Close the datasets that were opened for this job."""
        for part in self.parts:
            part.release()

    def _prepare(
        self, progress: Progress, executor: Executor | None = None
    ) -> tuple[Snapshot, Ints | None, Sequence[Ints] | None]:
        """Return the parts as one snapshot, its chosen records, and the duplicates to keep together."""
        for later in self.parts[1:]:
            if later.snapshot.history.is_modified:
                raise CuratorError(
                    f"{later.snapshot.dataset.name} has unsaved edits, and a merge takes only those of "
                    "its first dataset. Save them first."
                )
        chosen = [
            (part.snapshot, part.find_records(part_progress, executor))
            for part, part_progress in progress.part(0, 0.2).parts(self.parts)
        ]
        snapshot, records = merge_snapshots(chosen, progress.part(0.2, 0.3))
        if not self.plan.group_duplicates:
            return snapshot, records, None
        from curator.audit import duplicate_groups

        return snapshot, records, duplicate_groups(snapshot, progress.part(0.3, 1), executor)


def plan_jobs(queue: Sequence[QueuedDataset], out: Path, plan: Plan, merge: bool) -> list[ExportJob]:
    """Return one job that merges the queue into `out`, or one for each dataset, into the folder `out`."""
    if merge:
        return [ExportJob(list(queue), out, plan)]
    names = _distinct_names([dataset.stem for dataset in queue])
    return [
        ExportJob([dataset], out / (name + suffix_for(dataset.snapshot, plan)), plan)
        for dataset, name in zip(queue, names, strict=True)
    ]


def output_name(dataset: QueuedDataset, plan: Plan) -> str:
    """Suggest a name for a single output. Shards and splits go without a suffix where that is usual."""
    suffix = suffix_for(dataset.snapshot, plan)
    writes_several_files = plan.is_sharded
    container = container_for(dataset.snapshot.dataset, plan)
    if writes_several_files and container and container.is_shard_name(_BARE_SHARD_NAME):
        return dataset.stem
    return dataset.stem.removesuffix(suffix) + suffix


def _distinct_names(stems: Sequence[str]) -> list[str]:
    """Number the stems that repeat, whatever their case: "train", "train-2"."""
    names = []
    taken = set()
    for stem in stems:
        name = stem
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{stem}-{number}"
        names.append(name)
        taken.add(name.casefold())
    return names


def suffix_for(snapshot: Snapshot, plan: Plan) -> str:
    """Return the usual ending of the name of what the plan writes."""
    container = container_for(snapshot.dataset, plan)
    if container is not None:
        return container.suffix
    return _FILE_SUFFIXES.get(plan.format or "", f"_{plan.format}")
