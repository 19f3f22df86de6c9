"""An HDF5 file as records: the rows of its largest array, and of those that have as many."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from curator.arrays import Buffer, Mask, Ragged
from curator.containers.files import FileStream
from curator.containers.hdf5 import library
from curator.containers.hdf5.blocks import Cells, ColumnReader
from curator.containers.hdf5.rows import FILE_BYTES, MESSAGE, TEXT, Column, RowFormat, parse_column
from curator.containers.source import (
    BATCH_RECORDS,
    MAX_RECORD_BYTES,
    Batch,
    Damage,
    DamagedRecord,
    Form,
    Schema,
    Source,
    Unrecognised,
    past_limit,
)
from curator.containers.streams import Stream
from curator.errors import CuratorError
from curator.jobs.protocol import Values
from curator.text import counted, first_few, size_text

_MOST_INFLATION = 2000
"""GZIP packs no more than 1,032 bytes into one, so a file that declares more lacks its rows."""
_ALWAYS_ALLOWED_BYTES = 16 << 20
_MOST_FILES = 64


@dataclass(frozen=True)
class Template:
    """The file whose chunks, filters, attributes and other arrays a new one takes over."""

    path: Path | None = field(default=None, compare=False)


class Hdf5Source(Source):
    """The rows of one file."""

    has_arrays = True

    def __init__(self, path: Path, stream: FileStream, survey: Values) -> None:
        """`survey` is the answer of `tasks.survey.describe`."""
        columns = tuple(parse_column(*each["column"]) for each in survey["columns"])
        self.row_format = RowFormat(columns)
        schema = Schema(MESSAGE, self.row_format.header)
        form = Form(library.NAME, survey["compression"], schema=schema, options=Template(path))
        super().__init__(path, form, [path], [stream])
        self._stream = stream
        self._numbers = range(survey["count"])
        """The file's rows that make up this source."""
        self._readers = [
            ColumnReader(stream, column, len(self), each["offset"], each["chunk_rows"])
            for column, each in zip(columns, survey["columns"], strict=True)
        ]
        self._extras: list[str] = survey["extras"]
        self.uncopied: list[str] = survey["uncopied"]
        """What keeps its meaning only while the file is changed in place, and no row moves."""
        self._row_bytes = len(self.row_format.header) + sum(each.row_bytes for each in columns)
        if survey["unshown"]:
            self.notes.append(
                f"A record is a row of each array that has {counted(len(self), 'row')}. "
                f"Not shown: {first_few(survey['unshown'])}."
            )
        self._require_plausible_size()

    def __len__(self) -> int:
        return len(self._numbers)

    def read(self, number: int) -> bytes:
        batch = self.batch(number, number + 1)
        if not batch.sound[0]:
            raise DamagedRecord(f"{self.payload_damage(number)}.")
        return batch.payload(0)

    def batch(self, start: int, stop: int) -> Batch:
        rows, columns = self._read_columns(self._readers, start, stop)
        return replace(self._join(start, columns), sound=self._sound(rows), framing=self.form)

    def array_batches(self, unneeded: Collection[str]) -> Iterator[tuple[range, Mapping[str, Cells] | None]]:
        readers = [each for each in self._readers if not (each.is_plain and each.column.name in unneeded)]
        start = 0
        while start < len(self):
            rows, columns = self._read_columns(readers, start, len(self))
            read = {reader.column: cells for reader, cells in zip(readers, columns, strict=True)}
            arrays = {each.name: _typed(each, len(rows), read.get(each)) for each in self.row_format.columns}
            yield range(start, start + len(rows)), arrays if self._sound(rows).all() else None
            start += len(rows)

    def payload_damage(self, number: int) -> Damage:
        return next(damage for rows, damage in self._faults() if self._numbers[number] in rows)

    def left_out_of(self, form: Form | None) -> Sequence[str]:
        template = form.options if form else None
        is_template = isinstance(template, Template) and template.path == self.path
        return self.uncopied if is_template else [*self._extras, *self.uncopied]

    def index_buffers(self, start: int, stop: int) -> list[bytes]:
        numbers = self._numbers[start:stop]
        return [np.array([numbers.start, numbers.stop], np.int64).tobytes()]

    def close(self) -> None:
        self._stream.close()
        for reader in self._readers:
            reader.forget()

    def _index_more(self) -> None:
        return None

    def _restore(self, buffers: Sequence[Buffer]) -> None:
        self._numbers = range(*np.frombuffer(buffers[0], np.int64).tolist())

    def _read_columns(
        self, readers: Sequence[ColumnReader], start: int, stop: int
    ) -> tuple[range, list[Cells]]:
        """Read as many records as make a batch. Return which rows of the file they are, and their cells."""
        row_bytes = sum(reader.column.row_bytes for reader in readers)
        holds_files = any(each.column.shape is None and each.column.dtype == FILE_BYTES for each in readers)
        most = _MOST_FILES if holds_files else BATCH_RECORDS
        count = min(max(self.batch_bytes // max(row_bytes, 1), 1), most)
        rows = self._numbers[start : min(stop, start + count)]
        columns = []
        for reader in readers:
            columns.append(reader.read(rows.start, rows.stop))
            rows = rows[: len(columns[-1])]
        return rows, [cells[: len(rows)] for cells in columns]

    def _join(self, first: int, columns: Sequence[Cells]) -> Batch:
        """Make a payload of each row."""
        if not self.row_format.is_fixed:
            rows = zip(*columns, strict=True)
            return Batch.of(first, [self.row_format.pack([cell.data for cell in row]) for row in rows])
        count = len(columns[0])
        headers = np.tile(np.frombuffer(self.row_format.header, np.uint8), (count, 1))
        payloads = np.hstack([headers, *map(np.asarray, columns)])
        sizes = np.full(count, self._row_bytes)
        return Batch(first, payloads.ravel().data, sizes.cumsum() - sizes, sizes, np.ones(count, bool))

    def _faults(self) -> list[tuple[range, Damage]]:
        return [fault for reader in self._readers for fault in reader.faults.copy().items()]

    def _sound(self, rows: range) -> Mask:
        sound = np.ones(len(rows), bool)
        for bad, _ in self._faults():
            sound[max(bad.start - rows.start, 0) : max(bad.stop - rows.start, 0)] = False
        return sound

    def _require_plausible_size(self) -> None:
        if self._row_bytes > MAX_RECORD_BYTES:
            raise CuratorError(f"Cannot read {self.path}: {past_limit(self._row_bytes)}.")
        declared = len(self) * max(self._row_bytes - len(self.row_format.header), 1)
        if declared > max(self.size * _MOST_INFLATION, _ALWAYS_ALLOWED_BYTES):
            raise CuratorError(
                f"{self.path} declares {size_text(declared)} of rows, and has only {size_text(self.size)}. "
                "It is corrupt, or its rows were never written."
            )


def _typed(column: Column, count: int, cells: Cells | None) -> Cells:
    """Give rows their type and shape. Without cells they are zeros, which take no memory."""
    if isinstance(cells, Ragged):
        return cells.view("S1" if column.dtype == TEXT else column.dtype)
    shape = (count, *(column.shape or ()))
    if cells is None or not column.row_bytes:
        return np.broadcast_to(np.zeros(shape[1:], column.dtype), shape)
    return cells.view(column.dtype).reshape(shape)


def recognise(path: Path, stream: Stream, head: bytes) -> Hdf5Source | None:
    """Open a file that begins with HDF5's signature."""
    if not head.startswith(library.SIGNATURE):
        return None
    if not isinstance(stream, FileStream):
        raise Unrecognised(f"{path} is an HDF5 file, which opens only from a disk. Download it first.")
    try:
        library.EXTRA.require("Opening it")
        survey = library.read("survey.describe", path=str(path.absolute()))
    except CuratorError as error:
        raise Unrecognised(f"Cannot read the HDF5 file {path}. {error}") from error
    stream.require_at_path()
    return Hdf5Source(path, stream, survey)
