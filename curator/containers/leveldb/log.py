"""LevelDB's log: records cut into checksummed fragments that never cross a 32 KiB block."""

import bisect
import struct
from collections.abc import Iterator
from pathlib import Path

from curator.containers.checksums import masked_crc
from curator.containers.leveldb.entries import (
    DELETION,
    VALUE,
    EntryFile,
    KeyVersion,
    ValueLocation,
    read_span,
)
from curator.containers.source import BAD_CHECKSUM, CUT_SHORT, MAX_RECORD_BYTES, Damage, past_limit
from curator.errors import Malformed

_BLOCK = 1 << 15
_HEADER = struct.Struct("<4sHB")
_BATCH_HEADER = struct.Struct("<QI")
_FULL = 1
_FIRST = 2
_LAST = 4


class LogFile(EntryFile):
    """A log of recent writes, or a manifest.

    A value's location counts the fragments' bytes alone, so one is read without the rest of its batch.
    """

    def __init__(self, path: Path, number: int, damage: list[Damage]) -> None:
        super().__init__(path, number, damage)
        self._offsets: list[int] = []
        self._positions = [0]

    def entries(self) -> Iterator[KeyVersion]:
        found: list[KeyVersion] = []
        for offset, position, batch in self.records():
            try:
                found += list(self._batch_entries(batch, position))
            except Malformed as error:
                self._note_damage(offset, offset + len(batch), error)
        yield from sorted(found)

    def value(self, location: ValueLocation) -> bytes:
        data = bytearray()
        at = location.start
        end = location.start + location.size
        fragment = bisect.bisect_right(self._positions, at) - 1
        while at < end:
            stop = min(end, self._positions[fragment + 1])
            offset = self._offsets[fragment] + at - self._positions[fragment]
            data += self.stream.read_exactly(offset, stop - at)
            at = stop
            fragment += 1
        return bytes(data)

    def records(self) -> Iterator[tuple[int, int, bytearray]]:
        """Yield each whole record, after its file offset and its position among the fragments' bytes."""
        record: bytearray | None = None
        start = 0
        position = 0
        for offset, kind, data in self._fragments():
            if data is None:
                record = None
                continue
            if kind in (_FULL, _FIRST):
                if record:
                    self._note_damage(start, offset, "a record has no end")
                record = bytearray()
                start = offset
                position = self._positions[-1]
            elif record is None:
                self._note_damage(offset, offset + _HEADER.size + len(data), "a record has no beginning")
                continue
            record += data
            self._offsets.append(offset + _HEADER.size)
            self._positions.append(self._positions[-1] + len(data))
            if len(record) > MAX_RECORD_BYTES:
                self._note_damage(start, offset + _HEADER.size + len(data), past_limit(len(record)))
                record = None
            elif kind in (_FULL, _LAST):
                yield start, position, record
                record = None
        if record is not None:
            self._note_damage(start, self.stream.size, CUT_SHORT)

    def _fragments(self) -> Iterator[tuple[int, int, memoryview | None]]:
        """Yield each fragment's offset, kind and bytes. A bad one has none, and spoils its block."""
        for origin in range(0, self.stream.size, _BLOCK):
            block = self.stream.read_at(origin, _BLOCK)
            at = 0
            while at < len(block):
                header = bytes(block[at : at + _HEADER.size])
                if not any(header) and not bytes(block[at:]).strip(b"\0"):  # Padding.
                    break
                crc, size, kind = _HEADER.unpack(header.ljust(_HEADER.size, b"\0"))
                start = at + _HEADER.size
                end = at + _HEADER.size + size
                if end > len(block) or masked_crc(block[start - 1 : end]) != crc:
                    reason = CUT_SHORT if len(block) < end <= _BLOCK else BAD_CHECKSUM
                    self._note_damage(origin + at, origin + len(block), reason)
                    yield origin + at, kind, None
                    break
                yield origin + at, kind, block[start:end]
                at = end

    def _batch_entries(self, batch: bytearray, position: int) -> Iterator[KeyVersion]:
        if len(batch) < _BATCH_HEADER.size:
            raise Malformed("a batch of writes is cut short")
        sequence, count = _BATCH_HEADER.unpack_from(batch)
        at = _BATCH_HEADER.size
        for index in range(count):
            kind = batch[at] if at < len(batch) else None
            if kind not in (DELETION, VALUE):
                raise Malformed("a batch of writes is corrupt")
            key_start, key_end = read_span(batch, at + 1)
            start = at = key_end
            if kind == VALUE:
                start, at = read_span(batch, key_end)
            location = ValueLocation(self.number, 0, 0, position + start, at - start)
            yield KeyVersion(bytes(batch[key_start:key_end]), -sequence - index, kind == VALUE, location)
