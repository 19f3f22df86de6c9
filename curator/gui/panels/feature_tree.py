"""A record as a tree: its features, their values, and the wire fields of values that are messages.

A node knows where it is in the record, and reads its text from the record whenever it is painted.
So another record of the same outline takes the tree over, without thousands of rows being laid out again.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, Qt
from PySide6.QtGui import QColor

from curator.gui.panels.feature_nodes import PAYLOAD, Group, Node
from curator.gui.widgets import plain_text, theme
from curator.gui.widgets.tables import ROOT, SELECTABLE, Index
from curator.messages import Record

_Role = Qt.ItemDataRole
_VALUE_COLUMN = 1


@dataclass(frozen=True, eq=False)
class TreeContent:
    """What the tree shows."""

    record: Record
    on_disk: Record | None = None
    """The record without its unsaved edits, if it has any."""
    is_nested: bool = False
    """Whether features are grouped by the steps of their paths, as a message's fields are."""

    @cached_property
    def outline(self) -> Hashable:
        """All that decides which rows the tree has."""
        lengths = tuple((name, len(feature)) for name, feature in self.record.items())
        payload = self.record.get(PAYLOAD)
        return self.is_nested, lengths, tuple(payload.values) if payload else None

    def is_changed(self, name: str) -> bool:
        """Whether an unsaved edit has changed a feature."""
        return self.on_disk is not None and self.on_disk.get(name) != self.record[name]


class FeatureTreeModel(QAbstractItemModel):
    """Two columns: each node's name and value. `on_typed` is told of a value that was edited in place."""

    def __init__(self, on_typed: Callable[[Node, str], None]) -> None:
        super().__init__()
        self.is_editable = True
        self.content = TreeContent({})
        self._on_typed = on_typed
        self._root: Node = Group.of(self.content.record, is_nested=False)

    def show(self, content: TreeContent) -> bool:
        """Show a record. Returns whether the rows were made anew, so that the view has lost its place."""
        if content.outline == self.content.outline:
            self.content = content
            if count := self.rowCount():
                self.dataChanged.emit(self.index(0, _VALUE_COLUMN), self.index(count - 1, _VALUE_COLUMN))
            return False
        self.beginResetModel()
        self.content = content
        self._root = Group.of(content.record, content.is_nested)
        self.endResetModel()
        return True

    def node(self, index: Index) -> Node:
        """Return the node at an index, or the root for an invalid one."""
        node: Node = index.internalPointer() if index.isValid() else self._root
        return node

    def path(self, index: QModelIndex) -> tuple[str, ...]:
        """Return the titles that lead to an index."""
        if not index.isValid():
            return ()
        return (*self.path(index.parent()), self.node(index).title)

    def find(self, path: tuple[str, ...]) -> QModelIndex:
        """Return the index that a path leads to. It is invalid if this record has no such row."""
        index = QModelIndex()
        for title in path:
            titles = [child.title for child in self._children(index)]
            if title not in titles:
                return QModelIndex()
            index = self.index(titles.index(title), 0, index)
        return index

    def index(self, row: int, column: int, parent: Index = ROOT) -> QModelIndex:
        children = self._children(parent)
        return self.createIndex(row, column, children[row]) if 0 <= row < len(children) else QModelIndex()

    def parent(self, index: Index = ROOT) -> QModelIndex:  # type: ignore[override]
        parent = self.node(index).parent
        if parent is None or parent is self._root:
            return QModelIndex()
        return self.createIndex(parent.row, 0, parent)

    def hasChildren(self, parent: Index = ROOT) -> bool:
        return parent.column() <= 0 and self.node(parent).has_children(self.content.record)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._children(parent)) if parent.column() <= 0 else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return 2

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        return ("Name", "Value")[section] if role == _Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if (
            index.column() == _VALUE_COLUMN
            and self.is_editable
            and self.data(index, _Role.EditRole) is not None
        ):
            return SELECTABLE | Qt.ItemFlag.ItemIsEditable
        return SELECTABLE

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        answer = _ANSWERS.get(role)
        return answer(self.node(index), self.content, index.column() == _VALUE_COLUMN) if answer else None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        if value != self.data(index, _Role.EditRole):
            self._on_typed(self.node(index), value)
        return True

    def _children(self, parent: Index) -> list[Node]:
        return self.node(parent).children(self.content.record)


def _display_text(node: Node, content: TreeContent, is_value: bool) -> str:
    if not is_value:
        return node.title
    return node.text(content.record) or node.kind(content.record)


def _editable_text(node: Node, content: TreeContent, is_value: bool) -> str | None:
    return node.editable_text(content.record)


def _tooltip(node: Node, content: TreeContent, is_value: bool) -> str | None:
    lines = [node.title, node.kind(content.record), node.text(content.record)]
    return plain_text.tooltip("\n".join(lines).strip())


def _colour(node: Node, content: TreeContent, is_value: bool) -> QColor | None:
    if node.is_whole_feature and node.feature is not None and content.is_changed(node.feature):
        return theme.colour(theme.Role.Link)
    if is_value and not node.text(content.record):
        return theme.colour(theme.Role.PlaceholderText)
    return None


_ANSWERS: dict[int, Callable[[Node, TreeContent, bool], Any]] = {
    _Role.DisplayRole: _display_text,
    _Role.EditRole: _editable_text,
    _Role.ToolTipRole: _tooltip,
    _Role.ForegroundRole: _colour,
}
