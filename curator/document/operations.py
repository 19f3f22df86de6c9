"""What an edit can do to a record. Each operation applies, encodes and describes itself.

To add one, subclass `Operation`, list it in `_KINDS`, and raise the journal's version.
"""

from __future__ import annotations

import base64
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from curator.document.encoding import (
    decode_changes,
    decode_feature,
    decode_stroke,
    encode_changes,
    encode_feature,
    encode_stroke,
)
from curator.errors import CuratorError, Malformed
from curator.layouts.painting import Stroke
from curator.messages import OPAQUE, Changes, Feature, Message, Record, first
from curator.messages.opaque import PAYLOAD
from curator.text import counted, first_few

_IMAGE = "image/encoded"
_DIGEST = "image/key/sha256"


class Operation(ABC):
    """A change that can be made to any record. The defaults are those of one that touches no feature."""

    key: ClassVar[str]
    """Its name in the journal."""
    rewrites: ClassVar[bool] = False
    """Whether it can change a payload."""
    is_uniform: ClassVar[bool] = False
    """Whether `written`, `only_missing` and `renames` tell all that it does, whatever the record."""
    only_missing: bool = False

    def apply(self, message: Message, payload: bytes) -> bytes:
        """Return the changed payload. One that is not the dataset's message is left alone."""
        return payload

    @abstractmethod
    def describe(self) -> str:
        """Say what it does, as a sentence without its full stop."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """Return its fields as the journal stores them."""

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuild it from what `to_json` gave."""
        return cls(**stored)

    @property
    def written(self) -> Changes:
        """The values that it writes, by feature. Of a list that changes in part, only the new items."""
        return {}

    @property
    def renames(self) -> Mapping[str, str]:
        """The new name of each feature that it renames."""
        return {}

    @property
    def features(self) -> frozenset[str]:
        """The names of all the features that it touches."""
        return frozenset([*self.written, *self.renames, *self.renames.values()])

    @property
    def drops(self) -> bool | None:
        """True if it drops the record, False if it restores it, and None if it does neither."""
        return None

    @property
    def cancels(self) -> int | None:
        """The id of the edit that it takes back, if any."""
        return None


@dataclass(frozen=True)
class SetFeatures(Operation):
    """Give features new values, or remove them."""

    key = "set"
    rewrites = True
    is_uniform = True

    changes: Changes
    only_missing: bool = False
    """Leave alone the features that already hold values."""

    def apply(self, message: Message, payload: bytes) -> bytes:
        try:
            return self._patch(message, payload)
        except Malformed:
            replaces_payload = self.changes.keys() == {PAYLOAD}
            return self._patch(OPAQUE, payload) if replaces_payload else payload

    def _patch(self, message: Message, payload: bytes) -> bytes:
        changes = self.changes
        if self.only_missing:
            record = message.decode(payload)
            changes = {name: feature for name, feature in changes.items() if not record.get(name)}
        patched = message.patch(payload, changes)
        if _IMAGE in changes and _DIGEST not in changes:
            return _update_digest(message, payload, patched)
        return patched

    def describe(self) -> str:
        if self.only_missing:
            return f"Add {first_few(list(self.changes))} where missing"
        only_removes = all(feature is None for feature in self.changes.values())
        verb = "Remove" if only_removes else "Set"
        return f"{verb} {first_few(list(self.changes))}"

    def to_json(self) -> dict[str, Any]:
        return {"changes": encode_changes(self.changes), "only_missing": self.only_missing}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(decode_changes(stored["changes"]), stored["only_missing"])

    @property
    def written(self) -> Changes:
        return self.changes


class Items(NamedTuple):
    """New values for some positions of one list."""

    indices: tuple[int, ...]
    """In ascending order."""
    values: Feature


@dataclass(frozen=True)
class SetItems(Operation):
    """Replace single items of lists, so that changing one of ten masks stores one mask."""

    key = "set-items"
    rewrites = True

    items: Mapping[str, Items]
    whole: Changes = field(default_factory=dict)
    """Features that are set outright in the same patch."""

    def apply(self, message: Message, payload: bytes) -> bytes:
        """Return the changed payload.

        A list that has no such items is left alone. That happens once the edit that added them is reverted.
        """
        try:
            record = message.decode(payload)
        except Malformed:
            return payload
        changes = dict(self.whole)
        for name, (indices, new) in self.items.items():
            old = record.get(name)
            if old is None or old.kind is not new.kind or len(old) <= indices[-1]:
                continue
            values = old.values.copy()
            values[list(indices)] = new.values
            changes[name] = replace(old, values=values)
        return SetFeatures(changes).apply(message, payload)

    def describe(self) -> str:
        places = [f"{name}[{index}]" for name, items in self.items.items() for index in items.indices]
        return f"Set {first_few([*places, *self.whole])}"

    def to_json(self) -> dict[str, Any]:
        items = {name: [indices, encode_feature(values)] for name, (indices, values) in self.items.items()}
        return {"items": items, "whole": encode_changes(self.whole)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        items = {
            name: Items(tuple(indices), decode_feature(values))
            for name, (indices, values) in stored["items"].items()
        }
        return cls(items, decode_changes(stored["whole"]))

    @property
    def written(self) -> Changes:
        return {**self.whole, **{name: items.values for name, items in self.items.items()}}


@dataclass(frozen=True)
class PaintMask(Operation):
    """Change some pixels of one mask, so that a stroke of a brush stores those alone."""

    key = "paint"
    rewrites = True

    stroke: Stroke

    def apply(self, message: Message, payload: bytes) -> bytes:
        """Return the changed payload. As with `SetItems`, a record that has no such mask is left alone."""
        name = self.stroke.feature
        try:
            feature = message.decode(payload).get(name)
            return message.patch(payload, {name: self.stroke.applied_to(feature)}) if feature else payload
        except CuratorError:
            return payload

    def describe(self) -> str:
        pixels = counted(int(self.stroke.pixels.area()), "pixel")
        return f"Paint {pixels} of {self.stroke.feature}[{self.stroke.item}]"

    def to_json(self) -> dict[str, Any]:
        return encode_stroke(self.stroke)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(decode_stroke(stored))

    @property
    def features(self) -> frozenset[str]:
        return frozenset([self.stroke.feature])


@dataclass(frozen=True)
class Rename(Operation):
    """Give a feature another name, in its place."""

    key = "rename"
    rewrites = True
    is_uniform = True

    old: str
    new: str

    def apply(self, message: Message, payload: bytes) -> bytes:
        try:
            renamed = message.rename(payload, self.old, self.new)
            return _update_digest(message, payload, renamed) if self.new == _IMAGE else renamed
        except Malformed:
            return payload

    def describe(self) -> str:
        return f"Rename {self.old} to {self.new}"

    def to_json(self) -> dict[str, Any]:
        return {"old": self.old, "new": self.new}

    @property
    def renames(self) -> Mapping[str, str]:
        return {self.old: self.new}


@dataclass(frozen=True)
class Drop(Operation):
    """Leave the record out of the next save, or take it in again."""

    key = "drop"

    dropped: bool = True

    def describe(self) -> str:
        return "Drop" if self.dropped else "Restore"

    def to_json(self) -> dict[str, Any]:
        return {"dropped": self.dropped}

    @property
    def drops(self) -> bool:
        return self.dropped


@dataclass(frozen=True)
class Cancel(Operation):
    """Carry on as if the edit with this id had not been made."""

    key = "cancel"

    edit: int

    def describe(self) -> str:
        return "Take back an earlier edit"

    def to_json(self) -> dict[str, Any]:
        return {"edit": self.edit}

    @property
    def cancels(self) -> int:
        return self.edit


@dataclass(frozen=True, eq=False)
class Add(Operation):
    """Bring new records into being, after the last one. Its step has a number for each payload."""

    key = "add"

    payloads: tuple[bytes, ...]
    names: tuple[str, ...]
    """The file name of each record's image, or "". A database makes its key from that."""

    def describe(self) -> str:
        return f"Add {counted(len(self.payloads), 'record')}"

    def to_json(self) -> dict[str, Any]:
        return {"payloads": [base64.b64encode(each).decode() for each in self.payloads], "names": self.names}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(tuple(map(base64.b64decode, stored["payloads"])), tuple(stored["names"]))


_KINDS: tuple[type[Operation], ...] = (Add, SetFeatures, SetItems, PaintMask, Rename, Drop, Cancel)
OPERATIONS = {kind.key: kind for kind in _KINDS}


def smallest_operation(record: Record, changes: Changes) -> Operation:
    """Return the operation that makes these changes to this record, and stores the fewest values."""
    items = {}
    whole = {}
    for name, new in changes.items():
        changed_items = _changed_items(record.get(name), new)
        if changed_items:
            items[name] = changed_items
        else:
            whole[name] = new
    return SetItems(items, whole) if items else SetFeatures(changes)


def _changed_items(old: Feature | None, new: Feature | None) -> Items | None:
    """Find the items that differ. None if the list changes its form, or is better stored whole."""
    if old is None or new is None or len(new) < 2:
        return None
    if (old.kind, old.steps, old.values.dtype, len(old)) != (new.kind, new.steps, new.values.dtype, len(new)):
        return None
    if new.is_numeric:
        bits = f"u{new.values.itemsize}"  # So that a NaN equals itself, and -0.0 differs from 0.0.
        indices = np.flatnonzero(old.values.view(bits) != new.values.view(bits))
        most = len(new) // 2  # An index takes as much room as a number.
    else:
        indices = np.flatnonzero(old.values != new.values)
        most = len(new) - 1
    if not 0 < len(indices) <= most:
        return None
    return Items(tuple(indices.tolist()), Feature(new.kind, new.values[indices]))


def _update_digest(message: Message, before: bytes, after: bytes) -> bytes:
    """Make the stored SHA-256 that of the new image, whichever operation changed it."""
    record = message.decode(after)
    image = first(record, _IMAGE)
    digest = first(record, _DIGEST)
    if not isinstance(image, bytes) or not isinstance(digest, bytes) or len(record[_DIGEST]) > 1:
        return after
    if image == first(message.decode(before), _IMAGE):
        return after
    new_digest = record[_DIGEST].with_values([hashlib.sha256(image).hexdigest()])
    return message.patch(after, {_DIGEST: new_digest})
