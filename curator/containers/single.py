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


class SingleSource(FramedSource):
    def __init__(self, path: Path, stream: Stream) -> None:
        super().__init__(path, FORMAT.new_form(), stream)
        if self.size > MAX_RECORD_BYTES:
            limit = size_text(MAX_RECORD_BYTES)
            raise CuratorError(f"{path} is one message, larger than the limit of {limit}.")
        self._found(np.array([0]), np.array([self.size]))
        self.indexed = True

    def batch(self, start: int, stop: int) -> Batch:
        return Batch.of(start, [self.read(start)])

    def _index_more(self) -> None:
        return None


def recognise(path: Path, stream: Stream, head: bytes) -> SingleSource | None:
    return SingleSource(path, stream) if holds_message(stream, 0, stamp(path)[0]) else None


def holds_message(stream: Stream, start: int, end: int) -> bool:
    """Hop from field to field, so that a large file of another kind is not read whole to be refused."""
    at = start
    for _ in range(_MAX_FIELDS_CHECKED):
        if at >= end:
            return start < at == end
        window = stream.read_at(at, 20)
        try:
            key, after = wire.read_varint(window, 0)
            if key & 7 in wire.FIXED_SIZES:
                after += wire.FIXED_SIZES[key & 7]
            elif key & 7 in (wire.VARINT, wire.DELIMITED):
                number, after = wire.read_varint(window, after)
                after += number if key & 7 == wire.DELIMITED else 0
            else:
                return False
        except Malformed:
            return False
        if not 0 < key >> 3 < 1 << 29:
            return False
        at += after
    return True


class SingleWriter(FileWriter):
    def write(self, payload: bytes, key: bytes | None = None) -> None:
        if self.count:
            raise CuratorError("A single-message file holds one record. Export several as TFRecord or LMDB.")
        self._put(payload)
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
