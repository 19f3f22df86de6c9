"""The boxes that the object grid lists, and which of them are selected."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject

from curator.arrays import NO_INTS, Ints, distinct
from curator.document import Snapshot
from curator.document.refs import ObjectRef, ObjectRefs, records_of
from curator.gui.state.query_state import Filter, QueryState
from curator.gui.state.record_order import RecordOrder
from curator.gui.state.record_selection import RecordSelection
from curator.gui.state.session import Session
from curator.gui.state.view_state import Page, ViewState

if TYPE_CHECKING:
    from curator.document.query import Query


class ObjectListing(QObject):
    """The boxes that pass the filter. They are listed only while the object grid is the page."""

    def __init__(self, session: Session, query_state: QueryState, view: ViewState) -> None:
        super().__init__(session)
        self._session = session
        self._query_state = query_state
        self._view = view
        self.selection = RecordSelection(self)
        """Its numbers are the keys of `ObjectRefs`."""
        self._listed_from: Snapshot | None = None
        self._listed_by: Filter | None = None
        self._edited: Ints = NO_INTS
        """The records whose boxes may have moved since they were listed."""
        view.page_changed.connect(self._on_page_changed)
        query_state.updated.connect(self._request_list)
        query_state.filtered.connect(self._request_list)
        session.edited.connect(self._note_edited)
        self.selection.moved.connect(self._go_to_current_record)

    @property
    def selected(self) -> ObjectRefs:
        """The selected boxes."""
        return ObjectRefs(self.selection.selection)

    @property
    def current(self) -> ObjectRef | None:
        """The box that the keyboard is on."""
        key = self.selection.number
        return None if key is None else ObjectRef.from_key(key)

    @property
    def is_up_to_date(self) -> bool:
        """Whether the list has caught up with the last edit. Until then, it may point at the wrong boxes."""
        return self._listed_from is not None and self._listed_from.history is self._session.snapshot.history

    def step_past_record(self) -> None:
        """Go to the next tile that is of another record, if there is one."""
        position = self.selection.position
        if position is None:
            return
        records = records_of(self.selection.view.numbers()[position:])
        others = np.flatnonzero(records != records[0])
        if len(others):
            self.selection.go(position + int(others[0]))

    @property
    def _is_shown(self) -> bool:
        return self._view.page is Page.OBJECTS

    def _on_page_changed(self) -> None:
        if self._is_shown:
            self._query_state.need_columns()
            self._request_list()

    def _request_list(self) -> None:
        query_state = self._query_state
        if query_state.query is None:
            self.selection.reset(RecordOrder())
        elif self._is_shown:
            query_state.ask(
                partial(_list_boxes, query_state.filter),
                partial(self._set_list, query_state.query_snapshot, query_state.filter),
            )

    def _note_edited(self, records: Ints) -> None:
        if len(self.selection.view):
            self._edited = distinct(self._edited, records)

    def _set_list(self, snapshot: Snapshot | None, filter_: Filter, boxes: ObjectRefs) -> None:
        selection = self.selection
        if filter_ != self._listed_by or selection.position is None:
            selection.reset(RecordOrder.of(boxes.keys))
            selection.go(0)
        elif not np.array_equal(boxes.keys, selection.view.numbers()):
            self._follow_edits(boxes.keys)
        self._listed_from = snapshot
        self._listed_by = filter_
        if snapshot is self._session.snapshot:
            self._edited = NO_INTS

    def _follow_edits(self, keys: Ints) -> None:
        """Take the list as edits have left it. Boxes move to their new class, and the user stays put."""
        selection = self.selection
        old_keys = selection.view.numbers()
        old_current = selection.number
        is_edited = np.isin(records_of(old_keys), self._edited)
        may_be_renumbered = len(keys) < len(old_keys) and is_edited[selection.position or 0]
        selection.refresh(keys, is_edited)
        if selection.position is None:
            return
        if may_be_renumbered and selection.number == old_current:
            selection.go(selection.position)  # The next box of the record has the key of the deleted one.
            selection.steps_taken = 1
        elif len(selection.selection) > 1:
            steps_taken = selection.steps_taken
            selection.go(selection.position)  # The selected boxes have scattered, or have other keys.
            selection.steps_taken = steps_taken
        self._go_to_current_record()

    def _go_to_current_record(self) -> None:
        current = self.current
        if self._is_shown and current is not None:
            self._session.record_selection.go_to_record(current.record)


def _list_boxes(filter_: Filter, query: Query) -> ObjectRefs:
    """Return the boxes that pass a filter, in its order. Of a sequence, they are the first frame's."""
    from curator.document.query.box_order import box_order

    records, objects = query.select_boxes(filter_.where)
    keys = ObjectRefs.of(records, 0, objects).keys
    if filter_.order_by:
        keys = keys[box_order(query, records, objects, filter_.order_by, filter_.descending)]
    if filter_.subset is not None:
        keys = keys[np.isin(records_of(keys), filter_.subset.records)]
    return ObjectRefs(keys)
