"""Messages that each follow their length, with no checksum."""

from pathlib import Path

import numpy as np

from curator import wire
from curator.arrays import at_every_byte
from curator.containers.format import ContainerFormat
from curator.containers.framed import FramedSource
from curator.containers.single import holds_message
from curator.containers.source import BAD_LENGTH, CUT_SHORT, MAX_RECORD_BYTES, Batch, Form
from curator.containers.streams import Stream
from curator.containers.writer import FileWriter
from curator.errors import CuratorError

WIDTHS = (8, 4, 2)
_BLOCK = 1 << 18
_CONVINCING_RECORDS = 3


class PrefixedSource(FramedSource):
    """A file of length-prefixed messages.

    With no checksum, a length is believed if a message fills it, or if one follows it.
    """

    def __init__(self, path: Path, stream: Stream, width: int) -> None:
        super().__init__(path, Form(FORMAT.name, prefix_bytes=width), stream)
        self._width = width
        self._at = 0
        self._first_tag = bytes(stream.read_at(width, 1))

    def batch(self, start: int, stop: int) -> Batch:
        frames, starts, sizes = self._read_frames(start, stop, self._width, 0)
        return Batch(start, frames, starts, sizes, np.ones(len(starts), bool))

    def _index_more(self) -> float | None:
        ends = self._walk_block() or self._step()
        if ends:
            starts = np.array([self._at, *ends[:-1]]) + self._width
            self._add_records(starts, np.array(ends) - starts)
            self._at = ends[-1]
        elif self._at < self.size:
            found = self._search(self._at + 1)
            self._note_damage(self._at, found, CUT_SHORT if found == self.size else BAD_LENGTH)
            self._at = found
        return self._at / self.size if self._at < self.size else None

    def _walk_block(self) -> list[int]:
        """Return the ends of the messages that lie wholly in the next block."""
        block = bytes(self._stream.read_at(self._at, _BLOCK))
        at = 0
        ends = []
        while at + self._width <= len(block):
            start = at + self._width
            at = start + int.from_bytes(block[at:start], "little")
            if at > len(block) or (at > start and not wire.is_message(block[start:at])):
                break
            ends.append(self._at + at)
        return ends

    def _step(self) -> list[int]:
        """Return the end of the next record, which is large or has a bad payload, if it can be believed."""
        end = _record_end(self._stream, self._at, self._width)
        if end and (_message_end(self._stream, self._at, self._width) or self._resumes(end)):
            return [end]
        return []

    def _resumes(self, at: int) -> bool:
        return at == self.size or _message_end(self._stream, at, self._width) is not None

    def _search(self, start: int) -> int:
        """Find two messages in a row, the first with the usual tag. Return where, or else the file's end."""
        for origin in range(start, self.size, _BLOCK):
            block = self._stream.read_at(origin, _BLOCK + self._width)
            tags = np.frombuffer(block, np.uint8)[self._width :]
            sizes = at_every_byte(block, f"<u{self._width}")[: len(tags)].astype(np.uint64)
            likely = (tags == self._first_tag[0]) & (sizes > 0) & (sizes <= self.size - origin)
            for at in (np.flatnonzero(likely) + origin).tolist():
                end = _message_end(self._stream, at, self._width)
                if end and self._resumes(end):
                    return int(at)
        return self.size


def _record_end(stream: Stream, at: int, width: int) -> int | None:
    """Where the record at `at` ends, if the file has room for it."""
    size = int.from_bytes(stream.read_at(at, width), "little")
    end = at + width + size
    return end if size <= MAX_RECORD_BYTES and stream.read_at(end - 1, 1) else None


def _message_end(stream: Stream, at: int, width: int) -> int | None:
    end = _record_end(stream, at, width)
    return end if end and holds_message(stream, at + width, end) else None


def _fits(stream: Stream, width: int) -> bool:
    at = 0
    for count in range(_CONVINCING_RECORDS):
        end = _message_end(stream, at, width)
        if end is None:  # The file may end here, or within a record that begins like the first.
            tag = stream.read_at(at + width, 1)
            return count > 0 and (not tag or tag == stream.read_at(width, 1))
        at = end
    return True


def recognise(path: Path, stream: Stream, head: bytes) -> PrefixedSource | None:
    """Open a file whose first few lengths, of any one width, each frame a message."""
    width = next((width for width in WIDTHS if _fits(stream, width)), None)
    return None if width is None else PrefixedSource(path, stream, width)


class PrefixedWriter(FileWriter):
    """Writes each payload after its length, in the width that the form gives."""

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        width = self.form.prefix_bytes
        if len(payload) >> 8 * width:
            raise CuratorError(
                f"A record of {len(payload):,} bytes outgrows this file's {width}-byte lengths. "
                "Export it as TFRecord instead."
            )
        self._append(len(payload).to_bytes(width, "little") + payload)
        self.count += 1


FORMAT = ContainerFormat(
    name="prefixed",
    title="Length-prefixed stream",
    suffix=".bin",
    recognise=recognise,
    writer=PrefixedWriter,
)
