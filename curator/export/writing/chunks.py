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

    range: Range
    numbers: Ints
    skip_damaged: bool
    message: Message
    layout: Layout
    history: History
    overlay: Overlay
    source: Source | None
    """It stays in this process, where it can be read even if its file has been replaced."""

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "source": None}

    @contextmanager
    def open(self, progress: Progress) -> Iterator[RecordStream]:
        """Read the records, as those of a dataset whose only source holds the range."""
        with ExitStack() as stack:
            source = self.source
            offset = self.range.first - self.range.start
            if source is None:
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
    shares = np.split(numbers, np.searchsorted(numbers, [each.first for each in ranges[1:]]))
    return [
        Chunk(
            each,
            own,
            skip_damaged,
            dataset.message,
            snapshot.layout,
            snapshot.history,
            snapshot.overlay,
            dataset.locate(each.first)[0],
        )
        for each, own in zip(ranges, shares, strict=False)
        if len(own)
    ]
