"""A model's opinion of each record's or box's class, and the doubt that it casts on the labels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from curator.arrays import Array, Floats, Ints, Mask
from curator.dataset.columns import Columns
from curator.document import Snapshot
from curator.document.attachments import GONE, NewNumbers
from curator.document.query.scopes import Scope, Values
from curator.embeddings.items import NO_CLASS, Items, class_title
from curator.embeddings.posterior import Beliefs
from curator.object_class import ObjectClass

OPINIONS = "class opinions"
OBJECT_OPINIONS = "object class opinions"


@dataclass(frozen=True, eq=False)
class Doubts:
    """The verdict on each record or box that has both an opinion and a known class."""

    items: Items
    positions: Ints
    """Among the items."""
    scores: Array
    """The chance that the class is wrong."""
    classes: Sequence[ObjectClass]
    given: Ints
    suggested: Ints
    """Like `given`, positions in `classes`."""
    is_settled: Mask
    """Where a person has taken the suggestion."""

    @property
    def records(self) -> Ints:
        return self.items.records[self.positions]

    def titles(self, codes: Ints) -> Array:
        return np.array([class_title(class_) for class_ in self.classes], object)[codes]


@dataclass(frozen=True, eq=False)
class Opinions:
    """It comes of embeddings or of class probabilities. `records` and `boxes` are as in `Embeddings`."""

    title: str
    records: Ints
    boxes: Floats | None
    classes: Sequence[ObjectClass]
    beliefs: Beliefs
    confusion: Array
    first_suggested: Ints
    """What was suggested for the labels as they were at first."""
    gaps: tuple[str, ...] = ()
    """Sentences on what was not judged."""

    @property
    def kind(self) -> str:
        return OPINIONS if self.boxes is None else OBJECT_OPINIONS

    def doubts(self, columns: Columns, within: Ints | None = None) -> Doubts:
        """Judge the classes that these columns hold, in all records or some."""
        items = Items(columns, self.boxes is not None)
        rows = (
            np.arange(len(self.records)) if within is None else np.flatnonzero(np.isin(self.records, within))
        )
        positions = items.locate(self.records[rows], None if self.boxes is None else self.boxes[rows])
        rows = rows[positions != GONE]
        positions = positions[positions != GONE]

        present, codes = items.classes
        classes, own_codes = _recognise(self.classes, present)
        given = np.append(own_codes, NO_CLASS)[codes[positions]]
        is_known = given != NO_CLASS
        rows = rows[is_known]
        given = given[is_known]
        scores, suggested = self.beliefs[rows].verdicts(given, self.confusion)
        is_settled = given == self.first_suggested[rows]
        return Doubts(items, positions[is_known], scores, classes, given, suggested, is_settled)

    def renumbered(self, new_numbers: NewNumbers) -> Opinions:
        return replace(self, records=new_numbers(self.records))

    def scopes(self, snapshot: Snapshot) -> Mapping[str, Scope]:
        return {"doubt" if self.boxes is None else "object_doubt": _DoubtScope(self)}


def opinions_of(snapshot: Snapshot) -> list[Opinions]:
    return [each for each in snapshot.attachments.values() if isinstance(each, Opinions)]


@dataclass(frozen=True)
class _DoubtScope:
    opinions: Opinions
    names: Sequence[str] = ("score", "suggested")

    def has(self, name: str) -> bool:
        return name in self.names

    def values(self, columns: Columns, name: str) -> Values:
        doubts = self.opinions.doubts(columns)
        if name == "score":
            return doubts.items.values(doubts.positions, pa.array(doubts.scores, pa.float64()))
        return doubts.items.values(doubts.positions, pa.array(doubts.titles(doubts.suggested), pa.string()))


def _recognise(
    known: Sequence[ObjectClass], present: Sequence[ObjectClass]
) -> tuple[list[ObjectClass], Ints]:
    """Find the present classes among the known ones, though they may have been renumbered or renamed.

    Returns the known classes as they are called now, and the position of each present one.
    """
    classes = list(known)
    codes = np.full(len(present), NO_CLASS)
    for part in (slice(0, 2), slice(1, 2), slice(0, 1)):  # By id and name, by name, and by id.
        taken = set(codes.tolist())
        free = {tuple(each)[part]: code for code, each in enumerate(known) if code not in taken}
        free.pop((None,), None)
        for position in np.flatnonzero(codes == NO_CLASS).tolist():
            if (key := tuple(present[position])[part]) in free:
                codes[position] = free.pop(key)
                classes[codes[position]] = present[position]
    return classes, codes
