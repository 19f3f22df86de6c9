"""The chosen records of one range, with the edits that apply to them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from curator.arrays import Ints
from curator.containers import Source
from curator.dataset import Dataset
from curator.dataset.ranges import Range
from curator.document import Snapshot
from curator.document.history import History
from curator.document.overlay import Overlay
from curator.jobs import Progress
from curator.layouts import Layout
from curator.messages import Message
from curator.save.copying import RecordStream


@dataclass(frozen=True, eq=False)
class Chunk:
    """One job's share of an export. It pickles, and another process then opens the range for itself."""

    range: Range | None
    """None for the added records, which are in no file."""
    numbers: Ints
    skip_damaged: bool
    message: Message
    layout: Layout
    history: History
    overlay: Overlay
    source: Source | None
    """A file's stays in this process, where it can be read even if the file has been replaced."""
    offset: int
    """The number of that source's first record."""

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "source": None} if self.range else vars(self)

    @contextmanager
    def open(self, progress: Progress) -> Iterator[RecordStream]:
        """Read the records, as those of a dataset whose only source holds the range."""
        with ExitStack() as stack:
            source = self.source
            offset = self.offset
            if source is None:
                assert self.range is not None
                source = stack.enter_context(self.range.open(progress))
                offset = self.range.first
            wanted = np.zeros(len(source), bool)
            wanted[self.numbers - offset] = True
            snapshot = Snapshot(Dataset([source], self.message), self.layout, self.history, self.overlay)
            yield RecordStream(snapshot, wanted, self.skip_damaged, offset=offset)


def make_chunks(
    snapshot: Snapshot, ranges: Sequence[Range], numbers: Ints, skip_damaged: bool
) -> list[Chunk]:
    """Divide records among the ranges that hold them.

    `numbers` must be in order. A range that holds none of them gives no chunk.
    """
    dataset = snapshot.dataset
    ends = [each.first + each.count for each in ranges]
    shares = np.split(numbers, np.searchsorted(numbers, ends))
    return [
        Chunk(
            each,
            own,
            skip_damaged,
            dataset.message,
            snapshot.layout,
            snapshot.history,
            snapshot.overlay,
            *_source_of(snapshot, int(own[0])),
        )
        for each, own in zip([*ranges, None], shares, strict=True)
        if len(own)
    ]


def _source_of(snapshot: Snapshot, number: int) -> tuple[Source, int]:
    """Return a record's source, and the number of the first record there."""
    source, local = snapshot.locate(number)
    return source, number - local
