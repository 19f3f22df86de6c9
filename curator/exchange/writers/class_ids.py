"""One id and one name for every class, whichever of the two the records give."""

from collections.abc import Mapping

from curator.exchange.losses import Losses
from curator.layouts.class_table import ClassTable
from curator.object_class import Label, ObjectClass

_NAMELESS = "object"
_INT32 = range(-(2**31), 2**31)


class ClassIds:
    """Gives each class the id that it is written with. An id changes only if it is outside `allowed`."""

    def __init__(self, known: Mapping[int, str], losses: Losses, allowed: range = _INT32) -> None:
        self._table = ClassTable({id_: name for id_, name in known.items() if id_ in allowed})
        self._losses = losses
        self._allowed = allowed
        self._new_ids: dict[Label, int] = {}
        """For the classes that have no id, or cannot keep theirs."""
        self._taken: set[int] = set()
        lowest = 0 if allowed.start == 0 else 1  # Unless ids are positions, 0 is the background.
        self._next_id = max([lowest, *(id_ + 1 for id_ in self.names)])

    @property
    def names(self) -> dict[int, str]:
        """The name of each id so far."""
        return self._table.names

    def id_of(self, id_: int | None, name: str | None) -> int:
        """The id to write for a class. A changed id, or a second name, is noted as a loss."""
        if id_ is None:
            return self._id_of_name(name or _NAMELESS)
        if id_ not in self._allowed or id_ in self._taken:
            new = self._assign_id(id_, name or str(id_))
            self._losses.add(f"Class {id_} became {new}, because it cannot have its own id in this format")
            return new
        if id_ not in self.names:
            self._table.add(ObjectClass(id_, name or str(id_)))
            self._next_id = max(self._next_id, id_ + 1)
        known = self.names[id_]
        if name and name != known:
            self._losses.add(f"Class {id_} is called “{known}”, so its other name “{name}” was left out")
        return id_

    def _id_of_name(self, name: str) -> int:
        known = self._table.id_of(name)
        return self._assign_id(name, name) if known is None else known

    def _assign_id(self, key: Label, name: str) -> int:
        if key not in self._new_ids:
            new = self._next_id
            self._next_id += 1
            self._new_ids[key] = new
            self._taken.add(new)
            self._table.add(ObjectClass(new, name))
        return self._new_ids[key]
