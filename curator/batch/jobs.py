"""The datasets that one run of the export dialog writes, and the jobs that they make. No Qt here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from curator import export as writing
from curator.arrays import Ints
from curator.document import Snapshot
from curator.document.merging import merged
from curator.export import Plan
from curator.jobs import Progress
from curator.jobs.cluster import cluster_at
from curator.jobs.executors import Executor

ALL = "All"


@dataclass(eq=False)
class Queued:
    snapshot: Snapshot
    paths: Sequence[Path]
    """As the user named them. For an imported set, they are not the dataset's own."""
    scopes: dict[str, Ints | str | None] = field(default_factory=lambda: {ALL: None})
    """What can be chosen: all records, some by number, or those that meet a condition."""
    scope: str = ALL
    conditions: dict[str, str] = field(default_factory=dict)
    """For the scopes that were chosen by number, a condition that gives the same records."""
    is_borrowed: bool = False
    """It is the window's own dataset, and not the queue's to close."""
    label_map: Path | None = None
    schema: Path | None = None
    """The side files that were named when it was opened."""

    @property
    def stem(self) -> str:
        path = self.paths[0]
        return (
            path.name.split(".")[0]
            if len(self.paths) == 1
            else self.snapshot.dataset.name.rpartition(" (")[0] or path.parent.name
        )

    @property
    def condition(self) -> str | None:
        """What selects the chosen records, if anything can."""
        chosen = self.scopes[self.scope]
        return (
            chosen if isinstance(chosen, str) else "" if chosen is None else self.conditions.get(self.scope)
        )

    def records(self, progress: Progress, executor: Executor | None) -> Ints | None:
        if not isinstance(chosen := self.scopes[self.scope], str):
            return chosen
        from curator.document.query import query_for

        return query_for(self.snapshot, progress, executor).select(chosen)

    def release(self) -> None:
        if not self.is_borrowed:
            self.snapshot.dataset.close()


@dataclass(frozen=True)
class Order:
    """One job: these datasets, merged, to one output."""

    parts: Sequence[Queued]
    out: Path
    plan: Plan

    def preview(self, progress: Progress) -> writing.Preview:
        snapshot, records, groups = self._prepare(progress.part(0, 0.3))
        return writing.preview(snapshot, self.out, self.plan, progress.part(0.3, 1), records, groups)

    def run(self, scheduler: str, progress: Progress) -> writing.Report:
        cluster = cluster_at(scheduler)
        share = 0.4 if self.plan.group_duplicates else 0.02
        snapshot, records, groups = self._prepare(progress.part(0, share), cluster)
        return writing.export(
            snapshot, self.out, self.plan, progress.part(share, 1), records, groups, cluster
        )

    def release(self) -> None:
        for part in self.parts:
            part.release()

    def _prepare(
        self, progress: Progress, executor: Executor | None = None
    ) -> tuple[Snapshot, Ints | None, Sequence[Ints] | None]:
        chosen = [
            (each.snapshot, each.records(part, executor))
            for each, part in progress.part(0, 0.2).parts(self.parts)
        ]
        snapshot, records = merged(chosen, progress.part(0.2, 0.3))
        if not self.plan.group_duplicates:
            return snapshot, records, None
        from curator.audit import duplicate_groups

        return snapshot, records, duplicate_groups(snapshot, progress.part(0.3, 1), executor)


def orders(queue: Sequence[Queued], out: Path, plan: Plan, merge: bool) -> list[Order]:
    """For one output apiece, `out` is a folder, and each is named after its dataset."""
    if merge or len(queue) == 1:
        return [Order(list(queue), out, plan)]
    names: list[str] = []
    for each in queue:
        candidates = (each.stem + (f"-{number}" if number > 1 else "") for number in range(1, len(queue) + 1))
        names.append(next(name for name in candidates if name.casefold() not in map(str.casefold, names)))
    return [
        Order([each], out / (name + suffix_for(each.snapshot, plan)), plan)
        for each, name in zip(queue, names, strict=True)
    ]


def suffix_for(snapshot: Snapshot, plan: Plan) -> str:
    """What a file of the plan's format is usually called."""
    converts = plan.to_layout and ("lmdb" if "datum" in plan.to_layout else "tfrecord")
    format_ = plan.format or converts or snapshot.dataset.form.container
    suffixes = {
        "tfrecord": ".tfrecord",
        "prefixed": ".bin",
        "single": ".bin",
        "mean": ".binaryproto",
        "leveldb": "_lmdb",
    }
    return suffixes.get(format_, f".{format_}" if format_ in ("npy", "csv", "parquet") else f"_{format_}")
