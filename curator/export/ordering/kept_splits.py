"""A dataset's own splits, where an export keeps them."""

import re

import numpy as np

from curator.arrays import Ints
from curator.document.query import Query
from curator.errors import CuratorError, Remedy
from curator.exchange.writers.file_names import FileNames
from curator.export.ordering.choice import KeptSplits
from curator.export.plan import MAX_SPLITS, Plan

_WITHOUT_SPLIT = "unsplit"


def find_kept_splits(query: Query, plan: Plan, records: Ints | None) -> KeptSplits | None:
    """Find the splits of the records that a plan chooses. Unless it asks, a lone split is not kept."""
    splits = query.splits
    dropped = query.snapshot.dropped
    chosen = np.setdiff1d(query.select(plan.where or ""), dropped)
    if records is not None:
        chosen = np.intersect1d(chosen, records)
    if plan.keep_splits and not splits.names:
        raise CuratorError(
            f"{query.snapshot.dataset.name} has no splits to keep. Make new ones.", remedy=Remedy.SPLIT
        )
    if not len(chosen) or not (plan.keep_splits or len(splits.count(without=dropped)) > 1):
        return None
    present, sizes = np.unique(splits.positions[chosen], return_counts=True)
    if len(present) > MAX_SPLITS:
        raise CuratorError(f"There are {len(present):,} splits, and at most {MAX_SPLITS} can be kept.")
    notes = []
    file_names = FileNames()
    names = []
    for position in present.tolist():
        own = splits.names[position] if position >= 0 else _WITHOUT_SPLIT
        names.append(file_names.claim(re.sub(r"[^\w.-]+|^[.-]", "_", own)[:60]))
        if position < 0:
            notes.append(f"The records that have no split are in “{names[-1]}”.")
        elif names[-1] != own:
            notes.append(f"The split “{own}” is called “{names[-1]}” in file names.")
    if splits.is_guessed[chosen].any():
        notes.append("The splits were guessed from the names of files and folders.")
    positions = np.searchsorted(present, splits.positions)
    return KeptSplits(dict(zip(names, sizes.tolist(), strict=True)), positions, tuple(notes))
