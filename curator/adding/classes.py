"""Giving incoming classes the ids that the dataset has for their names."""

from collections.abc import Mapping

from curator.adding.remarks import Remarks
from curator.layouts.class_table import ClassTable
from curator.object_class import ObjectClass


class ClassMatcher:
    """Matches classes by name. A new name gets an id after all that are in use."""

    def __init__(self, names: Mapping[int, str], seen: ClassTable, first_id: int) -> None:
        """`names` are the layout's, and `seen` has the classes that the records hold."""
        self.new_names: dict[int, str] = {}
        self._table = ClassTable({**seen.names, **names})
        self._ids = {key for key in (*names, *seen.titles()) if isinstance(key, int)}
        self._first_id = first_id
        self._has_only_ids = bool(self._ids) and not self._table.names

    @property
    def lowest(self) -> ObjectClass:
        """The class with the lowest id, for a record that must have one and brings none."""
        id_ = min(self._ids, default=self._first_id)
        return ObjectClass(id_, self._table.names.get(id_))

    def find(self, text: str) -> ObjectClass | None:
        """Find the class that has this name, or this id."""
        if text.isdecimal() and self._table.id_of(text) is None and int(text) in self._ids:
            return ObjectClass(int(text), self._table.names.get(int(text)))
        return self._table.find(text)

    def match(self, class_: ObjectClass, remarks: Remarks) -> ObjectClass:
        """Return the dataset's class for an incoming one."""
        id_, name = class_
        known = self._table.find(name) if name else None
        if known:
            if known.id in self.new_names:
                remarks.guess(f"“{name}” is a new class, with the id {known.id}")
            return known
        if id_ is not None and (not name or self._has_only_ids):
            remarks.guess("Class ids are kept as they are, because one side has no names for them")
            self._ids.add(id_)
            return ObjectClass(id_, self._table.names.get(id_))
        if not name:
            return class_
        new_id = max(self._ids, default=self._first_id - 1) + 1
        self._ids.add(new_id)
        self.new_names[new_id] = name
        self._table.add(ObjectClass(new_id, name))
        return self.match(class_, remarks)
