"""The CSV file of class probabilities."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curator.arrays import Array, Ints, Mask
from curator.errors import CuratorError, explaining, naming, require_file
from curator.text import decode_text, read_text

_MOST_BYTES = 512 << 20
_PEEKED_BYTES = 1 << 18
_SUM_TOLERANCE = 0.05
_SEPARATOR_LINE = re.compile(r"sep=[,;\t]")
"""Excel's way to name the separator."""


@dataclass(frozen=True, eq=False)
class ProbabilityTable:
    values: Array
    header: Sequence[str] | None
    """The class of each column, if the first line names them."""
    records: Ints | None
    """The record of each row, if a column gives them."""


def are_probabilities(rows: Array) -> Mask:
    """Say which rows are not negative, and add up to about 1."""
    with np.errstate(all="ignore"):
        sums = rows.sum(axis=1, dtype=np.float64)
        return np.asarray((rows >= 0).all(axis=1) & (np.abs(sums - 1) <= _SUM_TOLERANCE))


def read_table(path: Path) -> ProbabilityTable:
    require_file(path)
    text = read_text(path, _MOST_BYTES)
    with naming(path.name):
        return _parse(text.splitlines())


def begins_like_probabilities(path: Path) -> bool:
    """Tell such a file from a table of boxes or labels, by its first lines."""
    with explaining(f"read {path}"), path.open("rb") as file:
        lines = decode_text(file.read(_PEEKED_BYTES)).text.splitlines()
    try:
        values = _parse(lines[:3]).values
    except CuratorError:
        return False
    return values.shape[1] > 1 and bool(are_probabilities(values).any())


def _parse(lines: Sequence[str]) -> ProbabilityTable:
    if lines and _SEPARATOR_LINE.fullmatch(lines[0]):
        lines = ["", *lines[1:]]
    first = next((line for line in lines if line.strip()), "")
    delimiter = next((each for each in "\t;" if each in first), ",")
    header = None
    rows: list[Array] = []
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if not "".join(cells).strip():
                continue
            while not cells[-1].strip():
                cells.pop()
            if header is None and not rows and _is_header(cells, delimiter):
                header = [cell.strip() for cell in cells]
                continue
            width = len(header or (rows[0] if rows else cells))
            if len(cells) != width:
                raise CuratorError(f"Line {reader.line_num} has {len(cells):,} values, and not {width:,}.")
            rows.append(_numbers(cells, delimiter))
    except (ValueError, csv.Error) as error:
        raise CuratorError(f"Line {reader.line_num} holds something that is no number.") from error
    if not rows:
        raise CuratorError("It holds no rows of numbers.")
    values = np.stack(rows)
    column = _record_column(header) if header else None
    if header is None or column is None:
        return ProbabilityTable(values, header, None)
    classes = header[:column] + header[column + 1 :]
    return ProbabilityTable(np.delete(values, column, axis=1), classes, _record_numbers(values[:, column]))


def _record_column(header: Sequence[str]) -> int | None:
    """Find the column of record numbers. pandas puts its index first, with no title."""
    titles = [title.lower() for title in header]
    if not titles[0]:
        return 0
    return titles.index("record") if "record" in titles else None


def _numbers(cells: Sequence[str], delimiter: str) -> Array:
    return np.array(cells if delimiter == "," else [cell.replace(",", ".") for cell in cells], np.float64)


def _is_header(cells: Sequence[str], delimiter: str) -> bool:
    """Whether these are names, or ids, which are whole numbers that all differ."""
    try:
        _numbers(cells, delimiter)
    except ValueError:
        return True
    return all(re.fullmatch(r"\s*-?[0-9]+\s*", cell) for cell in cells) and len(set(cells)) == len(cells)


def _record_numbers(values: Array) -> Ints:
    is_sound = (values >= 0) & (values < 2**31) & (values == np.floor(values))
    if not is_sound.all():
        raise CuratorError(f"{values[is_sound.argmin()]:g} is not the number of a record.")
    return values.astype(np.int64)
