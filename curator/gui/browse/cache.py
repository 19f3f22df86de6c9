"""What a view needs of each record, worked out on other threads, visible records first."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from typing import Generic, Protocol, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal, SignalInstance

from curator.arrays import Ints, holds
from curator.document import Snapshot
from curator.gui.workers.tasks import Tasks

T = TypeVar("T")
_THREADS = 2


class RecordProvider(Protocol):
    """Records that a cache can read and follow. A `Session` is one."""

    @property
    def is_open(self) -> bool: ...

    @property
    def is_paused(self) -> bool:
        """Whether reading must wait."""

    @property
    def snapshot(self) -> Snapshot: ...

    @property
    def edited(self) -> SignalInstance:
        """Carries the numbers of records that have changed."""

    @property
    def replaced(self) -> SignalInstance:
        """Says that any record may have changed."""


class RecordCache(QObject, Generic[T]):
    """Holds an item, such as a thumbnail, for each of the keys that were asked for last.

    A view asks while it paints, and paints again on `filled`. So only what is on screen is ever wanted.
    """

    filled = Signal()
    reached = Signal(object)
    """The number of the last record that is about to be read."""

    def __init__(
        self,
        parent: QObject,
        provider: RecordProvider,
        make: Callable[[Snapshot, int], T],
        capacity: int,
        batch: int,
        record_of: Callable[[int], int],
    ) -> None:
        """`make` works out the item of a key, `batch` keys to a task. `record_of` finds a key's record."""
        super().__init__(parent)
        self._provider = provider
        self._make = make
        self._capacity = capacity
        self._batch = batch
        self._record_of = record_of
        self._items: OrderedDict[int, T] = OrderedDict()
        self._stale: set[int] = set()
        self._wanted: dict[int, None] = {}
        """An ordered set."""
        self._in_flight: set[int] = set()
        self._tasks = Tasks(self, "records", _THREADS)
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._dispatch)
        provider.edited.connect(self._outdate_records)
        provider.replaced.connect(self.clear)

    @property
    def is_idle(self) -> bool:
        """Whether all that was asked for has been made."""
        return not len(self._tasks) and not self._timer.isActive()

    def get(self, key: int) -> T | None:
        """Return an item, or None until it is made. An outdated one stands in, so that nothing flickers."""
        item = self._items.get(key)
        if item is not None:
            self._items.move_to_end(key)
        if (item is None or key in self._stale) and key not in self._in_flight:
            self._wanted[key] = None
            self._timer.start()
        return item

    def set_maker(self, make: Callable[[Snapshot, int], T], capacity: int) -> None:
        """Make the items another way from now on, such as at another size."""
        self._make = make
        self._capacity = capacity
        self._stale = set(self._items)
        self._restart()

    def clear(self) -> None:
        """Forget every item."""
        self._items.clear()
        self._stale.clear()
        self._restart()

    def stop(self) -> None:
        """Wait for the threads to end."""
        self._tasks.stop()

    def _outdate_records(self, records: Ints) -> None:
        self._stale.update(key for key in self._items if holds(records, self._record_of(key)))
        self._restart()

    def _restart(self) -> None:
        """Drop the work under way, and let the view ask again."""
        self._tasks.forget()
        self._in_flight.clear()
        self._wanted.clear()
        self.filled.emit()

    def _dispatch(self) -> None:
        wanted = list(self._wanted)
        self._wanted = {}
        if not self._provider.is_open or self._provider.is_paused:
            return
        self.reached.emit(self._record_of(max(wanted, default=0)))
        while wanted and len(self._tasks) < 2 * _THREADS:
            batch = wanted[: self._batch]
            wanted = wanted[self._batch :]
            self._in_flight.update(batch)
            self._tasks.submit(partial(_make_all, self._make, self._provider.snapshot, batch), self._store)

    def _store(self, made: dict[int, T]) -> None:
        self._items.update(made)
        self._in_flight -= made.keys()
        self._stale -= made.keys()
        while len(self._items) > self._capacity:
            oldest, _ = self._items.popitem(last=False)
            self._stale.discard(oldest)
        self.filled.emit()


def _make_all(make: Callable[[Snapshot, int], T], snapshot: Snapshot, keys: list[int]) -> dict[int, T]:
    return {key: make(snapshot, key) for key in keys}
