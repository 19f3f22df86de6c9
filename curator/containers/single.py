"""A file that is one message with no framing, such as a Caffe mean or model."""

from pathlib import Path

import numpy as np

from curator import wire
from curator.containers.format import ContainerFormat
from curator.containers.framed import FramedSource
from curator.containers.source import MAX_RECORD_BYTES, Batch, stamp
from curator.containers.streams import Stream
from curator.containers.writer import FileWriter
from curator.errors import CuratorError, Malformed
from curator.text import size_text

_MAX_FIELDS_CHECKED = 4096
_MAX_FIELD_HEAD = 20
"""A key and a length, of up to ten bytes each."""


class SingleSource(FramedSource):
    """A whole file as one record."""

    def __init__(self, path: Path, stream: Stream) -> None:
        super().__init__(path, FORMAT.new_form(), stream)
        if self.size > MAX_RECORD_BYTES:
            limit = size_text(MAX_RECORD_BYTES)
            raise CuratorError(f"{path} is one message, larger than the limit of {limit}.")
        self._add_records(np.array([0]), np.array([self.size]))
        self.indexed = True

    def batch(self, start: int, stop: int) -> Batch:
        return Batch.of(start, [self.read(start)])

    def _index_more(self) -> None:
        return None


def recognise(path: Path, stream: Stream, head: bytes) -> SingleSource | None:
    """Open a file that consists of protobuf fields."""
    return SingleSource(path, stream) if holds_message(stream, 0, stamp(path)[0]) else None


def holds_message(stream: Stream, start: int, end: int) -> bool:
    """Tell whether protobuf fields fill the bytes from `start` to `end`.

    It hops from field to field, so that a large file of another kind is not read whole to be refused.
    """
    at = start
    for _ in range(_MAX_FIELDS_CHECKED):
        if at >= end:
            return start < at == end
        size = _field_size(stream.read_at(at, _MAX_FIELD_HEAD))
        if size is None:
            return False
        at += size
    return True


def _field_size(head: memoryview) -> int | None:
    """Return the size of the field that begins with these bytes, or None if no field does."""
    try:
        key, value_start = wire.read_varint(head, 0)
        number, wire_type = divmod(key, 8)
        if not 0 < number <= wire.MAX_FIELD_NUMBER:
            return None
        if wire_type in wire.FIXED_SIZES:
            return value_start + wire.FIXED_SIZES[wire_type]
        value, value_end = wire.read_varint(head, value_start)
    except Malformed:
        return None
    if wire_type == wire.DELIMITED:
        return value_end + value
    return value_end if wire_type == wire.VARINT else None


class SingleWriter(FileWriter):
    """Writes exactly one payload, with nothing around it."""

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        if self.count:
            raise CuratorError("A single-message file holds one record. Export several as TFRecord or LMDB.")
        self._append(payload)
        self.count += 1

    def _finish(self) -> None:
        if not self.count:
            raise CuratorError("A single-message file holds one record, and none is left.")
        super()._finish()


FORMAT = ContainerFormat(
    name="single",
    title="Single message",
    suffix=".bin",
    guess=recognise,
    writer=SingleWriter,
    holds_many=False,
)
