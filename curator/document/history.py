"""The edits made to a dataset, where undo stands among them, and which of them are on disk."""

from __future__ import annotations

import bisect
import itertools
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from curator.arrays import NO_INTS, Ints, distinct
from curator.containers import Stamp
from curator.document.attachments import GONE
from curator.document.edit_list import EditList, shared_length
from curator.document.edits import Edit, in_force
from curator.document.renumbering import Renumber, numbers_after_dropping, renumber
from curator.document.undo_splices import UndoSplices
from curator.layouts import Layout


@dataclass(frozen=True, eq=False)
class Receipt:
    """What a save put on disk."""

    cursor: int
    dropped: Ints
    origins: UndoSplices
    fingerprint: list[Stamp]
    order: Ints | None = None
    """The new number of each record that is kept, unless they simply close up."""
    keeps_classes: bool = False
    """Whether the class ids outlive a new order. An annotation set is read anew, and numbers its own."""

    @property
    def ends_undo(self) -> bool:
        """Whether the records on disk are no longer those that the history began with."""
        return len(self.dropped) > 0 or self.order is not None

    def renumber(self, numbers: Ints) -> Ints:
        """Return the new numbers of those of these records that are kept."""
        kept = renumber(numbers, self.dropped)
        return kept if self.order is None else self.order[kept[kept < len(self.order)]]

    def new_numbers(self, numbers: Ints) -> Ints:
        """Return the new number of each of these records, or `GONE`."""
        kept = numbers_after_dropping(numbers, self.dropped)
        if self.order is not None:
            remains = (kept != GONE) & (kept < len(self.order))
            kept[remains] = self.order[kept[remains]]
            kept[~remains] = GONE
        return kept


@dataclass(frozen=True, eq=False)
class History:
    """A list of edits with two positions in it: that of undo, and that of the last save."""

    edits: EditList = field(default_factory=EditList)
    cursor: int = 0
    """How many of the edits are in effect. The rest can be redone."""
    saved: int = 0
    """How many of the edits are on disk."""
    orphaned: Ints = field(default_factory=lambda: NO_INTS)
    """Records that hold, on disk, edits that were undone and can no longer be redone."""
    origins: tuple[UndoSplices, ...] = ()
    """For each save, the way back to the payloads that the history began with."""
    appended: Ints = field(default_factory=lambda: NO_INTS)
    """The records on disk that were added since the history began."""

    @property
    def done(self) -> tuple[Edit, ...]:
        """All the edits before the cursor. This costs as much as the history is long."""
        return self.edits[: self.cursor]

    def is_done(self, edit: Edit) -> bool:
        position = self.edits.position_of(edit.id)
        return position is not None and position < self.cursor

    # What is not on disk

    @property
    def unsaved_positions(self) -> range:
        """Where the edits are that were made, or undone, since the last save."""
        return range(min(self.cursor, self.saved), max(self.cursor, self.saved))

    @property
    def layout_choices(self) -> list[int]:
        """Where the edits are that need no saving."""
        return [position for position in self.edits.layout_positions if not self.edits[position].needs_saving]

    @cached_property
    def unsaved_count(self) -> int:
        unsaved = self.unsaved_positions
        choices = sum(position in unsaved for position in self.layout_choices)
        return len(unsaved) - choices + bool(len(self.orphaned))

    @property
    def is_modified(self) -> bool:
        return self.unsaved_count > 0

    @cached_property
    def touched(self) -> Ints:
        """The records that may differ from the disk."""
        unsaved = self.unsaved_positions
        edited = self.edits.records_between(unsaved.start, unsaved.stop)
        return distinct(self.orphaned, edited) if len(self.orphaned) else edited

    @property
    def as_saved(self) -> History:
        """The history with just those edits in effect that are on disk."""
        return replace(self, cursor=self.saved)

    def difference(self, earlier: History) -> tuple[list[Edit], list[Edit]]:
        """Return the edits to take off `earlier`, and then those to add, to arrive at this history.

        Reverted edits are in neither list. The cost is that of the difference, and not of the histories.
        """
        shared = min(self.edits.shared_length(earlier.edits), self.cursor, earlier.cursor)
        start = min([shared, *self.reverted_since(shared), *earlier.reverted_since(shared)])
        old = in_force(earlier.edits[start : earlier.cursor])
        new = in_force(self.edits[start : self.cursor])
        alike = shared_length(old, new)
        return old[alike:], new[alike:]

    def reverted_since(self, start: int) -> list[int]:
        """Find the positions of the edits that were reverted between `start` and the cursor."""
        first = bisect.bisect_left(self.edits.revert_positions, start)
        last = bisect.bisect_left(self.edits.revert_positions, self.cursor)
        return [position for position in self.edits.reverted_positions[first:last] if position >= 0]

    # Added records

    @cached_property
    def unsaved_additions(self) -> tuple[Edit, ...]:
        """The edits in effect whose new records are not on disk yet."""
        return self._additions_between(self.saved, self.cursor)

    @cached_property
    def withdrawn(self) -> Ints:
        """The records that a save has appended, and whose adding was then undone. They count as dropped."""
        if not len(self.appended):
            return NO_INTS
        added = distinct(*(edit.added_records for edit in self._additions_between(0, self.cursor)))
        undone = np.setdiff1d(self.appended, added, assume_unique=True)
        if not len(undone):
            return NO_INTS
        steps = (step for edit in in_force(self.done) for step in edit.steps)
        decided = distinct(*(step.records for step in steps if step.operation.drops is not None))
        return np.setdiff1d(undone, decided, assume_unique=True)

    @property
    def first_unsaved_addition(self) -> int | None:
        """The number of the first record that is not on disk, and is added or can be by redoing."""
        additions = self._additions_between(self.saved, len(self.edits))
        return int(additions[0].added_records[0]) if additions else None

    def _additions_between(self, start: int, stop: int) -> tuple[Edit, ...]:
        return tuple(self.edits[at] for at in self.edits.addition_positions if start <= at < stop)

    # The layout

    @property
    def layout(self) -> Layout | None:
        """The layout that the edits in effect have set, if any has."""
        return self.layout_at(self.cursor)

    def layout_at(self, cursor: int) -> Layout | None:
        """Return the layout that the first `cursor` edits set, if any does."""
        positions = self.edits.layout_positions
        count = bisect.bisect_left(positions, cursor)
        return self.edits[positions[count - 1]].layout if count else None

    @property
    def kept_layout(self) -> Layout | None:
        """The layout that outlives discarding the unsaved edits: the last one saved, or merely chosen."""
        for position in reversed(self.edits.layout_positions):
            edit = self.edits[position]
            end = self.saved if edit.needs_saving else self.cursor
            if position < end:
                return edit.layout
        return None

    # Other histories

    def plus(self, edit: Edit) -> History:
        """Return the history with one more edit, in the place of any that could be redone."""
        orphaned = self.orphaned
        if self.cursor < self.saved:
            orphaned = distinct(orphaned, self.edits.records_between(self.cursor, self.saved))
        edits = self.edits.branch(self.cursor, edit)
        return History(
            edits, self.cursor + 1, min(self.saved, self.cursor), orphaned, self.origins, self.appended
        )

    def after(self, receipt: Receipt) -> History:
        """Return the history as a save leaves it. Undo stops at a save that renumbers records."""
        if not receipt.ends_undo:
            origins = (*self.origins, receipt.origins)
            written = self._additions_between(self.saved, receipt.cursor)
            appended = distinct(self.appended, *(edit.added_records for edit in written))
            return replace(self, saved=receipt.cursor, orphaned=NO_INTS, origins=origins, appended=appended)
        later = EditList(
            edit.with_numbers(receipt.renumber) for edit in self.edits[receipt.cursor : self.cursor]
        )
        return History(later, len(later))

    def unsaved_only(self) -> History:
        """Return the part that still means something if another program has rewritten the sources."""
        edits = self.edits[self.saved : self.cursor]
        return History(EditList(edits), len(edits))

    def with_numbers(self, new_numbers: Renumber) -> History:
        """Return the same history for records that have other numbers now.

        An edit goes if all of its records have.
        """
        edits = [edit.with_numbers(new_numbers) for edit in self.edits]
        remains = [not edit.is_empty for edit in edits]
        return replace(
            self,
            edits=EditList(itertools.compress(edits, remains)),
            cursor=sum(remains[: self.cursor]),
            saved=sum(remains[: self.saved]),
            appended=np.sort(new_numbers(self.appended)),
            orphaned=np.sort(new_numbers(self.orphaned)),
            origins=tuple(each.with_numbers(new_numbers) for each in self.origins),
        )
