"""Finding the journal of a dataset that has been renamed or moved, or has gained shards."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curator.arrays import Ints
from curator.containers import stamp
from curator.dataset import Dataset
from curator.document.journal.contents import Contents
from curator.document.journal.journal import Journal, stored_journals
from curator.document.journal.known_sources import KnownSources
from curator.document.journal.tables import Summary
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.remote import identity


@dataclass(frozen=True)
class Relative:
    """The journal of a dataset that has files in common with the one being opened."""

    path: Path
    summary: Summary
    positions: list[int] | None
    """Where its sources are in the new dataset. None if some are missing or changed."""
    is_after_save: bool = False
    """Whether the files are those that its interrupted save was writing."""

    @property
    def title(self) -> str:
        names = self.summary.known.named_paths
        return names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1:,} more"

    def needs_counts(self, dataset: Dataset) -> bool:
        """Whether its record numbers may differ from the dataset's."""
        return self.positions is not None and self.positions != list(range(len(dataset.sources)))

    def is_certain(self, dataset: Dataset) -> bool:
        """False if a file was recognised by samples alone, although its time has changed."""
        known = self.summary.known.with_stamps(self.summary.expected if self.is_after_save else [])
        pairs = zip(known.sources, self.positions or [], strict=True)
        return all(old.is_wholly_summed or old.has_times_of(dataset.sources[at]) for old, at in pairs)

    def contents_for(self, dataset: Dataset, journal: Journal) -> Contents:
        """What its journal holds, with the dataset's record numbers."""
        assert self.positions is not None
        contents = journal.read(self.summary.expected if self.is_after_save else [])
        if not self.needs_counts(dataset):
            return contents
        dataset.index()
        counts = np.array([len(dataset.sources[position]) for position in self.positions])
        ends = counts.cumsum()
        shifts = np.array(dataset.firsts)[self.positions] - (ends - counts)

        def renumber(numbers: Ints) -> Ints:
            within = numbers[numbers < ends[-1]]
            moved: Ints = within + shifts[np.searchsorted(ends, within, side="right")]
            return moved

        return contents.with_numbers(renumber)


def index_for_journal(dataset: Dataset, progress: Progress = SILENT) -> None:
    """Count the records now, off the window's thread, if an earlier journal will have to be renumbered."""
    with closing(Journal(dataset.paths)) as own:
        if any(relative.needs_counts(dataset) for relative in relatives(dataset, own.path)):
            dataset.index(progress)


def relatives(dataset: Dataset, own_journal: Path) -> Iterator[Relative]:
    """Latest first. The journal of an original that is still in its place is nothing to its copy."""
    if dataset.is_remote:
        return
    names = set(map(identity, dataset.named_paths))
    stamps = set(dataset.fingerprint)
    for path in stored_journals():
        summary = None if path == own_journal else Journal.summary_of(path)
        if summary is None:
            continue
        known = summary.known
        positions = known.with_stamps(summary.expected).positions_in(dataset) if summary.expected else None
        is_after_save = positions is not None
        positions = positions or known.positions_in(dataset)
        if positions and not _stays_elsewhere(known, names):
            yield Relative(path, summary, positions, is_after_save)
        elif names.intersection(known.named_paths) or any(
            stamps.intersection(s.stamps) for s in known.sources
        ):
            yield Relative(path, summary, None)


def _stays_elsewhere(known: KnownSources, names: set[str]) -> bool:
    """Whether one of the journal's files is still in its old place, which is not among these."""
    if known.imported_from:
        return any(os.path.exists(name) for name in set(known.imported_from) - names)  # noqa: PTH110
    for source in known.sources:
        with suppress(CuratorError, OSError):
            path = Path(source.name)
            if source.name not in names:
                files = path.iterdir() if path.is_dir() else [path]
                if any(stamp(file) in source.stamps for file in files):
                    return True
    return False
