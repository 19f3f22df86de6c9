"""Writing a file from a template's rows and a working file's payloads.

`origins` has a number for each row to write: its row in the template, or a negative one for the next payload.
"""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np

from curator.arrays import Array, Buffer, Ints, runs
from curator.containers.hdf5.rows import RowFormat, parse_column
from curator.containers.hdf5.tasks.arrays import StoredArray
from curator.containers.hdf5.tasks.structure import create_arrays
from curator.containers.hdf5.tasks.survey import Contents, opened
from curator.errors import explaining
from curator.jobs import Progress
from curator.jobs.protocol import Values

_BLOCK_BYTES = 32 << 20
_MOST_BLOCK_BYTES = 256 << 20
_MOST_BLOCK_ROWS = 1 << 16
_MOST_RAGGED_ROWS = 256

Row = dict[str, Buffer]


def edit_copy(progress: Progress, path: str, template: str, spool: str, origins: Ints) -> Values:
    """Copy the template, and assign the values that differ. No row moves."""
    _copy_file(Path(template), Path(path), progress.part(0, 0.5))
    with opened(path, "r+") as file, Path(spool).open("rb") as payloads:
        new_rows = _rows_in(payloads)
        arrays = list(Contents(file).columns.values())
        for block in _blocks(arrays, len(origins), progress.part(0.5, 1)):
            numbers = block.start + np.flatnonzero(origins[block] < 0)
            rows = list(itertools.islice(new_rows, len(numbers)))
            for array in arrays if rows else ():
                _assign_changed(array, numbers, [row[array.name] for row in rows])
    return {}


def write_new(
    progress: Progress,
    path: str,
    template: str | None,
    spool: str,
    origins: Ints,
    columns: list[Any],
    compression: str,
) -> Values:
    """Write a file that has these rows, and everything else that the template has."""
    with ExitStack() as files:
        old = Contents(files.enter_context(opened(template))) if template else None
        old_arrays = old.columns if old else {}
        old_columns = tuple(array.column for array in old_arrays.values() if array.column)
        wanted = tuple(parse_column(*column) for column in columns) or old_columns
        file = files.enter_context(opened(path, "w"))
        arrays = create_arrays(file, wanted, len(origins), compression, old)
        new_rows = _rows_in(files.enter_context(Path(spool).open("rb")))
        for block in _blocks(arrays, len(origins), progress):
            is_new = origins[block] < 0
            rows = list(itertools.islice(new_rows, int(is_new.sum())))
            for array in arrays:
                new = (row.get(array.name, b"") for row in rows)
                kept = _cells_at(old_arrays.get(array.name), origins[block][~is_new])
                array.write(block.start, [next(new) if flag else next(kept) for flag in is_new.tolist()])
    return {}


def _assign_changed(array: StoredArray, numbers: Ints, cells: Sequence[Buffer]) -> None:
    """Write those of these rows that differ, so that no other chunk is packed again."""
    old = _cells_at(array, numbers)
    changed = {
        number: cell
        for number, cell, before in zip(numbers.tolist(), cells, old, strict=True)
        if bytes(cell) != before.tobytes()
    }
    for first, stop in runs(np.array(list(changed), np.int64)):
        array.write(first, [changed[number] for number in range(first, stop)])


def _cells_at(array: StoredArray | None, numbers: Ints) -> Iterator[Array]:
    """Yield the rows that have these ascending numbers. Neighbours are read together."""
    if array is None or not len(numbers):
        return
    size = _block_rows([array])
    for group in np.split(numbers, np.flatnonzero(np.diff(numbers // size)) + 1):
        first = int(group[0])
        cells = list(array.read(first, int(group[-1]) + 1))
        yield from (cells[number - first] for number in group.tolist())


def _blocks(arrays: Sequence[StoredArray], count: int, progress: Progress) -> Iterator[slice]:
    size = _block_rows(arrays)
    for start in range(0, count, size):
        progress.update(start, count)
        yield slice(start, start + size)


def _block_rows(arrays: Sequence[StoredArray]) -> int:
    """Choose how many rows to handle at once: whole chunks of the widest array, if they fit in memory."""
    columns = {array: array.column for array in arrays if array.column}
    row_bytes = max(sum(column.row_bytes for column in columns.values()), 1)
    is_ragged = any(column.shape is None for column in columns.values())
    rows = min(max(_BLOCK_BYTES // row_bytes, 1), _MOST_RAGGED_ROWS if is_ragged else _MOST_BLOCK_ROWS)
    widest = max(columns, key=lambda array: columns[array].row_bytes, default=None)
    band = widest.chunks[0] if widest and widest.chunks else 1
    return rows + -rows % band if band * row_bytes <= _MOST_BLOCK_BYTES else rows


def _rows_in(spool: IO[bytes]) -> Iterator[Row]:
    while length := spool.read(8):
        payload = spool.read(int.from_bytes(length, "little"))
        row_format = RowFormat.of(payload)
        names = (column.name for column in row_format.columns)
        yield dict(zip(names, row_format.unpack(payload), strict=True))


def _copy_file(source: Path, target: Path, progress: Progress) -> None:
    with explaining(f"copy {source}"), source.open("rb") as reading, target.open("wb") as writing:
        size = source.stat().st_size
        while block := reading.read(_BLOCK_BYTES):
            writing.write(block)
            progress.update(reading.tell(), size)
