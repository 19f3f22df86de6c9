"""Where the user is among the records on show, and which are selected. The grid and table share it."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from curator.arrays import NO_INTS, Ints, Mask, distinct, holds
from curator.gui.state.record_order import RecordOrder
from curator.gui.state.reordering import place_after_edit


class MoveRequest:
    """Asks whether the user may leave the current record or frame. Any listener may refuse."""

    def __init__(self) -> None:
        self.is_refused = False

    def refuse(self) -> None:
        self.is_refused = True


class RecordSelection(QObject):
    """The current record and the selected ones, as arrays: Qt's model is slow on a million rows."""

    view_changed = Signal()
    view_grew = Signal()
    about_to_move = Signal(object)
    """A `MoveRequest`."""
    moved = Signal()
    selection_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.view = RecordOrder()
        self.position: int | None = None
        self.selection: Ints = NO_INTS
        self.steps_taken = 0
        """1 or -1 if an edit took the current record away, and the cursor went to that neighbour unasked."""
        self._anchor = 0
        self._held: int | None = None
        """A record that is listed only, or only there, because it was current when it was edited."""
        self._followed: int | None = None
        self._awaited: int | None = None

    @property
    def number(self) -> int | None:
        return None if self.position is None else self.view[self.position]

    def is_selected(self, number: int) -> bool:
        return holds(self.selection, number)

    def may_move(self) -> bool:
        """Let unfinished work on the current record be stored, or refuse the move."""
        request = MoveRequest()
        self.about_to_move.emit(request)
        return not request.is_refused

    def reset(self, view: RecordOrder) -> None:
        """Show other records, with none current or selected."""
        self.view = view
        self.position = None
        self.selection = NO_INTS
        self._awaited = None
        self.steps_taken = 0
        self._held = None
        self.view_changed.emit()

    def show(self, view: RecordOrder, from_top: bool = False) -> None:
        """Show other records. The current one stays current if it is among them."""
        self._held = None
        self._followed = None
        self.steps_taken = 0
        position = None if self.number is None else view.position(self.number)
        if position is None or from_top:
            fallback = 0 if from_top else self.position or 0
            self.reset(view)
            self.go(fallback)
            return
        self._stay_on_record(view, position)

    def refresh(self, numbers: Ints, is_edited: Mask, keeps_current: bool = False) -> None:
        """Show the same list as edits have left it, so that going on from here skips nothing.

        `is_edited` runs parallel to the view. A current record that has left its place is held there
        with `keeps_current`, and otherwise gives way to its neighbour.
        """
        old = self.view.numbers()
        followed = self._followed
        self._followed = None
        if self.position is None or (followed is not None and (numbers == followed).any()):
            self.show(RecordOrder.of(numbers))
            if followed is not None:
                self.go_to_record(followed)
            return
        current = self.view[self.position]
        if is_edited[self.position]:
            self.steps_taken = 0
        if self._held is not None:
            is_edited = is_edited | (old == self._held)
        position, is_in_place = place_after_edit(old, self.position, is_edited, numbers)
        self._held = None
        if not is_in_place and not keeps_current:
            self._give_way(RecordOrder.of(numbers), position)
            return
        if not is_in_place:
            self._held = current
            behind = numbers[:position][numbers[:position] != current]
            ahead = numbers[position:][numbers[position:] != current]
            numbers = np.concatenate([behind, [current], ahead])
            position = len(behind)
        if not np.array_equal(numbers, old):
            self._stay_on_record(RecordOrder.of(numbers), position)

    def follow(self, number: int) -> None:
        """Go to a record now, and again when the next refresh has listed it or moved it."""
        self.go_to_record(number)
        self._followed = number

    def wait_for(self, number: int) -> None:
        """Go to a record as soon as indexing has reached it, unless the user moves first."""
        self.go(number if number < len(self.view) else 0)
        self._awaited = number if number >= len(self.view) else None

    def grow(self, count: int, complete: bool) -> None:
        """List the records that indexing has reached."""
        if count > len(self.view):
            self.view = RecordOrder(count)
            self.view_grew.emit()
        if self._awaited is not None and (self._awaited < count or complete):
            self.go(self._awaited)

    def set_count(self, count: int) -> None:
        """Follow records being added at the end, or taken away there. A filter lists new ones itself."""
        chosen = self.view.chosen
        view = RecordOrder(count) if chosen is None else RecordOrder.of(chosen[chosen < count])
        self.selection = self.selection[self.selection < count]
        self.show(view)

    def go(self, position: int, extend: bool = False, toggle: bool = False) -> None:
        """Go to a position. As in a file manager, Shift extends the selection and Ctrl toggles."""
        old = self.position
        if old not in (None, position) and not self.may_move():
            return
        self._awaited = None
        self._followed = None
        self.steps_taken = 0
        if not len(self.view):
            self.moved.emit()
            return
        position = min(max(position, 0), len(self.view) - 1)
        self.position = position
        here = self.view.numbers(position, position + 1)
        if extend:
            low, high = sorted((self._anchor, position))
            self.selection = distinct(self.view.numbers(low, high + 1), self.selection if toggle else NO_INTS)
        elif toggle:
            self.selection = np.setxor1d(self.selection, here, assume_unique=True)
        else:
            self.selection = here
        if not extend:
            self._anchor = position
        if position != old:
            self.moved.emit()
        self.selection_changed.emit()

    def step(self, by: int) -> None:
        """Go forward or back. A step that was just taken unasked is not taken twice."""
        if by == self.steps_taken:
            by = 0
        self.go((self.position or 0) + by)

    def go_to_record(self, number: int) -> bool:
        """Go to a record, and return whether it is listed."""
        position = self.view.position(number)
        if position is not None:
            self.go(position)
        return position is not None

    def select_all(self) -> None:
        self.selection = self.view.numbers() if self.view.chosen is None else distinct(self.view.chosen)
        self.selection_changed.emit()

    def _stay_on_record(self, view: RecordOrder, position: int) -> None:
        self.view = view
        self.position = position
        self._anchor = position
        self.selection = self._still_selected(view)
        self.view_changed.emit()

    def _give_way(self, view: RecordOrder, position: int) -> None:
        """Go to the record that followed the current one, or else to the one before it."""
        selection = self._still_selected(view)
        self.reset(view)
        self.go(position)
        if len(view):
            self.steps_taken = 1 if position < len(view) else -1
        if len(selection) > 1:
            self.selection = selection
        self.selection_changed.emit()

    def _still_selected(self, view: RecordOrder) -> Ints:
        if view.chosen is None:
            return self.selection
        return np.sort(view.chosen[np.isin(view.chosen, self.selection)])
