"""The class of an object or a record, as the data gives it."""

from typing import NamedTuple, Self

Label = int | str
"""What tells one class from another: its id, or its name if it has no id."""


class ObjectClass(NamedTuple):
    """A class's id and name. Records may hold either, both or neither."""

    id: int | None
    name: str | None

    @classmethod
    def of_label(cls, label: Label | None, name: str | None = None) -> Self:
        """The class that a label stands for. A label that is text is the name, and there is no id."""
        if isinstance(label, int):
            return cls(label, name)
        return cls(None, name if label is None else label)

    @property
    def key(self) -> Label | None:
        """The id, or the name if there is no id."""
        return self.name if self.id is None else self.id
