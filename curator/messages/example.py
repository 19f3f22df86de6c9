"""TensorFlow's Example and SequenceExample."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
from google.protobuf.message import DecodeError

from curator import wire
from curator.containers import Framework
from curator.errors import CuratorError, Malformed
from curator.messages.generated import example_pb2
from curator.messages.message import Message, WireLayout
from curator.messages.record import Changes, Feature, Kind, Record
from curator.wire import DELIMITED, FIXED32, Field, delimited

_FEATURES = 1
_FEATURE_LISTS = 2
_KEY = 1
_VALUE = 2
_KINDS = {1: Kind.BYTES, 2: Kind.FLOAT, 3: Kind.INT}
_NUMBERS = {kind: number for number, kind in _KINDS.items()}
_NO_FEATURES = b"\x0a\x00"
_LIST_SUFFIX = "[]"
"""Ends the name of a feature list that the context also has."""


class _MapEntry(NamedTuple):
    """One entry of a map, and the top-level field that holds the map."""

    name: str
    holder: Field
    field: Field
    key: Field | None
    values: list[Field]


class Example(Message):
    """A map from names to lists of bytes, floats or integers."""

    name = "example"
    title = "TensorFlow Example"
    framework = Framework.TENSORFLOW
    has_free_features = True
    wire_layout = WireLayout.FEATURE_MAP
    _maps: tuple[int, ...] = (_FEATURES,)

    @property
    def family(self) -> Hashable:
        """A SequenceExample with no feature lists is an Example, so the two go together."""
        return Example.name

    def fits(self, payload: bytes) -> bool:
        try:
            entries = list(self._entries(payload))
            for entry in entries:
                _decode_entry(payload, entry, strict=True)
            present = {field.number for field in wire.fields(payload)}
        except Malformed:
            return False
        are_named = all(entry.key and entry.name.isprintable() for entry in entries)
        return are_named and self._has_proof(payload, entries, present)

    def _has_proof(self, payload: bytes, entries: list[_MapEntry], present: set[int]) -> bool:
        """Tell whether a payload that parses has something that only this message would have."""
        return any(entry.values for entry in entries) or payload == _NO_FEATURES

    def decode(self, payload: bytes) -> Record:
        return {entry.name: _decode_entry(payload, entry) for entry in self._entries(payload)}

    def encode(self, record: Record) -> bytes:
        return self.patch(_NO_FEATURES, record)

    def patch(self, payload: bytes, changes: Changes) -> bytes:
        found: dict[str, list[_MapEntry]] = {}
        for entry in self._entries(payload):
            found.setdefault(entry.name, []).append(entry)
        replaced: list[tuple[_MapEntry, bytes]] = []
        added = dict.fromkeys(self._maps, b"")
        for name, feature in changes.items():
            entries = found.get(name, [])
            if feature is None:
                replaced += [(entry, b"") for entry in entries]
            elif entries and entries[-1].holder.number == self._map_for(feature):
                winner = entries[-1]
                replaced.append((winner, _set_value(payload, winner, feature)))
            else:
                replaced += [(entry, b"") for entry in entries]
                body = delimited(_KEY, _name_bytes(name)) + delimited(_VALUE, _encode_value(feature))
                added[self._map_for(feature)] += delimited(1, body)
        return _rebuild(payload, replaced, added)

    def rename(self, payload: bytes, old: str, new: str) -> bytes:
        entries = list(self._entries(payload))
        if old == new or all(entry.name != old for entry in entries):
            return payload
        key = delimited(_KEY, _name_bytes(new))
        replaced = [(entry, b"") for entry in entries if entry.name == new]
        for entry in entries:
            if entry.name == old:
                replaced.append(
                    (entry, _replace_parts(payload, entry, [entry.key] if entry.key else [], key))
                )
        return _rebuild(payload, replaced, {})

    def _map_for(self, feature: Feature) -> int:
        number = _FEATURES if feature.steps is None else _FEATURE_LISTS
        if number not in self._maps:
            raise CuratorError("An Example cannot hold a feature list.")
        return number

    def _entries(self, payload: bytes) -> Iterator[_MapEntry]:
        context: set[str] = set()
        holders = [field for field in wire.fields(payload) if field.number in self._maps]
        for holder in sorted(holders, key=lambda field: field.number):
            for field in _members(payload, holder):
                if field.number != 1:
                    continue
                parts = list(_members(payload, field))
                key = next((part for part in reversed(parts) if part.number == _KEY), None)
                name = key.value(payload).decode(errors="surrogateescape") if key else ""
                if holder.number == _FEATURES:
                    context.add(name)
                elif name in context:
                    name += _LIST_SUFFIX
                yield _MapEntry(name, holder, field, key, [part for part in parts if part.number == _VALUE])


class SequenceExample(Example):
    """The context's features, and then each feature list as one feature with steps."""

    name = "sequence_example"
    title = "TensorFlow SequenceExample"
    has_steps = True
    wire_layout = WireLayout.FEATURE_LISTS
    _maps = (_FEATURES, _FEATURE_LISTS)

    def _has_proof(self, payload: bytes, entries: list[_MapEntry], present: set[int]) -> bool:
        return present <= set(self._maps) and any(entry.holder.number == _FEATURE_LISTS for entry in entries)


def encode_example(record: Record) -> bytes:
    """Make a new Example of these features."""
    return Example().encode(record)


def _members(payload: bytes, field: Field) -> Iterator[Field]:
    if field.wire_type != DELIMITED:
        raise Malformed(f"the field at byte {field.start} is not a message")
    return wire.fields(payload, field.value_start, field.end)


def _name_bytes(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def _decode_entry(payload: bytes, entry: _MapEntry, strict: bool = False) -> Feature:
    members = [member for value in entry.values for member in _members(payload, value)]
    if entry.holder.number == _FEATURES:
        return _decode_feature(payload, members, strict)
    stored_steps = [list(_members(payload, member)) for member in members if member.number == 1]
    steps = [_decode_feature(payload, step, strict) for step in stored_steps]
    try:
        return Feature.of_steps(steps)
    except CuratorError as error:
        raise Malformed(str(error)) from error


def _decode_feature(payload: bytes, members: list[Field], strict: bool) -> Feature:
    lists: list[Field] = []
    for member in members:
        if member.number in _KINDS:  # As in any oneof, another kind replaces and the same kind merges.
            if lists and lists[0].number != member.number:
                lists.clear()
            lists.append(member)
        elif strict:
            raise Malformed("a feature holds an unknown list")
    if not lists:
        return Feature(Kind.NONE)
    kind = _KINDS[lists[0].number]
    if kind is Kind.INT:
        if any(field.wire_type != DELIMITED for field in lists):
            raise Malformed("an int64 list is not a message")
        try:
            numbers = example_pb2.Int64List.FromString(b"".join(field.value(payload) for field in lists))
        except DecodeError as error:
            raise Malformed("an int64 list is corrupt") from error
        return Feature(kind, np.fromiter(numbers.value, np.int64, len(numbers.value)))
    allowed = (DELIMITED,) if kind is Kind.BYTES else (DELIMITED, FIXED32)
    items = [item for field in lists for item in _members(payload, field)]
    chunks = [item.value(payload) for item in items if item.number == 1 and item.wire_type in allowed]
    if strict and len(chunks) != len(items):
        raise Malformed("a list holds something other than its values")
    if kind is Kind.BYTES:
        return Feature.of_bytes(chunks)
    if any(len(chunk) % 4 for chunk in chunks):
        raise Malformed("a float list is cut short")
    # Not through Python floats, which alter NaNs.
    return Feature(kind, np.frombuffer(b"".join(chunks), "<f4"))


def _encode_value(feature: Feature) -> bytes:
    if feature.steps is not None:
        return b"".join(delimited(1, _encode_value(step)) for step in feature.split_steps())
    if feature.kind is Kind.NONE:
        return b""
    if feature.kind is Kind.BYTES:
        body = b"".join(delimited(1, value) for value in feature.values)
    elif feature.kind is Kind.FLOAT:
        body = delimited(1, feature.values.astype("<f4", copy=False).tobytes()) if len(feature) else b""
    else:
        body = example_pb2.Int64List(value=feature.values.tolist()).SerializeToString()
    return delimited(_NUMBERS[feature.kind], body)


def _set_value(payload: bytes, entry: _MapEntry, feature: Feature) -> bytes:
    if _decode_entry(payload, entry) == feature:  # Keep its encoding, packed or not.
        return payload[entry.field.start : entry.field.end]
    return _replace_parts(payload, entry, entry.values, delimited(_VALUE, _encode_value(feature)))


def _replace_parts(payload: bytes, entry: _MapEntry, old: list[Field], new: bytes) -> bytes:
    """Return the entry with `new` in the place of its fields `old`."""
    places = [(part.start, part.end) for part in old] or [(entry.field.end, entry.field.end)]
    splices = [(*places[0], new), *((*place, b"") for place in places[1:])]
    return wire.splice_field(payload, entry.field, splices)


def _rebuild(payload: bytes, replaced: list[tuple[_MapEntry, bytes]], added: dict[int, bytes]) -> bytes:
    """Return the payload with these entries replaced, and with `added` at the end of each numbered map."""
    inner: dict[Field, list[wire.Splice]] = {}
    for entry, data in replaced:
        inner.setdefault(entry.holder, []).append((entry.field.start, entry.field.end, data))
    outer: list[wire.Splice] = []
    for number, data in added.items():
        if not data:
            continue
        if holders := [field for field in wire.fields(payload) if field.number == number]:
            inner.setdefault(holders[-1], []).append((holders[-1].end, holders[-1].end, data))
        else:
            at = next((field.start for field in wire.fields(payload) if field.number > number), len(payload))
            outer.append((at, at, delimited(number, data)))
    for holder, splices in inner.items():
        outer.append((holder.start, holder.end, wire.splice_field(payload, holder, splices)))
    return wire.apply_splices(payload, outer)
