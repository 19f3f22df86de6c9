"""A record as a tree: its features, their values, and the wire fields of values that are messages."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, Qt
from PySide6.QtGui import QColor

from curator.gui.browse.records_view import ROOT, Index
from curator.gui.widgets import plain_text, theme
from curator.gui.widgets.tables import SELECTABLE
from curator.messages import Feature, Kind, Record, wire_tree
from curator.messages.values import as_text, summary, value_text
from curator.text import counted

_GROUP = 100
"""A long list is shown as nested ranges, so that no level has more rows than this."""
_MOST_INLINE = 16
_Role = Qt.ItemDataRole


@dataclass(eq=False)
class Node:
    title: str
    text: str = ""
    kind: str = ""
    feature: str | None = None
    position: int | None = None
    """Of one value in the feature."""
    typed: str | None = None
    """What editing in place starts from, if that is possible."""
    expand: Callable[[], list[Node]] | None = None
    is_changed: bool = False
    parent: Node | None = field(default=None, repr=False)
    row: int = 0
    describe: Callable[[Node], None] | None = None
    """Fills in `text`, `kind` and `typed`. Of thousands of features, only those in sight need them."""

    def described(self) -> Node:
        if describe := self.describe:
            self.describe = None
            describe(self)
        return self

    @cached_property
    def children(self) -> list[Node]:
        children = self.expand() if self.expand else []
        for row, child in enumerate(children):
            child.parent = self
            child.row = row
        return children


def record_tree(record: Record, changed: set[str], nested: bool) -> Node:
    """`nested` groups the features by the steps of their paths, as a message's fields are."""
    names = list(record) if nested else sorted(record)
    if nested:
        return Node("", expand=lambda: _branches(record, changed, names, ""))
    return Node(
        "", expand=lambda: [_feature_node(name, name, record[name], name in changed) for name in names]
    )


def _branches(record: Record, changed: set[str], names: list[str], prefix: str) -> list[Node]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(name.removeprefix(prefix).partition("/")[0], []).append(name)
    return [
        _feature_node(step, prefix + step, record[prefix + step], prefix + step in changed)
        if members == [prefix + step]
        else Node(
            step,
            summary(record[own_name]) if (own_name := f"{prefix}{step}/name") in record else "",
            kind="message",
            expand=partial(_branches, record, changed, members, f"{prefix}{step}/"),
        )
        for step, members in groups.items()
    ]


def _feature_node(title: str, name: str, feature: Feature, is_changed: bool) -> Node:
    node = Node(title, feature=name, is_changed=is_changed, describe=partial(_describe, name, feature))
    if len(feature) > 1:
        node.expand = lambda: _value_nodes(name, feature, 0, len(feature))
    elif name == "payload" and len(feature):
        node.expand = _value_nodes(name, feature, 0, 1)[0].expand
    return node


def _describe(name: str, feature: Feature, node: Node) -> None:
    node.text = summary(feature, most=8)
    node.kind = (
        "float64" if feature.kind is Kind.FLOAT and feature.values.itemsize == 8 else feature.kind.value
    )
    node.kind += "" if len(feature) == 1 else f" ×{len(feature):,}"
    node.kind += "" if feature.steps is None else f" in {counted(len(feature.steps), 'step')}"
    if feature.is_numeric and len(feature) <= _MOST_INLINE:
        node.typed = ", ".join(map(str, feature.values))
    elif len(feature) == 1 and feature.kind is Kind.BYTES:
        node.typed = _value_nodes(name, feature, 0, 1)[0].typed


def _value_nodes(name: str, feature: Feature, start: int, stop: int) -> list[Node]:
    span = 1
    while span * _GROUP < stop - start:
        span *= _GROUP
    if span > 1:
        ranges = [(first, min(first + span, stop)) for first in range(start, stop, span)]
        return [
            Node(f"{a}–{b - 1}", feature=name, expand=partial(_value_nodes, name, feature, a, b))
            for a, b in ranges
        ]
    nodes = []
    for position, value in enumerate(feature.values[start:stop], start):
        node = Node(str(position), value_text(value), feature=name, position=position)
        if not isinstance(value, bytes):
            node.typed = str(value)
        elif len(value) < 2000 and b"\n" not in value and b"\r" not in value:
            node.typed = as_text(value)
        if isinstance(value, bytes) and name == "payload" and node.typed is None:
            node.expand = partial(_wire_nodes, value)
        nodes.append(node)
    return nodes


def _wire_nodes(data: bytes) -> list[Node]:
    return [
        Node(
            each.title,
            each.text,
            each.type,
            expand=partial(_wire_nodes, each.data) if each.data else None,
        )
        for each in wire_tree.children(data)
    ]


def _colour(node: Node, is_value: bool) -> QColor | None:
    if node.is_changed:
        return theme.colour(theme.Role.Link)
    return theme.colour(theme.Role.PlaceholderText) if is_value and not node.text else None


_ANSWERS: dict[int, Callable[[Node, bool], Any]] = {
    _Role.DisplayRole: lambda node, is_value: (node.text or node.kind) if is_value else node.title,
    _Role.EditRole: lambda node, _: node.typed,
    _Role.ToolTipRole: lambda node, _: plain_text.tooltip(f"{node.title}\n{node.kind}\n{node.text}".strip()),
    _Role.ForegroundRole: _colour,
}


class FeatureTreeModel(QAbstractItemModel):
    def __init__(self, typed: Callable[[Node, str], None]) -> None:
        super().__init__()
        self.is_editable = True
        self._typed = typed
        self._root = Node("")

    def show(self, root: Node) -> None:
        self.beginResetModel()
        self._root = root
        self.endResetModel()

    def node(self, index: Index) -> Node:
        return self._bare_node(index).described()

    def _bare_node(self, index: Index) -> Node:
        """Enough for laying out the tree, which visits every row."""
        node: Node = index.internalPointer() if index.isValid() else self._root
        return node

    def index(self, row: int, column: int, parent: Index = ROOT) -> QModelIndex:
        children = self._bare_node(parent).children
        return self.createIndex(row, column, children[row]) if 0 <= row < len(children) else QModelIndex()

    def parent(self, index: Index = ROOT) -> QModelIndex:  # type: ignore[override]
        parent = self._bare_node(index).parent
        return (
            QModelIndex()
            if parent is None or parent is self._root
            else self.createIndex(parent.row, 0, parent)
        )

    def hasChildren(self, parent: Index = ROOT) -> bool:
        return parent.column() <= 0 and self._bare_node(parent).expand is not None

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._bare_node(parent).children) if parent.column() <= 0 else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return 2

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        return ("Name", "Value")[section] if role == _Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = self.is_editable and index.column() == 1 and self.node(index).typed is not None
        return SELECTABLE | Qt.ItemFlag.ItemIsEditable if editable else SELECTABLE

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        answer = _ANSWERS.get(role)
        return answer(self.node(index), index.column() > 0) if answer else None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        node = self.node(index)
        if value != node.typed:
            self._typed(node, value)
        return True
