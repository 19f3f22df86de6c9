"""Reading an Arrow file, in the stream form that `save_to_disk` writes or in the file form."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from curator.containers.columnar import arrow_messages
from curator.containers.columnar.arrow_messages import END, FILE_MAGIC, MARKER, Header, Kind
from curator.containers.columnar.arrow_writer import ArrowOptions
from curator.containers.columnar.payloads import MESSAGE
from curator.containers.columnar.recent import Recent
from curator.containers.columnar.source import (
    LARGE_VALUE_BYTES,
    MAX_ROWS,
    NULL_VALUE,
    ColumnarSource,
    FieldPath,
    Locator,
    Piece,
    Spans,
    is_sound,
    large_value_fields,
)
from curator.containers.columnar.stream_file import StreamFile
from curator.containers.columnar.types import (
    ARROW_ERRORS,
    ArrowArray,
    ArrowSchema,
    ArrowType,
    RecordBatch,
    definition_of,
)
from curator.containers.source import Damage, Form, Schema, Source, stamp
from curator.containers.streams import Stream
from curator.errors import CuratorError, Malformed

_MESSAGES_AT_ONCE = 16
_SEARCH_BYTES = 1 << 20
_ALIGNMENT = 8
_MOST_ROWS_IN_BYTE = 1 << 12
"""More than this, even in a compressed batch, is taken for a corrupt count."""
_METADATA = "the metadata of single record batches"


class _Group(NamedTuple):
    """A record batch, and how many of the file's dictionaries come before it."""

    header: Header
    dictionaries: int


class _Loaded(NamedTuple):
    """A record batch whose large values were left in the file."""

    rows: RecordBatch | None
    spans: Mapping[FieldPath, Spans]


class ArrowSource(ColumnarSource):
    """An Arrow file. Its index is made by hopping from one message's header to the next."""

    def __init__(self, path: Path, stream: Stream, container: str, is_file_form: bool) -> None:
        self._file_size = stamp(path)[0]
        self._listed: list[int] | None = None
        """Where the messages that are still to be indexed begin, if a footer says so."""
        self._offset = 0
        self._groups: list[_Group] = []
        self._dictionaries: list[Header] = []
        self._recent = Recent()
        try:
            schema = self._read_file_schema(stream) if is_file_form else self._read_schema(stream, 0)
            self._definition = definition_of(schema)
            schema.to_string()  # It fails on names that are not text.
        except (*ARROW_ERRORS, Malformed) as error:
            raise CuratorError(f"{path} is an Arrow file whose schema cannot be read.") from error
        form = Form(container, schema=Schema(MESSAGE, self._definition), options=ArrowOptions(is_file_form))
        super().__init__(path, form, stream, self._definition)
        self.index(until=1)
        codec = self._groups[0].header.codec if self._groups else None
        self.form = replace(form, options=ArrowOptions(is_file_form, codec))

    def _read_schema(self, stream: Stream, start: int) -> ArrowSchema:
        self._offset = arrow_messages.read_header(stream, start).end
        return pa.ipc.read_schema(pa.py_buffer(stream.read_at(start, self._offset - start)))

    def _read_file_schema(self, stream: Stream) -> ArrowSchema:
        """Read the schema from the footer. Without one, the file is still a stream after its magic number."""
        try:
            listed = arrow_messages.listed_messages(stream, self._file_size)
            schema = pa.ipc.open_file(StreamFile(stream, self._file_size)).schema
        except (*ARROW_ERRORS, Malformed):
            return self._read_schema(stream, len(FILE_MAGIC) + 2)
        self._listed = listed[::-1]
        return schema

    def close(self) -> None:
        super().close()
        self._recent.clear()

    # Indexing

    def take_index(self, earlier: Source) -> None:
        assert isinstance(earlier, ArrowSource)
        self._dictionaries = earlier._dictionaries
        self._groups = earlier._groups
        self._edges = earlier._edges
        super().take_index(earlier)

    def _index_more(self) -> float | None:
        for _ in range(_MESSAGES_AT_ONCE if self._groups else 1):
            if not (self._walk_on() if self._listed is None else self._take_listed(self._listed)):
                return None
        return self._offset / self._file_size

    def _take_listed(self, listed: list[int]) -> bool:
        """Index the next message that the footer lists. Return False at the end."""
        if not listed:
            return False
        start = listed[-1]
        if header := self._header_at(start):
            self._add_message(header)
        else:
            end = listed[-2] if len(listed) > 1 else self._file_size
            self.damage.append(Damage(self.path, start, end, "a record batch's header is corrupt"))
        listed.pop()
        return True

    def _walk_on(self) -> bool:
        """Index the next message of the stream. Return False at the end."""
        start = self._offset
        if header := self._header_at(start):
            self._add_message(header)
            return True
        if start + len(END) == self._file_size and self._stream.read_at(start, len(END)) == END:
            return False
        following = next(filter(self._header_at, self._markers_after(start)), None)
        if following is None:
            reason = "the file is cut short, or its end is corrupt"
            self.damage.append(Damage(self.path, start, max(self._file_size, start + 1), reason))
            return False
        self.damage.append(Damage(self.path, start, following, "a record batch's header is corrupt"))
        self._offset = following
        return True

    def _header_at(self, start: int) -> Header | None:
        """Read the header of a dictionary or a batch that lies wholly in the file."""
        with suppress(Malformed):
            header = arrow_messages.read_header(self._stream, start)
            most_rows = min((header.end - start) * _MOST_ROWS_IN_BYTE, MAX_ROWS)
            if header.kind is not Kind.SCHEMA and header.end <= self._file_size and header.rows <= most_rows:
                return header
        return None

    def _markers_after(self, start: int) -> Iterator[int]:
        first = start - start % _ALIGNMENT + _ALIGNMENT
        for offset in range(first, self._file_size - _ALIGNMENT, _SEARCH_BYTES):
            data = self._stream.read_at(offset, _SEARCH_BYTES)
            words = np.frombuffer(data, "<u4", len(data) // _ALIGNMENT * 2).reshape(-1, 2)
            marker = int.from_bytes(MARKER)
            is_marker = (words[:, 0] == marker) & (words[:, 1] % _ALIGNMENT == 0)
            yield from (np.flatnonzero(is_marker) * _ALIGNMENT + offset).tolist()

    def _add_message(self, header: Header) -> None:
        self._offset = header.end
        if header.kind is Kind.DICTIONARY:
            self._dictionaries.append(header)
            return
        if header.has_metadata and _METADATA not in self.unread:
            self.unread.append(_METADATA)
        self._groups.append(_Group(header, len(self._dictionaries)))
        self._add_group(header.rows)

    # Reading

    def _extent(self, group: int) -> tuple[int, int]:
        header = self._groups[group].header
        return header.start, header.end

    def _piece(self, group: int, row: int, without: frozenset[FieldPath]) -> Piece:
        return Piece(0, self._groups[group].header.rows, self._loaded(group).rows)

    def _locators(self, group: int) -> Mapping[FieldPath, Locator]:
        return {field: partial(_some_spans, spans) for field, spans in self._loaded(group).spans.items()}

    def _can_leave_out(self, group: int, field: FieldPath) -> bool:
        spans = self._loaded(group).spans.get(field)
        return spans is not None and bool((spans.sizes >= 0).all())

    def _loaded(self, group: int) -> _Loaded:
        loaded: _Loaded | None = self._recent.get(group)
        if loaded is None:
            header = self._groups[group].header
            holes = self._large_buffers(header)
            loaded = self._load(self._groups[group], holes)
            size = header.end - header.start - sum(map(len, holes.values()))
            self._recent.keep(group, loaded, loaded.rows.nbytes if header.codec and loaded.rows else size)
        return loaded

    def _load(self, group: _Group, holes: Mapping[FieldPath, range]) -> _Loaded:
        """Have pyarrow read a stream of this batch alone, without reading the holes into it."""
        header = group.header
        dictionaries = self._dictionaries[: group.dictionaries]
        before = [self._stream.read_at(each.start, each.end - each.start) for each in dictionaries]
        prefix = b"".join([self._definition, *before])
        data = np.empty(len(prefix) + header.end - header.start, np.uint8)  # Untouched pages take no memory.
        data[: len(prefix)] = np.frombuffer(prefix, np.uint8)
        shift = len(prefix) - header.start
        edges = [edge for hole in holes.values() for edge in (hole.start, hole.stop)]
        for start, stop in list(itertools.pairwise([header.start, *edges, header.end]))[::2]:
            part = self._stream.read_at(start, stop - start)
            data[shift + start : shift + start + len(part)] = np.frombuffer(part, np.uint8)
        try:
            options = pa.ipc.IpcReadOptions(use_threads=False)
            rows = pa.ipc.open_stream(pa.py_buffer(data), options=options).read_next_batch()
        except (*ARROW_ERRORS, StopIteration):
            return _Loaded(None, {})
        if len(rows) != header.rows or not is_sound(rows):
            return _Loaded(None, {})
        return _Loaded(
            rows, {field: _spans_of(_field_in(rows, field), hole) for field, hole in holes.items()}
        )

    def _large_buffers(self, header: Header) -> dict[FieldPath, range]:
        """Find the buffers of large values in a batch. Those of a compressed one cannot be read in part."""
        buffers = [] if header.codec else arrow_messages.read_buffers(self._stream, header)
        extents = [range(header.body_start + at, header.body_start + at + size) for at, size in buffers]
        filled = [extent for extent in extents if extent.stop > extent.start]
        are_in_order = all(one.stop <= other.start for one, other in itertools.pairwise(filled))
        numbers, count = self._buffer_numbers
        if len(extents) != count or not are_in_order or not filled or filled[-1].stop > header.end:
            return {}
        least = max(header.rows, 1) * LARGE_VALUE_BYTES
        return {field: extents[at] for field, at in numbers.items() if len(extents[at]) >= least}

    @cached_property
    def _buffer_numbers(self) -> tuple[dict[FieldPath, int], int]:
        """Which of a batch's buffers holds the values of each field that may hold files, and their number."""
        wanted = large_value_fields(self.converter.schema)
        numbers: dict[FieldPath, int] = {}
        count = 0
        for field in self.converter.schema:
            is_struct = pa.types.is_struct(field.type)
            count += is_struct
            parts = (
                {(field.name, each.name): each for each in field.type}
                if is_struct
                else {(field.name,): field}
            )
            for path, part in parts.items():
                count += _count_buffers(part.type)
                if path in wanted:
                    numbers[path] = count - 1
        return numbers, count


def _count_buffers(type_: ArrowType) -> int:
    if isinstance(type_, pa.BaseExtensionType):
        return _count_buffers(type_.storage_type)
    if pa.types.is_null(type_):
        return 0
    children = (type_.field(at).type for at in range(type_.num_fields))
    return int(type_.num_buffers) + sum(map(_count_buffers, children))


def _field_in(rows: RecordBatch, field: FieldPath) -> ArrowArray:
    column = rows.column(field[0])
    return column.field(field[1]) if len(field) > 1 else column


def _spans_of(array: ArrowArray, buffer: range) -> Spans:
    dtype = np.int64 if pa.types.is_large_binary(array.type) else np.int32
    offsets = np.frombuffer(array.buffers()[1], dtype, len(array) + 1).astype(np.int64)
    sizes = np.where(array.is_valid().to_numpy(False), np.diff(offsets), NULL_VALUE)
    return Spans(offsets[:-1] + buffer.start, sizes)


def _some_spans(spans: Spans, start: int, stop: int) -> Spans:
    return Spans(spans.starts[start:stop], spans.sizes[start:stop])
