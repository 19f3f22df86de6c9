"""The kinds of row in the tree of a record's features. Each is handed the record when it is asked."""

from __future__ import annotations

from curator.messages import Kind, Record, wire_tree
from curator.messages.values import as_text, summary, value_text
from curator.text import counted

PAYLOAD = "payload"
"""The one feature of a message that Curator does not understand. It unfolds into wire fields."""
_MOST_ROWS = 100
"""A long list is shown as nested ranges, so that no level has more rows than this."""
_MOST_NUMBERS_IN_PLACE = 16
_MOST_BYTES_IN_PLACE = 2000


class Node:
    """A row with a title and nothing else."""

    feature: str | None = None
    """The feature that the row belongs to."""
    position: int | None = None
    """Of the one value that the row stands for."""
    is_whole_feature = False
    parent: Node | None = None
    row = 0
    _children: list[Node] | None = None

    def __init__(self, title: str) -> None:
        self.title = title

    def text(self, record: Record) -> str:
        """Return the value, shortened to a line."""
        return ""

    def kind(self, record: Record) -> str:
        """Name the type of the value."""
        return ""

    def editable_text(self, record: Record) -> str | None:
        """Return the text that editing in place starts from, or None if the value is unfit for that."""
        return None

    def has_children(self, record: Record) -> bool:
        """Say whether the row unfolds, without making its children."""
        return False

    def children(self, record: Record) -> list[Node]:
        """Return the rows below this one. They are made once."""
        if self._children is None:
            self._children = self._make_children(record) if self.has_children(record) else []
            for row, child in enumerate(self._children):
                child.parent = self
                child.row = row
        return self._children

    def _make_children(self, record: Record) -> list[Node]:
        return []


class Group(Node):
    """A whole record, or a message inside it: the features whose names begin with `prefix`."""

    def __init__(self, title: str, names: list[str], prefix: str, is_nested: bool) -> None:
        super().__init__(title)
        self._names = names
        self._prefix = prefix
        self._is_nested = is_nested

    @classmethod
    def of(cls, record: Record, is_nested: bool) -> Group:
        """Return the root of a record's tree. A message's fields keep their order."""
        return cls("", list(record) if is_nested else sorted(record), "", is_nested)

    def text(self, record: Record) -> str:
        name = record.get(f"{self._prefix}name")
        return "" if name is None else summary(name)

    def kind(self, record: Record) -> str:
        return "message"

    def has_children(self, record: Record) -> bool:
        return bool(self._names)

    def _make_children(self, record: Record) -> list[Node]:
        if not self._is_nested:
            return [WholeFeature(name, name) for name in self._names]
        names_by_step: dict[str, list[str]] = {}
        for name in self._names:
            step = name.removeprefix(self._prefix).partition("/")[0]
            names_by_step.setdefault(step, []).append(name)
        children: list[Node] = []
        for step, names in names_by_step.items():
            path = self._prefix + step
            if names == [path]:
                children.append(WholeFeature(step, path))
            else:
                children.append(Group(step, names, f"{path}/", is_nested=True))
        return children


class WholeFeature(Node):
    """A feature with all of its values."""

    feature: str
    is_whole_feature = True

    def __init__(self, title: str, feature: str) -> None:
        super().__init__(title)
        self.feature = feature

    def text(self, record: Record) -> str:
        return summary(record[self.feature], most=8)

    def kind(self, record: Record) -> str:
        feature = record[self.feature]
        is_double = feature.kind is Kind.FLOAT and feature.values.itemsize == 8
        kind: str = "float64" if is_double else feature.kind.value
        if len(feature) != 1:
            kind += f" ×{len(feature):,}"
        if feature.steps is not None:
            kind += f" in {counted(len(feature.steps), 'step')}"
        return kind

    def editable_text(self, record: Record) -> str | None:
        feature = record[self.feature]
        if feature.is_numeric and len(feature) <= _MOST_NUMBERS_IN_PLACE:
            return ", ".join(map(str, feature.values))
        if len(feature) == 1:
            return Value(self.feature, 0).editable_text(record)
        return None

    def has_children(self, record: Record) -> bool:
        count = len(record[self.feature])
        if count == 1 and self.feature == PAYLOAD:
            return Value(self.feature, 0).has_children(record)
        return count > 1

    def _make_children(self, record: Record) -> list[Node]:
        values = record[self.feature].values
        if len(values) == 1:
            return _wire_fields(values[0])
        return _split_values(self.feature, 0, len(values))


class ValueRange(Node):
    """A stretch of a long list."""

    feature: str

    def __init__(self, feature: str, start: int, stop: int) -> None:
        super().__init__(f"{start}–{stop - 1}")
        self.feature = feature
        self._start = start
        self._stop = stop

    def has_children(self, record: Record) -> bool:
        return True

    def _make_children(self, record: Record) -> list[Node]:
        return _split_values(self.feature, self._start, self._stop)


class Value(Node):
    """One value of a feature."""

    feature: str
    position: int

    def __init__(self, feature: str, position: int) -> None:
        super().__init__(str(position))
        self.feature = feature
        self.position = position

    def text(self, record: Record) -> str:
        return value_text(record[self.feature].values[self.position])

    def editable_text(self, record: Record) -> str | None:
        value = record[self.feature].values[self.position]
        if not isinstance(value, bytes):
            return str(value)
        is_one_short_line = len(value) < _MOST_BYTES_IN_PLACE and b"\n" not in value and b"\r" not in value
        return as_text(value) if is_one_short_line else None

    def has_children(self, record: Record) -> bool:
        return self.feature == PAYLOAD and self.editable_text(record) is None

    def _make_children(self, record: Record) -> list[Node]:
        return _wire_fields(record[self.feature].values[self.position])


class WireField(Node):
    """A field of a message that has no schema."""

    def __init__(self, title: str, text: str, kind: str, inner: bytes | None) -> None:
        super().__init__(title)
        self._text = text
        self._kind = kind
        self._inner = inner

    def text(self, record: Record) -> str:
        return self._text

    def kind(self, record: Record) -> str:
        return self._kind

    def has_children(self, record: Record) -> bool:
        return bool(self._inner)

    def _make_children(self, record: Record) -> list[Node]:
        return _wire_fields(self._inner or b"")


def _split_values(feature: str, start: int, stop: int) -> list[Node]:
    """Return a row for each value, or for each range if there are too many."""
    span = 1
    while span * _MOST_ROWS < stop - start:
        span *= _MOST_ROWS
    if span == 1:
        return [Value(feature, position) for position in range(start, stop)]
    return [ValueRange(feature, first, min(first + span, stop)) for first in range(start, stop, span)]


def _wire_fields(data: bytes) -> list[Node]:
    return [WireField(field.title, field.text, field.type, field.data) for field in wire_tree.children(data)]
