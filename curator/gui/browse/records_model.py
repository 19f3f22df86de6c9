"""The base of the models that list records."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex

from curator.document import Snapshot
from curator.gui.browse.cache import RecordCache
from curator.gui.state.record_selection import RecordSelection
from curator.gui.state.session import Session
from curator.gui.widgets.tables import ROOT, Index

T = TypeVar("T")


def own_record(key: int) -> int:
    """Find a key's record in a list of whole records, where the key is the record's number."""
    return key


class RecordsModel(QAbstractTableModel):
    """Lays out `count` positions of a list, from `first`, with `across` to a row.

    Each position holds a key: a record's number, or in a list of objects something that `record_of` decodes.
    The model keeps its own count, so that it can announce growth as Qt requires.
    """

    def __init__(
        self,
        session: Session,
        record_selection: RecordSelection,
        record_of: Callable[[int], int] = own_record,
    ) -> None:
        super().__init__(session)
        self.session = session
        self.record_selection = record_selection
        self.record_of = record_of
        self.across = 1
        self.first = 0
        self.count = 0

    def make_cache(self, make: Callable[[Snapshot, int], T], capacity: int, batch: int) -> RecordCache[T]:
        """Make a cache by this model's keys, which fetches a remote dataset as far as it is read."""
        cache = RecordCache(self, self.session, make, capacity, batch, self.record_of)
        cache.reached.connect(self.session.downloads.reach)
        return cache

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._rows_for(self.count)

    def position(self, index: Index) -> int | None:
        """Return a cell's position in the list, or None if it is empty."""
        column = index.column() if self.across > 1 else 0  # In a table, all of a row is one record.
        offset = index.row() * self.across + column
        position = self.first + offset
        if not index.isValid() or offset >= self.count or position >= len(self.record_selection.view):
            return None
        return position

    def number(self, index: Index) -> int | None:
        """Return a cell's key, or None if it is empty."""
        position = self.position(index)
        return None if position is None else self.record_selection.view[position]

    def index_at(self, position: int) -> QModelIndex:
        """Return the cell of a position in the list."""
        row, column = divmod(position - self.first, self.across)
        return self.index(row, column)

    def arrange(self, across: int, first: int, count: int) -> None:
        """Lay out another stretch of the list, or in other columns."""
        self.beginResetModel()
        self.across = max(across, 1)
        self.first = first
        self.count = count
        self.endResetModel()

    def grow(self, count: int) -> None:
        """Add positions at the end, without disturbing the view."""
        old_rows = self.rowCount()
        new_rows = self._rows_for(count)
        if new_rows <= old_rows:
            self.count = count
            return
        self.beginInsertRows(ROOT, old_rows, new_rows - 1)
        self.count = count
        self.endInsertRows()

    def _rows_for(self, count: int) -> int:
        return (count + self.across - 1) // self.across
