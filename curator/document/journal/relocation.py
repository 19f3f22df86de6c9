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
from curator.document.journal.imported_copies import copy_path
from curator.document.journal.journal import Journal, stored_journals
from curator.document.journal.known_sources import KnownSources
from curator.document.journal.tables import Summary
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.remote import identity


@dataclass(frozen=True)
class RelatedJournal:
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
        """Tell whether its record numbers may differ from the dataset's."""
        return self.positions is not None and self.positions != list(range(len(dataset.sources)))

    def is_certain(self, dataset: Dataset) -> bool:
        """Tell whether the match is sure: no file with a new time was recognised by samples alone."""
        known = self.summary.known.with_stamps(self.summary.expected if self.is_after_save else [])
        pairs = zip(known.sources, self.positions or [], strict=True)
        return all(old.is_wholly_summed or old.has_times_of(dataset.sources[at]) for old, at in pairs)

    def contents_for(self, dataset: Dataset, journal: Journal) -> Contents:
        """Read its contents, with the dataset's record numbers."""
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
            added = numbers[numbers >= ends[-1]] - ends[-1] + len(dataset)
            return np.concatenate([moved, added]) if contents.history.edits.addition_positions else moved

        return contents.with_numbers(renumber)


def index_for_journal(dataset: Dataset, progress: Progress = SILENT) -> None:
    """Count the records now, off the window's thread, if an earlier journal will have to be renumbered."""
    with closing(Journal(dataset.named_paths)) as own:
        related = find_related_journals(dataset, own.path)
        if _may_follow_photos(dataset, own) or any(each.needs_counts(dataset) for each in related):
            dataset.index(progress)


def _may_follow_photos(dataset: Dataset, own: Journal) -> bool:
    """Tell whether the dataset is an annotation set whose journal was written for other records."""
    if dataset.imported is None:
        return False
    summary = Journal.summary_of(own.path)
    is_outdated = summary is not None and not summary.known.are_surely(dataset)
    return is_outdated or Journal([copy_path(dataset.imported)]).path.exists()


def find_related_journals(dataset: Dataset, own_journal: Path) -> Iterator[RelatedJournal]:
    """Yield the other journals that know some of the dataset's files, latest first.

    A copy does not inherit the journal of an original that is still in its place.
    """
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
        shares_a_name = not names.isdisjoint(known.named_paths)
        shares_a_file = any(stamps.intersection(source.stamps) for source in known.sources)
        if positions and not _stays_elsewhere(known, names):
            yield RelatedJournal(path, summary, positions, is_after_save)
        elif shares_a_name or shares_a_file:
            yield RelatedJournal(path, summary, None)


def _stays_elsewhere(known: KnownSources, names: set[str]) -> bool:
    """Tell whether one of the journal's files is still in its old place, which is not among these."""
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
