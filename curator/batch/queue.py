"""A dataset that waits to be exported, and which of its records are meant."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from curator.arrays import Ints
from curator.document import Snapshot
from curator.jobs import Progress
from curator.jobs.executors import Executor


@dataclass(frozen=True, eq=False)
class Scope:
    """Some records of a dataset: by number, by an SQL condition, or by both if they agree."""

    title: str
    records: Ints | None = None
    """None leaves it to the condition."""
    condition: str | None = None
    """Empty for all records, and None if no condition is known to give these."""


ALL = Scope("All", condition="")


@dataclass(eq=False)
class QueuedDataset:
    """One input of a batch export."""

    snapshot: Snapshot
    paths: Sequence[Path]
    """As the user named them. For an imported set, they are not the dataset's own."""
    scope: Scope = ALL
    scopes: Sequence[Scope] = (ALL,)
    """Those that the user may choose from."""
    is_borrowed: bool = False
    """Whether someone else opened the dataset, and will close it."""
    label_map: Path | None = None
    schema: Path | None = None
    """The side files that were named when it was opened."""

    @property
    def stem(self) -> str:
        """The dataset's name without endings, for naming an output after it."""
        first = self.paths[0]
        if len(self.paths) == 1:
            return first.name.split(".")[0]
        name_without_count = self.snapshot.dataset.name.rpartition(" (")[0]
        return name_without_count or first.parent.name

    def find_records(self, progress: Progress, executor: Executor | None) -> Ints | None:
        """Return the numbers of the records in scope, or None for all. A condition needs a scan."""
        if self.scope.records is not None or not self.scope.condition:
            return self.scope.records
        from curator.document.query import query_for

        return query_for(self.snapshot, progress, executor).select(self.scope.condition)

    def release(self) -> None:
        """Close the dataset, unless it is borrowed."""
        if not self.is_borrowed:
            self.snapshot.dataset.close()
