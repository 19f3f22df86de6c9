"""Whole features out of the columns, read from the records where the columns leave values out."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from curator.arrays import Ints
from curator.dataset.columns import Columns, arrow, features
from curator.dataset.columns.arrow import Column
from curator.document import Snapshot
from curator.document.query import terms
from curator.document.query.rereading import whole_features
from curator.jobs import SILENT, Progress


def feature_values(
    columns: Columns, snapshot: Snapshot, name: str, progress: Progress = SILENT
) -> tuple[Column, Ints]:
    """Return all values of a feature end to end, and how many each record has."""
    if name not in columns.feature_counts:
        return pa.array([], pa.int64()), np.zeros(len(columns), np.int64)
    table = columns.wide_feature(name)
    numbers = features.cut_short(table, name)
    if len(numbers):
        rows = arrow.concatenate(list(whole_features(snapshot, numbers, [name], progress)))
        table = arrow.replace_records(table, numbers, rows)
    lists = terms.feature_lists(table, name, terms.feature_type(table, name))
    return arrow.unchunk(pc.list_flatten(lists)), arrow.list_lengths(lists).astype(np.int64)


def first_texts(columns: Columns, snapshot: Snapshot, *names: str) -> list[str | None]:
    """Return each record's value, as text, of the first of these features that the dataset has."""
    name = next((each for each in names if each in columns.feature_counts), names[0])
    values, lengths = feature_values(columns, snapshot, name)
    firsts = arrow.nullable(lengths.cumsum() - lengths, lengths > 0)
    return list(values.cast(pa.string()).take(firsts).to_pylist())


def source_ids(columns: Columns, snapshot: Snapshot) -> list[str | None]:
    return first_texts(columns, snapshot, "image/source_id", "image/id", "image_id")


def file_names(columns: Columns, snapshot: Snapshot) -> list[str | None]:
    return first_texts(columns, snapshot, "image/filename", "filename", "file_name")


def image_facts(columns: Columns) -> Ints:
    """Return the width, height and bytes of each record's image. Zero is unknown."""
    return np.stack([arrow.numbers(columns.records[name]) for name in ("width", "height", "image_bytes")], 1)
