"""What a check is given. The same check judges a whole dataset, and one record after an edit."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow.compute as pc

from curator.arrays import Array, Ints
from curator.audit.image_evidence import IMAGES
from curator.audit.objects import Boxes, Classes, Landmarks, Rows
from curator.audit.providers import Provided
from curator.audit.signatures import Signatures
from curator.dataset.columns import Columns, arrow
from curator.dataset.columns.arrow import Table
from curator.document import Snapshot
from curator.jobs import SILENT, Progress
from curator.layouts import Layout

T = TypeVar("T")
Memo = dict[Callable[..., Any], Any]
"""Results, by the function that gave each."""


@dataclass(eq=False)
class Evidence:
    """The records that a check is to judge, as arrays."""

    snapshot: Snapshot
    whole: Columns
    """Of every record, with the edits in effect."""
    asked: Ints
    """The records to judge, in order. None of them is dropped."""
    baselines: Memo
    """What is usual in the dataset. See `baseline`."""
    provided: Provided
    """What the check's stage asks for beside the columns."""
    progress: Progress = SILENT
    """For the checks that read records."""
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """Those that the user has set."""
    memo: Memo = field(default_factory=dict)

    @property
    def layout(self) -> Layout:
        return self.snapshot.layout

    @property
    def holds_crops(self) -> bool:
        """Whether the images are MTCNN's: small windows on and beside faces."""
        return self.layout.holds_crops

    @cached_property
    def numbers(self) -> Ints:
        """The records asked about that are samples, and can be read. All that follows is of these."""
        is_judged = arrow.numbers(self.whole.records["sound"])
        if name := self.snapshot.dataset.message.bookkeeping_feature:
            is_judged = is_judged & ~self.whole.has_feature(name)
        return np.asarray(self.asked[is_judged[self.asked]])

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
            "label", Rows(self.numbers, {}), table["label_number"], texts, self.layout.label.names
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

    @property
    def signatures(self) -> Signatures:
        """Of every record, whether asked about or not."""
        return self.provided[IMAGES].signatures

    @cached_property
    def facts(self) -> Array:
        """The rows of `signatures.FACTS`."""
        return np.asarray(self.signatures.facts[self.numbers])

    @cached_property
    def _box_table(self) -> Table:
        """The boxes to judge. Images in several features share theirs, which need judging only once."""
        table = self.columns.boxes
        return table.filter(pc.equal(table["frame"], 0)) if self.layout.image.others else table


def _of_records(table: Table, chosen: Array) -> Table:
    """Select the rows of these records. An edit's are often neighbours, and then a slice is enough."""
    kept = chosen[arrow.numbers(table["record"])]
    rows = np.flatnonzero(kept)
    if not len(rows):
        return table[:0]
    start = int(rows[0])
    stop = int(rows[-1]) + 1
    return table[start:stop] if stop - start == len(rows) else table.filter(kept)


def baseline(measure: Callable[[Evidence], T]) -> Callable[[Evidence], T]:
    """Mark a measure of what is usual. It is taken once, of the whole dataset, and kept for rechecks.

    A check must ask for it on every path, or a recheck would take it of the edited records alone.
    """
    return _cache_in(lambda evidence: evidence.baselines, measure)


def memoised(work: Callable[[Evidence], T]) -> Callable[[Evidence], T]:
    """Mark work that several checks need, so that it is done once in each run."""
    return _cache_in(lambda evidence: evidence.memo, work)


def _cache_in(memo_of: Callable[[Evidence], Memo], work: Callable[[Evidence], T]) -> Callable[[Evidence], T]:
    @functools.wraps(work)
    def cached(evidence: Evidence) -> T:
        memo: dict[Callable[..., Any], T] = memo_of(evidence)
        if work not in memo:
            memo[work] = work(evidence)
        return memo[work]

    return cached
