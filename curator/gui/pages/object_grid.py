"""The object grid: one tile for each box, by class unless sorted, so that a wrong class stands out."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QShowEvent

from curator.arrays import NO_INTS, Ints, distinct
from curator.document import Snapshot
from curator.gui.browse.grid import Grid
from curator.gui.render.thumbnails import Thumbnail, make_crop
from curator.gui.state.query_state import Filter, QueryState
from curator.gui.state.record_order import RecordOrder
from curator.gui.state.record_selection import RecordSelection
from curator.gui.state.session import Session

if TYPE_CHECKING:
    from curator.document.query import Query

_INDEX_BITS = 24
"""A tile's key is its record's number, and below that the box's index in its first frame."""


def _make(snapshot: Snapshot, key: int, side: int, ratio: float) -> Thumbnail:
    return make_crop(snapshot, key >> _INDEX_BITS, key & (1 << _INDEX_BITS) - 1, side, ratio)


def _keys(filter_: Filter, query: "Query") -> Ints:
    """The keys of the boxes that pass the filter, in its order."""
    from curator.document.query.box_order import box_order

    records, objects = query.select_boxes(filter_.where)
    keys = records.astype(np.int64) << _INDEX_BITS | objects
    if filter_.order_by:
        keys = keys[box_order(query, records, objects, filter_.order_by, filter_.descending)]
    if filter_.subset is None:
        return keys
    return keys[np.isin(keys >> _INDEX_BITS, filter_.subset.records)]


class ObjectGrid(Grid):
    record_of = staticmethod(lambda key: key >> _INDEX_BITS)
    make = staticmethod(_make)

    def __init__(self, session: Session, query_state: QueryState) -> None:
        self._query_state = query_state
        self.listed_from: Snapshot | None = None
        """The keys mean what they say only in this snapshot."""
        self._listed_by: Filter | None = None
        self._edited: Ints = NO_INTS
        """The records whose boxes may have moved since the tiles were listed."""
        super().__init__(session, 116, RecordSelection(session), "Objects by class")
        query_state.updated.connect(self._list)
        query_state.filtered.connect(self._list)
        session.edited.connect(self._note_edited)
        self.place.moved.connect(self._follow)

    @property
    def empty_text(self) -> str:
        return "Scanning the dataset…" if self._query_state.query is None else "There are no boxes to show."

    @property
    def selected(self) -> dict[int, list[int]]:
        """The indices of the selected boxes, by record."""
        found: dict[int, list[int]] = {}
        for key in self.place.selection.tolist():
            number, index = divmod(key, 1 << _INDEX_BITS)
            found.setdefault(number, []).append(index)
        return found

    @property
    def current(self) -> tuple[int, int] | None:
        return None if self.place.number is None else divmod(self.place.number, 1 << _INDEX_BITS)

    def showEvent(self, event: QShowEvent) -> None:
        self._query_state.need_columns()
        self._list()

    def _list(self) -> None:
        query_state = self._query_state
        if query_state.query is None:
            self.place.reset(RecordOrder())
        elif self.isVisible():
            query_state.ask(
                partial(_keys, query_state.filter),
                partial(self._show, query_state.query_snapshot, query_state.filter),
            )

    def _note_edited(self, records: Ints) -> None:
        if len(self.place.view):
            self._edited = distinct(self._edited, records)

    def _show(self, snapshot: Snapshot | None, filter_: Filter, keys: Ints) -> None:
        """After an edit the boxes have moved to their new class, and the user stays where they were."""
        place = self.place
        if filter_ != self._listed_by or place.position is None:
            place.reset(RecordOrder.of(keys))
            place.go(0)
        elif not np.array_equal(keys, place.view.numbers()):
            self._refresh(keys)
        self.listed_from = snapshot
        self._listed_by = filter_
        if snapshot is self.session.snapshot:
            self._edited = NO_INTS

    def _refresh(self, keys: Ints) -> None:
        place = self.place
        old = place.view.numbers()
        is_edited = np.isin(old >> _INDEX_BITS, self._edited)
        is_renumbered = len(keys) < len(old) and is_edited[place.position or 0]
        current = place.number
        place.refresh(keys, is_edited)
        if place.position is not None and place.number == current and is_renumbered:
            place.go(place.position)  # The next box of the record has the key of the deleted one.
            place.steps_taken = 1
        elif place.position is not None and len(place.selection) > 1:
            steps_taken = place.steps_taken
            place.go(place.position)  # The selected boxes have scattered, or have other keys.
            place.steps_taken = steps_taken
        self._follow()

    def _follow(self) -> None:
        if self.isVisible() and (current := self.current):
            self.session.record_selection.go_to_record(current[0])
