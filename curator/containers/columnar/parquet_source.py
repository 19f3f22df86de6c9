"""Reading a Parquet file."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pyarrow import parquet as pq

from curator.containers.columnar import parquet_pages
from curator.containers.columnar.parquet_options import options_of
from curator.containers.columnar.payloads import MESSAGE
from curator.containers.columnar.recent import Recent
from curator.containers.columnar.source import (
    LARGE_VALUE_BYTES,
    ColumnarSource,
    FieldPath,
    Locator,
    Piece,
    Spans,
    is_sound,
    large_value_fields,
)
from curator.containers.columnar.stream_file import StreamFile
from curator.containers.columnar.types import ARROW_ERRORS, ArrowSchema, definition_of, is_binary
from curator.containers.source import MAX_RECORD_BYTES, Form, Schema, stamp
from curator.containers.streams import Stream
from curator.errors import CuratorError, Malformed
from curator.remote import is_remote
from curator.remote.store import require_waiting

_PIECE_BYTES = 4 << 20
_MOST_PIECE_ROWS = 1 << 14
_BUFFER_BYTES = 1 << 16
_PLAIN_ENCODINGS = {"PLAIN", "RLE", "BIT_PACKED"}
_UNREAD_IMAGES = (
    "The headers of these images cannot be read alone. If the rows state a width and a height, filters and "
    "charts go by those, and know no image's format, channels or bytes."
)


class ParquetSource(ColumnarSource):
    """A Parquet file. Its footer is its index."""

    def __init__(self, path: Path, stream: Stream, container: str) -> None:
        self._recent = Recent()
        self._lock = threading.Lock()
        self._unreadable_from: dict[tuple[int, frozenset[FieldPath]], int] = {}
        """The piece of a group at which reading failed. Those after it cannot be reached."""
        self._file_size = stamp(path)[0]
        try:
            file = pq.ParquetFile(StreamFile(stream, self._file_size), pre_buffer=False)
            self._footer = file.metadata
            schema = file.schema_arrow
            definition = definition_of(schema)
            options = options_of(self._footer, definition)
            groups = [self._footer.row_group(at) for at in range(self._footer.num_row_groups)]
            counts = [_row_count(path, group) for group in groups]
        except ARROW_ERRORS as error:
            raise CuratorError(
                f"{path} is a Parquet file whose footer cannot be read, so none of its rows can be found. "
                "It may be cut short, or encrypted."
            ) from error
        stated = None if _holds_payloads(schema) else Schema(MESSAGE, definition)
        super().__init__(path, Form(container, schema=stated, options=options), stream, definition)
        for count in counts:
            self._add_group(count)
        self.indexed = True
        chunks = [group.column(number) for group in groups[:1] for number in self._column_numbers.values()]
        if stated and any(_is_large(chunk) and (is_remote(path) or not _is_plain(chunk)) for chunk in chunks):
            self.notes.append(_UNREAD_IMAGES)

    def close(self) -> None:
        super().close()
        self._recent.clear()

    def _index_more(self) -> None:
        return None

    @cached_property
    def _column_numbers(self) -> dict[FieldPath, int]:
        """The place of each field that may hold files among the file's columns, which are its leaves."""
        numbers = {leaf.steps: number for number, leaf in enumerate(self.leaves)}
        return {field: numbers[field] for field in large_value_fields(self.converter.schema)}

    def _extent(self, group: int) -> tuple[int, int]:
        facts = self._footer.row_group(group)
        first = facts.column(0)
        last = facts.column(facts.num_columns - 1)
        return _start_of(first), _start_of(last) + last.total_compressed_size

    def _can_leave_out(self, group: int, field: FieldPath) -> bool:
        if field not in self._column_numbers or len(self.leaves) == 1:
            return False
        chunk = self._footer.row_group(group).column(self._column_numbers[field])
        statistics = chunk.statistics if _is_large(chunk) else None
        return bool(statistics and statistics.has_null_count and not statistics.null_count)

    # Values that are read one by one

    def _locators(self, group: int) -> Mapping[FieldPath, Locator]:
        locators: dict[FieldPath, Locator] | None = self._recent.get(group)
        if locators is None:
            columns = {field: self._plain_column(group, at) for field, at in self._column_numbers.items()}
            locators = {field: partial(self._locate, each) for field, each in columns.items() if each}
            if len(locators) == len(self.leaves):  # Some column must be left to give the rows.
                locators = {}
            self._recent.keep(group, locators, 0)
        return locators

    def _plain_column(self, group: int, number: int) -> parquet_pages.PlainColumn | None:
        """Prepare to find a column's values, if they are large and plain. Pages with checksums are not."""
        facts = self._footer.row_group(group)
        chunk = facts.column(number)
        start = _start_of(chunk)
        end = start + chunk.total_compressed_size
        if not _is_plain(chunk) or not _is_large(chunk) or not 0 < start < end <= self._file_size:
            return None
        with suppress(Malformed):
            if not parquet_pages.read_page(self._stream.read_at, start).has_checksum:
                level = self._footer.schema.column(number).max_definition_level
                return parquet_pages.PlainColumn(self._stream, start, end, facts.num_rows, level)
        return None

    def _locate(self, column: parquet_pages.PlainColumn, start: int, stop: int) -> Spans:
        with self._reading():
            return column.spans(start, stop)

    # Pieces

    def _piece(self, group: int, row: int, without: frozenset[FieldPath]) -> Piece:
        facts = self._footer.row_group(group)
        left_out = {self._column_numbers[field] for field in without}
        columns = [number for number in range(facts.num_columns) if number not in left_out]
        left_out_bytes = sum(facts.column(number).total_uncompressed_size for number in left_out)
        row_bytes = max((facts.total_byte_size - left_out_bytes) // facts.num_rows, 1)
        step = min(_PIECE_BYTES // row_bytes + 1, _MOST_PIECE_ROWS)
        index = row // step
        rows = self._recent.get((group, without, index))
        if rows is None and row_bytes <= MAX_RECORD_BYTES:
            with self._reading():
                rows = self._read_piece(group, without, columns, step, index)
        size = min(step, facts.num_rows - index * step)
        return Piece(index * step, size, rows if rows is not None and len(rows) == size else None)

    def _read_piece(
        self, group: int, without: frozenset[FieldPath], columns: list[int], step: int, index: int
    ) -> Any:
        """Read on to a piece, from where the last read of the group ended if that is before it."""
        rows = self._recent.get((group, without, index))
        if rows is not None or index >= self._unreadable_from.get((group, without), index + 1):
            return rows
        position, pieces = self._recent.get((group, without)) or (0, None)
        self._recent.keep((group, without), None, 0)
        try:
            if pieces is None or position > index:
                position = 0
                pieces = self._open().reader.iter_batches(step, [group], columns, use_threads=False)
            while position <= index:
                rows = next(pieces)
                if not is_sound(rows):
                    rows = rows.slice(0, 0)
                self._recent.keep((group, without, position), rows, rows.get_total_buffer_size())
                position += 1
        except (*ARROW_ERRORS, StopIteration):
            self._unreadable_from[group, without] = position
            return None
        if position * step < self._footer.row_group(group).num_rows:
            self._recent.keep((group, without), (position, pieces), _PIECE_BYTES)
        return rows

    def _open(self) -> Any:
        return pq.ParquetFile(
            StreamFile(self._stream, self._file_size),
            metadata=self._footer,
            buffer_size=_BUFFER_BYTES,
            pre_buffer=False,
            page_checksum_verification=True,
        )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Take the turn to read. A thread that may not wait for the network does not wait for that either."""
        if self._lock.locked() and is_remote(self.path):
            require_waiting(self.path)
        with self._lock:
            yield


def _row_count(path: Path, group: Any) -> int:
    """Return a row group's number of rows, if its first column bears that out."""
    first = group.column(0)
    if first.file_path:
        raise CuratorError(f"{path} only describes other Parquet files. Open those.")
    if first.num_values < group.num_rows:
        raise ValueError("A row group has more rows than values.")
    return int(group.num_rows)


def _is_plain(chunk: Any) -> bool:
    return bool(chunk.compression == "UNCOMPRESSED") and set(chunk.encodings) <= _PLAIN_ENCODINGS


def _is_large(chunk: Any) -> bool:
    return bool(chunk.total_compressed_size >= chunk.num_values * LARGE_VALUE_BYTES)


def _start_of(chunk: Any) -> int:
    has_dictionary = chunk.has_dictionary_page and chunk.dictionary_page_offset > 0
    return int(chunk.dictionary_page_offset if has_dictionary else chunk.data_page_offset)


def _holds_payloads(schema: ArrowSchema) -> bool:
    """Tell whether the table is one column of serialised records, as TensorFlow Datasets writes it."""
    return bool(schema.names == ["data"]) and is_binary(schema.field(0).type)
