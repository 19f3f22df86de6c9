"""Reading a RecordIO file. It has no checksums, so a record is believed if the next begins where it ends."""

from pathlib import Path

import numpy as np

from curator import wire
from curator.arrays import Ints, Mask, at_every_byte
from curator.containers.framed import FramedSource
from curator.containers.recordio.framing import (
    FIRST,
    HEADER,
    LAST,
    LENGTH_BITS,
    MAGIC,
    MAGIC_WORD,
    MAX_LENGTH,
    MIDDLE,
    WHOLE,
    padded,
    unframe,
    unpack_header,
)
from curator.containers.source import BAD_LENGTH, CUT_SHORT, Batch, Damage, DamagedRecord, Form
from curator.containers.streams import Stream
from curator.remote import is_remote

_BLOCK = 1 << 20
_LARGE_RECORD = 16 << 10
_HEADERS_AT_ONCE = 256
_IMAGE_ENDS = (b"\xff\xd9", b"IEND\xaeB`\x82")


class RecordIOSource(FramedSource):
    """A RecordIO file. A span runs from a record's first byte of data to the end of its last part."""

    def __init__(self, path: Path, form: Form, stream: Stream) -> None:
        super().__init__(path, form, stream)
        self._at = 0
        self._mean_size = 0.0

    @property
    def offsets(self) -> Ints:
        """Where each record begins, as an index states it."""
        return self.spans[0] - HEADER

    def read(self, number: int) -> bytes:
        batch = self.batch(number, number + 1)
        if not batch.sound[0]:
            raise DamagedRecord(f"{self.payload_damage(number)}.")
        return batch.payload(0)

    def batch(self, start: int, stop: int) -> Batch:
        frames, starts, spans = self._read_frames(start, stop, HEADER, 0)
        words = at_every_byte(frames, "<u4")[starts - 4].astype(np.int64)
        sizes = words & MAX_LENGTH
        is_split = words >> LENGTH_BITS != WHOLE
        sound = is_split | ~_holds_magic(frames, starts)
        for row in np.flatnonzero(is_split).tolist():  # Joined, a payload is shorter than its parts.
            payload = unframe(frames[starts[row] - HEADER : starts[row] + spans[row]])
            frames[starts[row] : starts[row] + len(payload)] = payload
            sizes[row] = len(payload)
        return Batch(start, frames, starts, sizes, sound, framing=None if is_split.any() else self.form)

    def payload_damage(self, number: int) -> Damage:
        start, span = self._span(number)
        return Damage(self.path, start - HEADER, start + span, f"{BAD_LENGTH}, and takes in other records")

    def _index_more(self) -> float | None:
        is_sparse = self._mean_size > _LARGE_RECORD and not is_remote(self.path)
        ends = (self._walk_headers() if is_sparse else self._walk_block()) or self._step()
        if ends:
            starts = np.array([self._at, *ends[:-1]]) + HEADER
            self._add_records(starts, np.array(ends) - starts)
            self._mean_size = (ends[-1] - self._at) / len(ends)
            self._at = ends[-1]
        elif self._at < self.size:
            self._resynchronise()
        return self._at / self.size if self._at < self.size else None

    def _walk_block(self) -> list[int]:
        """Return the ends of the whole records that another follows within the next block."""
        block = self._stream.read_at(self._at, _BLOCK - self._at % _BLOCK)
        offsets = []
        at = 0
        while at + HEADER <= len(block):
            magic, word = unpack_header(block, at)
            if magic != MAGIC_WORD:
                break
            offsets.append(self._at + at)
            at += HEADER + ((word + 3) & ~3)  # The flag of a part takes this past the block.
        return offsets[1:]

    def _walk_headers(self) -> list[int]:
        """Do as `_walk_block` from the headers alone, which is quicker when the payloads are large."""
        offsets = list[int]()
        at = self._at
        while len(offsets) < _HEADERS_AT_ONCE and (part := self._part_at(at)):
            offsets.append(at)
            flag, at = part
            if flag != WHOLE:
                break
        return offsets[1:]

    def _step(self) -> list[int]:
        """Return the end of the next record, if it can be believed."""
        end = self._record_end(self._at)
        if end is None or not (self._resumes(end) or self._is_whole_before_damage(end)):
            return []
        return [end]

    def _part_at(self, at: int) -> tuple[int, int] | None:
        """Return the flag and the end of the part that begins here, if one does."""
        header = self._stream.read_at(at, HEADER)
        if len(header) < HEADER or header[: len(MAGIC)] != MAGIC:
            return None
        word = unpack_header(header)[1]
        return word >> LENGTH_BITS, at + HEADER + padded(word & MAX_LENGTH)

    def _record_end(self, at: int) -> int | None:
        """Return where the record that begins here ends, if the file has all its parts."""
        expected = (WHOLE, FIRST)
        while (part := self._part_at(at)) and part[0] in expected:
            flag, at = part
            if flag in (WHOLE, LAST):
                return at if at <= self.size else None
            expected = (MIDDLE, LAST)
        return None

    def _resumes(self, at: int) -> bool:
        """Tell whether a record begins here, or the file ends here or within a magic number."""
        return at <= self.size and MAGIC.startswith(self._stream.read_at(at, len(MAGIC)))

    def _is_whole_before_damage(self, end: int) -> bool:
        """Tell whether it is what follows the next record that is damaged, and not that record's length."""
        following = self._stream.read_at(end, HEADER)
        if len(following) == HEADER:
            length = unpack_header(following)[1] & MAX_LENGTH
            if length and self._resumes(end + HEADER + padded(length)):
                return True
        if self._next_record(self._at + 1) < end:
            return False
        payload = unframe(self._read_exactly(self._at, end - self._at))
        return payload.endswith(_IMAGE_ENDS) or wire.is_message(payload)

    def _resynchronise(self) -> None:
        """Note the damage here, and move to the next record."""
        found = self._next_record(self._at + 1)
        if not self._resumes(self._at):
            reason = "no record begins here"
        elif found == self.size and self._record_end(self._at) is None:
            reason = CUT_SHORT
        else:
            reason = BAD_LENGTH
        self._note_damage(self._at, found, reason)
        self._at = found

    def _next_record(self, start: int) -> int:
        """Find the next record from `start` on, aligned or not. Return where, or else the file's end."""
        window = 1 << 12
        while start < self.size:
            block = bytes(self._stream.read_at(start, window + len(MAGIC) - 1))
            at = block.find(MAGIC)
            while at >= 0:
                if self._record_end(start + at) is not None:
                    return start + at
                at = block.find(MAGIC, at + 1)
            start += window
            window = min(window * 4, _BLOCK)
        return self.size


def _holds_magic(frames: memoryview, starts: Ints) -> Mask:
    """Find the records with a second magic number. In one that is not split, no writer leaves any."""
    is_magic = np.frombuffer(frames, "<u4") == MAGIC_WORD
    if np.count_nonzero(is_magic) == len(starts):
        return np.zeros(len(starts), bool)
    owners = np.searchsorted(starts - HEADER, np.flatnonzero(is_magic) * 4, "right") - 1
    return np.bincount(owners, minlength=len(starts)) > 1
