"""A short cut for Examples whose features have few different lengths, as crops and raw images do.

All that precedes a feature's values is then the same bytes in many records. So one record's entry is parsed,
and the others are only compared with it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from curator import wire
from curator.arrays import Array, Ints, Mask, at_every_byte
from curator.containers import Batch
from curator.dataset.columns.protobuf import lockstep
from curator.dataset.columns.protobuf.locating import FIRST, KINDS, SECOND, Found, Located
from curator.dataset.columns.protobuf.lockstep import Fields
from curator.messages import Kind

_MAX_PATTERNS = 8
"""At one position in the records."""
_MAX_OPENING_BYTES = 128
_MIN_RECORDS = 256


class _Pattern(NamedTuple):
    name: str
    kind: Kind
    opening: bytes
    """The entry as far as its one run of values."""
    size: int


def locate(batch: Batch) -> Located | None:
    """None unless every record fits a few patterns."""
    if len(batch) < _MIN_RECORDS or not batch.sound.all() or not batch.sizes.all():
        return None
    data = np.frombuffer(batch.buffer, np.uint8)
    rows = np.arange(len(batch))
    tags, at, ends = lockstep.delimited(data, batch.starts)
    if (tags != FIRST).any() or (ends != batch.starts + batch.sizes).any():
        return None
    pieces: dict[str, list[tuple[_Pattern, Ints, Ints]]] = {}
    while (goes_on := at < ends).any():
        if not goes_on.all():
            rows = rows[goes_on]
            at = at[goes_on]
            ends = ends[goes_on]
        if len(rows) < _MIN_RECORDS or (groups := _groups(data, at)) is None:
            return None
        for pattern, which in groups:
            pieces.setdefault(pattern.name, []).append((pattern, rows[which], at[which]))
            at[which] += pattern.size
        if (at > ends).any():
            return None
    found = [feature for each in pieces.values() if (feature := _found(each))]
    return Located(data, found, np.zeros(len(batch), bool)) if len(found) == len(pieces) else None


def _groups(data: Array, at: Ints) -> list[tuple[_Pattern, Ints]] | None:
    groups = list[tuple[_Pattern, Ints]]()
    waiting = np.arange(len(at))
    while len(waiting):
        start = at[waiting[0]]
        pattern = _pattern(data[start : start + _MAX_OPENING_BYTES].tobytes())
        if pattern is None or len(groups) == _MAX_PATTERNS:
            return None
        same = _begin_with(data, at[waiting], pattern.opening)
        groups.append((pattern, waiting[same]))
        waiting = waiting[~same]
    return groups


def _pattern(head: bytes) -> _Pattern | None:
    """Of an entry that holds a name, then a feature, which holds a list, which holds one field."""
    try:
        tag, at, size = _delimited(head, 0)
        key_tag, key_start, at = _delimited(head, at)
        name = head[key_start:at].decode(errors="surrogateescape")
        nested = []
        for _ in range(3):
            inner_tag, at, end = _delimited(head, at)
            nested.append((inner_tag, end))
    except wire.Malformed:
        return None
    kind = nested[1][0]
    usual = tag == key_tag == FIRST and nested == [(SECOND, size), (kind, size), (FIRST, size)]
    return _Pattern(name, KINDS[kind], head[:at], size) if usual and kind and kind in KINDS else None


def _delimited(head: bytes, at: int) -> tuple[int, int, int]:
    size, start = wire.read_varint(head, at + 1)
    if size > 1 << 32:
        raise wire.Malformed("a length is impossible")
    return head[at], start, start + size


def _begin_with(data: Array, at: Ints, opening: bytes) -> Mask:
    windows = at_every_byte(data.data, f"S{len(opening)}")
    heads = windows[np.minimum(at, len(windows) - 1)]
    same: Mask = np.ones(len(at), bool) if heads.tobytes() == opening * len(at) else heads == opening
    return same


def _found(pieces: list[tuple[_Pattern, Ints, Ints]]) -> Found | None:
    """None if the feature has several kinds, or some record has it twice."""
    spans = [(rows, at + len(pattern.opening), at + pattern.size) for pattern, rows, at in pieces]
    owners, starts, ends = map(np.concatenate, zip(*spans, strict=True))
    stretches = Fields(owners, np.full(len(owners), FIRST, np.uint8), starts, ends)
    if len(pieces) > 1:
        stretches = stretches.at(np.argsort(owners, kind="stable"))
        if len({pattern.kind for pattern, _, _ in pieces}) > 1 or not np.diff(stretches.owners).all():
            return None
    name, kind, _, _ = pieces[0][0]
    return Found(name, kind, stretches.owners, stretches, np.zeros(len(owners), bool))
