"""The numbers that records have once a dataset has gained or lost a source."""

from dataclasses import dataclass

import numpy as np

from curator.arrays import Ints
from curator.document.attachments import GONE


@dataclass(frozen=True)
class Resizing:
    """The records from `start` up to `stop` are gone, and `count` others stand in their place."""

    start: int
    stop: int
    count: int = 0

    @classmethod
    def at_end(cls, old_length: int, new_length: int) -> "Resizing":
        """Describe sources that have become longer or shorter. Added records stay behind them."""
        return cls(min(old_length, new_length), old_length, max(new_length - old_length, 0))

    def __call__(self, numbers: Ints) -> Ints:
        """Return the new numbers of those of these records that remain."""
        kept = numbers[(numbers < self.start) | (numbers >= self.stop)]
        return np.where(kept < self.start, kept, kept - self.stop + self.start + self.count)

    def new_numbers(self, numbers: Ints) -> Ints:
        """Return the new number of each of these records, or `GONE`."""
        moved = np.where(numbers < self.stop, GONE, numbers - self.stop + self.start + self.count)
        return np.where(numbers < self.start, numbers, moved)
