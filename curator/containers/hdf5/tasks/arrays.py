"""One array of an open file: how it is stored, and the bytes of its rows."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import h5py
import numpy as np
from h5py import h5d, h5s, h5t, h5z

from curator.arrays import Array, Buffer, Ragged
from curator.containers.hdf5.blocks import Cells
from curator.containers.hdf5.rows import TEXT, Column

_BUILT_IN_FILTERS = {
    h5z.FILTER_DEFLATE,
    h5z.FILTER_SHUFFLE,
    h5z.FILTER_FLETCHER32,
    h5z.FILTER_SZIP,
    h5z.FILTER_NBIT,
    h5z.FILTER_SCALEOFFSET,
    h5z.FILTER_LZF,
}
_RAGGED_ROW_BYTES = 64
"""What a row of unknown length counts as, when the largest array is sought."""


class StoredArray:
    """An HDF5 dataset. Unless `is_elsewhere` is false, not even its shape may be asked for."""

    def __init__(self, name: str, identifier: Any) -> None:
        self.name = name
        self.id = identifier
        self.type = identifier.get_type()
        self.storage = identifier.get_create_plist()

    @property
    def is_elsewhere(self) -> bool:
        """Whether its values are in other files."""
        return bool(self.storage.get_layout() == h5d.VIRTUAL or self.storage.get_external_count())

    @cached_property
    def filters(self) -> list[int]:
        return [self.storage.get_filter(index)[0] for index in range(self.storage.get_nfilters())]

    @property
    def needs_plugin(self) -> bool:
        return not _BUILT_IN_FILTERS.issuperset(self.filters)

    @property
    def compression(self) -> str:
        return "gzip" if h5z.FILTER_DEFLATE in self.filters else "none"

    @cached_property
    def rows(self) -> int | None:
        """Its length, or None for a single value."""
        shape = self.id.shape
        return shape[0] if shape else None

    @cached_property
    def column(self) -> Column | None:
        """What its rows are, or None if Curator cannot read them."""
        if self.rows is None or self.needs_plugin or has_references(self.type):
            return None
        shape = self.id.shape[1:]
        if not has_variable_size(self.type):
            return Column(self.name, _plain_dtype(self.type), shape)
        if any(side != 1 for side in shape):
            return None
        if self.type.get_class() == h5t.STRING:
            return Column(self.name, TEXT, None)
        item = _plain_dtype(self.type.get_super()) if self.type.get_class() == h5t.VLEN else ""
        is_number = item and np.dtype(item).kind in "iuf" and np.dtype(item).isnative
        return Column(self.name, item, None) if is_number else None

    @property
    def weight(self) -> tuple[int, int]:
        """Roughly the bytes that it holds, and those in one row."""
        assert self.column and self.rows is not None
        row_bytes = _RAGGED_ROW_BYTES if self.column.shape is None else self.column.row_bytes
        return self.rows * row_bytes, row_bytes

    @property
    def chunks(self) -> tuple[int, ...] | None:
        return self.storage.get_chunk() if self.storage.get_layout() == h5d.CHUNKED else None

    @property
    def offset(self) -> int | None:
        """Where its rows lie end to end in the file, if they do."""
        assert self.column and self.rows is not None
        size = self.rows * self.column.row_bytes
        is_plain = self.storage.get_layout() == h5d.CONTIGUOUS and 0 < size == self.id.get_storage_size()
        return self.id.get_offset() if is_plain else None

    def read(self, start: int, stop: int) -> Cells:
        """Read rows, with no conversion."""
        assert self.column
        if self.column.shape is None:
            dtype = self.column.dtype
            values = h5py.Dataset(self.id)[start:stop].ravel()
            lengths = np.fromiter(map(len, values), np.int64, len(values))
            data = np.frombuffer(b"".join(values), np.uint8)
            return Ragged(data, np.r_[0, lengths.cumsum()] * max(np.dtype(dtype).itemsize, 1))
        matrix = np.zeros((stop - start, self.column.row_bytes), np.uint8)
        if matrix.size:
            self.id.read(*self._spaces(start, stop), matrix, self.type)
        return matrix

    def write(self, start: int, cells: Sequence[Buffer | Array]) -> None:
        """Write rows, with no conversion."""
        assert self.column
        if self.column.shape is None:
            dataset = h5py.Dataset(self.id)
            dtype = self.column.dtype
            for row, cell in enumerate(cells, start):
                place = (row, *[0] * (dataset.ndim - 1))
                dataset[place] = bytes(cell) if dtype == TEXT else np.frombuffer(cell, dtype)
        elif self.column.row_bytes:
            data = np.frombuffer(b"".join(map(bytes, cells)), np.uint8)
            self.id.write(*self._spaces(start, start + len(cells)), data, self.type)

    def _spaces(self, start: int, stop: int) -> tuple[Any, Any]:
        """Select rows in memory and in the file."""
        shape = (stop - start, *self.id.shape[1:])
        in_file = self.id.get_space()
        in_file.select_hyperslab((start, *[0] * (len(shape) - 1)), shape)
        return h5s.create_simple(shape), in_file


def has_references(datatype: Any) -> bool:
    """Whether values of this type point at places in their file."""
    return bool(datatype.detect_class(h5t.REFERENCE))


def has_variable_size(datatype: Any) -> bool:
    """Whether values of this type are kept apart from their array."""
    kind = datatype.get_class()
    if kind == h5t.STRING:
        return bool(datatype.is_variable_str())
    if kind == h5t.COMPOUND:
        return any(has_variable_size(datatype.get_member_type(at)) for at in range(datatype.get_nmembers()))
    return bool(kind == h5t.VLEN or (kind == h5t.ARRAY and has_variable_size(datatype.get_super())))


def _plain_dtype(datatype: Any) -> str:
    """Name the NumPy type whose bytes mean the same, or else so many opaque bytes."""
    kind = datatype.get_class()
    size = datatype.get_size()
    if kind == h5t.ENUM:
        return _plain_dtype(datatype.get_super())
    if kind == h5t.STRING:
        return f"|S{size}"
    if kind in (h5t.INTEGER, h5t.FLOAT) and size in (1, 2, 4, 8):
        dtype = datatype.dtype
        is_one_byte_integer = size == 1 and kind == h5t.INTEGER and datatype.get_precision() == 8
        if is_one_byte_integer or h5t.py_create(dtype) == datatype:
            return str(dtype.str)
    return f"|V{size}"
