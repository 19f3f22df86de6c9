"""How a job reports how far it is, and learns that it should stop."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from curator.errors import Cancelled

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """A stretch of a job, from `start` to `end` of the whole."""

    report: Callable[[float], None] = lambda fraction: None
    cancelled: Callable[[], bool] = lambda: False
    start: float = 0.0
    end: float = 1.0

    def check(self) -> None:
        """Raise `Cancelled` if the user has asked to stop."""
        if self.cancelled():
            raise Cancelled

    def update(self, done: float, total: float = 1.0) -> None:
        """Report progress through this stretch. Raises `Cancelled` if the user has asked to stop."""
        self.check()
        self.report(self._at(min(done / total, 1.0) if total else 1.0))

    def part(self, start: float, end: float) -> Progress:
        """The stretch between two fractions of this one."""
        return replace(self, start=self._at(start), end=self._at(end))

    def parts(self, items: Sequence[T]) -> Iterator[tuple[T, Progress]]:
        """Each item with an equal share of this stretch."""
        for done, item in enumerate(items):
            self.update(done, len(items))
            yield item, self.part(done / len(items), (done + 1) / len(items))

    def over(self, items: Sequence[T]) -> Iterator[T]:
        """Iterate over many small items."""
        for done, item in enumerate(items):
            if done % 32 == 0:
                self.update(done, len(items))
            yield item

    def _at(self, fraction: float) -> float:
        return self.start + fraction * (self.end - self.start)


SILENT = Progress()
