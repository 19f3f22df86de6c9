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
from curator.dataset.columns.protobuf.locating import KINDS, Located, LocatedFeature
from curator.dataset.columns.protobuf.lockstep import Fields
from curator.dataset.columns.protobuf.outline import FIELD_1, FIELD_2
from curator.errors import Malformed
from curator.messages import Kind

_MAX_PATTERNS = 8
"""At one position in the records."""
_MAX_PREFIX_BYTES = 128
_MIN_RECORDS = 256


class _Pattern(NamedTuple):
    """An entry of an Example's map, but for its values."""

    name: str
    kind: Kind
    prefix: bytes
    """The entry as far as its one run of values."""
    size: int


class _Match(NamedTuple):
    """The entries that fit one pattern."""

    pattern: _Pattern
    records: Ints
    starts: Ints


def locate(batch: Batch) -> Located | None:
    """Find the features of Examples, or return None unless every record fits a few patterns."""
    if len(batch) < _MIN_RECORDS or not batch.sound.all() or not batch.sizes.all():
        return None
    data = np.frombuffer(batch.buffer, np.uint8)
    tags, starts, ends = lockstep.read_delimited(data, batch.starts)
    if (tags != FIELD_1).any() or (ends != batch.starts + batch.sizes).any():
        return None
    matches_by_name = _match_entries(data, starts, ends)
    if matches_by_name is None:
        return None
    features = []
    for matches in matches_by_name.values():
        feature = _as_feature(matches)
        if feature is None:
            return None
        features.append(feature)
    return Located(data, features, np.zeros(len(batch), bool))


def _match_entries(data: Array, at: Ints, ends: Ints) -> dict[str, list[_Match]] | None:
    """Walk through the maps that lie between `at` and `ends`, an entry of each at a time."""
    matches: dict[str, list[_Match]] = {}
    records = np.arange(len(at))
    while True:
        continues = at < ends
        if not continues.any():
            return matches
        if not continues.all():
            records = records[continues]
            at = at[continues]
            ends = ends[continues]
        groups = _group_by_pattern(data, at) if len(records) >= _MIN_RECORDS else None
        if groups is None:
            return None
        for pattern, which in groups:
            matches.setdefault(pattern.name, []).append(_Match(pattern, records[which], at[which]))
            at[which] += pattern.size
        if (at > ends).any():
            return None


def _group_by_pattern(data: Array, at: Ints) -> list[tuple[_Pattern, Ints]] | None:
    """Group the entries that start at these positions, or return None if they are too varied."""
    groups = list[tuple[_Pattern, Ints]]()
    remaining = np.arange(len(at))
    while len(remaining):
        start = at[remaining[0]]
        pattern = _parse_pattern(data[start : start + _MAX_PREFIX_BYTES].tobytes())
        if pattern is None or len(groups) == _MAX_PATTERNS:
            return None
        same = _start_with(data, at[remaining], pattern.prefix)
        groups.append((pattern, remaining[same]))
        remaining = remaining[~same]
    return groups


def _parse_pattern(head: bytes) -> _Pattern | None:
    """Parse an entry that holds a name and a feature, which holds a list, which holds one field."""
    try:
        entry_tag, entry_start, entry_end = _read_delimited(head, 0)
        name_tag, name_start, name_end = _read_delimited(head, entry_start)
        feature_tag, feature_start, feature_end = _read_delimited(head, name_end)
        list_tag, list_start, list_end = _read_delimited(head, feature_start)
        values_tag, values_start, values_end = _read_delimited(head, list_start)
    except Malformed:
        return None
    if (entry_tag, name_tag, feature_tag, values_tag) != (FIELD_1, FIELD_1, FIELD_2, FIELD_1):
        return None
    kind = KINDS.get(list_tag, Kind.NONE)
    if kind is Kind.NONE or not entry_end == feature_end == list_end == values_end:
        return None
    name = head[name_start:name_end].decode(errors="surrogateescape")
    return _Pattern(name, kind, head[:values_start], entry_end)


def _read_delimited(head: bytes, at: int) -> tuple[int, int, int]:
    size, start = wire.read_varint(head, at + 1)
    if size > 1 << 32:
        raise Malformed("a length is impossible")
    return head[at], start, start + size


def _start_with(data: Array, at: Ints, prefix: bytes) -> Mask:
    """Say at which of these positions the prefix stands."""
    windows = at_every_byte(data.data, f"S{len(prefix)}")
    heads = windows[np.minimum(at, len(windows) - 1)]
    if heads.tobytes() == prefix * len(at):  # Far quicker than numpy's comparison of strings.
        return np.ones(len(at), bool)
    return np.asarray(heads == prefix)


def _as_feature(matches: list[_Match]) -> LocatedFeature | None:
    """Join one feature's entries, or return None if it has several kinds or some record has it twice."""
    owners = np.concatenate([each.records for each in matches])
    starts = np.concatenate([each.starts + len(each.pattern.prefix) for each in matches])
    ends = np.concatenate([each.starts + each.pattern.size for each in matches])
    spans = Fields(owners, np.full(len(owners), FIELD_1, np.uint8), starts, ends)
    if len(matches) > 1:
        spans = spans.at(np.argsort(owners, kind="stable"))
        if len({each.pattern.kind for each in matches}) > 1 or not np.diff(spans.owners).all():
            return None
    pattern = matches[0].pattern
    return LocatedFeature(pattern.name, pattern.kind, spans.owners, spans, np.zeros(len(owners), bool))
