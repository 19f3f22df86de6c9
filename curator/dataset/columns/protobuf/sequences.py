"""Where the features lie in many SequenceExamples, step by step."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from curator.arrays import Array, Ints, Mask, offsets_of, spread
from curator.byte_ranges import gather
from curator.containers import Batch
from curator.dataset.columns.protobuf import locating, lockstep
from curator.dataset.columns.protobuf.locating import Located, LocatedFeature
from curator.dataset.columns.protobuf.lockstep import Fields
from curator.dataset.columns.protobuf.outline import FIELD_1, FIELD_2, read_outline
from curator.messages import Kind


class Steps(NamedTuple):
    """The steps of one feature in many records, end to end. A feature of the context counts as one step."""

    counts: Ints
    """For each record, how many steps it has."""
    is_list: Mask
    """For each record, whether it has the feature as a feature list."""
    values: list[LocatedFeature]
    """One for each kind. Their `records` and `owners` are positions among the steps."""


class Sequences(NamedTuple):
    """The features of some records: whole, and in steps."""

    whole: Located
    steps: dict[str, Steps]


def locate(batch: Batch) -> Sequences:
    """Find the features of the context and the feature lists."""
    data, maps, needs_decoding, _ = read_outline(batch, are_examples=False)
    is_map = (maps.tags == FIELD_1) | (maps.tags == FIELD_2)
    needs_decoding[maps.owners[~is_map]] = True
    maps = maps.at(is_map)
    entries, is_unread = lockstep.read_fields(data, maps.starts, maps.ends)
    needs_decoding[maps.owners[is_unread]] = True

    names, values, is_usual = locating.read_entries(data, entries)
    values = values._replace(owners=maps.owners[entries.owners], tags=maps.tags[entries.owners])
    needs_decoding[values.owners[~is_usual]] = True
    names = names.at(is_usual)
    values = values.at(is_usual)
    coded_names = gather(data, names.starts, names.ends).dictionary_encode()
    if len(coded_names.dictionary) >= locating.MAX_NAMES:
        return Sequences(Located(data, [], np.ones(len(batch), bool)), {})

    whole = []
    steps = {}
    for name, which in locating.group_by_name(coded_names):
        own, _, repeaters = locating.without_repeats(values.at(which), np.zeros(len(which), bool))
        needs_decoding[repeaters] = True
        steps[name] = _locate_steps(data, name, own, needs_decoding)
        whole += _join_steps(name, steps[name], own.owners, needs_decoding)
    return Sequences(Located(data, whole, needs_decoding), steps)


def _locate_steps(data: Array, name: str, values: Fields, needs_decoding: Mask) -> Steps:
    """Look into one feature's values, whose tags are those of their maps. Mark the unusual records."""
    feature_lists = values.at(values.tags == FIELD_2)
    steps, is_unread = lockstep.read_fields(data, feature_lists.starts, feature_lists.ends)
    steps = steps._replace(owners=feature_lists.owners[steps.owners])
    needs_decoding[feature_lists.owners[is_unread]] = True
    if len(feature_lists.owners) < len(values.owners):
        both = Fields(*map(np.concatenate, zip(steps, values.at(values.tags == FIELD_1), strict=True)))
        steps = both.at(np.argsort(both.owners, kind="stable"))

    lists, is_usual = locating.read_lists(data, steps._replace(owners=np.arange(len(steps.owners))))
    is_usual &= steps.tags == FIELD_1
    if not is_usual.all():
        needs_decoding[steps.owners[~is_usual]] = True
        lists = lists.at(is_usual)
    search = locating.search_lists(data, name, lists, np.zeros(len(lists.tags), bool))
    for malformed in search.unread:
        needs_decoding[steps.owners[malformed]] = True

    is_list = np.zeros(len(needs_decoding), bool)
    is_list[feature_lists.owners] = True
    return Steps(np.bincount(steps.owners, minlength=len(is_list)), is_list, search.features)


def _join_steps(name: str, steps: Steps, records: Ints, needs_decoding: Mask) -> list[LocatedFeature]:
    """Make a feature of each kind from the steps of these records. Mark those whose steps differ in kind."""
    owners, _ = spread(steps.counts)
    has_kind = np.zeros(len(needs_decoding), bool)
    joined = []
    for feature in steps.values:
        if feature.kind is Kind.NONE:
            continue
        has_this_kind = np.zeros_like(has_kind)
        has_this_kind[owners[feature.records]] = True
        needs_decoding |= has_kind & has_this_kind
        has_kind |= has_this_kind
        spans = feature.spans._replace(owners=owners[feature.spans.owners])
        joined.append(feature._replace(records=np.flatnonzero(has_this_kind), spans=spans))
    without_kind = records[~has_kind[records]]
    if len(without_kind):
        joined.append(LocatedFeature(name, Kind.NONE, without_kind, lockstep.NO_FIELDS, np.zeros(0, bool)))
    return joined


def find_steps(steps: Steps, records: Ints, positions: Ints) -> Ints:
    """Find the step at each position of each record, or -1. A feature of the context is at every position."""
    positions = positions * steps.is_list[records]
    exists = (positions >= 0) & (positions < steps.counts[records])
    return np.where(exists, offsets_of(steps.counts)[records] + positions, -1)
