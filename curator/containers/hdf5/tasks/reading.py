"""Reading rows that do not lie plainly in the file."""

import itertools
from contextlib import suppress

import h5py
import numpy as np

from curator.arrays import Array, Ragged
from curator.containers.hdf5.blocks import Cells
from curator.containers.hdf5.tasks.arrays import StoredArray
from curator.containers.hdf5.tasks.survey import LIBRARY_ERRORS, Contents, opened
from curator.jobs import Progress
from curator.jobs.protocol import Values

Fault = tuple[int, int, int, int]
"""The first and last of some unreadable rows, and where the damage begins and ends in the file."""


def read_rows(progress: Progress, path: str, name: str, start: int, stop: int) -> Values:
    """Read rows of one array. Those that cannot be read are blank, and are listed."""
    with opened(path) as file:
        array = Contents(file).columns[name]
        faults: list[Fault] = []
        try:
            cells = array.read(start, stop)
        except LIBRARY_ERRORS:
            cells = _read_by_chunks(array, start, stop, faults)
        if isinstance(cells, Ragged):
            return {"data": cells.values, "edges": np.r_[0, cells.lengths.cumsum()], "faults": faults}
        return {"data": cells, "faults": faults}


def _read_by_chunks(array: StoredArray, start: int, stop: int, faults: list[Fault]) -> Cells:
    assert array.column
    step = array.chunks[0] if array.chunks else 1
    edges = [start, *range(start - start % step + step, stop, step), stop]
    cells: list[Array] = []
    for first, end in itertools.pairwise(edges):
        try:
            cells.extend(array.read(first, end))
        except LIBRARY_ERRORS:
            cells.extend(np.zeros((end - first, array.column.row_bytes), np.uint8))
            faults.append((first, end - 1, *_find_bad_chunk(array, first)))
    return Ragged.of(cells) if array.column.shape is None else np.array(cells)


def _find_bad_chunk(array: StoredArray, row: int) -> tuple[int, int]:
    """Find the bytes of the first of a row's chunks that cannot be read. Zeros if the file does not tell."""
    if array.chunks is None:
        return 0, 0
    dataset = h5py.Dataset(array.id)
    across = [range(0, side, step) for side, step in zip(dataset.shape[1:], array.chunks[1:], strict=True)]
    for corner in itertools.product([row - row % array.chunks[0]], *across):
        try:
            dataset[corner]
        except LIBRARY_ERRORS:
            with suppress(*LIBRARY_ERRORS):
                chunk = array.id.get_chunk_info_by_coord(corner)
                return chunk.byte_offset, chunk.byte_offset + chunk.size
    return 0, 0
