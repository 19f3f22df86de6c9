"""What earlier runs left for a dataset: in its own journal, or in the one that it had under another name."""

from __future__ import annotations

import os
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from curator.dataset import Dataset
from curator.document.history import History
from curator.document.journal.contents import Contents
from curator.document.journal.journal import Journal
from curator.document.journal.known_sources import KnownSources
from curator.document.journal.relocation import Relative, relatives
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


@dataclass(frozen=True)
class Found:
    contents: Contents
    recovery: Recovery | None
    notices: list[str]


def find_earlier_work(dataset: Dataset, journal: Journal, lock: SourceLock | None) -> Found:
    """Read the dataset's journal, and move into it the journals of the same files under other names."""
    contents = journal.read(dataset.fingerprint)
    notices = [journal.notice] if journal.notice else []
    if contents.known:
        changed = not contents.known.are_surely(dataset)
    else:
        changed = contents.fingerprint != dataset.fingerprint
    if changed and contents.is_spent:
        contents = Contents(dataset.fingerprint)
        changed = False
    if not changed:
        contents = replace(contents, fingerprint=dataset.fingerprint, known=KnownSources.of(dataset))
    elif reordered := _reordered(dataset, journal, contents):
        contents = reordered
        changed = False
        notices.append("The files have exchanged their names. Earlier edits and tags follow their records.")
    elif contents.marks:
        notices.append(
            "Another program has changed the files since records were tagged or marked as reviewed. "
            "Tags go by record number, so they may now be on other records."
        )

    made_on = None
    for relative in relatives(dataset, journal.path):
        has_edits = relative.summary.has_edits
        is_blocked = changed or (has_edits and contents.history.is_modified)
        if relative.positions is None or is_blocked or not _is_free(relative, dataset, lock):
            if has_edits or (relative.summary.has_marks and not _is_in_place(relative)):
                notices.append(
                    f"The {'unsaved edits' if has_edits else 'tags'} of {relative.title} are kept, but not "
                    "shown here. Open just those files, as they were, to get them back."
                )
            continue
        with closing(Journal.at(relative.path)) as old:
            taken = relative.contents_for(dataset, old)
            notices += [old.notice] if old.notice else []
            if taken.history.is_modified and contents.history.is_modified:
                continue
            contents = contents.combine(taken)
            journal.write(contents, durably=True)
            old.delete()
        if taken.history.is_modified:
            made_on = relative.title
        if taken.marks:
            notices.append(f"The tags of {relative.title} were carried over.")
        if (taken.marks or taken.history.is_modified) and not relative.is_certain(dataset):
            notices.append(
                "These files have new times, and only samples of them were compared with "
                f"{relative.title}. Check that the edits and tags are on the right records."
            )

    history = contents.history
    base_layout = contents.layout
    if changed:
        base_layout = history.layout_at(min(history.saved, history.cursor)) or base_layout
        history = history.unsaved_only()
    recovery = Recovery(history, changed, made_on, base_layout) if history.is_modified else None
    return Found(contents, recovery, notices)


def _reordered(dataset: Dataset, journal: Journal, contents: Contents) -> Contents | None:
    """The contents renumbered, if the very same files have exchanged their names."""
    summary = Journal.summary_of(journal.path)
    positions = contents.known.positions_in(dataset) if contents.known else None
    if summary is None or contents.known is None or positions is None:
        return None
    pairs = zip(contents.known.sources, positions, strict=True)
    if not all(known.is_surely(dataset.sources[position]) for known, position in pairs):
        return None
    moved = Relative(journal.path, summary, positions).contents_for(dataset, journal)
    return replace(moved, fingerprint=dataset.fingerprint, known=KnownSources.of(dataset))


def _is_in_place(relative: Relative) -> bool:
    return all(map(os.path.exists, relative.summary.known.named_paths))


def _is_free(relative: Relative, dataset: Dataset, lock: SourceLock | None) -> bool:
    """Whether no other window is still using the journal, under the files' old names."""
    if lock is None:
        return False
    old_paths = [Path(source.name) for source in relative.summary.known.sources]
    try:
        lock.cover([*dataset.paths, *old_paths])
        lock.cover(dataset.paths)
    except CuratorError:
        return False
    return True
