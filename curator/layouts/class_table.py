"""The classes that are known so far, from a label map and from the records."""

from collections.abc import Mapping

from curator.layouts.annotation import Annotation
from curator.object_class import Label, ObjectClass

MOST_CLASSES = 500_000
"""With more distinct values than this, a label is a name or a measurement, and is not listed."""


class ClassTable:
    """Classes in the order in which they were added. An id keeps the first name that it is given."""

    def __init__(self, names: Mapping[int, str] | None = None) -> None:
        self.names: dict[int, str] = {}
        """The name of each id that has one."""
        self._ids: dict[str, int] = {}
        self._keys: dict[Label, None] = {}
        self._last_listed: tuple[Mapping[int, str], dict[Label, str]] | None = None
        """What `under` was last given and gave. A face set has too many classes to list at every edit."""
        for id_, name in (names or {}).items():
            self.add(ObjectClass(id_, name))

    def add(self, class_: ObjectClass) -> None:
        """Add a class, or give a name to a known id that has none."""
        if class_.key is None:
            return
        if class_.key not in self._keys:
            self._keys[class_.key] = None
            self._last_listed = None
        if class_.id is not None and class_.name is not None and class_.id not in self.names:
            self.names[class_.id] = class_.name
            self._ids.setdefault(class_.name, class_.id)
            self._last_listed = None

    def add_boxes(self, annotation: Annotation) -> None:
        """Add the class of each box."""
        for id_, name in dict.fromkeys(zip(annotation.classes, annotation.names, strict=True)):
            self.add(ObjectClass(id_, name))

    def id_of(self, name: str) -> int | None:
        """The first id that was given this name."""
        return self._ids.get(name)

    def find(self, label: Label) -> ObjectClass | None:
        """The class that has this id or name, if the table has both for it."""
        id_ = label if isinstance(label, int) else self.id_of(label)
        if id_ is None or id_ not in self.names:
            return None
        return ObjectClass(id_, self.names[id_])

    def titles(self) -> dict[Label, str]:
        """What to call each class: its name, or its id if it has no name."""
        return {key: self._title(key) for key in self._keys}

    def under(self, names: Mapping[int, str]) -> Mapping[Label, str]:
        """The classes of a label map in order of id, followed by the titles of the others in this table.

        While neither changes, the result is the same object.
        """
        listed_under = self._last_listed[0] if self._last_listed else None
        if self._last_listed is None or (listed_under is not names and listed_under != names):
            titles: dict[Label, str] = dict(sorted(names.items()))
            for key, title in self.titles().items():
                titles.setdefault(key, title)
            self._last_listed = names, titles
        return self._last_listed[1]

    def _title(self, key: Label) -> str:
        if isinstance(key, str):
            return key
        return self.names.get(key) or str(key)
