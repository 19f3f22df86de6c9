"""Any message that has a descriptor, as a record. Nested fields are named by path: `people[0]/name`."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor

from curator import wire
from curator.errors import CuratorError, naming
from curator.messages import pools, scalars
from curator.messages.message import Message, WireLayout
from curator.messages.record import Changes, Feature, Record
from curator.wire import DELIMITED, Field, Malformed

AnyDescriptor = Any
"""Generated classes declare theirs as a union with a private type."""
_STEP = re.compile(r"([^/\[]+)(?:\[(\d+)\])?(?:/(.+))?")


class Described(Message):
    """A protobuf message that is read and patched by its descriptor."""

    is_nested = True
    wire_layout: WireLayout | None = WireLayout.FIELDS
    telltales: tuple[str, ...] = ()
    """A payload with none of these fields is something else, such as a database's note of its size."""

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
            unknown = [field for field in wire.fields(payload) if not declared(self.descriptor, field)]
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
        return dict(_flatten(self.descriptor, payload, self._own_fields(payload), "", 0))

    def encode(self, record: Record) -> bytes:
        return wire.spliced(b"", _splices(self.descriptor, b"", 0, 0, record))

    def patch(self, payload: bytes, changes: Changes) -> bytes:
        self._own_fields(payload)
        return wire.spliced(payload, _splices(self.descriptor, payload, 0, len(payload), changes))

    def _own_fields(self, payload: bytes) -> list[Field]:
        fields = list(wire.fields(payload))
        present = {known.name for field in fields if (known := declared(self.descriptor, field))}
        if self.telltales and not present.intersection(self.telltales):
            raise Malformed(f"this is not a {self.title}")
        return fields


def declared(descriptor: Descriptor, field: Field) -> FieldDescriptor | None:
    """What the field is, unless protobuf would treat it as unknown."""
    known = descriptor.fields_by_number.get(field.number)
    return known if known is not None and scalars.accepts(known, field.wire_type) else None


def _grouped(descriptor: Descriptor, fields: list[Field]) -> dict[FieldDescriptor, list[Field]]:
    groups: dict[FieldDescriptor, list[Field]] = {}
    for field in fields:
        if known := declared(descriptor, field):
            groups.setdefault(known, []).append(field)
    return groups


def _flatten(
    descriptor: Descriptor, payload: bytes, fields: list[Field], prefix: str, depth: int
) -> Iterator[tuple[str, Feature]]:
    if depth > wire.MAX_NESTING:
        raise Malformed(f"messages are nested deeper than the limit of {wire.MAX_NESTING}")
    for known, group in _grouped(descriptor, fields).items():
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
    fields = list(wire.fields(payload, start, end))
    groups = _grouped(descriptor, fields)
    splices: list[wire.Splice] = []
    by_field = _by_field(descriptor, changes)
    for (known, index), inner in by_field.items():
        group = groups.get(known, [])
        # A new field goes where protobuf would write it: before the first with a higher number.
        gap = next((field.start for field in fields if field.number > known.number), end)
        if known.message_type is None:
            splices += _scalar_splices(known, payload, group, gap, inner[""])
        elif index is None and len(group) > 1:  # Protobuf merges the parts, so they are patched as one.
            whole = b"".join(field.value(payload) for field in group)
            whole = wire.spliced(whole, _splices(known.message_type, whole, 0, len(whole), inner))
            splices += _in_place_of(group, wire.delimited(known.number, whole))
        elif index is not None and index > len(group) and (known, index - 1) not in by_field:
            raise CuratorError(f"{known.name} has no item {index}.")
        elif targets := group if index is None else group[index : index + 1]:
            target = targets[-1]
            inside = _splices(known.message_type, payload, target.value_start, target.end, inner)
            splices.append((target.start, target.end, wire.respliced(payload, target, inside)))
        elif body := wire.spliced(b"", _splices(known.message_type, b"", 0, 0, inner)):
            at = group[-1].end if group else gap
            splices.append((at, at, wire.delimited(known.number, body)))
    return splices


def _by_field(
    descriptor: Descriptor, changes: Changes
) -> Mapping[tuple[FieldDescriptor, int | None], Changes]:
    """The changes by the first step of their paths, in field order."""
    sorted_out: dict[tuple[FieldDescriptor, int | None], dict[str, Feature | None]] = {}
    for path, feature in changes.items():
        step = _STEP.fullmatch(path)
        known = descriptor.fields_by_name.get(step[1]) if step else None
        is_message = known is not None and known.message_type is not None
        if (
            not step
            or known is None
            or is_message != bool(step[3])
            or bool(step[2]) != (is_message and scalars.is_repeated(known))
        ):
            names = ", ".join(field.name for field in descriptor.fields)
            raise CuratorError(f"A {descriptor.name} has no field “{path}”. Its fields are {names}.")
        sorted_out.setdefault((known, int(step[2]) if step[2] else None), {})[step[3] or ""] = feature
    return dict(sorted(sorted_out.items(), key=lambda item: (item[0][0].number, item[0][1] or 0)))


def _scalar_splices(
    known: FieldDescriptor, payload: bytes, group: list[Field], gap: int, feature: Feature | None
) -> list[wire.Splice]:
    if group and feature == scalars.decode(known, payload, group):
        return []
    packed = group[0].wire_type == DELIMITED if group else scalars.is_packed(known)
    with naming(known.name):
        data = b"" if feature is None else scalars.encode(known, feature, packed)
    return _in_place_of(group, data) if group else [(gap, gap, data)]


def _in_place_of(group: list[Field], data: bytes) -> list[wire.Splice]:
    return [(field.start, field.end, data if field is group[0] else b"") for field in group]
