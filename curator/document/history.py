"""The edits made to a dataset, where undo stands among them, and which of them are on disk."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from curator.arrays import NO_INTS, Ints, distinct
from curator.containers import Stamp
from curator.document.edit_list import EditList
from curator.document.edits import Edit, Step
from curator.document.undo_splices import Origins

Marks = Mapping[str, Ints]
"""For each tag, its records in order."""


@dataclass(frozen=True, eq=False)
class Receipt:
    """What a save put on disk."""

    cursor: int
    dropped: Ints
    origins: Origins
    fingerprint: list[Stamp]


@dataclass(frozen=True, eq=False)
class History:
    edits: EditList = field(default_factory=EditList)
    cursor: int = 0
    """How many of the edits are in effect. The rest can be redone."""
    saved: int = 0
    """How many of the edits are on disk."""
    orphaned: Ints = field(default_factory=lambda: NO_INTS)
    """Records that hold, on disk, edits that were undone and can no longer be redone."""
    origins: tuple[Origins, ...] = ()

    @property
    def done(self) -> tuple[Edit, ...]:
        return self.edits[: self.cursor]

    @property
    def is_modified(self) -> bool:
        return self.cursor != self.saved or len(self.orphaned) > 0

    @property
    def unsaved_count(self) -> int:
        return abs(self.cursor - self.saved) + bool(len(self.orphaned))

    @cached_property
    def touched(self) -> Ints:
        """The records that may differ from the disk."""
        low, high = sorted((self.cursor, self.saved))
        return distinct(self.orphaned, *(edit.records for edit in self.edits[low:high]))

    def plus(self, edit: Edit) -> History:
        lost = (each.records for each in self.edits[self.cursor : self.saved])
        orphaned = distinct(self.orphaned, *lost) if self.cursor < self.saved else self.orphaned
        saved = min(self.saved, self.cursor)
        edits = self.edits.branched(self.cursor, edit)
        return History(edits, self.cursor + 1, saved, orphaned, self.origins)

    def after(self, receipt: Receipt) -> History:
        """Dropping records renumbers the rest, so undo stops at a save that did."""
        if not len(receipt.dropped):
            origins = (*self.origins, receipt.origins)
            return replace(self, saved=receipt.cursor, orphaned=NO_INTS, origins=origins)
        later = self.edits[receipt.cursor : self.cursor]
        return History(EditList(_renumbered_edit(edit, receipt.dropped) for edit in later), len(later))

    def unsaved_only(self) -> History:
        """The part that still means something if another program has rewritten the sources."""
        edits = self.edits[self.saved : self.cursor]
        return History(EditList(edits), len(edits))


def shared_length(old: Sequence[object], new: Sequence[object]) -> int:
    """For how many items two lists begin with the very same objects."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((position for position, (one, other) in pairs if one is not other), min(len(old), len(new)))


def renumbered(numbers: Ints, dropped: Ints) -> Ints:
    """The numbers that these records have once the dropped ones are gone."""
    kept = numbers[~np.isin(numbers, dropped)]
    return kept - np.searchsorted(dropped, kept)


def _renumbered_edit(edit: Edit, dropped: Ints) -> Edit:
    return replace(edit, steps=tuple(Step(renumbered(s.records, dropped), s.operation) for s in edit.steps))
