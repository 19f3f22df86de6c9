"""A document at one moment. It never changes, so any thread may read it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from curator.arrays import Ints, holds
from curator.dataset import Dataset
from curator.document.edits import Edit
from curator.document.history import History
from curator.document.overlay import Overlay
from curator.layouts import Frame, Layout
from curator.messages import Record
from curator.remote import is_remote


@dataclass(frozen=True, eq=False)
class Snapshot:
    dataset: Dataset
    layout: Layout
    history: History = field(default_factory=History)
    overlay: Overlay = field(default_factory=Overlay)
    also_read: tuple[str, ...] = ()
    """The layout, schema, edits and other files that the user brought to the dataset."""

    def __len__(self) -> int:
        """Dropped records keep their numbers, and so count, until a save."""
        return len(self.dataset)

    @property
    def other_inputs(self) -> list[str]:
        """The files that this was made from, apart from the sources of its records."""
        names = list(self.also_read)
        if self.layout.label_map:
            names.append(self.layout.label_map)
        if self.dataset.imported:
            names += map(str, self.dataset.imported.paths)
            names += self.dataset.imported.files
        return names

    def having_read(self, *paths: Path | str | None) -> Snapshot:
        """The same, with more files that no export may write over. Names of no file are passed over."""
        names = [os.path.abspath(path) for path in paths if path and not is_remote(path)]  # noqa: PTH100
        return replace(self, also_read=(*self.also_read, *filter(os.path.isfile, names)))

    def payload(self, number: int) -> bytes:
        return self.edited(number, self.origin(number, self.dataset.payload(number)))

    def record(self, number: int) -> Record:
        return self.dataset.decode(self.payload(number))

    def frame(self, number: int, frame: int = 0) -> Frame:
        return Frame(self.layout, self.record(number), frame)

    def origin(self, number: int, on_disk: bytes) -> bytes:
        """The payload that the history began with."""
        restored = (origins.restore(number, on_disk) for origins in reversed(self.history.origins))
        return next((payload for payload in restored if payload is not None), on_disk)

    def edited(self, number: int, origin: bytes) -> bytes:
        return self.overlay.edited(self.dataset.message, number, origin)

    @property
    def dropped(self) -> Ints:
        return self.overlay.dropped

    def is_dropped(self, number: int) -> bool:
        return holds(self.dropped, number)

    @cached_property
    def changed(self) -> Ints:
        """The records that are kept, and have unsaved edits."""
        return np.setdiff1d(self.history.touched, self.dropped, assume_unique=True)

    def plus(self, edit: Edit) -> Snapshot:
        history = self.history.plus(edit)
        overlay = self.overlay.plus([edit]) if edit.cancels is None else Overlay.of(history.done)
        return replace(self, history=history, overlay=overlay)

    def with_history(self, history: History) -> Snapshot:
        return replace(self, history=history, overlay=Overlay.of(history.done))

    def at(self, cursor: int) -> Snapshot:
        """With only the first `cursor` edits in effect."""
        history = replace(self.history, cursor=cursor)
        if abs(cursor - self.history.cursor) != 1:
            return self.with_history(history)
        crossed = history.edits[min(cursor, self.history.cursor)]
        if crossed.cancels is not None:
            return self.with_history(history)
        overlay = (
            self.overlay.plus([crossed]) if cursor > self.history.cursor else self.overlay.without_last()
        )
        return replace(self, history=history, overlay=overlay)
