"""Which of the shown record's objects are selected, hidden or locked. None of this is saved."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from curator.geometry import Polygon
from curator.gui.state.colouring import object_class
from curator.layouts import Annotation, Label

T = TypeVar("T")


class ObjectSelection(QObject):
    """The selected, hidden and locked objects, by their indices in the frame on show."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.selected: tuple[int, ...] = ()
        self.points: tuple[int, ...] = ()
        """Some landmarks of the one selected object."""
        self.vertices: tuple[int, ...] = ()
        """Some vertices of its polygon, counted through all the parts."""
        self.is_automatic = False
        """Whether the selection is a lone object that the user has not chosen."""
        self.hidden_classes: frozenset[Label | None] = frozenset()
        """These stay hidden from record to record."""
        self.of_hidden_classes: frozenset[int] = frozenset()
        self._hidden_singly: frozenset[int] = frozenset()
        self._annotation: Annotation | None = None
        self.locked: frozenset[int] = frozenset()
        self.last_class: Label | None = None
        """What the next new box is."""

    @property
    def only(self) -> int | None:
        """The selected object, if there is just one."""
        return self.selected[0] if len(self.selected) == 1 else None

    @property
    def hidden(self) -> frozenset[int]:
        """The objects that are hidden, by themselves or with their class."""
        return self._hidden_singly | self.of_hidden_classes

    @property
    def out_of_reach(self) -> frozenset[int]:
        """The objects that are hidden or locked."""
        return self.hidden | self.locked

    @property
    def movable(self) -> list[int]:
        """The selected objects that are neither locked nor hidden."""
        out_of_reach = self.out_of_reach
        return [index for index in self.selected if index not in out_of_reach]

    def select(
        self, indices: Iterable[int], points: Iterable[int] = (), vertices: Iterable[int] = ()
    ) -> None:
        """Select these objects and no others, and perhaps some landmarks or vertices of the only one."""
        selected = tuple(sorted(set(indices)))
        points = tuple(sorted(set(points)))
        vertices = tuple(sorted(set(vertices)))
        self.is_automatic = False
        if (selected, points, vertices) != (self.selected, self.points, self.vertices):
            self.vertices = vertices
            self.selected = selected
            self.points = points
            self.changed.emit()

    def step(self, by: int) -> None:
        """Select the next or the previous object, passing over hidden classes, and go round."""
        count = 0 if self._annotation is None else len(self._annotation)
        start = -1 if by > 0 else count
        if self.selected:
            start = self.selected[-1]
        following = ((start + by * steps) % count for steps in range(1, count + 1))
        self.select(islice((index for index in following if index not in self.of_hidden_classes), 1))

    def select_lone_object(self) -> None:
        """Select the one object that is in sight, if there is no other and nothing is selected."""
        if self._annotation is None or self.selected:
            return
        in_sight = set(range(len(self._annotation))) - self.hidden
        if len(in_sight) == 1:
            self.select(in_sight)
            self.is_automatic = True

    def toggle_hidden(self, indices: Iterable[int]) -> None:
        """Hide these objects; or show them, with their classes, if all are hidden."""
        indices = frozenset(indices)
        if indices <= self.hidden:
            self.reveal(indices)
        else:
            self._hidden_singly |= indices
            self.changed.emit()

    def reveal(self, indices: Iterable[int]) -> None:
        """Show these objects, and so their classes."""
        indices = frozenset(indices)
        self._hidden_singly -= indices
        if self._annotation is not None:
            self.hidden_classes -= {object_class(self._annotation, index) for index in indices}
        self._find_hidden_classes()
        self.changed.emit()

    def toggle_classes_hidden(self, classes: Iterable[Label | None]) -> None:
        """Hide these classes; or show them, if all are hidden. They are as `object_class` gives them."""
        self.hidden_classes = _toggle(self.hidden_classes, frozenset(classes))
        self._find_hidden_classes()
        self.changed.emit()

    def toggle_locked(self, indices: Iterable[int]) -> None:
        self.locked = _toggle(self.locked, frozenset(indices))
        self.changed.emit()

    def reset(self, annotation: Annotation | None = None) -> None:
        """Start on another frame, with nothing selected or locked, and only whole classes hidden."""
        self.selected = ()
        self.points = ()
        self.vertices = ()
        self.is_automatic = False
        self._hidden_singly = frozenset()
        self.locked = frozenset()
        self._annotation = annotation
        self._find_hidden_classes()
        self.changed.emit()

    def follow(self, old: Annotation, new: Annotation) -> None:
        """Stay with the same objects through an edit, in which others may come or go."""
        was = (self.selected, self.points, self.vertices, self.of_hidden_classes)
        if self.vertices and _vertex_count(old, self.selected[0]) != _vertex_count(new, self.selected[0]):
            self.vertices = ()
        self._annotation = new
        if len(old) != len(new):
            self._renumber(old, new)
        if old.points.shape[1] != new.points.shape[1]:
            self.points = ()
        self._find_hidden_classes()
        if len(old) != len(new) or was != (self.selected, self.points, self.vertices, self.of_hidden_classes):
            self.changed.emit()

    def _find_hidden_classes(self) -> None:
        """Work out which objects the hidden classes hide, and deselect those."""
        annotation = self._annotation
        self.of_hidden_classes = frozenset()
        if annotation is not None and self.hidden_classes:
            classes = (object_class(annotation, index) for index in range(len(annotation)))
            self.of_hidden_classes = frozenset(
                index for index, class_ in enumerate(classes) if class_ in self.hidden_classes
            )
        self.selected = tuple(index for index in self.selected if index not in self.of_hidden_classes)
        if not self.selected:
            self.points = ()
            self.vertices = ()

    def _renumber(self, old: Annotation, new: Annotation) -> None:
        before = _identities(old)
        after = _identities(new)
        places: dict[bytes, list[int]] = {}
        for index, identity in enumerate(after):
            places.setdefault(identity, []).append(index)
        moved = {index: places[each].pop(0) for index, each in enumerate(before) if places.get(each)}

        def renumber(indices: Iterable[int]) -> frozenset[int]:
            return frozenset(moved[index] for index in indices if index in moved)

        self.selected = tuple(sorted(renumber(self.selected)))
        self._hidden_singly = renumber(self._hidden_singly)
        self.locked = renumber(self.locked)


def _identities(annotation: Annotation) -> list[bytes]:
    """Objects have no ids, so each is known by where it is."""
    known = [each.tobytes() for each in (*annotation.boxes, *annotation.points[len(annotation.boxes) :])]
    others = range(len(known), len(annotation))
    return known + [repr(annotation.instance(index).bounds()).encode() for index in others]


def _vertex_count(annotation: Annotation, index: int) -> int:
    polygon = annotation.shape(index, Polygon)
    return 0 if polygon is None else len(polygon.vertices)


def _toggle(current: frozenset[T], these: frozenset[T]) -> frozenset[T]:
    return current - these if these <= current else current | these
