"""The tables whose columns a filter names with a dot, as in `box.width`.

Each kind of shape is one. Values that are worked out beside the dataset, such as a model's scores, would be
others: the parser and the query know a scope only by this interface.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from curator.arrays import Array
from curator.dataset.columns import Columns
from curator.dataset.columns.arrow import Column
from curator.dataset.columns.shapes import SHAPE_KINDS, ShapeKind


class Values(NamedTuple):
    """What one name stands for, in all the records."""

    column: Column
    lengths: Array | None = None
    """How many of the values each record has, unless each has one."""


class Scope(Protocol):
    """A table that a filter can name."""

    @property
    def names(self) -> Sequence[str]:
        """What may follow the dot, in lower case."""

    def values(self, columns: Columns, name: str) -> Values:
        """Return the values of one name, given the dataset's columns with the edits in effect."""


Scopes = Mapping[str, Scope]
"""By what precedes the dot, in lower case."""


@dataclass(frozen=True)
class _ShapeScope:
    kind: ShapeKind

    @property
    def names(self) -> Sequence[str]:
        return self.kind.measures

    def values(self, columns: Columns, name: str) -> Values:
        table = columns.shapes[self.kind.name]
        return Values(table[name], self.kind.rows_per_record(columns.records, table))


def shape_scopes() -> Scopes:
    """Make a scope of each kind of shape that has measures."""
    return {name: _ShapeScope(kind) for name, kind in SHAPE_KINDS.items() if kind.measures}
