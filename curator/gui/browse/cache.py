"""What a view needs of each record, worked out on other threads, visible records first."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from curator.arrays import Ints, holds
from curator.document import Snapshot
from curator.gui.state.session import Session
from curator.gui.workers.tasks import Tasks

T = TypeVar("T")
_THREADS = 2


class RecordCache(QObject, Generic[T]):
    """A view asks while it paints, and paints again on `filled`. So only what is on screen is ever wanted."""

    filled = Signal()

    def __init__(
        self,
        session: Session,
        make: Callable[[Snapshot, int], T],
        capacity: int,
        batch: int,
        key_shift: int = 0,
    ) -> None:
        """A key is a record's number, shifted left by `key_shift` where a record has several items."""
        super().__init__(session)
        self._key_shift = key_shift
        self._session = session
        self._make = make
        self._capacity = capacity
        self._batch = batch
        self._items: OrderedDict[int, T] = OrderedDict()
        self._stale: set[int] = set()
        self._wanted: dict[int, None] = {}
        self._in_flight: set[int] = set()
        self._tasks = Tasks(self, "records", _THREADS)
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._dispatch)
        session.edited.connect(self._outdate)
        session.replaced.connect(self.clear)

    @property
    def is_idle(self) -> bool:
        return not len(self._tasks) and not self._timer.isActive()

    def get(self, number: int) -> T | None:
        """An outdated item is returned until its successor is ready, so that nothing flickers."""
        item = self._items.get(number)
        if item is not None:
            self._items.move_to_end(number)
        if (item is None or number in self._stale) and number not in self._in_flight:
            self._wanted[number] = None
            self._timer.start()
        return item

    def set_maker(self, make: Callable[[Snapshot, int], T], capacity: int) -> None:
        self._make = make
        self._capacity = capacity
        self._outdate(None)

    def clear(self) -> None:
        self._items.clear()
        self._outdate(None)

    def stop(self) -> None:
        self._tasks.stop()

    def _outdate(self, records: Ints | None) -> None:
        self._stale = {
            n
            for n in self._items
            if n in self._stale or records is None or holds(records, n >> self._key_shift)
        }
        self._tasks.forget()
        self._in_flight.clear()
        self._wanted.clear()
        self.filled.emit()

    def _dispatch(self) -> None:
        wanted = list(self._wanted)
        self._wanted = {}
        if not self._session.is_open or self._session.is_paused:
            return
        self._session.downloads.reach(max(wanted, default=0) >> self._key_shift)
        while wanted and len(self._tasks) < 2 * _THREADS:
            batch = wanted[: self._batch]
            wanted = wanted[self._batch :]
            self._in_flight.update(batch)
            self._tasks.submit(partial(_make_all, self._make, self._session.snapshot, batch), self._store)

    def _store(self, made: dict[int, T]) -> None:
        self._session.downloads.report_failure()
        self._items.update(made)
        self._in_flight -= made.keys()
        self._stale -= made.keys()
        while len(self._items) > self._capacity:
            self._items.popitem(last=False)
        self.filled.emit()


def _make_all(make: Callable[[Snapshot, int], T], snapshot: Snapshot, numbers: list[int]) -> dict[int, T]:
    return {number: make(snapshot, number) for number in numbers}
