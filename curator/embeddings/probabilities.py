"""A classifier's probabilities, from CSV or .npy, as opinions of the labels."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from curator.arrays import Array, Ints
from curator.document.query import Query
from curator.embeddings.items import NO_CLASS, Items, class_title
from curator.embeddings.opinions import Opinions
from curator.embeddings.posterior import Beliefs, Calibration, require_better_than_chance, sample_of, softmax
from curator.embeddings.probability_table import are_probabilities, read_table
from curator.embeddings.ranking import MOST_CLASSES
from curator.embeddings.reading import open_matrix, require_matrix
from curator.embeddings.vectors import BLOCK_ROWS
from curator.errors import CuratorError, naming
from curator.jobs import SILENT, Progress
from curator.object_class import ObjectClass
from curator.text import counted, first_few

_LEAST_PROBABILITY = 1e-6
_FEWEST_TO_CALIBRATE = 100


def read_probabilities(path: Path, query: Query, progress: Progress = SILENT) -> Opinions:
    """Read a row for each record, with a column for each class."""
    if path.suffix.lower() == ".npy":
        return opinions_from(open_matrix(path), path.name, query, progress)
    table = read_table(path)
    return opinions_from(table.values, path.name, query, progress, table.header, table.records)


def opinions_from(
    matrix: Array,
    title: str,
    query: Query,
    progress: Progress = SILENT,
    header: Sequence[str] | None = None,
    records: Ints | None = None,
) -> Opinions:
    """Weigh probabilities against the labels. Without `records`, there is a row for each record, in order."""
    items = Items(query.current(), are_boxes=False)
    present, codes = items.classes
    with naming(title):
        require_matrix(matrix)
        if not present:
            raise CuratorError(f"The records of {query.snapshot.dataset.name} have no labels to judge.")
        if not 2 <= matrix.shape[1] <= MOST_CLASSES:
            raise CuratorError(f"It needs 2 to {MOST_CLASSES:,} classes, and has {matrix.shape[1]:,}.")
        records = _records_of_rows(len(matrix), records, query)
        names = query.snapshot.layout.label.names
        classes = (
            _named_classes(header, present, names) if header else _implied(matrix.shape[1], present, names)
        )
        columns = {class_: column for column, class_ in enumerate(classes)}
        given = np.array([*(columns.get(class_, NO_CLASS) for class_ in present), NO_CLASS])[codes[records]]
        rows = np.flatnonzero(given != NO_CLASS)
        if not len(rows):
            raise CuratorError("None of its records has a label that is among its columns.")
        beliefs, calibration = _calibrated(matrix, rows, given[rows], progress)
    _, suggested = beliefs.verdicts(given[rows], calibration.confusion)
    missed = int(np.count_nonzero(codes != NO_CLASS)) - len(rows)
    gap = f"Wrong labels were not sought in {counted(missed, 'record')} that lack a row or a column."
    gaps = (gap,) if missed else ()
    return Opinions(title, records[rows], None, classes, beliefs, calibration.confusion, suggested, gaps)


def _calibrated(matrix: Array, rows: Ints, given: Ints, progress: Progress) -> tuple[Beliefs, Calibration]:
    class_count = matrix.shape[1]
    calibration = Calibration.first_guess(class_count, sharpness=1)
    sample = sample_of(len(rows), class_count)
    scores = _logarithms(matrix, rows[sample])
    if len(rows) >= _FEWEST_TO_CALIBRATE and len(np.unique(given)) > 1:
        require_better_than_chance(np.exp(scores), given[sample])
        calibration = calibration.fitted(scores, given[sample])
    beliefs = Beliefs.empty(len(rows), class_count)
    for start in progress.over(range(0, len(rows), BLOCK_ROWS)):
        part = slice(start, start + BLOCK_ROWS)
        beliefs.fill(part, softmax(calibration.sharpness * _logarithms(matrix, rows[part])), given[part])
    return beliefs, calibration


def _logarithms(matrix: Array, rows: Ints) -> Array:
    block = matrix[rows]
    is_sound = are_probabilities(block)
    if not is_sound.all():
        raise CuratorError(
            f"Row {rows[is_sound.argmin()]} does not hold probabilities, which add up to 1. "
            "Apply a softmax to logits."
        )
    return np.asarray(np.log(np.maximum(block.astype(np.float32), _LEAST_PROBABILITY)))


def _records_of_rows(count: int, records: Ints | None, query: Query) -> Ints:
    total = len(query.current())
    has = f"{query.snapshot.dataset.name} has {counted(total, 'record')}"
    if records is None:
        if count not in (total, len(query.on_disk)):
            raise CuratorError(
                f"It has {counted(count, 'row')}, but {has}. It needs a row for each, in order."
            )
        return np.arange(count)
    if records.max() >= total:
        raise CuratorError(f"It names record {records.max()}, but {has}, counted from 0.")
    if (repeats := np.bincount(records)).max() > 1:
        raise CuratorError(f"It has several rows for record {repeats.argmax()}.")
    return records


def _named_classes(
    header: Sequence[str], present: Sequence[ObjectClass], names: Mapping[int, str]
) -> list[ObjectClass]:
    """Find each column's class by its name or id."""
    known = [*(ObjectClass(id_, name) for id_, name in names.items()), *present]
    by_text = {str(each.id): each for each in known if each.id is not None}
    by_text |= {each.name: each for each in known if each.name}
    if all(each.id is not None for each in present):
        unused = (text for text in header if text not in by_text and re.fullmatch("-?[0-9]{1,18}", text))
        by_text |= {text: ObjectClass(int(text), None) for text in unused}
    if unknown := [f"“{text}”" for text in header if text not in by_text]:
        raise CuratorError(
            f"These columns are no classes of the dataset: {first_few(unknown)}. "
            f"It has {first_few([class_title(each) for each in present])}."
        )
    classes = [by_text[text] for text in header]
    if len(set(classes)) < len(classes):
        raise CuratorError("Two of its columns are of one class.")
    return classes


def _implied(count: int, present: Sequence[ObjectClass], names: Mapping[int, str]) -> list[ObjectClass]:
    """Take unnamed columns for the ids from 0, or else for the classes in sorted order."""
    by_id = {each.id: each for each in present if each.id is not None}
    if len(by_id) == len(present):
        for ids in (range(count), sorted(names), sorted(by_id)):
            if len(ids) == count and by_id.keys() <= set(ids):
                return [by_id.get(id_, ObjectClass(id_, names.get(id_))) for id_ in ids]
    elif count == len(present):
        return sorted(present, key=class_title)
    raise CuratorError(
        f"It has {counted(count, 'column')}, but the labels have {counted(len(present), 'class')}. "
        "Name the classes in the first line of a CSV file."
    )
