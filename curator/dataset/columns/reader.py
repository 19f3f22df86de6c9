"""What a column reader is: one way of turning payloads into columns. `scanner.READERS` lists them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from curator.arrays import Ints
from curator.containers import Batch
from curator.dataset.columns.arrow import Column
from curator.dataset.columns.tables import Columns
from curator.layouts import Layout
from curator.messages import Message


class Chunk(NamedTuple):
    """The rows of some consecutive records."""

    columns: Columns
    needs_decoding: Ints
    """The numbers of the records that the reader could not read. The scanner replaces their rows."""


class ColumnReader(ABC):
    """A reader need handle only the usual records, and may leave any other to be decoded."""

    @abstractmethod
    def reads_message(self, message: Message) -> bool:
        """Say whether it can find the features in such payloads."""

    @abstractmethod
    def reads_layout(self, layout: Layout) -> bool:
        """Say whether it can work out the sizes, labels and shapes of this layout."""

    @abstractmethod
    def read(
        self, batches: Iterable[Batch], numbers: Ints, message: Message, layout: Layout
    ) -> Iterator[Chunk]:
        """Yield, in order, a row for every record in the batches. `numbers` has the number of each."""

    @abstractmethod
    def read_features(
        self, batch: Batch, message: Message, names: Collection[str]
    ) -> dict[str, Column] | None:
        """Return the columns of these features with no value left out, or None if it cannot."""
