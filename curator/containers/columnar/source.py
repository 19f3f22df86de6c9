"""What Parquet and Arrow sources share: rows in groups, whose large values are read one by one.

A group is a Parquet row group or an Arrow record batch. Where its images lie uncompressed in the file, the
other columns are read without them. One image then costs one read, and a scan reads only their headers.
"""

from __future__ import annotations

import bisect
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from curator.arrays import Buffer, Ints, Mask
from curator.containers.columnar import class_names, payloads
from curator.containers.columnar.types import (
    ARROW_ERRORS,
    ArrowArray,
    ArrowSchema,
    RecordBatch,
    converter_for,
    is_binary,
    leaves_in,
)
from curator.containers.revisions import Reader
from curator.containers.source import Batch, Damage, DamagedRecord, Form, Source, StatedClasses
from curator.containers.streams import FileStream, Stream, read_pieces
from curator.errors import CuratorError

NULL_VALUE = -1
DAMAGED_VALUE = -2
"""These stand in `Spans.sizes`."""
LARGE_VALUE_BYTES = 2048
"""A column of smaller values is read more quickly as a whole."""
MAX_ROWS = 1 << 31
_ROWS_IN_SKETCH = 4096
_UNREADABLE = "its rows cannot be read"

FieldPath = tuple[str, ...]


class Spans(NamedTuple):
    """Where the values of one field lie in the file."""

    starts: Ints
    sizes: Ints


Locator = Callable[[int, int], Spans]
"""Finds the values of a group's rows, from a start to a stop."""


class Piece(NamedTuple):
    """Consecutive rows of one group, without some of their fields."""

    first: int
    """The place of its first row in the group."""
    size: int
    rows: RecordBatch | None
    """None if they are damaged."""


class Run(NamedTuple):
    """Consecutive rows of one group, with every field."""

    rows: RecordBatch | None
    sound: Mask
    sizes: Mapping[FieldPath, Ints]
    """The true sizes of the values that were read one by one, and so may have been cut."""
    ends_group: bool
    spared: bool = False
    """Whether a field was not read at all, and stands as empty values."""


@dataclass(frozen=True)
class RowBatch(Batch):
    """A batch that keeps its rows as Arrow has them, so that a writer can copy them exactly."""

    rows: RecordBatch | None = None
    ends_group: bool = False


def large_value_fields(schema: ArrowSchema) -> list[FieldPath]:
    """List the fields that may hold a file in each row: binary columns, and binary fields beside others."""
    paths: list[FieldPath] = []
    for field in schema:
        if is_binary(field.type):
            paths.append((field.name,))
        elif pa.types.is_struct(field.type) and not all(is_binary(child.type) for child in field.type):
            paths += [(field.name, child.name) for child in field.type if is_binary(child.type)]
    return paths


class ColumnarSource(Source):
    """A table whose rows are records."""

    def __init__(self, path: Path, form: Form, stream: Stream, definition: bytes) -> None:
        super().__init__(path, form, [path], [stream] if isinstance(stream, FileStream) else [])
        try:
            self.leaves = leaves_in(definition)
        except CuratorError as error:
            raise CuratorError(f"Cannot read {path}. {error}") from error
        if not self.leaves:
            raise CuratorError(f"{path} is a table with no columns.")
        self.converter = converter_for(definition)
        self._stream = stream
        self._edges = [0]
        """The number of each group's first row, and then the number of rows."""

    @abstractmethod
    def _piece(self, group: int, row: int, without: frozenset[FieldPath]) -> Piece:
        """Read the piece that holds one of a group's rows. It may lack the fields in `without`."""

    @abstractmethod
    def _locators(self, group: int) -> Mapping[FieldPath, Locator]:
        """Return the fields whose values can be read one by one in this group."""

    @abstractmethod
    def _extent(self, group: int) -> tuple[int, int]:
        """Return where a group begins and ends in the file."""

    def _can_leave_out(self, group: int, field: FieldPath) -> bool:
        """Tell whether every row is known to have a value in a field, and the others can be read alone."""
        return False

    @cached_property
    def stated_classes(self) -> Mapping[str, StatedClasses]:  # type: ignore[override]
        return class_names.stated_classes(self.path, self.converter.schema.metadata or {})

    def __len__(self) -> int:
        return self._edges[-1]

    def read(self, number: int) -> bytes:
        batch = self.batch(number, number + 1)
        if not batch.sound[0]:
            raise DamagedRecord(f"{self.payload_damage(number)}.")
        return batch.payload(0)

    def batch(self, start: int, stop: int) -> Batch:
        group = self._group_of(start)
        first_byte, last_byte = self._extent(group)
        row_bytes = (last_byte - first_byte) // (self._edges[group + 1] - self._edges[group])
        run = self._run(
            start, min(stop, start + self.batch_bytes // max(row_bytes, 1) + 1), self._whole_values
        )
        made = [b""] * len(run.sound) if run.rows is None else self._payloads(run.rows)
        plain = Batch.of(start, made)
        return RowBatch(
            start,
            plain.buffer,
            plain.starts,
            plain.sizes,
            run.sound,
            rows=run.rows,
            ends_group=run.ends_group,
        )

    def _payloads(self, rows: RecordBatch) -> list[bytes]:
        if self.schema is None:  # The only column holds the payloads themselves.
            return [value or b"" for value in rows.column(0).to_pylist()]
        return [payloads.pack(row) for row in self.converter.rows(rows)]

    def sketches(self, read_head: Callable[[Reader, int, int], bytes], spare: FieldPath) -> Iterator[Run]:
        """Read every row, with only the heads of its large values.

        The field `spare` is left empty wherever reaching its heads would take reading all of it.
        """

        def heads(spans: Spans) -> list[Any]:
            places = zip(spans.starts.tolist(), spans.sizes.tolist(), strict=True)
            return read_pieces(
                self._stream,
                lambda read: [read_head(read, at, size) if size >= 0 else None for at, size in places],
            )

        start = 0
        while start < len(self):
            group = self._group_of(start)
            has_cheap_heads = bool(self.streams) and spare in self._locators(group)
            is_spared = bool(spare) and not has_cheap_heads and self._can_leave_out(group, spare)
            run = self._run(start, start + _ROWS_IN_SKETCH, heads, spare if is_spared else ())
            start += len(run.sound)
            yield run

    def payload_damage(self, number: int) -> Damage:
        return Damage(self.path, *self._extent(self._group_of(number)), _UNREADABLE)

    def close(self) -> None:
        self._stream.close()

    def _add_group(self, rows: int) -> None:
        if not 0 <= rows <= MAX_ROWS - len(self):
            raise CuratorError(f"{self.path} declares {rows:,} rows. The limit is {MAX_ROWS:,} in a file.")
        self._edges.append(len(self) + rows)

    def _group_of(self, number: int) -> int:
        return bisect.bisect_right(self._edges, number) - 1

    def _run(self, start: int, stop: int, read: Callable[[Spans], list[Any]], spare: FieldPath = ()) -> Run:
        """Read rows from `start` on, as far as their piece reaches. `read` fetches the large values."""
        group = self._group_of(start)
        first = start - self._edges[group]
        locators = {field: locate for field, locate in self._locators(group).items() if field != spare}
        piece = self._piece(group, first, frozenset(filter(None, [*locators, spare])))
        count = min(stop - start, piece.first + piece.size - first)
        ends_group = start + count == self._edges[group + 1]
        if piece.rows is None:
            return Run(None, np.zeros(count, bool), {}, ends_group)
        spans = {field: locate(first, first + count) for field, locate in locators.items()}
        sizes = {field: each.sizes for field, each in spans.items()}
        values = {field: read(each) for field, each in spans.items()}
        sound = np.ones(count, bool)
        for each in sizes.values():
            sound &= each != DAMAGED_VALUE
        if spare:
            values[spare] = [b""] * count
            sizes[spare] = np.zeros(count, np.int64)
        rows = _with_values(self.converter.schema, piece.rows.slice(first - piece.first, count), values)
        return Run(rows, sound, sizes, ends_group, spared=bool(spare))

    def _whole_values(self, spans: Spans) -> list[Buffer | None]:
        """Fetch values with one read."""
        is_stored = spans.sizes >= 0
        if not is_stored.any():
            return [None] * len(is_stored)
        first = int(spans.starts[is_stored].min())
        data = self._stream.read_at(first, int((spans.starts + spans.sizes)[is_stored].max()) - first)
        places = zip((spans.starts - first).tolist(), spans.sizes.tolist(), strict=True)
        return [data[start : start + size] if size >= 0 else None for start, size in places]


def is_sound(rows: RecordBatch) -> bool:
    """Check every offset, index and text. pyarrow trusts them, and a bad one could kill the process."""
    try:
        rows.validate(full=True)
    except ARROW_ERRORS:
        return False
    return True


def _with_values(
    schema: ArrowSchema, rows: RecordBatch, values: Mapping[FieldPath, list[Any]]
) -> RecordBatch:
    """Put the fields that were read one by one back among the others."""
    if not values:
        return rows

    def filled(path: FieldPath, field: Any, parent: Callable[[str], ArrowArray]) -> ArrowArray:
        if path in values:
            return pa.array(values[path], field.type)
        array = parent(field.name)
        if not any(each[:-1] == path for each in values):
            return array
        children = [filled((*path, child.name), child, array.field) for child in field.type]
        return pa.StructArray.from_arrays(children, fields=list(field.type), mask=array.is_null())

    columns = [filled((field.name,), field, rows.column) for field in schema]
    return pa.RecordBatch.from_arrays(columns, schema=schema)
