"""The records on show, in order, and which of them are selected."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from curator.arrays import Ints


@dataclass(frozen=True, eq=False)
class RecordOrder:
    count: int = 0
    chosen: Ints | None = None
    """Record numbers. None stands for the first `count`, and costs no memory."""

    @classmethod
    def of(cls, numbers: Ints) -> RecordOrder:
        return cls(len(numbers), numbers)

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, position: int) -> int:
        return position if self.chosen is None else int(self.chosen[position])

    def numbers(self, start: int = 0, stop: int | None = None) -> Ints:
        stop = self.count if stop is None else stop
        return np.arange(start, stop) if self.chosen is None else self.chosen[start:stop]

    def position(self, number: int) -> int | None:
        if self.chosen is None:
            return number if 0 <= number < self.count else None
        found = np.flatnonzero(self.chosen == number)
        return int(found[0]) if len(found) else None
