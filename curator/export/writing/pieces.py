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
from curator.save.copying import Selection


@dataclass(frozen=True, eq=False)
class Piece:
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
    def selected(self, progress: Progress) -> Iterator[Selection]:
        """Of a dataset whose only source holds the range."""
        with ExitStack() as stack:
            source = self.source
            offset = self.range.first - self.range.start
            if source is None:
                source = stack.enter_context(self.range.opened(progress))
                offset = self.range.first
            wanted = np.zeros(len(source), bool)
            wanted[self.numbers - offset] = True
            snapshot = Snapshot(Dataset([source], self.message), self.layout, self.history, self.overlay)
            yield Selection(snapshot, wanted, self.skip_damaged, offset=offset)


def pieces_of(snapshot: Snapshot, ranges: Sequence[Range], numbers: Ints, skip_damaged: bool) -> list[Piece]:
    """`numbers` must be in order. A range that holds none of them gives no piece."""
    dataset = snapshot.dataset
    shares = np.split(numbers, np.searchsorted(numbers, [each.first for each in ranges[1:]]))
    state = dataset.message, snapshot.layout, snapshot.history, snapshot.overlay
    return [
        Piece(each, own, skip_damaged, *state, dataset.locate(each.first)[0])
        for each, own in zip(ranges, shares, strict=False)
        if len(own)
    ]
