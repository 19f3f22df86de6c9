"""One undoable step.

An edit says what to do to which records, and holds no values that it did not set. What stood before
is whatever the earlier edits give, so undo is exact, and relabelling a million records is one small edit.
"""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from curator.arrays import Ints, distinct
from curator.messages import OPAQUE, Changes, Message, first
from curator.messages.opaque import PAYLOAD
from curator.wire import Malformed

_IMAGE = "image/encoded"
_DIGEST = "image/key/sha256"


@dataclass(frozen=True)
class SetFeatures:
    changes: Changes
    only_missing: bool = False
    """Leave alone the features that already hold values."""


@dataclass(frozen=True)
class Rename:
    old: str
    new: str


@dataclass(frozen=True)
class Drop:
    dropped: bool = True


@dataclass(frozen=True)
class Cancel:
    """Carry on as if the edit with this id had not been made."""

    edit: int


Operation = SetFeatures | Rename | Drop | Cancel


@dataclass(frozen=True, eq=False)
class Step:
    records: Ints
    """Sorted and distinct."""
    operation: Operation

    @classmethod
    def on(cls, records: ArrayLike, operation: Operation) -> Step:
        return cls(distinct(np.atleast_1d(np.asarray(records, np.int64))), operation)


@dataclass(frozen=True, eq=False)
class Edit:
    title: str
    """For example "Move landmark". It is shown after "Undo"."""
    steps: tuple[Step, ...]
    id: int = field(default_factory=lambda: secrets.randbits(52))

    @classmethod
    def on(cls, title: str, records: ArrayLike, operation: Operation) -> Edit:
        """One operation on one record or many."""
        return cls(title, (Step.on(records, operation),))

    @classmethod
    def of_changes(cls, title: str, changes: Mapping[int, Changes]) -> Edit:
        """Different changes for each record."""
        steps = (Step(np.array([number]), SetFeatures(each)) for number, each in changes.items() if each)
        return cls(title, tuple(steps))

    @cached_property
    def records(self) -> Ints:
        if len(self.steps) == 1:
            return self.steps[0].records
        return distinct(*(step.records for step in self.steps))

    @property
    def cancels(self) -> int | None:
        operation = self.steps[0].operation if self.steps else None
        return operation.edit if isinstance(operation, Cancel) else None


def rewritten(message: Message, payload: bytes, operation: Operation) -> bytes:
    """An entry that is not the dataset's message is left alone, unless its bytes are set outright."""
    try:
        if isinstance(operation, Rename):
            renamed = message.rename(payload, operation.old, operation.new)
            return _with_true_digest(message, payload, renamed) if operation.new == _IMAGE else renamed
        if not isinstance(operation, SetFeatures):
            return payload
        changes = operation.changes
        if operation.only_missing:
            record = message.decode(payload)
            changes = {name: feature for name, feature in changes.items() if not record.get(name)}
        patched = message.patch(payload, changes)
        only_image = _IMAGE in changes and _DIGEST not in changes
        return _with_true_digest(message, payload, patched) if only_image else patched
    except Malformed:
        sets_payload = isinstance(operation, SetFeatures) and operation.changes.keys() == {PAYLOAD}
        return rewritten(OPAQUE, payload, operation) if sets_payload else payload


def _with_true_digest(message: Message, before: bytes, after: bytes) -> bytes:
    """Every edit passes here, so the digest follows the image however that was changed."""
    record = message.decode(after)
    image = first(record, _IMAGE)
    digest = first(record, _DIGEST)
    if not isinstance(image, bytes) or not isinstance(digest, bytes) or len(record[_DIGEST]) > 1:
        return after
    if image == first(message.decode(before), _IMAGE):
        return after
    return message.patch(after, {_DIGEST: record[_DIGEST].with_values([hashlib.sha256(image).hexdigest()])})
