"""Which of the shown record's objects are selected, hidden or locked. None of this is saved."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from curator.layouts import Annotation, Label


class ObjectSelection(QObject):
    """The selected, hidden and locked objects, by their indices in the frame on show."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.selected: tuple[int, ...] = ()
        self.point: int | None = None
        """A landmark of the one selected object."""
        self.hidden: frozenset[int] = frozenset()
        self.locked: frozenset[int] = frozenset()
        self.last_class: Label | None = None
        """What the next new box is."""

    @property
    def only(self) -> int | None:
        """The selected object, if there is just one."""
        return self.selected[0] if len(self.selected) == 1 else None

    @property
    def movable(self) -> list[int]:
        """The selected objects that are neither locked nor hidden."""
        return [index for index in self.selected if index not in self.locked and index not in self.hidden]

    def select(self, indices: Iterable[int], point: int | None = None) -> None:
        """Select these objects and no others, and perhaps one landmark."""
        selected = tuple(sorted(set(indices)))
        if (selected, point) != (self.selected, self.point):
            self.selected = selected
            self.point = point
            self.changed.emit()

    def toggle_hidden(self, indices: Iterable[int]) -> None:
        self.hidden = _toggle(self.hidden, frozenset(indices))
        self.changed.emit()

    def toggle_locked(self, indices: Iterable[int]) -> None:
        self.locked = _toggle(self.locked, frozenset(indices))
        self.changed.emit()

    def reset(self) -> None:
        self.selected = ()
        self.point = None
        self.hidden = frozenset()
        self.locked = frozenset()
        self.changed.emit()

    def follow(self, old: Annotation, new: Annotation) -> None:
        """Stay with the same objects when others come or go, and their indices shift."""
        if len(old) == len(new):
            return
        before = _identities(old)
        after = _identities(new)
        places: dict[bytes, list[int]] = {}
        for index, identity in enumerate(after):
            places.setdefault(identity, []).append(index)
        moved = {index: places[each].pop(0) for index, each in enumerate(before) if places.get(each)}

        def renumber(indices: Iterable[int]) -> frozenset[int]:
            return frozenset(moved[index] for index in indices if index in moved)

        self.selected = tuple(sorted(renumber(self.selected)))
        self.hidden = renumber(self.hidden)
        self.locked = renumber(self.locked)
        if not self.selected:
            self.point = None
        self.changed.emit()


def _identities(annotation: Annotation) -> list[bytes]:
    """Objects have no ids, so each is known by where it is."""
    return [each.tobytes() for each in (*annotation.boxes, *annotation.points[len(annotation.boxes) :])]


def _toggle(current: frozenset[int], these: frozenset[int]) -> frozenset[int]:
    return current - these if these <= current else current | these
