"""One undoable step.

An edit says what to do to which records, and holds no values that it did not set. What stood before
is whatever the earlier edits give, so undo is exact, and relabelling a million records is one small edit.
"""

from __future__ import annotations

import json
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Floats, Ints, distinct
from curator.document.encoding import decode_layout, decode_records, encode_layout, encode_records
from curator.document.guesses import Place, guess_rows, places_of
from curator.document.operations import OPERATIONS, Add, Operation, PaintMask, SetFeatures, smallest_operation
from curator.document.renumbering import Renumber
from curator.layouts import Editor, Layout
from curator.layouts.painting import Stroke
from curator.messages import Changes, Record

_STEPS_DESCRIBED = 3
GUESS_ENDING = " (model)"
"""Ends the title of an edit that accepts a model's guess."""


@dataclass(frozen=True, eq=False)
class Step:
    """One operation on some records."""

    records: Ints
    """Sorted and distinct."""
    operation: Operation
    guessed: tuple[Place, ...] = ()
    """Where the objects are that it takes from a model. Such a step is on one record."""

    @classmethod
    def on(cls, records: ArrayLike, operation: Operation) -> Step:
        """Make a step for one record or many, in any order."""
        numbers = np.atleast_1d(np.asarray(records, np.int64))
        return cls(distinct(numbers), operation)

    @classmethod
    def changing(cls, number: int, record: Record, changes: Changes) -> Step:
        """Make a step for one record, which holds `record` now. Of a list, it stores what differs."""
        return cls(np.array([number], np.int64), smallest_operation(record, changes))

    def to_json(self) -> dict[str, Any]:
        stored = {
            "records": encode_records(self.records),
            "op": self.operation.key,
            **self.operation.to_json(),
        }
        return {**stored, "guessed": self.guessed} if self.guessed else stored

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Step:
        fields = dict(stored)
        records = decode_records(fields.pop("records"))
        kind = OPERATIONS[fields.pop("op")]
        guessed = tuple(map(tuple, fields.pop("guessed", ())))
        return cls(records, kind.from_json(fields), guessed)


@dataclass(frozen=True, eq=False)
class Edit:
    """Steps on records, a new layout, or both."""

    title: str
    """For example "Move landmark". It is shown after "Undo"."""
    steps: tuple[Step, ...] = ()
    id: int = field(default_factory=lambda: secrets.randbits(52))
    layout: Layout | None = None
    """The layout from this edit on, if it changes that."""
    needs_saving: bool = True
    """False for a choice of how to read the records, which changes nothing in the user's files."""

    @classmethod
    def on(cls, title: str, records: ArrayLike, operation: Operation, layout: Layout | None = None) -> Edit:
        """Make an edit of one operation on one record or many."""
        return cls(title, (Step.on(records, operation),), layout=layout)

    @classmethod
    def of_changes(cls, title: str, changes: Mapping[int, Changes]) -> Edit:
        """Make an edit that sets whole features, different ones in each record."""
        steps = (Step(np.array([number]), SetFeatures(each)) for number, each in changes.items() if each)
        return cls(title, tuple(steps))

    @classmethod
    def of_editor(cls, title: str, number: int, editor: Editor, strokes: Sequence[Stroke] = ()) -> Edit:
        """Make an edit of what an editor has done to a frame of this record, and of any strokes with it."""
        steps = [Step.on(number, PaintMask(stroke)) for stroke in strokes]
        if changes := editor.changes:
            steps.append(Step.changing(number, editor.frame.whole, changes))
        return cls(title, tuple(steps))

    @classmethod
    def of_guess(
        cls,
        action: str,
        number: int,
        editor: Editor,
        objects: Sequence[int] = (),
        strokes: Sequence[Stroke] = (),
    ) -> Edit:
        """Make an edit as `of_editor` does, which marks the record and these objects as a model's."""
        edit = cls.of_editor(action + GUESS_ENDING, number, editor, strokes)
        return edit.with_guesses({number: places_of(editor, objects)})

    def with_guesses(self, places: Mapping[int, tuple[Place, ...]]) -> Edit:
        """Return the same edit, marking the objects at these places of each record as a model's."""
        steps = (replace(step, guessed=places[int(step.records[0])]) for step in self.steps)
        return replace(self, steps=tuple(steps))

    @property
    def is_guess(self) -> bool:
        """Whether it accepts what a model has guessed."""
        return self.title.endswith(GUESS_ENDING) and self.cancels is None

    @property
    def guesses(self) -> Floats:
        """The objects that it takes from a model, as rows of `Guesses`."""
        return guess_rows((step.records[0], *place) for step in self.steps for place in step.guessed)

    @cached_property
    def records(self) -> Ints:
        """The records that any step touches, in order."""
        if len(self.steps) == 1:
            return self.steps[0].records
        return distinct(*(step.records for step in self.steps))

    @property
    def is_empty(self) -> bool:
        return self.layout is None and len(self.records) == 0

    @property
    def rewrites(self) -> bool:
        """Whether any step can change a payload."""
        return any(step.operation.rewrites for step in self.steps)

    @cached_property
    def additions(self) -> tuple[Add, ...]:
        """What its steps add. Those steps come first, and any others are on earlier records."""
        if not self.steps or not isinstance(self.steps[0].operation, Add):
            return ()
        return tuple(step.operation for step in self.steps if isinstance(step.operation, Add))

    @cached_property
    def added_records(self) -> Ints:
        """The records that its steps add."""
        return distinct(*(step.records for step in self.steps[: len(self.additions)]))

    @property
    def cancels(self) -> int | None:
        """The id of the edit that this one reverts, if any."""
        return self.steps[0].operation.cancels if self.steps else None

    def describe(self) -> str:
        """Say what the first steps do, a line for each."""
        lines = list(dict.fromkeys(step.operation.describe() for step in self.steps[:_STEPS_DESCRIBED]))
        if len(self.steps) > _STEPS_DESCRIBED:
            lines.append(f"… and {len(self.steps) - _STEPS_DESCRIBED:,} more")
        if self.layout:
            lines.append("Change the layout or its classes")
        return "\n".join(lines)

    def without(self, records: Ints) -> Edit:
        """Return the same edit, but for these records."""
        spared = set(records.tolist())
        steps = []
        for step in self.steps:
            if spared.isdisjoint(step.records.tolist()):
                steps.append(step)
            elif len(kept := np.setdiff1d(step.records, records)):
                steps.append(Step(kept, step.operation))
        return replace(self, steps=tuple(steps))

    def with_numbers(self, renumber: Renumber) -> Edit:
        """Return the same edit for records that have other numbers now."""
        steps = (replace(step, records=np.sort(renumber(step.records))) for step in self.steps)
        return replace(self, steps=tuple(step for step in steps if len(step.records)))

    def encode(self) -> str:
        """Return the edit as the journal stores it."""
        # One call for a large edit would hold the interpreter's lock, and stall the window.
        steps = ", ".join(json.dumps(step.to_json()) for step in self.steps)
        fields: dict[str, Any] = {"id": self.id, "title": self.title}
        if self.layout:
            fields["layout"] = encode_layout(self.layout)
            fields["needs_saving"] = self.needs_saving
        return f'{json.dumps(fields).removesuffix("}")}, "steps": [{steps}]}}'

    @classmethod
    def decode(cls, text: str) -> Edit:
        stored = json.loads(text)
        steps = tuple(map(Step.from_json, stored["steps"]))
        layout = decode_layout(stored["layout"]) if "layout" in stored else None
        return cls(stored["title"], steps, stored["id"], layout, stored.get("needs_saving", True))


def in_force(edits: Sequence[Edit]) -> list[Edit]:
    """Return the edits that no later one among them has reverted."""
    cancelled = {edit.cancels for edit in edits}
    return [edit for edit in edits if edit.id not in cancelled]
