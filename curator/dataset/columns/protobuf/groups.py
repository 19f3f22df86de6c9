"""Where the features lie in many messages whose objects are nested in groups, as SSD's are."""

from __future__ import annotations

import numpy as np

from curator.arrays import NO_INTS, Array, Ints, Mask
from curator.dataset.columns.protobuf import locating, lockstep
from curator.dataset.columns.protobuf.locating import Located, LocatedFeature
from curator.dataset.columns.protobuf.lockstep import Fields
from curator.dataset.columns.protobuf.outline import Outline
from curator.messages import Kind
from curator.messages.described import AnyDescriptor, Described, ObjectGroups
from curator.wire import DELIMITED

_ZERO_BYTES = {Kind.INT: 1, Kind.FLOAT: 4}


def locate(outline: Outline, message: Described, groups: ObjectGroups) -> Located:
    """Find the message's own fields, and its objects' as parallel lists. No field may be cut."""
    data = outline.data
    group_field = message.descriptor.fields_by_name[groups.field]
    group_descriptor: AnyDescriptor = group_field.message_type
    member_field = group_descriptor.fields_by_name[groups.members]

    bodies, own_fields = _set_apart(outline.fields, group_field.number)
    own_outline = outline._replace(fields=own_fields, is_cut=np.zeros(len(own_fields.tags), bool))
    own = locating.locate_in_messages(own_outline, message.descriptor, message.required_fields)

    in_groups, is_bad_group = lockstep.read_fields(data, bodies.starts, bodies.ends, has_numbers=True)
    members, beside_members = _set_apart(in_groups, member_field.number)
    of_groups = _search(data, beside_members, group_descriptor, is_bad_group)
    in_members, is_bad_member = lockstep.read_fields(data, members.starts, members.ends, has_numbers=True)
    of_members = _search(data, in_members, member_field.message_type, is_bad_member)

    owners = bodies.owners[members.owners]
    own.needs_decoding[bodies.owners[is_bad_group]] = True
    own.needs_decoding[owners[is_bad_member]] = True

    lists = []
    for name, (path, kind) in groups.lists.items():
        is_shared = path in group_descriptor.fields_by_name
        found = (of_groups if is_shared else of_members).get(path)
        holders = members.owners if is_shared else np.arange(len(owners))
        holder_count = len(is_bad_group if is_shared else is_bad_member)
        starts, ends = _places(found, holder_count, len(data), kind)
        spans = Fields(owners, members.tags, starts[holders], ends[holders])
        is_listed = np.full(len(own.needs_decoding), name in groups.required)
        is_listed[owners[spans.starts < len(data)]] = True
        if is_listed.any():
            lists.append(_as_list(name, kind, spans, is_listed, found))
    if any(each.spans.ends.max(initial=0) > len(data) for each in lists):
        data = np.concatenate([data, np.zeros(max(_ZERO_BYTES.values()), np.uint8)])
    return Located(data, [*own.features, *lists], own.needs_decoding)


def _set_apart(fields: Fields, number: int) -> tuple[Fields, Fields]:
    """Return the nested messages that have this field number, and the other fields."""
    is_nested = fields.tags == number << 3 | DELIMITED
    return fields.at(np.flatnonzero(is_nested)), fields.at(np.flatnonzero(~is_nested))


def _search(
    data: Array, fields: Fields, descriptor: AnyDescriptor, is_bad: Mask
) -> dict[str, LocatedFeature]:
    """Find the values in some nested messages, by their paths. Mark in `is_bad` those that need decoding."""
    search = locating.search_fields(data, fields, np.zeros(len(fields.tags), bool), descriptor, "")
    is_bad[np.concatenate([NO_INTS, *search.unread])] = True
    return {feature.name: feature for feature in search.features}


def _places(found: LocatedFeature | None, count: int, zeros_at: int, kind: Kind) -> tuple[Ints, Ints]:
    """Return where each of so many messages has its value. One that has none gets a zero past the data."""
    starts = np.full(count, zeros_at)
    ends = np.full(count, zeros_at + _ZERO_BYTES[kind])
    if found is not None:
        starts[found.records] = found.spans.starts
        ends[found.records] = found.spans.ends
    return starts, ends


def _as_list(
    name: str, kind: Kind, spans: Fields, is_listed: Mask, found: LocatedFeature | None
) -> LocatedFeature:
    if not is_listed.all():
        spans = spans.at(is_listed[spans.owners])
    is_cut = np.zeros(len(spans.owners), bool)
    integer_type = np.int64 if found is None else found.integer_type
    return LocatedFeature(name, kind, np.flatnonzero(is_listed), spans, is_cut, integer_type)
