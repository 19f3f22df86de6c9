"""Where the features lie in many Examples, or in many messages of scalar fields such as Datums."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.descriptor import FieldDescriptor as F

from curator.arrays import Array, Ints, Mask, offsets_of
from curator.containers import Batch
from curator.dataset.columns.protobuf import lockstep
from curator.dataset.columns.protobuf.lockstep import Fields
from curator.messages import Kind, Message, scalars
from curator.messages.described import Described
from curator.messages.example import Example
from curator.wire import DELIMITED, MAX_NESTING

_HEAD_BYTES = 4096
"""How much of a large record's largest field is kept, to find the size of the image in it."""
FIRST = 0x0A
SECOND = 0x12
THIRD = 0x1A
"""The tags of delimited fields 1 to 3."""
_MAX_NAME_BYTES = 200
READABLE_BYTES = _HEAD_BYTES - _MAX_NAME_BYTES - 32
KINDS = {0: Kind.NONE, FIRST: Kind.BYTES, SECOND: Kind.FLOAT, THIRD: Kind.INT}
_SCALARS = {
    **dict.fromkeys((F.TYPE_INT32, F.TYPE_ENUM), np.int32),
    **dict.fromkeys((F.TYPE_INT64, F.TYPE_UINT64, F.TYPE_BOOL, F.TYPE_FLOAT), np.int64),
    **dict.fromkeys((F.TYPE_BYTES, F.TYPE_STRING, F.TYPE_MESSAGE), np.int64),
    F.TYPE_UINT32: np.uint32,
}
"""The types that are read here, with the width to which protobuf cuts a varint."""


class Outline(NamedTuple):
    """The outermost fields of some records; of Examples, the entries of their maps."""

    data: Array
    fields: Fields
    odd: Mask
    """For each record, whether it is left to `Message.decode`. Reading adds to these."""
    cut: Mask
    """For each field, whether `data` holds only its head."""


class Found(NamedTuple):
    """The stretches that hold one feature's values of one kind: bytes values, or runs of packed numbers."""

    name: str
    kind: Kind
    holders: Ints
    """The records that have the feature."""
    stretches: Fields
    cut: Mask
    """For each stretch, whether only its first `READABLE_BYTES` are there."""
    width: Any = np.int64


class Located(NamedTuple):
    """The features of some records."""

    data: Array
    features: list[Found]
    odd: Mask


def can_read(message: Message) -> bool:
    return type(message).decode in (Example.decode, Described.decode)


def outline(batch: Batch, message: Message) -> Outline:
    data = np.frombuffer(batch.buffer or b"\0", np.uint8)
    starts = batch.starts
    ends = batch.starts + batch.sizes
    odd = ~batch.sound
    if isinstance(message, Example):
        tags, starts, map_ends = lockstep.delimited(data, starts)
        odd |= (tags != FIRST) | (map_ends != ends)
    has_numbers = not isinstance(message, Example)
    fields, unread = lockstep.fields(data, starts, np.where(odd, starts, ends), has_numbers)
    return Outline(data, fields, odd | unread, np.zeros(len(fields.tags), bool))


def slimmed(batch: Batch, message: Message) -> Outline:
    """An outline without the bulk of the images, so that many large records can be read in one go."""
    data, (owners, tags, starts, ends), odd, _ = outline(batch, message)
    sizes = ends - starts
    cut = (sizes > _HEAD_BYTES) & (2 * sizes > batch.sizes[owners])
    kept = np.where(cut, 0, sizes)
    whole = lockstep.packed(data, starts, kept)
    heads = lockstep.packed(data, starts[cut], sizes[cut].clip(0, _HEAD_BYTES))
    places = offsets_of(kept)[:-1]
    places[cut] = np.arange(len(whole), len(whole) + len(heads), _HEAD_BYTES)
    data = np.concatenate([whole, heads])
    return Outline(data, Fields(owners, tags, places, places + sizes), odd, cut)


def combined(outlines: Sequence[Outline]) -> Outline:
    rows = offsets_of(np.array([len(each.odd) for each in outlines]))
    places = offsets_of(np.array([len(each.data) for each in outlines]))
    shifted = [
        (each.fields.owners + row, each.fields.tags, each.fields.starts + place, each.fields.ends + place)
        for each, row, place in zip(outlines, rows, places, strict=False)
    ]
    return Outline(
        np.concatenate([*(each.data for each in outlines), np.zeros(1, np.uint8)]),
        Fields(*map(np.concatenate, zip(*shifted, strict=True))),
        np.concatenate([each.odd for each in outlines]),
        np.concatenate([each.cut for each in outlines]),
    )


def locate(records: Outline, message: Message) -> Located:
    if not isinstance(message, Described):
        return Located(records.data, list(_in_examples(records)), records.odd)
    if message.required_fields:
        numbers = [message.descriptor.fields_by_name[name].number for name in message.required_fields]
        told = np.zeros(len(records.odd), bool)
        told[records.fields.owners[np.isin(records.fields.tags >> 3, numbers)]] = True
        records.odd[~told] = True
    return Located(records.data, list(_in_fields(records, message.descriptor, "")), records.odd)


def _in_examples(records: Outline) -> Iterator[Found]:
    """An entry is a name and then a feature, which is one list or none."""
    data, entries, odd, cut = records
    key_tags, key_starts, key_ends = lockstep.delimited(data, entries.starts)
    value_tags, value_starts, value_ends = lockstep.delimited(data, key_ends)
    kinds, starts, ends = lockstep.delimited(data, value_starts)
    has_list = value_starts != value_ends
    usual = (entries.tags == FIRST) & (key_tags == FIRST) & (key_ends - key_starts <= _MAX_NAME_BYTES)
    usual &= (value_tags == SECOND) & (value_ends == entries.ends)
    usual &= ~has_list | ((ends == value_ends) & ((kinds == FIRST) | (kinds == SECOND) | (kinds == THIRD)))
    lists = Fields(entries.owners, kinds * has_list, starts, ends)
    if not usual.all():
        odd[entries.owners[~usual]] = True
        lists = lists.at(usual)
        cut = cut[usual]
        key_starts = key_starts[usual]
        key_ends = key_ends[usual]
    names = lockstep.gathered(data, key_starts, key_ends).dictionary_encode()
    if len(names.dictionary) >= 1 << 12:
        odd[:] = True
        return
    codes = names.indices.to_numpy().astype(np.uint16)
    order = np.argsort(codes, kind="stable")
    edges = offsets_of(np.bincount(codes))
    for code, name in enumerate(names.dictionary.to_pylist()):
        which = order[edges[code] : edges[code + 1]]
        own, own_cut = _without_repeats(lists.at(which), cut[which], odd)
        tags = own.tags[:1] if (own.tags == own.tags[:1]).all() else np.unique(own.tags)
        for tag in tags.tolist():
            same = slice(None) if len(tags) == 1 else own.tags == tag
            yield _in_lists(records, name.decode(errors="surrogateescape"), tag, own.at(same), own_cut[same])  # type: ignore[arg-type]


def _in_lists(records: Outline, name: str, tag: int, lists: Fields, cut: Mask) -> Found:
    ends = lists.ends if tag else lists.starts
    values, unread = lockstep.fields(records.data, lists.starts, ends)
    unread[values.owners[values.tags != FIRST]] = True
    if cut.any():
        unread |= cut & ((np.bincount(values.owners, minlength=len(cut)) != 1) | (tag == THIRD))
    if unread.any():
        records.odd[lists.owners[unread]] = True
        values = values.at(~unread[values.owners])
    stretches = values._replace(owners=lists.owners[values.owners])
    return Found(name, KINDS[tag], lists.owners, stretches, cut[values.owners])


def _in_fields(records: Outline, descriptor: Any, prefix: str) -> Iterator[Found]:
    data, fields, odd, cut = records
    for number in np.flatnonzero(np.bincount(fields.tags >> 3)).tolist():
        if (known := descriptor.fields_by_number.get(number)) is None:
            continue
        accepted = np.array([scalars.accepts(known, wire_type) for wire_type in range(8)])
        which = np.flatnonzero(fields.tags >> 3 == number)
        usual = accepted[fields.tags[which] & 7] & (known.type in _SCALARS)
        if known.message_type is not None:
            usual &= not scalars.is_repeated(known) and prefix.count("/") < MAX_NESTING // 2
        if known.message_type is not None or scalars.kind_of(known) is Kind.INT:
            usual &= ~cut[which] & ((fields.tags[which] & 7 == DELIMITED) | (known.message_type is None))
        odd[fields.owners[which[~usual]]] = True
        own = fields.at(which[usual])
        own_cut = cut[which[usual]]
        if not scalars.is_repeated(known):
            own, own_cut = _without_repeats(own, own_cut, odd)
        if not len(own.owners):
            continue
        if known.message_type is None:
            kind = scalars.kind_of(known)
            yield Found(prefix + known.name, kind, own.owners, own, own_cut, _SCALARS[known.type])
            continue
        inner, unread = lockstep.fields(data, own.starts, own.ends, has_numbers=True)
        odd[own.owners[unread]] = True
        nested = Outline(data, inner._replace(owners=own.owners[inner.owners]), odd, own_cut[inner.owners])
        yield from _in_fields(nested, known.message_type, f"{prefix}{known.name}/")


def _without_repeats(fields: Fields, cut: Mask, odd: Mask) -> tuple[Fields, Mask]:
    """A record that has a feature twice is odd."""
    if not (again := fields.owners[1:] == fields.owners[:-1]).any():
        return fields, cut
    odd[fields.owners[1:][again]] = True
    return fields.at(kept := ~odd[fields.owners]), cut[kept]
