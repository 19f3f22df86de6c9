"""Any message that has a descriptor, as a record. Nested fields are named by path: `people[0]/name`."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, NamedTuple

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from curator import wire
from curator.errors import CuratorError, Malformed, naming
from curator.messages import pools, scalars
from curator.messages.message import Message, WireLayout
from curator.messages.record import Changes, Feature, Kind, Record
from curator.wire import DELIMITED, Field

AnyDescriptor = Any
"""Generated classes declare theirs as a union with a private type."""
_PATH = re.compile(r"(?P<field>[^/\[]+)(?:\[(?P<index>\d+)\])?(?:/(?P<rest>.+))?")


class _Step(NamedTuple):
    """One part of a feature's name: a field, and which item if it is a repeated message."""

    field: FieldDescriptor
    index_: int | None


class ObjectGroups(NamedTuple):
    """How a message nests objects, in a list of groups, that its records show as parallel lists."""

    field: str
    """The message's repeated field of groups."""
    members: str
    """A group's repeated field of objects."""
    lists: Mapping[str, tuple[str, Kind]]
    """For each list, its field in the group or its path in the object, and its kind. No value counts as 0."""
    required: tuple[str, ...]
    """The lists that every record has. It has another if any of its objects has a value for it."""


class Described(Message):
    """A protobuf message that is read and patched by its descriptor."""

    is_nested = True
    wire_layout: WireLayout | None = WireLayout.FIELDS
    required_fields: tuple[str, ...] = ()
    """A payload needs one of these. Otherwise it is something else, such as a database's note of its size."""
    object_groups: ObjectGroups | None = None

    def __init__(self, descriptor: AnyDescriptor, name: str = "other", dialect: str | None = None) -> None:
        self.descriptor: Descriptor = descriptor
        self.name = name
        self.title = descriptor.name
        self.dialect = dialect

    @property
    def cache_key(self) -> Hashable:
        return self.name, self.title, self.descriptor.full_name, self.descriptor.file.serialized_pb

    def __getstate__(self) -> dict[str, Any]:
        """Jobs take their message to other processes, where a descriptor cannot go as it is."""
        return {**vars(self), "descriptor": pools.pack(self.descriptor)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, descriptor=pools.unpack(*state["descriptor"]))

    def fits(self, payload: bytes) -> bool:
        try:
            unknown = [field for field in wire.fields(payload) if not declaration_of(self.descriptor, field)]
            if any(field.number in self.descriptor.fields_by_number for field in unknown):
                return False
            # Forks add fields of their own, but those are the smaller part.
            is_mostly_known = 2 * sum(field.end - field.start for field in unknown) < len(payload)
            return is_mostly_known and self._is_plausible(self.decode(payload))
        except Malformed:
            return False

    def _is_plausible(self, record: Record) -> bool:
        return bool(record)

    def decode(self, payload: bytes) -> Record:
        return dict(_flatten(self.descriptor, payload, self._require_own_fields(payload), "", 0))

    def encode(self, record: Record) -> bytes:
        return wire.apply_splices(b"", _splices(self.descriptor, b"", 0, 0, record))

    def patch(self, payload: bytes, changes: Changes) -> bytes:
        self._require_own_fields(payload)
        return wire.apply_splices(payload, _splices(self.descriptor, payload, 0, len(payload), changes))

    def _require_own_fields(self, payload: bytes) -> list[Field]:
        fields = list(wire.fields(payload))
        present = {known.name for known in _group_fields(self.descriptor, fields)}
        if self.required_fields and not present.intersection(self.required_fields):
            raise Malformed(f"this is not a {self.title}")
        return fields


def declaration_of(descriptor: Descriptor, field: Field) -> FieldDescriptor | None:
    """Return a field's declaration, or None if protobuf would treat the field as unknown."""
    known = descriptor.fields_by_number.get(field.number)
    return known if known is not None and scalars.accepts(known, field.wire_type) else None


def _group_fields(descriptor: Descriptor, fields: list[Field]) -> dict[FieldDescriptor, list[Field]]:
    groups: dict[FieldDescriptor, list[Field]] = {}
    for field in fields:
        if known := declaration_of(descriptor, field):
            groups.setdefault(known, []).append(field)
    return groups


def _flatten(
    descriptor: Descriptor, payload: bytes, fields: list[Field], prefix: str, depth: int
) -> Iterator[tuple[str, Feature]]:
    if depth > wire.MAX_NESTING:
        raise Malformed(f"messages are nested deeper than the limit of {wire.MAX_NESTING}")
    for known, group in _group_fields(descriptor, fields).items():
        if known.message_type is None:
            yield prefix + known.name, scalars.decode(known, payload, group)
            continue
        bodies = [list(wire.fields(payload, field.value_start, field.end)) for field in group]
        if scalars.is_repeated(known):
            members = {f"{known.name}[{index}]": body for index, body in enumerate(bodies)}
        else:
            members = {known.name: [field for body in bodies for field in body]}
        for name, body in members.items():
            yield from _flatten(known.message_type, payload, body, f"{prefix}{name}/", depth + 1)


def _splices(
    descriptor: Descriptor, payload: bytes, start: int, end: int, changes: Changes
) -> list[wire.Splice]:
    """Return the splices that make these changes to the message in `payload[start:end]`."""
    fields = list(wire.fields(payload, start, end))
    groups = _group_fields(descriptor, fields)
    splices: list[wire.Splice] = []
    by_field = _group_changes(descriptor, changes)
    for (known, index), inner in by_field.items():
        group = groups.get(known, [])
        # A new field goes where protobuf would write it: before the first with a higher number.
        gap = next((field.start for field in fields if field.number > known.number), end)
        if known.message_type is None:
            splices += _scalar_splices(known, payload, group, gap, inner[""])
            continue
        if index is not None and index > len(group) and (known, index - 1) not in by_field:
            raise CuratorError(f"{known.name} has no item {index}.")
        targets = group if index is None else group[index : index + 1]
        after_group = group[-1].end if group else gap
        splices += _message_splices(known, payload, targets, after_group, inner)
    return splices


def _message_splices(
    known: FieldDescriptor, payload: bytes, parts: list[Field], gap: int, changes: Changes
) -> list[wire.Splice]:
    """Patch the nested message that is stored in `parts`. If there are none, make it at `gap`."""
    descriptor = known.message_type
    assert descriptor is not None
    if len(parts) == 1:
        field = parts[0]
        inside = _splices(descriptor, payload, field.value_start, field.end, changes)
        return [(field.start, field.end, wire.splice_field(payload, field, inside))]
    # Protobuf merges the parts of one message, so they are patched as one.
    body = b"".join(field.value(payload) for field in parts)
    body = wire.apply_splices(body, _splices(descriptor, body, 0, len(body), changes))
    if parts:
        return _replace_fields(parts, wire.delimited(known.number, body))
    return [(gap, gap, wire.delimited(known.number, body))] if body else []


def _group_changes(descriptor: Descriptor, changes: Changes) -> Mapping[_Step, Changes]:
    """Group the changes by the first step of their paths, in field order."""
    groups: dict[_Step, dict[str, Feature | None]] = {}
    for path, feature in changes.items():
        step, rest = _split_path(descriptor, path)
        groups.setdefault(step, {})[rest] = feature
    steps = sorted(groups, key=lambda step: (step.field.number, step.index_ or 0))
    return {step: groups[step] for step in steps}


def _split_path(descriptor: Descriptor, path: str) -> tuple[_Step, str]:
    """Return the first step of a feature's name, and the rest. Raises if the message has no such field."""
    match = _PATH.fullmatch(path)
    known = descriptor.fields_by_name.get(match["field"]) if match else None
    if match and known is not None:
        is_message = known.message_type is not None
        needs_index = is_message and scalars.is_repeated(known)
        if bool(match["rest"]) == is_message and bool(match["index"]) == needs_index:
            index = int(match["index"]) if needs_index else None
            return _Step(known, index), match["rest"] or ""
    names = ", ".join(field.name for field in descriptor.fields)
    raise CuratorError(f"A {descriptor.name} has no field “{path}”. Its fields are {names}.")


def _scalar_splices(
    known: FieldDescriptor, payload: bytes, group: list[Field], gap: int, feature: Feature | None
) -> list[wire.Splice]:
    if group and feature == scalars.decode(known, payload, group):
        return []
    packed = group[0].wire_type == DELIMITED if group else scalars.is_packed(known)
    with naming(known.name):
        data = b"" if feature is None else scalars.encode(known, feature, packed)
    return _replace_fields(group, data) if group else [(gap, gap, data)]


def _replace_fields(group: list[Field], data: bytes) -> list[wire.Splice]:
    """Put `data` in the place of the first field, and remove the others."""
    return [(field.start, field.end, data if field is group[0] else b"") for field in group]
