"""Reading embeddings from a .npy file or from a feature, and refusing those that do not fit."""

from __future__ import annotations

from dataclasses import replace
from os import SEEK_END
from pathlib import Path
from typing import Literal

import numpy as np

from curator.arrays import Array, Floats, Ints, Mask
from curator.dataset.columns import arrow, features
from curator.document.query import Query
from curator.document.query.rereading import whole_features
from curator.embeddings.items import Items
from curator.embeddings.vectors import BLOCK_ROWS, Embeddings, embeddings_of, normalise
from curator.errors import CuratorError, explaining, naming, require_file
from curator.jobs import SILENT, Progress
from curator.messages import Kind
from curator.text import counted

MOST_DIMENSIONS = 8192
_MAGIC = b"\x93NUMPY"
RowsOf = Literal["record", "box"]
TRAILERS: dict[RowsOf, bytes] = {
    "record": b"\ncurator 1: a row for each record\n",
    "box": b"\ncurator 1: a row for each box\n",
}
"""What Curator's own files end in. NumPy reads no further than the last row."""


def read_embeddings(source: str | Path, query: Query, progress: Progress = SILENT) -> Embeddings:
    """Read the feature of this name, or else the file."""
    if isinstance(source, str) and source in query.current().feature_counts:
        return _read_feature(source, query, progress)
    path = Path(source)
    with explaining(f"read {path}"):
        if isinstance(source, str) and not path.suffix and not path.exists():
            raise CuratorError(
                f"“{source}” is neither a file nor a feature of {query.snapshot.dataset.name}."
            )
    matrix = open_matrix(path)
    return embeddings_from(matrix, path.name, query, progress, str(path.absolute()), _stated_rows(path))


def _stated_rows(path: Path) -> RowsOf | None:
    with explaining(f"read {path}"), path.open("rb") as file:
        size = file.seek(0, SEEK_END)
        file.seek(max(size - max(map(len, TRAILERS.values())), 0))
        end = file.read()
    return next((rows_of for rows_of, trailer in TRAILERS.items() if end.endswith(trailer)), None)


def embeddings_from(
    matrix: Array,
    title: str,
    query: Query,
    progress: Progress = SILENT,
    source: str | None = None,
    rows_of: RowsOf | None = None,
) -> Embeddings:
    """Take a row for each record, or for each box. A row that is all NaN stands for none."""
    with naming(title):
        require_matrix(matrix)
        _require_width(matrix.shape[1])
        records, boxes = _owners_of_rows(len(matrix), query, rows_of)
        # They are copied, since a mapped file that is written again would end the process.
        vectors = np.empty(matrix.shape, np.float16)
        is_given = np.empty(len(matrix), bool)
        for start in progress.over(range(0, len(matrix), BLOCK_ROWS)):
            part = slice(start, start + BLOCK_ROWS)
            vectors[part], is_given[part] = _unit_rows(matrix[part], start + np.arange(BLOCK_ROWS), "Row")
        return _of_given_rows(
            Embeddings(title, vectors, records, boxes, source, rows_of is not None), is_given
        )


def readings_of(embeddings: Embeddings, query: Query) -> list[Embeddings]:
    """Where each record has one box, the rows of the boxes serve for the records too."""
    has_one_each = np.array_equal(embeddings.records, np.arange(len(query.current())))
    if embeddings.boxes is None or not has_one_each or embeddings_of(query.snapshot):
        return [embeddings]
    return [embeddings, replace(embeddings, boxes=None)]


def guesses_about(embeddings: Embeddings, query: Query) -> list[str]:
    """Say so if rows were taken for the records' where they could as well be the boxes'."""
    if embeddings.is_kind_stated:
        return []
    items = Items(query.current(), are_boxes=True)
    owners = items.records[items.first_frame]
    could_be_boxes = len(owners) == len(query.current()) and not np.array_equal(
        owners, np.arange(len(owners))
    )
    if embeddings.boxes is not None or embeddings.source in (None, embeddings.title) or not could_be_boxes:
        return []
    return [
        f"There are as many boxes as records. The rows of {embeddings.title} were taken for the records'."
    ]


def open_matrix(path: Path) -> Array:
    """Map a .npy file of rows. Nothing in it is unpickled."""
    require_file(path)
    with explaining(f"read {path}"), naming(path.name):
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise CuratorError("It is no .npy file. Write one with numpy.save.")
        try:
            matrix: Array = np.load(path, mmap_mode="r", allow_pickle=False)
        except OSError:
            raise
        except Exception as error:  # NumPy's reader of headers raises many kinds.
            raise CuratorError(
                "It is damaged, is cut short, or holds Python objects, not numbers."
            ) from error
        require_matrix(matrix)
    return matrix


def require_matrix(matrix: Array) -> None:
    if matrix.dtype.kind not in "fiu":
        raise CuratorError(f"It holds {matrix.dtype}, not numbers.")
    if matrix.ndim != 2:
        raise CuratorError(f"Its shape is {matrix.shape}, and not rows × columns.")


def _require_width(width: int) -> None:
    if not 2 <= width <= MOST_DIMENSIONS:
        raise CuratorError(f"An embedding takes 2 to {MOST_DIMENSIONS:,} numbers, and these have {width:,}.")


def _owners_of_rows(count: int, query: Query, rows_of: RowsOf | None) -> tuple[Ints, Floats | None]:
    """Tell by their number whether rows are of the records or of the boxes: on disk, or else as edited."""
    layout = query.snapshot.layout
    is_of_records = rows_of != "box" and count in (len(query.on_disk), len(query.current()))
    for columns in (query.on_disk, query.current()):
        items = Items(columns, are_boxes=True)
        if count and count == len(items.first_frame):
            records = items.records[items.first_frame]
            has_one_each = np.array_equal(records, np.arange(count))
            labels_boxes = has_one_each and layout.has_box_classes and not layout.label.feature
            if labels_boxes or (not is_of_records and rows_of != "record"):
                return records, items.corners(items.first_frame)
    if is_of_records:
        return np.arange(count), None
    stated = f", one for each {rows_of}" if rows_of else ""
    boxes = f" and {counted(len(items.first_frame), 'box')}" if layout.boxes else ""
    raise CuratorError(
        f"It has {counted(count, 'row')}{stated}, but {query.snapshot.dataset.name} has "
        f"{counted(len(query.current()), 'record')}{boxes}. It needs a row for each, in order."
    )


def _unit_rows(block: Array, numbers: Ints, noun: str) -> tuple[Array, Mask]:
    """Scale rows to length 1, and say which of them are given. `numbers` name them in a refusal."""
    block = np.array(block, np.float64)
    is_given = ~np.isnan(block).all(axis=1)
    block[~is_given] = 0
    largest = np.abs(block).max(axis=1)
    if not np.isfinite(largest).all():
        raise CuratorError(f"{noun} {numbers[np.isfinite(largest).argmin()]} holds NaN or infinity.")
    is_given &= largest > 0
    block[is_given] /= largest[is_given, None]
    return normalise(block), is_given


def _of_given_rows(embeddings: Embeddings, is_given: Mask) -> Embeddings:
    if not is_given.any():
        raise CuratorError("It holds nothing but zeros and NaN.")
    if is_given.all():
        return embeddings
    boxes = None if embeddings.boxes is None else embeddings.boxes[is_given]
    vectors = embeddings.vectors[is_given]
    return replace(embeddings, vectors=vectors, records=embeddings.records[is_given], boxes=boxes, memo={})


def _read_feature(name: str, query: Query, progress: Progress) -> Embeddings:
    """Read a list of floats from each record that has one."""
    table = query.current().wide_feature(name)
    lengths = arrow.numbers(table[features.length_column(name)])
    records = np.flatnonzero(lengths)
    with naming(f"“{name}”"):
        if list(features.lists_by_kind(table, name)) != [Kind.FLOAT] or not len(records):
            raise CuratorError("An embedding must be a list of floats.")
        width = int(lengths[records[0]])
        if len(odd := records[lengths[records] != width]):
            raise CuratorError(
                f"It has {counted(width, 'value')} in record {records[0]}, "
                f"but {lengths[odd[0]]:,} in record {odd[0]}."
            )
        _require_width(width)
        vectors = np.empty((len(records), width), np.float16)
        is_given = np.zeros(len(records), bool)
        for batch in whole_features(query.snapshot, records, [name], progress):
            numbers = arrow.numbers(batch["record"])
            values = arrow.unchunk(batch[features.values_column(name, Kind.FLOAT)]).flatten()
            rows = np.searchsorted(records, numbers)
            block = arrow.numbers(values, np.nan).reshape(len(numbers), width)
            vectors[rows], is_given[rows] = _unit_rows(block, numbers, "Record")
        return _of_given_rows(Embeddings(name, vectors, records, source=name), is_given)
