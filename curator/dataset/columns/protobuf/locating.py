"""Where the features lie in many Examples, or in many messages of scalar fields such as Datums."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.descriptor import FieldDescriptor as F

from curator.arrays import NO_INTS, Array, Ints, Mask, offsets_of
from curator.byte_ranges import gather
from curator.dataset.columns.protobuf import lockstep
from curator.dataset.columns.protobuf.lockstep import Fields
from curator.dataset.columns.protobuf.outline import FIELD_1, FIELD_2, FIELD_3, HEAD_BYTES, Outline
from curator.messages import Kind, scalars
from curator.wire import DELIMITED, MAX_NESTING

_MAX_NAME_BYTES = 200
MAX_NAMES = 1 << 12
_MAX_FIELD_NUMBERS = 16
"""As many as fit a tag of one byte. Messages with others are decoded."""
READABLE_BYTES = HEAD_BYTES - _MAX_NAME_BYTES - 32
"""How much of a value is sure to be in the head of a field that was cut."""
KINDS = {0: Kind.NONE, FIELD_1: Kind.BYTES, FIELD_2: Kind.FLOAT, FIELD_3: Kind.INT}
"""An Example's kinds of list, by their tags."""
_INTEGER_TYPES = {
    **dict.fromkeys((F.TYPE_INT32, F.TYPE_ENUM), np.int32),
    **dict.fromkeys((F.TYPE_INT64, F.TYPE_UINT64, F.TYPE_BOOL, F.TYPE_FLOAT), np.int64),
    **dict.fromkeys((F.TYPE_BYTES, F.TYPE_STRING, F.TYPE_MESSAGE), np.int64),
    F.TYPE_UINT32: np.uint32,
}
"""The types of field that are read here, with the type to which protobuf cuts a varint."""


class LocatedFeature(NamedTuple):
    """Where one feature's values of one kind lie."""

    name: str
    kind: Kind
    records: Ints
    """The records that have the feature."""
    spans: Fields
    """Each is one bytes value, or one run of packed numbers."""
    is_cut: Mask
    """For each span, whether only its first `READABLE_BYTES` are there."""
    integer_type: Any = np.int64


class Located(NamedTuple):
    """Where the features of some records lie in `data`."""

    data: Array
    features: list[LocatedFeature]
    needs_decoding: Mask


class Search(NamedTuple):
    """The result of looking into some fields."""

    features: list[LocatedFeature]
    unread: list[Ints]
    """Records that need decoding."""


def locate_in_examples(outline: Outline) -> Located:
    """Find the features of Examples."""
    return _conclude(outline, _search_entries(outline))


def locate_in_messages(outline: Outline, descriptor: Any, required_fields: Collection[str]) -> Located:
    """Find the fields of messages that a descriptor describes. Each must have one of `required_fields`."""
    search = search_fields(outline.data, outline.fields, outline.is_cut, descriptor, "")
    if required_fields:
        numbers = [descriptor.fields_by_name[name].number for name in required_fields]
        has_one = np.zeros(len(outline.needs_decoding), bool)
        is_required = np.isin(np.arange(256) >> 3, numbers)
        has_one[outline.fields.owners[is_required.take(outline.fields.tags)]] = True
        search.unread.append(np.flatnonzero(~has_one))
    return _conclude(outline, search)


def _conclude(outline: Outline, search: Search) -> Located:
    needs_decoding = outline.needs_decoding.copy()
    for records in search.unread:
        needs_decoding[records] = True
    return Located(outline.data, search.features, needs_decoding)


def _search_entries(outline: Outline) -> Search:
    """Look into the entries of Examples' maps. Each is a name and a feature, which is one list or none."""
    data, entries, _, is_cut = outline
    names, values, is_usual = read_entries(data, entries)
    lists, is_usual_list = read_lists(data, values)
    is_usual &= is_usual_list

    features = []
    unread = []
    if not is_usual.all():
        unread.append(entries.owners[~is_usual])
        lists = lists.at(is_usual)
        is_cut = is_cut[is_usual]
        names = names.at(is_usual)

    coded_names = gather(data, names.starts, names.ends).dictionary_encode()
    if len(coded_names.dictionary) >= MAX_NAMES:
        return Search([], [np.arange(len(outline.needs_decoding))])
    for name, which in group_by_name(coded_names):
        named_lists, named_is_cut, repeaters = without_repeats(lists.at(which), is_cut[which])
        search = search_lists(data, name, named_lists, named_is_cut)
        features += search.features
        unread += [repeaters, *search.unread]
    return Search(features, unread)


def read_entries(data: Array, entries: Fields) -> tuple[Fields, Fields, Mask]:
    """Split the entries of maps into their names and values. Return too which are just those two."""
    names = Fields(entries.owners, *lockstep.read_delimited(data, entries.starts))
    values = Fields(entries.owners, *lockstep.read_delimited(data, names.ends))
    is_usual = (entries.tags == FIELD_1) & (names.tags == FIELD_1)
    is_usual &= names.ends - names.starts <= _MAX_NAME_BYTES
    is_usual &= (values.tags == FIELD_2) & (values.ends == entries.ends)
    return names, values, is_usual


def read_lists(data: Array, features: Fields) -> tuple[Fields, Mask]:
    """Find the list in each feature, with the tag 0 if it is empty. Return too which hold nothing else."""
    tags, starts, ends = lockstep.read_delimited(data, features.starts)
    has_list = features.starts != features.ends
    is_known = (tags == FIELD_1) | (tags == FIELD_2) | (tags == FIELD_3)
    is_usual = ~has_list | (is_known & (ends == features.ends))
    return Fields(features.owners, tags * has_list, starts, ends), is_usual


def search_lists(data: Array, name: str, lists: Fields, is_cut: Mask) -> Search:
    """Look into one feature's lists, kind by kind."""
    search = Search([], [])
    for tag, same in _group_by_tag(lists.tags):
        feature, malformed = _search_one_kind(data, name, tag, lists.at(same), is_cut[same])
        search.features.append(feature)
        search.unread.append(malformed)
    return search


def group_by_name(names: Any) -> Iterator[tuple[str, Ints]]:
    """Yield each name in a dictionary-encoded array, with the positions at which it stands."""
    codes = names.indices.to_numpy().astype(np.uint16)
    order = np.argsort(codes, kind="stable")
    edges = offsets_of(np.bincount(codes))
    for code, name in enumerate(names.dictionary.to_pylist()):
        yield name.decode(errors="surrogateescape"), order[edges[code] : edges[code + 1]]


def _group_by_tag(tags: Array) -> Iterator[tuple[int, Mask | slice]]:
    """Yield each tag, with what selects it. Nearly always there is one."""
    if len(tags) and (tags == tags[0]).all():
        yield int(tags[0]), slice(None)
        return
    for tag in np.unique(tags).tolist():
        yield tag, tags == tag


def _search_one_kind(
    data: Array, name: str, tag: int, lists: Fields, is_cut: Mask
) -> tuple[LocatedFeature, Ints]:
    """Look into one feature's lists of one kind. Return too the records that need decoding."""
    ends = lists.ends if tag else lists.starts
    values, is_unread = lockstep.read_fields(data, lists.starts, ends)
    is_unread[values.owners[values.tags != FIELD_1]] = True
    if is_cut.any():  # The head of a list tells its length only if it holds one value, or one run of floats.
        has_one_span = np.bincount(values.owners, minlength=len(is_cut)) == 1
        is_unread |= is_cut & (~has_one_span | (KINDS[tag] is Kind.INT))
    unread = NO_INTS
    if is_unread.any():
        unread = lists.owners[is_unread]
        values = values.at(~is_unread[values.owners])
    spans = values._replace(owners=lists.owners[values.owners])
    return LocatedFeature(name, KINDS[tag], lists.owners, spans, is_cut[values.owners]), unread


def search_fields(data: Array, fields: Fields, is_cut: Mask, descriptor: Any, prefix: str) -> Search:
    """Look into the fields of described messages, and into the messages that are nested in those."""
    features = []
    unread = []
    for number, which in _group_by_number(fields):
        field = descriptor.fields_by_number.get(number)
        if field is None:
            continue
        own = fields.at(which)
        own_is_cut = is_cut[which]
        is_usual = _is_readable(field, own.tags & 7, own_is_cut, prefix.count("/"))
        if not is_usual.all():
            unread.append(own.owners[~is_usual])
            own = own.at(is_usual)
            own_is_cut = own_is_cut[is_usual]
        if not scalars.is_repeated(field):
            own, own_is_cut, repeaters = without_repeats(own, own_is_cut)
            unread.append(repeaters)
        if not len(own.owners):
            continue
        name = prefix + field.name
        if field.message_type is None:
            kind = scalars.kind_of(field)
            features.append(
                LocatedFeature(name, kind, own.owners, own, own_is_cut, _INTEGER_TYPES[field.type])
            )
            continue
        inner, is_unread = lockstep.read_fields(data, own.starts, own.ends, has_numbers=True)
        by_record = inner._replace(owners=own.owners[inner.owners])
        nested = search_fields(data, by_record, own_is_cut[inner.owners], field.message_type, f"{name}/")
        features += nested.features
        unread += [own.owners[is_unread], *nested.unread]
    return Search(features, unread)


def _group_by_number(fields: Fields) -> Iterator[tuple[int, Ints | slice]]:
    """Yield each field number in order, with what selects it. If all messages are alike, that is a slice."""
    numbers = fields.tags >> 3
    first_ones = numbers[:_MAX_FIELD_NUMBERS].tolist()
    period = len(set(first_ones))
    if period and (numbers[period:] == numbers[:-period]).all():
        for number in sorted(first_ones[:period]):
            yield number, slice(first_ones.index(number), None, period)
        return
    for number in np.flatnonzero(np.bincount(numbers)).tolist():
        yield number, np.flatnonzero(numbers == number)


def _is_readable(field: Any, wire_types: Array, is_cut: Mask, depth: int) -> Mask:
    """Say which occurrences of a field can be read in lockstep."""
    accepted = np.array([scalars.accepts(field, wire_type) for wire_type in range(8)])
    is_readable: Mask = accepted.take(wire_types) & (field.type in _INTEGER_TYPES)
    if field.message_type is not None:
        is_readable &= not scalars.is_repeated(field) and depth < MAX_NESTING // 2
        is_readable &= ~is_cut & (wire_types == DELIMITED)
    elif scalars.kind_of(field) is Kind.INT:
        is_readable &= ~is_cut
    return is_readable


def without_repeats(fields: Fields, is_cut: Mask) -> tuple[Fields, Mask, Ints]:
    """Leave out the records that have the field twice, and return those too."""
    is_repeat = fields.owners[1:] == fields.owners[:-1]
    if not is_repeat.any():
        return fields, is_cut, NO_INTS
    repeaters = fields.owners[1:][is_repeat]
    kept = ~np.isin(fields.owners, repeaters)
    return fields.at(kept), is_cut[kept], repeaters
