"""What every container offers: numbered payloads that can be read while more are being found."""

from __future__ import annotations

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType

import numpy as np

from curator.arrays import Array, Buffer, Ints, Mask, Ragged
from curator.containers.files import FileStream
from curator.containers.revisions import Revision, stamp_in
from curator.containers.revisions import Stamp as Stamp
from curator.errors import CuratorError, explaining
from curator.jobs import SILENT, Progress
from curator.remote import is_remote
from curator.text import size_text

MAX_RECORD_BYTES = 1 << 30
BATCH_BYTES = 8 << 20
BATCH_RECORDS = 1 << 15
CHECKSUM_BYTES = 64 << 20
"""The most that opening a dataset reads in order to notice later changes."""
BACKGROUND_CHECKSUM_BYTES = 16 << 30
BAD_CHECKSUM = "the record does not match its checksum"
BAD_LENGTH = "a record's length is corrupt"
CUT_SHORT = "the last record is cut short"


def past_limit(size: int) -> str:
    """Return the reason for refusing a record of this size."""
    return f"a record declares {size_text(size)}, past the limit of {size_text(MAX_RECORD_BYTES)}"


@dataclass(frozen=True)
class Schema:
    """A source's own statement of what its payloads are, which takes the place of detection."""

    message: str
    """The name of a message."""
    definition: bytes = b""
    """What that message must know of this source, such as its columns. Empty before any record is written."""


@dataclass(frozen=True)
class StatedClasses:
    """The class names that a source gives for one feature."""

    names: tuple[str, ...]
    """By id, from 0."""
    origin: str
    """Where they stand, as it would follow "from" in a sentence."""


@dataclass(frozen=True)
class Form:
    """All that is needed to write another source of the same kind."""

    container: str
    """The name of its `ContainerFormat`."""
    compression: str = "none"
    prefix_bytes: int = 8
    folder: bool = False
    schema: Schema | None = None
    options: Hashable = None
    """Whatever else the container's writer needs, as a frozen dataclass. It is sent to other processes."""


@dataclass(frozen=True)
class Damage:
    """A stretch of a file that cannot be trusted. In a compressed file, offsets count inflated bytes."""

    file: Path
    offset: int
    end: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file} is damaged at byte {self.offset:,}: {self.reason}"


class Unrecognised(CuratorError):
    """A file that is no container at all, as opposed to a broken one."""


class DamagedRecord(CuratorError):
    """A record that has a number, but whose payload cannot be trusted."""


@dataclass(frozen=True)
class Batch:
    """Consecutive payloads in one buffer. `first` numbers the first of them within its source."""

    first: int
    buffer: Buffer
    starts: Ints
    sizes: Ints
    sound: Mask
    """Which payloads match their checksums."""
    keys: Sequence[bytes] | None = None
    framing: Form | None = None
    """Set when the buffer holds whole frames of this form, end to end, so that runs can be copied."""

    @classmethod
    def of(cls, first: int, payloads: Sequence[bytes], keys: Sequence[bytes] | None = None) -> Batch:
        """Make a batch of payloads that are all sound."""
        sizes = np.fromiter(map(len, payloads), np.int64, len(payloads))
        starts = sizes.cumsum() - sizes
        return cls(first, b"".join(payloads), starts, sizes, np.ones(len(sizes), bool), keys)

    def __len__(self) -> int:
        return len(self.starts)

    def payload(self, row: int) -> bytes:
        """Return a copy of one payload."""
        start = int(self.starts[row])
        return bytes(memoryview(self.buffer)[start : start + int(self.sizes[row])])

    def key(self, row: int) -> bytes | None:
        """Return one key, or None if the container has no keys."""
        return None if self.keys is None else self.keys[row]


def stamp(file: Path) -> Stamp:
    """Return a file's size, modification time and inode."""
    with explaining(f"read {file}"):
        return stamp_in(file.stat())


class Source(ABC):
    """One file or database. Reading is safe from any thread, and writes nothing."""

    batch_bytes = BATCH_BYTES
    has_arrays = False
    class_names: Mapping[int, str] | None = None
    """Set by a source that lists its own classes. No label map is then sought beside it."""
    stated_classes: Mapping[str, StatedClasses] = MappingProxyType({})
    """Set by a source whose schema names the classes of some features."""

    def __init__(
        self,
        path: Path,
        form: Form,
        files: Sequence[Path],
        streams: Sequence[FileStream] = (),
        stamps: Sequence[Stamp] = (),
    ) -> None:
        """`streams` are those of the files that are local and hold the records.

        `stamps` are given by a source whose files each stand for many.
        """
        self.path = path
        self.form = form
        self.files = tuple(files)
        self.streams = {stream.path: stream for stream in streams}
        self.stamps = tuple(stamps) or tuple(
            self.streams[file].stamp if file in self.streams else stamp(file) for file in files
        )
        self.damage: list[Damage] = []
        """What indexing met. A bad payload shows only when it is read."""
        self.unread: list[str] = []
        """What indexing met that is sound but is no record, and so cannot be written again."""
        self.notes: list[str] = []
        """Sentences on how its records were chosen from what it holds, to go with the layout's evidence."""
        self.indexed = False
        self._indexing = threading.Lock()

    @property
    def size(self) -> int:
        """The bytes in all its files."""
        return sum(size for size, _, _ in self.stamps)

    @property
    def schema(self) -> Schema | None:
        """What its payloads are, if the container says so."""
        return self.form.schema

    @property
    def inputs(self) -> Sequence[Path]:
        """Every file whose bytes go into its records."""
        return self.files

    @abstractmethod
    def __len__(self) -> int:
        """The records found so far. It grows until `indexed`."""

    @abstractmethod
    def read(self, number: int) -> bytes:
        """Return one payload. Raises `DamagedRecord` if it fails its checksum."""

    @abstractmethod
    def batch(self, start: int, stop: int) -> Batch:
        """Read records from `start` on: as many as make a batch, but none from `stop` on."""

    @abstractmethod
    def close(self) -> None:
        """Release its files. Closing twice does no harm."""

    @abstractmethod
    def _index_more(self) -> float | None:
        """Find some more records. Return the fraction that is done, or None at the end."""

    def key(self, number: int) -> bytes | None:
        """Return a record's key, or None if the container has no keys."""
        return None

    def payload_damage(self, number: int) -> Damage:
        """Return the place of a record that a batch marked as unsound."""
        return Damage(self.path, 0, 0, BAD_CHECKSUM)

    def payload_bytes(self) -> int:
        """Return the bytes in all its payloads, or 0 if the container does not count them."""
        return 0

    def left_out_of(self, form: Form | None) -> Sequence[str]:
        """Name what it holds beside its records, and that a copy in this form would lack."""
        return self.unread

    def index(self, progress: Progress = SILENT, until: int | None = None) -> None:
        """Find all records, or at least `until` of them."""
        while not self.indexed and (until is None or len(self) < until):
            with self._indexing:
                done = None if self.indexed else self._index_more()
                if done is None and not self.indexed:
                    self.require_unchanged()  # A change to the file may be what ended the walk.
                self.indexed = done is None
            progress.update(1.0 if done is None else done)

    def batches(self, start: int = 0, stop: int | None = None) -> Iterator[Batch]:
        """Read the records from `start` to `stop`, or to the last one found so far."""
        stop = len(self) if stop is None else stop
        while start < stop:
            batch = self.batch(start, stop)
            start += len(batch)
            yield batch

    def array_batches(
        self, unneeded: Collection[str]
    ) -> Iterator[tuple[range, Mapping[str, Array | Ragged] | None]]:
        """Yield stretches of records, each with its rows of every array, or with None if it has damage.

        Only a source that `has_arrays` does this. An unneeded array may be all zeros.
        """
        raise NotImplementedError

    def verify(self, progress: Progress = SILENT) -> tuple[int, list[Damage]]:
        """Check every checksum. Return the number of sound records, and the damaged stretches."""
        self.index(progress.part(0, 0.3))
        bad: list[int] = []
        for batch in self.batches():
            bad += (np.flatnonzero(~batch.sound) + batch.first).tolist()
            progress.part(0.3, 1).update(batch.first + len(batch), len(self))
        return len(self) - len(bad), merge_damage([*self.damage, *map(self.payload_damage, bad)])

    def take_index(self, earlier: Source) -> None:
        """Copy the index of `earlier`, which is this same source before it was closed or renamed."""
        self.damage = earlier.damage
        self.unread = earlier.unread
        self.indexed = True

    def index_buffers(self, start: int, stop: int) -> list[bytes] | None:
        """Return where these records are, for `restore_index`, or None if the container cannot say."""
        return None

    def opener(self, start: int, stop: int) -> Callable[[], Source] | None:
        """Return what opens just these records in any process, for a source that its path does not open."""
        return None

    def restore_index(self, buffers: Sequence[Buffer]) -> None:
        """Make the source consist of the records that `index_buffers` described, with no indexing."""
        with self._indexing:
            if not self.indexed:
                self._restore(buffers)
                self.indexed = True

    def _restore(self, buffers: Sequence[Buffer]) -> None:
        raise NotImplementedError

    def require_unchanged(self) -> None:
        """Raise `SourceChanged` unless reading still gives the records that were opened."""
        for stream in self.streams.values():
            stream.require_unchanged()

    def take_checksums_of(self, earlier: Source) -> None:
        """Copy the checksums of `earlier`, which is this same source before it was closed or renamed."""
        for stream, old in zip(self.streams.values(), earlier.streams.values(), strict=True):
            stream.revision = replace(stream.revision, checksum=old.revision.checksum)

    def revisions(self) -> tuple[Revision, ...]:
        """Return each file's present revision. Raises `SourceChanged` as `require_unchanged` does."""
        self.require_unchanged()
        return tuple(
            self.streams[file].revision if file in self.streams else Revision(opened)
            for file, opened in zip(self.files, self.stamps, strict=True)
        )

    def holds(self, revisions: Sequence[Revision], allow_copy: bool = False) -> bool:
        """Whether this source, newly opened, has the records that another had at these revisions.

        `allow_copy` is for another machine, where the same file can have another inode number.
        """
        if len(revisions) != len(self.files):
            return False
        for file, own, earlier in zip(self.files, self.revisions(), revisions, strict=True):
            if stream := self.streams.get(file):
                is_copy = allow_copy and earlier.has_copy(own, stream.read_at)
                is_same = own.stamp == earlier.stamp and earlier.continues_as(own, stream.read_at)
            else:  # A remote file's version stands in for the inode, so it must be the same everywhere.
                is_copy = allow_copy and not is_remote(file) and own.stamp[:2] == earlier.stamp[:2]
                is_same = own.stamp == earlier.stamp
            if not is_copy and not is_same:
                return False
        return True

    def is_unchanged(self) -> bool:
        """Whether the paths still lead to the files that were opened, with the same content."""
        try:
            has_stamps = tuple(map(stamp, self.files)) == self.stamps
        except CuratorError:
            return False
        return has_stamps and all(stream.is_still_at_path() for stream in self.streams.values())


def take_checksums(sources: Sequence[Source], share: float = 1.0) -> None:
    """Checksum newly opened sources: all their bytes if they are small, and otherwise samples.

    `share` is the part of their dataset that they make up.
    """
    streams = [stream for source in sources for stream in source.streams.values()]
    budget = math.ceil(CHECKSUM_BYTES * share)
    is_small = sum(stream.size for stream in streams) <= budget
    for stream in streams:
        stream.take_checksum(stream.size if is_small else budget // len(streams))


def sum_in_background(sources: Sequence[Source]) -> None:
    """Checksum every byte on another thread, unless there are too many. Closing the sources ends it."""
    streams = [stream for source in sources for stream in source.streams.values()]

    def sum_all() -> None:
        for stream in streams:
            with suppress(CuratorError):  # It is closed, or has changed. The next read will say so.
                stream.sum_whole()

    if sum(stream.size for stream in streams) <= BACKGROUND_CHECKSUM_BYTES:
        threading.Thread(target=sum_all, name="curator-checksums", daemon=True).start()


def merge_damage(damage: Iterable[Damage]) -> list[Damage]:
    """Sort damage into file order, and join stretches that touch."""
    stretches: list[Damage] = []
    for stretch in sorted(damage, key=lambda each: (each.file, each.offset)):
        last = stretches[-1] if stretches else None
        if last and stretch.file == last.file and stretch.offset <= last.end:
            stretches[-1] = replace(last, end=max(stretch.end, last.end))
        else:
            stretches.append(stretch)
    return stretches
