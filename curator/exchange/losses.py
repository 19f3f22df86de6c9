"""What an export could not keep."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from curator.text import counted


class Losses:
    """Counts the records in which each kind of loss was met."""

    def __init__(self) -> None:
        self.features: dict[str, None] = {}
        """The features that a writer met with a value, in order. It judges later which of them it lost."""
        self.counts: Counter[str] = Counter()
        self._in_record: set[str] = set()

    def next_record(self) -> None:
        """Begin counting for another record."""
        self._in_record.clear()

    def add(self, loss: str) -> None:
        """Count a loss, unless it has been counted for this record already."""
        if loss not in self._in_record:
            self._in_record.add(loss)
            self.counts[loss] += 1

    def add_record(self, losses: Iterable[str]) -> None:
        """Count all the losses of another record."""
        self.next_record()
        for loss in losses:
            self.add(loss)

    def merge(self, other: Losses) -> None:
        """Add what was counted for other records."""
        self.features |= other.features
        self.counts += other.counts

    def describe(self) -> list[str]:
        """Each loss with its count, such as "Database keys were left out (3 records)"."""
        return [f"{loss} ({counted(count, 'record')})" for loss, count in self.counts.items()]
