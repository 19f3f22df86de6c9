"""Reading an ArrayRecord file. The library decodes a chunk at a time, so damage costs a whole chunk."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from curator.arrays import Buffer
from curator.containers.array_record import library
from curator.containers.files import FileStream
from curator.containers.source import BAD_CHECKSUM, BATCH_RECORDS, Batch, Damage, DamagedRecord, Form, Source
from curator.containers.streams import Stream
from curator.errors import CuratorError

_SIGNATURE = bytes.fromhex("83af70d10d884a3f")
_GROUP_SIZE = re.compile(r"group_size:(\d+)")
_CHUNK_PLACE = re.compile(r"chunk at (\d+)(?: with length (\d+))?")
_UNKNOWN = -1
_MOST_RECORDS_TO_A_BYTE = 4096


class ArrayRecordSource(Source):
    """The records of one file. The form's options are those that the file was written with."""

    _kept_readers = threading.Semaphore(64)  # Each holds a file open, and a set can have thousands of shards.

    def __init__(self, path: Path, stream: FileStream, count: int, options: str | None) -> None:
        super().__init__(path, Form(library.NAME, options=options), [path], [stream])
        self._stream = stream
        self._numbers = range(count)
        """The file's records that make up this source."""
        group_size = _GROUP_SIZE.search(options or "")
        self._chunk_records = max(int(group_size[1]), 1) if group_size else 1
        self._bad_chunks: dict[int, Damage] = {}
        self._sizes = np.full(count, _UNKNOWN)
        self._lock = threading.Lock()
        self._reader: Any = None

    def __len__(self) -> int:
        return len(self._numbers)

    def read(self, number: int) -> bytes:
        batch = self.batch(number, number + 1)
        if not batch.sound[0]:
            raise DamagedRecord(f"{self.payload_damage(number)}.")
        return batch.payload(0)

    def batch(self, start: int, stop: int) -> Batch:
        numbers = self._numbers[start : min(stop, start + BATCH_RECORDS)]
        with self._lock:
            self._stream.require_unchanged()
            payloads = self._read_run(numbers)
            self._stream.require_unchanged()
            if payloads:
                batch = Batch.of(start, payloads)
                self._sizes[numbers.start : numbers.start + len(batch)] = batch.sizes
                return batch
        rest_of_chunk = self._chunk_records - numbers.start % self._chunk_records
        lost = min(rest_of_chunk, len(numbers))
        return replace(Batch.of(start, [b""] * lost), sound=np.zeros(lost, bool))

    def payload_damage(self, number: int) -> Damage:
        return self._bad_chunks[self._numbers[number] // self._chunk_records]

    def payload_bytes(self) -> int:
        for number in np.flatnonzero(self._sizes == _UNKNOWN).tolist():
            with suppress(DamagedRecord):
                self.read(number)
        return int(self._sizes.clip(min=0).sum())

    def index_buffers(self, start: int, stop: int) -> list[bytes]:
        numbers = self._numbers[start:stop]
        return [np.array([numbers.start, numbers.stop], np.int64).tobytes()]

    def close(self) -> None:
        with self._lock:
            self._stream.close()
            if self._reader is not None:
                _close(self._reader)
                self._reader = None
                self._kept_readers.release()

    def _index_more(self) -> None:
        return None

    def _restore(self, buffers: Sequence[Buffer]) -> None:
        self._numbers = range(*np.frombuffer(buffers[0], np.int64).tolist())

    def _read_run(self, numbers: range) -> list[bytes]:
        """Read records until they make a batch, or until a damaged one."""
        payloads: list[bytes] = []
        if numbers.start // self._chunk_records in self._bad_chunks:
            return payloads
        size = 0
        try:
            with self._borrowed_reader() as reader:
                reader.seek(numbers.start)
                while len(payloads) < len(numbers) and size < self.batch_bytes:
                    payloads.append(reader.read())
                    size += len(payloads[-1])
        except (RuntimeError, IndexError) as error:
            self._stream.require_unchanged()
            chunk = numbers[len(payloads)] // self._chunk_records
            self._bad_chunks[chunk] = _damage_in(self.path, str(error))
        return payloads

    @contextmanager
    def _borrowed_reader(self) -> Iterator[Any]:
        """Lend a reader, and keep it for the next time if there is room. One that has failed is useless."""
        reader = self._reader
        if reader is None:
            reader = _open(self.path)
            self._stream.require_at_path()
        else:
            self._reader = None
            self._kept_readers.release()
        try:
            yield reader
        finally:
            if reader.ok() and self._kept_readers.acquire(blocking=False):
                self._reader = reader
            else:
                _close(reader)


def recognise(path: Path, stream: Stream, head: bytes) -> ArrayRecordSource | None:
    """Open a file that begins as Riegeli's do. Its index at the end makes it an ArrayRecord."""
    if not head.startswith(_SIGNATURE):
        return None
    if not isinstance(stream, FileStream):
        raise CuratorError(f"{path} is an ArrayRecord file, which opens only from a disk. Download it first.")
    library.EXTRA.require(f"Opening {path}")
    reader = _open(path)
    count = reader.num_records()
    options = reader.writer_options_string()
    _close(reader)
    if count > stream.size * _MOST_RECORDS_TO_A_BYTE:
        raise CuratorError(f"{path} declares {count:,} records, which is more than its size allows.")
    return ArrayRecordSource(path, stream, count, options)


def _open(path: Path) -> Any:
    try:
        return library.open_reader(path)
    except (RuntimeError, ValueError) as error:
        raise CuratorError(
            f"Cannot read the index of {path}. It is cut short or damaged, or it is a Riegeli file and "
            f"no ArrayRecord. The library says: {error}."
        ) from error


def _close(reader: Any) -> None:
    with suppress(RuntimeError):  # It repeats the failure of an earlier read.
        reader.close()


def _damage_in(path: Path, complaint: str) -> Damage:
    """Turn the library's complaint into the stretch that it names."""
    place = _CHUNK_PLACE.search(complaint)
    offset = int(place[1]) if place else 0
    length = int(place[2] or 0) if place else 0
    return Damage(path, offset, offset + length, BAD_CHECKSUM if "hash mismatch" in complaint else complaint)
