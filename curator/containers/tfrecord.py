"""TFRecord: each payload between a checksummed length and its own checksum."""

import re
import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from curator.arrays import Buffer, Ints, at_every_byte, runs
from curator.containers import checksums
from curator.containers.checksums import FOOTER, HEADER, is_header, masked_crc
from curator.containers.format import ContainerFormat, Framework
from curator.containers.framed import FramedSource
from curator.containers.revisions import Reader
from curator.containers.side_names import is_common_side_name
from curator.containers.source import (
    BAD_CHECKSUM,
    BAD_LENGTH,
    CUT_SHORT,
    MAX_RECORD_BYTES,
    Batch,
    Damage,
    DamagedRecord,
    Form,
    Source,
    past_limit,
)
from curator.containers.streams import InflatedStream, Stream, compression_of, read_pieces
from curator.containers.tfrecord_lengths import follow_lengths, unpack_length
from curator.containers.writer import FileWriter
from curator.containers.wrong_files import line_ending_hint
from curator.errors import CuratorError
from curator.remote import is_remote
from curator.text import size_text

MAX_INFLATED_GAP = 64 << 20
"""How much a compressed file may inflate to without holding a record."""
_GAP_REASON = (
    f"it inflates past the limit of {size_text(MAX_INFLATED_GAP)} with no record, so the rest is not read"
)
_SHARD_NAME = re.compile(r".*(\.(tfrecords?|tfrec|tfr|records?)\b.*|\d-of-\d+(\.gz)?)")
_FRAMING = HEADER + FOOTER
_BLOCK = 1 << 20
_LARGEST_BLOCK = 8 << 20
_HEADERS_AT_ONCE = 256
_SEARCHED_FOR_HEADER = 16 << 20
_LARGE_RECORD = 16 << 10


class TFRecordSource(FramedSource):
    """A TFRecord file, plain or compressed. Damage is noted, and reading goes on at the next record."""

    def __init__(self, path: Path, stream: Stream, compression: str = "none") -> None:
        inflated = stream if compression == "none" else InflatedStream(stream, compression)
        super().__init__(path, Form(FORMAT.name, compression), inflated)
        self._file = stream
        self._hint: str | None = None
        """What to add to each reason for damage. It is None until the first damage is met."""
        self._at = 0
        self._mean_size = 0.0
        self._block_size = _BLOCK
        self._largest_block = _BLOCK if is_remote(path) else _LARGEST_BLOCK
        self._seeks_freely = compression == "none" and not is_remote(path)

    def read(self, number: int) -> bytes:
        start, size = self._span(number)
        data = self._read_exactly(start, size + FOOTER)
        if masked_crc(data[:size]) != data[size:]:
            raise DamagedRecord(f"{self.payload_damage(number)}.")
        return bytes(data[:size])

    def batch(self, start: int, stop: int) -> Batch:
        frames, starts, sizes = self._read_frames(start, stop, HEADER, FOOTER)
        sound = checksums.sound_payloads(frames, starts, sizes)
        return Batch(start, frames, starts, sizes, sound, framing=self.form)

    def payload_damage(self, number: int) -> Damage:
        start, size = self._span(number)
        return Damage(self.path, start - HEADER, start + size + FOOTER, BAD_CHECKSUM + (self._hint or ""))

    def _index_more(self) -> float | None:
        offsets, sizes = self._walk_headers() if self._mean_size > _LARGE_RECORD else self._walk_block()
        too_long = np.flatnonzero(sizes > MAX_RECORD_BYTES)
        if len(too_long):
            offsets = offsets[: too_long[0]]
            sizes = sizes[: too_long[0]]
        if len(sizes) and not self._reaches(int(offsets[-1] + sizes[-1]) + _FRAMING):
            offsets = offsets[:-1]
            sizes = sizes[:-1]
        if len(sizes):
            self._add_records(offsets + HEADER, sizes)
            self._at = int(offsets[-1] + sizes[-1]) + _FRAMING
            self._mean_size = float(sizes.mean())
        elif not self._resynchronise():
            return None
        return self._stream.fraction_at(self._at)

    def _reaches(self, end: int) -> bool:
        if self._stream is self._file:
            return end <= self.size
        return bool(self._stream.read_at(end - 1, 1))

    def _walk_block(self) -> tuple[Ints, Ints]:
        """Follow the lengths through one block. Blocks grow for as long as no damage is met."""
        block = self._stream.read_at(self._at, self._block_size)
        offsets = follow_lengths(block, self._mean_size)
        self._block_size = min(2 * self._block_size, self._largest_block)
        return offsets + self._at, at_every_byte(block, "<u4")[offsets].astype(np.int64)

    def _walk_headers(self) -> tuple[Ints, Ints]:
        """Read the headers alone, which is quicker when the payloads are large."""
        return read_pieces(self._stream, self._read_headers)

    def _read_headers(self, read: Reader) -> tuple[Ints, Ints]:
        offsets = list[int]()
        headers = list[Buffer]()
        at = self._at
        while len(offsets) < _HEADERS_AT_ONCE and (self._seeks_freely or at - self._at < _BLOCK):
            header = read(at, HEADER)
            if len(header) < HEADER:
                break
            offsets.append(at)
            headers.append(header)
            at += unpack_length(header)[0] + _FRAMING
        joined = b"".join(headers)
        places = np.arange(len(headers)) * HEADER
        sound = checksums.sound_headers(joined, places)
        count = len(sound) if sound.all() else int(sound.argmin())
        sizes = at_every_byte(joined, "<u4")[places[:count]]
        return np.array(offsets[:count], np.int64), sizes.astype(np.int64)

    def _resynchronise(self) -> bool:
        """Note the damage here, and move to the next record. Return False if there is none."""
        self._block_size = _BLOCK
        at = self._at
        header = self._stream.read_at(self._at, HEADER)
        declared = unpack_length(header)[0] if is_header(header) else None
        if declared is not None and declared > MAX_RECORD_BYTES:
            self._at = self._after_long_record(declared)
            self._note_damage(at, self._at, past_limit(declared))
            return True
        # If bytes are missing from the previous record, this one began inside it.
        looks_back = declared is None and self._follows_bad_payload()
        search_from = self._span(len(self) - 1)[0] if looks_back else at + 1
        found, end = self._search(search_from)
        if header or self._stream.fault:
            if found is not None:
                reason = BAD_LENGTH if declared is None and found > at else "bytes are missing from a record"
            elif self._is_past_gap(search_from, end):
                reason = _GAP_REASON
            else:
                cut_short = declared is not None or len(header) < HEADER
                reason = self._stream.fault or (CUT_SHORT if cut_short else BAD_LENGTH)
            if self._hint is None:
                self._hint = line_ending_hint(self._file, at - end if found else 0, at - search_from)
            self._note_damage(min(at, end), max(at, end), reason + self._hint)
        if found is not None:
            self._at = found
        return found is not None

    def _after_long_record(self, size: int) -> int:
        """Return where to go on after a record that declares too large a size.

        A record that really is this long is stepped over unread. Otherwise the next one is sought.
        """
        end = self._at + size + _FRAMING
        if self._stream is self._file and (end == self.size or is_header(self._file.read_at(end, HEADER))):
            return end
        found, end = self._search(self._at + 1)
        if found is None and self._is_past_gap(self._at + 1, end):
            raise CuratorError(f"Cannot read {self.path}: {past_limit(size)}.")
        return end

    def _follows_bad_payload(self) -> bool:
        if not len(self) or sum(self._span(len(self) - 1)) + FOOTER != self._at:
            return False
        return not self.batch(len(self) - 1, len(self)).sound[0]

    def _search(self, start: int) -> tuple[int | None, int]:
        """Find the next header from `start` on. Return its offset or None, and where the search ended."""
        at = start
        window = 1 << 12
        while True:
            block = self._stream.read_at(at, window + HEADER - 1)
            if (found := checksums.find_header(block)) is not None:
                return at + found, at + found
            if len(block) < window + HEADER - 1:
                return None, at + len(block)
            at = at + window
            window = min(window * 4, _BLOCK)
            if self._is_past_gap(start, at):
                return None, at

    def _is_past_gap(self, start: int, at: int) -> bool:
        return self._stream is not self._file and at - start > MAX_INFLATED_GAP


def recognise(path: Path, stream: Stream, head: bytes) -> TFRecordSource | None:
    """Open a file that is empty or begins with a sound header.

    The header's checksum comes first: some lengths spell a compression signature.
    """
    if not head or is_header(head):
        return TFRecordSource(path, stream)
    if compression := compression_of(head):
        inflated = InflatedStream(stream, compression)
        start = inflated.peek(HEADER)
        if is_header(start) or (not start and not inflated.fault):
            return TFRecordSource(path, stream, compression)
    return None


def recognise_damaged(path: Path, stream: Stream, head: bytes) -> TFRecordSource | None:
    """Open a file whose first header is damaged, if a later one is sound."""
    compression = compression_of(head)
    candidates: dict[str, Stream] = {}
    if compression:
        candidates[compression] = InflatedStream(stream, compression)
    candidates["none"] = stream
    for name, candidate in candidates.items():
        if checksums.find_header(candidate.read_at(0, _SEARCHED_FOR_HEADER)) is not None:
            return TFRecordSource(path, stream, name)
    return None


def frame(payload: bytes) -> bytes:
    """Put the length and the checksums around a payload."""
    length = struct.pack("<Q", len(payload))
    return b"".join((length, masked_crc(length), payload, masked_crc(payload)))


class TFRecordWriter(FileWriter):
    """Writes frames. Records from another TFRecord are copied in runs, with their checksums."""

    def write(self, payload: bytes, key: bytes | None = None) -> None:
        self._append(frame(payload))
        self.count += 1

    def copy(self, batch: Batch, rows: Ints) -> None:
        if batch.framing is None or batch.framing.container != FORMAT.name:
            super().copy(batch, rows)
            return
        frames = memoryview(batch.buffer)
        for first, stop in runs(rows):
            end = batch.starts[stop - 1] + batch.sizes[stop - 1] + FOOTER
            self._append(frames[batch.starts[first] - HEADER : end])
        self.count += len(rows)


def write_tfrecord(path: Path, payloads: Iterable[bytes], compression: str = "none") -> None:
    """Write these payloads as one TFRecord file."""
    with TFRecordWriter(path, Form(FORMAT.name, compression)) as writer:
        for payload in payloads:
            writer.write(payload)


def _is_shard_name(name: str) -> bool:
    return _SHARD_NAME.fullmatch(name) is not None and not is_common_side_name(name)


def _offset_index(source: Source) -> str:
    """Return the index of NVIDIA DALI and the `tfrecord` package: each frame's offset and size."""
    assert isinstance(source, FramedSource)
    starts, sizes = source.spans
    rows = zip((starts - HEADER).tolist(), (sizes + _FRAMING).tolist(), strict=True)
    return "".join(f"{offset} {size}\n" for offset, size in rows)


FORMAT = ContainerFormat(
    name="tfrecord",
    title="TFRecord",
    suffix=".tfrecord",
    framework=Framework.TENSORFLOW,
    recognise=recognise,
    guess=recognise_damaged,
    is_shard_name=_is_shard_name,
    can_defer=True,
    writer=TFRecordWriter,
    compressions=("gzip", "zlib"),
    has_checksums=True,
    offset_index=_offset_index,
)
