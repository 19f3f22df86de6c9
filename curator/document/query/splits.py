"""The split of every record: the one that it states, or else what its source says or suggests."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Ints, Mask
from curator.dataset.columns import Columns, arrow
from curator.dataset.columns.arrow import Column
from curator.dataset.splits import SPLIT, SplitCount, split_of_source
from curator.document.query import terms
from curator.document.snapshot import Snapshot

NO_SPLIT = -1


@dataclass(frozen=True, eq=False)
class RecordSplits:
    """The arrays have an item for each record."""

    names: list[str]
    positions: Ints
    """In `names`, or `NO_SPLIT`."""
    is_guessed: Mask
    """Only the name of a file or folder speaks for it."""

    def column(self) -> Column:
        """Return each record's split as text, or null."""
        return pa.array(self.names, pa.string()).take(arrow.nullable(self.positions, self.positions >= 0))

    def count(self, without: Ints) -> list[SplitCount]:
        """Count the records of each split that has any, but for these."""
        is_counted = self.positions != NO_SPLIT
        is_counted[without] = False
        sizes = np.bincount(self.positions[is_counted], minlength=len(self.names))
        guesses = np.bincount(self.positions[is_counted & self.is_guessed], minlength=len(self.names))
        rows = zip(self.names, sizes.tolist(), guesses.tolist(), strict=True)
        return [SplitCount(name, size, guessed > 0) for name, size, guessed in rows if size]


def splits_of(columns: Columns, snapshot: Snapshot) -> RecordSplits:
    """Find the splits, given the columns with the edits in effect. An empty `image/split` states none."""
    names: dict[str, int] = {}

    def position_of(name: str | None) -> int:
        return names.setdefault(name, len(names)) if name else NO_SPLIT

    positions = np.full(len(columns), NO_SPLIT)
    is_guessed = np.zeros(len(columns), bool)
    start = 0
    for source in snapshot.dataset.sources:
        name, is_guess = split_of_source(source)
        rows = slice(start, start + len(source))
        positions[rows] = position_of(name)
        is_guessed[rows] = is_guess
        start += len(source)
    if SPLIT in columns.feature_counts:
        table = columns.wide_feature(SPLIT)
        lists = terms.feature_lists(table, SPLIT, terms.feature_type(table, SPLIT))
        lengths = arrow.list_lengths(lists)
        states_one = lengths > 0
        firsts = pc.list_flatten(lists).take((lengths.cumsum() - lengths)[states_one])
        coded = arrow.unchunk(firsts.cast(pa.string()).fill_null("")).dictionary_encode()
        stated = np.array([position_of(name) for name in coded.dictionary.to_pylist()], np.int64)
        positions[states_one] = stated[arrow.numbers(coded.indices)]
        is_guessed[states_one] = False
    return RecordSplits(list(names), positions, is_guessed)
