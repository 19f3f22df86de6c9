"""The base of every way to move or reshape objects."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from PySide6.QtCore import Qt

from curator.arrays import Floats
from curator.layouts import Annotation


class Drag(ABC):
    """Works out an annotation from how far the pointer has moved. It stores nothing itself."""

    moves_whole_objects: ClassVar[bool] = False
    """If so, a click without movement selects the next object under the pointer."""
    acts_on_click: ClassVar[bool] = False
    """If so, a click without movement is an edit too, once the object is selected."""
    needs_selection: ClassVar[bool] = False
    """If so, it begins only on the selected object."""

    def __init__(self, before: Annotation, indices: Sequence[int], points: Sequence[int] = ()) -> None:
        self.before = before
        self.indices = tuple(indices)
        """The objects that it changes."""
        self.points = tuple(points)
        """The points of the one object that it changes, if it changes no more."""
        self.vertices: tuple[int, ...] = ()
        """Likewise, the vertices of its polygon."""

    @property
    @abstractmethod
    def title(self) -> str:
        """The name of its undo step."""

    @property
    @abstractmethod
    def cursor(self) -> Qt.CursorShape:
        """The pointer's shape over the place where this drag would begin."""

    @abstractmethod
    def preview(self, shift: Floats, points_follow: bool) -> Annotation:
        """Return the annotation after a move by `shift` image pixels.

        With `points_follow`, an object's landmarks go along when its box moves.
        """

    def is_storable(self, after: Annotation) -> bool:
        """Say whether a preview is fit to become an edit."""
        return True
