"""The few records that detection must see beside its sample, found in the columns of them all."""

import itertools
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
from curator.layouts.detection.coverage import ENOUGH, PLACEHOLDERS, Coverage, suggests_annotation
from curator.messages import Kind

_PER_FEATURE = 12
_ENOUGH_RECORDS = 192
_MOST_FEATURES = 2000
"""Some sets have new names in every record."""


def unlike_sample(columns: Columns, coverage: Coverage) -> Ints:
    """Choose records with features that the sample lacks, or has only empty, blank or at one length."""
    groups = list(itertools.islice(_unusual_groups(columns, coverage), _ENOUGH_RECORDS))
    share = min(max(_ENOUGH_RECORDS // max(len(groups), 1), 1), _PER_FEATURE)
    return distinct(NO_INTS, *(_evenly_spaced(group, share) for group in groups))


def annotated_by_source(columns: Columns, dataset: Dataset) -> dict[Source, list[int]]:
    """Choose, for each source, some records that have landmarks and some that have boxes, in turns."""
    boxed = distinct(arrow.numbers(columns.boxes["record"]))
    marked = distinct(arrow.numbers(columns.landmarks["record"]))
    found = {}
    for first, source in zip(dataset.firsts, dataset.sources, strict=True):
        lists = []
        for numbers in (marked, boxed):
            start, stop = np.searchsorted(numbers, [first, first + len(source)])
            lists.append((_evenly_spaced(numbers[start:stop], COMPARED_RECORDS) - first).tolist())
        in_turns = [each[at] for at in range(COMPARED_RECORDS) for each in lists if at < len(each)]
        found[source] = list(dict.fromkeys(in_turns))
    return found


def _unusual_groups(columns: Columns, coverage: Coverage) -> Iterator[Ints]:
    """Yield the records that differ from the sample, way by way. Likely annotations come first."""
    record_counts = columns.feature_counts
    names = sorted(record_counts, key=lambda name: (not suggests_annotation(name), -record_counts[name]))
    for name in names[:_MOST_FEATURES]:
        known = coverage.of(name)
        table = columns.feature(name)
        lengths = arrow.numbers(table[features.length_column(name)])
        rows = []
        if known.fixed_length:
            rows.append(np.flatnonzero((lengths > 0) & (lengths != known.fixed_length)))
        if known.filled < ENOUGH:
            filled = _filled_rows(table, name, lengths)
            if not known.lengths and not len(filled):
                rows.append(np.flatnonzero(lengths))
            elif len(filled) > known.filled:
                rows.append(filled)
        yield from (arrow.numbers(table["record"])[each] for each in rows if len(each))


def _filled_rows(records: Table, name: str, lengths: Ints) -> Ints:
    """Find the rows in which a feature may hold more than placeholders."""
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


def _evenly_spaced(numbers: Ints, count: int) -> Ints:
    return numbers[np.linspace(0, len(numbers) - 1, min(count, len(numbers)), dtype=int)]
