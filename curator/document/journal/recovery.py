"""What earlier runs left for a dataset: in its own journal, or in the one that it had under another name."""

from __future__ import annotations

import os
import shutil
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from curator.dataset import Dataset
from curator.document.history import History
from curator.document.journal.contents import Contents
from curator.document.journal.imported_copies import copy_path, follow_copy
from curator.document.journal.journal import Journal
from curator.document.journal.known_sources import KnownSources
from curator.document.journal.relocation import RelatedJournal, find_related_journals
from curator.document.journal.roster import follow_photos, with_roster
from curator.document.locks import SourceLock
from curator.errors import CuratorError
from curator.layouts import Layout


@dataclass(frozen=True)
class Recovery:
    """Unsaved edits that an earlier run left in the journal."""

    history: History
    sources_changed: bool
    made_on: str | None = None
    """The name that the data had then, if it had another."""
    base_layout: Layout | None = None
    """The layout that the user had chosen before the first of the edits, if any."""


@dataclass
class EarlierWork:
    """What was found for a dataset, and what to tell the user about it."""

    contents: Contents
    notices: list[str]
    sources_changed: bool = False
    made_on: str | None = None

    @property
    def recovery(self) -> Recovery | None:
        """The unsaved edits, if there are any."""
        history = self.contents.history
        base_layout = self.contents.layout
        if self.sources_changed:
            base_layout = history.layout_at(min(history.saved, history.cursor)) or base_layout
            history = history.unsaved_only()
        if not history.is_modified:
            return None
        return Recovery(history, self.sources_changed, self.made_on, base_layout)


def find_earlier_work(dataset: Dataset, journal: Journal, lock: SourceLock | None) -> EarlierWork:
    """Read the dataset's journal, and move into it the journals of the same files under other names."""
    work = _read_own_journal(dataset, journal)
    if dataset.imported:
        _take_over_copy(copy_path(dataset.imported), dataset, journal, work, lock)
    for related in find_related_journals(dataset, journal.path):
        has_edits = related.summary.has_edits
        is_blocked = work.sources_changed or (has_edits and work.contents.history.is_modified)
        if related.positions is not None and not is_blocked and _is_free(related, dataset, lock):
            _take_over(related, dataset, journal, work)
        elif has_edits or (related.summary.has_marks and not _is_in_place(related)):
            kept = "unsaved edits" if has_edits else "tags"
            work.notices.append(
                f"The {kept} of {related.title} are kept, but not "
                "shown here. Open just those files, as they were, to get them back."
            )
    return work


def _read_own_journal(dataset: Dataset, journal: Journal) -> EarlierWork:
    """Read the journal, and find out whether its files are still the ones that it was written for."""
    contents = journal.read(dataset.fingerprint)
    notices = [journal.notice] if journal.notice else []
    if contents.known:
        is_unchanged = contents.known.are_surely(dataset)
    else:
        is_unchanged = contents.fingerprint == dataset.fingerprint
    if is_unchanged or contents.is_spent:
        still_true = contents if is_unchanged else Contents()
        return EarlierWork(_for_dataset(still_true, dataset), notices)
    if followed := follow_photos(contents, dataset):
        is_changed = followed.records_changed
        moved = followed.contents if is_changed else _for_dataset(followed.contents, dataset)
        return EarlierWork(moved, notices + followed.notices, sources_changed=is_changed)
    if reordered := _follow_swapped_names(dataset, journal, contents):
        notices.append("The files have exchanged their names. Earlier edits and tags follow their records.")
        return EarlierWork(reordered, notices)
    if contents.marks:
        notices.append(
            "Another program has changed the files since records were tagged or marked as reviewed. "
            "Tags go by record number, so they may now be on other records."
        )
    return EarlierWork(contents, notices, sources_changed=True)


def _take_over(related: RelatedJournal, dataset: Dataset, journal: Journal, work: EarlierWork) -> None:
    """Move a related journal's contents into `journal` and `work`, unless both have unsaved edits."""
    with closing(Journal.at(related.path)) as old:
        taken = related.contents_for(dataset, old)
        if old.notice:
            work.notices.append(old.notice)
        if taken.history.is_modified and work.contents.history.is_modified:
            return
        work.contents = work.contents.combine(taken)
        journal.write(work.contents, durably=True)
        old.delete()
    if taken.history.is_modified:
        work.made_on = related.title
    if taken.marks:
        work.notices.append(f"The tags of {related.title} were carried over.")
    if (taken.marks or taken.history.is_modified) and not related.is_certain(dataset):
        work.notices.append(
            "These files have new times, and only samples of them were compared with "
            f"{related.title}. Check that the edits and tags are on the right records."
        )


def _take_over_copy(
    copy: Path, dataset: Dataset, journal: Journal, work: EarlierWork, lock: SourceLock | None
) -> None:
    """Move into `journal` and `work` the journal of a set's cached copy, and remove that copy."""
    with closing(Journal([copy])) as old:
        if not old.path.exists():
            return
        if work.contents.history.is_modified or not _can_lock([copy], dataset, lock):
            work.notices.append("An older Curator has edits or tags of this set too. They are kept.")
            return
        followed = follow_copy(old.read([]), copy, dataset)
        work.notices += filter(None, [old.notice, *followed.notices])
        work.sources_changed = followed.records_changed
        work.contents = with_roster(work.contents.combine(followed.contents), dataset)
        journal.write(work.contents, durably=True)
        old.delete()
    shutil.rmtree(copy.parent, ignore_errors=True)


def _for_dataset(contents: Contents, dataset: Dataset) -> Contents:
    return replace(contents, fingerprint=dataset.fingerprint, known=KnownSources.of(dataset))


def _follow_swapped_names(dataset: Dataset, journal: Journal, contents: Contents) -> Contents | None:
    """Renumber the contents, if the very same files have exchanged their names."""
    summary = Journal.summary_of(journal.path)
    positions = contents.known.positions_in(dataset) if contents.known else None
    if summary is None or contents.known is None or positions is None:
        return None
    pairs = zip(contents.known.sources, positions, strict=True)
    if not all(known.is_surely(dataset.sources[position]) for known, position in pairs):
        return None
    moved = RelatedJournal(journal.path, summary, positions).contents_for(dataset, journal)
    return _for_dataset(moved, dataset)


def _is_in_place(related: RelatedJournal) -> bool:
    return all(map(os.path.exists, related.summary.known.named_paths))


def _is_free(related: RelatedJournal, dataset: Dataset, lock: SourceLock | None) -> bool:
    """Tell whether no other window is still using the journal, under the files' old names."""
    return _can_lock([Path(source.name) for source in related.summary.known.sources], dataset, lock)


def _can_lock(old_paths: list[Path], dataset: Dataset, lock: SourceLock | None) -> bool:
    if lock is None:
        return False
    try:
        lock.cover([*dataset.named_paths, *old_paths])
        lock.cover(dataset.named_paths)
    except CuratorError:
        return False
    return True
