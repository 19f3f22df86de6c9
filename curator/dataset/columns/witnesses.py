"""The few records that detection must see beside its sample, found in the columns of them all."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from curator.arrays import NO_INTS, Ints, distinct
from curator.containers import Source
from curator.dataset.columns import arrow, features
from curator.dataset.columns.arrow import Table
from curator.dataset.columns.tables import Columns
from curator.dataset.dataset import Dataset
from curator.dataset.joining import COMPARED_RECORDS
from curator.layouts.detection.coverage import ENOUGH, PLACEHOLDERS, Coverage
from curator.messages import Kind

_PER_FEATURE = 12
_ENOUGH_RECORDS = 192


def unlike_sample(columns: Columns, coverage: Coverage) -> Ints:
    """Records with features that the sample lacks, or has only empty, blank or at one length."""
    groups = [group for group in _groups(columns.records, coverage) if len(group)]
    share = min(max(_ENOUGH_RECORDS // max(len(groups), 1), 1), _PER_FEATURE)
    return distinct(NO_INTS, *(_spread(group, share) for group in groups))


def annotated_by_source(columns: Columns, dataset: Dataset) -> dict[Source, list[int]]:
    """For each source, some of its records that have boxes and some that have landmarks, in turns."""
    boxed = distinct(arrow.numbers(columns.boxes["record"]))
    marked = distinct(arrow.numbers(columns.landmarks["record"]))
    found = {}
    for first, source in zip(dataset.firsts, dataset.sources, strict=True):
        lists = []
        for holders in (marked, boxed):
            start, stop = np.searchsorted(holders, [first, first + len(source)])
            lists.append((_spread(holders[start:stop], COMPARED_RECORDS) - first).tolist())
        in_turns = [each[at] for at in range(COMPARED_RECORDS) for each in lists if at < len(each)]
        found[source] = list(dict.fromkeys(in_turns))
    return found


def _groups(records: Table, coverage: Coverage) -> Iterator[Ints]:
    for name in features.feature_names(records):
        known = coverage.of(name)
        lengths = arrow.numbers(records[features.length_column(name)])
        if known.fixed_length:
            yield np.flatnonzero((lengths > 0) & (lengths != known.fixed_length))
        if known.filled < ENOUGH:
            filled = _filled(records, name, lengths)
            if not known.lengths and not len(filled):
                yield np.flatnonzero(lengths)
            elif len(filled) > known.filled:
                yield filled


def _filled(records: Table, name: str, lengths: Ints) -> Ints:
    """The records in which a feature may hold more than placeholders."""
    is_filled = lengths > 0
    for kind, lists in features.lists_by_kind(records, name).items():
        if kind is Kind.BYTES:
            continue
        counts = arrow.list_lengths(lists)
        values = arrow.numbers(pc.list_flatten(lists))
        is_real = np.isfinite(values) & ~np.isin(values, PLACEHOLDERS)
        is_filled[counts > 0] = False  # The values of a very long list are not in the columns.
        is_filled[np.searchsorted(counts.cumsum(), np.flatnonzero(is_real), "right")] = True
    return np.flatnonzero(is_filled)


def _spread(numbers: Ints, count: int) -> Ints:
    return numbers[np.linspace(0, len(numbers) - 1, min(count, len(numbers)), dtype=int)]
