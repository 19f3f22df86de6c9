"""What a check is given. The same check judges a whole dataset, and one record after an edit."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow.compute as pc

from curator.arrays import Array, Ints
from curator.audit.objects import Boxes, Classes, Landmarks, Places
from curator.audit.pictures import Pictures
from curator.dataset.columns import Columns, arrow
from curator.dataset.columns.arrow import Table
from curator.document import Snapshot
from curator.jobs import SILENT, Progress
from curator.layouts import Layout

T = TypeVar("T")
Norms = dict[Callable[..., Any], Any]


@dataclass(eq=False)
class Evidence:
    snapshot: Snapshot
    whole: Columns
    """Of every record, with the edits in effect."""
    asked: Ints
    """The records to judge, in order. None of them is dropped."""
    norms: Norms
    pictures: Pictures = field(default_factory=Pictures.none)
    memory: Norms = field(default_factory=dict)
    progress: Progress = SILENT
    """For the checks that read records."""

    @property
    def layout(self) -> Layout:
        return self.snapshot.layout

    @property
    def holds_crops(self) -> bool:
        """Whether the images are MTCNN's: small windows on and beside faces."""
        boxes = self.layout.boxes
        return self.layout.name.startswith("mtcnn") or (boxes is not None and boxes.convention == "offsets")

    @cached_property
    def numbers(self) -> Ints:
        """The records asked about that can be read. All that follows is of these."""
        return np.asarray(self.asked[arrow.numbers(self.whole.records["sound"])[self.asked]])

    @cached_property
    def columns(self) -> Columns:
        if len(self.numbers) == len(self.whole):
            return self.whole
        chosen = np.zeros(len(self.whole), bool)
        chosen[self.numbers] = True
        return self.whole.map_tables(lambda table: _of_records(table, chosen))

    @cached_property
    def labels(self) -> Classes:
        table = self.columns.records
        texts = pc.coalesce(table["stored_name"], table["label_text"])
        return Classes.of(
            "label", Places(self.numbers, {}), table["label_number"], texts, self.layout.label.names
        )

    @cached_property
    def boxes(self) -> Boxes:
        return Boxes.of(self._box_table, self.columns.records, self.layout)

    @cached_property
    def box_classes(self) -> Classes:
        table = self._box_table
        return Classes.of(
            "box", self.boxes, table["stored_label"], table["stored_name"], self.layout.objects.names
        )

    @cached_property
    def landmarks(self) -> Landmarks:
        return Landmarks.of(self.columns, self.boxes, self.layout)

    @cached_property
    def facts(self) -> Array:
        """The rows of `signatures.FACTS`."""
        return np.asarray(self.pictures.signatures.facts[self.numbers])

    @cached_property
    def _box_table(self) -> Table:
        """Images in several features share their boxes, which need judging only once."""
        table = self.columns.boxes
        return table.filter(pc.equal(table["frame"], 0)) if self.layout.image.others else table


def _of_records(table: Table, chosen: Array) -> Table:
    """An edit's records are often neighbours, and then a slice is enough."""
    kept = chosen[arrow.numbers(table["record"])]
    rows = np.flatnonzero(kept)
    start, stop = (int(rows[0]), int(rows[-1]) + 1) if len(rows) else (0, 0)
    return table[start:stop] if stop - start == len(rows) else table.filter(kept)


def norm(measure: Callable[[Evidence], T]) -> Callable[[Evidence], T]:
    """What is usual: measured on the whole dataset, and kept for rechecks. A check must always ask for it."""
    return _kept_in(lambda evidence: evidence.norms, measure)


def remembered(work: Callable[[Evidence], T]) -> Callable[[Evidence], T]:
    """What several checks need is worked out once."""
    return _kept_in(lambda evidence: evidence.memory, work)


def _kept_in(place: Callable[[Evidence], Norms], work: Callable[[Evidence], T]) -> Callable[[Evidence], T]:
    @functools.wraps(work)
    def kept(evidence: Evidence) -> T:
        store: dict[Callable[..., Any], T] = place(evidence)
        if work not in store:
            store[work] = work(evidence)
        return store[work]

    return kept
